/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Under KPOOL_CHECK=1 this is included first in kpool.ko's files, and sends
 * their calls to the kernel's allocators through tap.c. If kpool begins to use
 * a call that is missing here, the stress finds its ledger out of balance.
 */
#ifndef STRESS_TAP_CALLS_H
#define STRESS_TAP_CALLS_H

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

struct page *kpool_tap_alloc_pages(const int *node, gfp_t gfp, unsigned int order);
void kpool_tap_free_pages(struct page *page, unsigned int order);
void *kpool_tap_taken(void *p, size_t bytes);
void *kpool_tap_mapped(void *p, size_t bytes);
void kpool_tap_free(void (*free)(const void *p), const void *p);

static __always_inline void *kpool_tap_kmalloc(size_t bytes, gfp_t gfp)
{
	return kpool_tap_taken(kmalloc(bytes, gfp), bytes);
}

static __always_inline void *kpool_tap_kmalloc_node(size_t bytes, gfp_t gfp, int node)
{
	return kpool_tap_taken(kmalloc_node(bytes, gfp, node), bytes);
}

static __always_inline void *kpool_tap_vmalloc(size_t bytes, gfp_t gfp)
{
	return kpool_tap_mapped(__vmalloc(bytes, gfp), bytes);
}

static __always_inline void *kpool_tap_vmalloc_node(size_t bytes, int node, bool zero)
{
	return kpool_tap_mapped(zero ? vzalloc_node(bytes, node) : vmalloc_node(bytes, node),
				bytes);
}

#ifndef KPOOL_TAP_ITSELF
#undef alloc_pages
#undef alloc_pages_node
#undef kmalloc
#undef kmalloc_node
#undef kzalloc
#undef __vmalloc
#undef vmalloc_node
#undef vzalloc_node

#define alloc_pages(gfp, order)			kpool_tap_alloc_pages(NULL, gfp, order)
#define alloc_pages_node(node, gfp, order)	kpool_tap_alloc_pages(&(int){ node }, gfp, order)
#define kmalloc(bytes, gfp)			kpool_tap_kmalloc(bytes, gfp)
#define kmalloc_node(bytes, gfp, node)		kpool_tap_kmalloc_node(bytes, gfp, node)
#define kzalloc(bytes, gfp)			kpool_tap_kmalloc(bytes, (gfp) | __GFP_ZERO)
#define __vmalloc(bytes, gfp)			kpool_tap_vmalloc(bytes, gfp)
#define vmalloc_node(bytes, node)		kpool_tap_vmalloc_node(bytes, node, false)
#define vzalloc_node(bytes, node)		kpool_tap_vmalloc_node(bytes, node, true)
#define __free_pages(page, order)		kpool_tap_free_pages(page, order)
#define kfree(p)				kpool_tap_free(kfree, p)
#define vfree(p)				kpool_tap_free(vfree, p)
#endif

#endif /* STRESS_TAP_CALLS_H */
