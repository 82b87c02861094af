/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in front of the kernel's header, to watch vmalloc() as slab.h does kmalloc(). */
#ifndef _KPOOL_OVERLAY_VMALLOC_H
#define _KPOOL_OVERLAY_VMALLOC_H

#include_next <linux/vmalloc.h>

#ifdef __KPOOL_WATCH
#include <linux/slab.h>

static __always_inline void *__kpool_vmalloc(unsigned long size)
{
	return __kpool_watch(vmalloc(size), size, GFP_KERNEL);
}

static __always_inline void *__kpool_vzalloc(unsigned long size)
{
	return __kpool_watch(vzalloc(size), size, GFP_KERNEL);
}

static __always_inline void *__kpool_vmalloc_user(unsigned long size)
{
	return __kpool_watch(vmalloc_user(size), size, GFP_KERNEL);
}

static __always_inline void *__kpool_vmalloc_32(unsigned long size)
{
	return __kpool_watch(vmalloc_32(size), size, GFP_KERNEL);
}

static __always_inline void *__kpool_vmalloc_node(unsigned long size, int node)
{
	return __kpool_watch(vmalloc_node(size, node), size, GFP_KERNEL);
}

static __always_inline void *__kpool_vzalloc_node(unsigned long size, int node)
{
	return __kpool_watch(vzalloc_node(size, node), size, GFP_KERNEL);
}

static __always_inline void *__kpool_vmalloc_gfp(unsigned long size, gfp_t gfp)
{
	return __kpool_watch(__vmalloc(size, gfp), size, gfp);
}

#ifdef __KPOOL_HAS_VMALLOC_ARRAY
static __always_inline void *__kpool_vmalloc_array(size_t n, size_t size)
{
	return __kpool_watch(vmalloc_array(n, size), n * size, GFP_KERNEL);
}

#undef vmalloc_array
#define vmalloc_array(...) __kpool_vmalloc_array(__VA_ARGS__)
#endif

#ifdef __KPOOL_HAS_VCALLOC
static __always_inline void *__kpool_vcalloc(size_t n, size_t size)
{
	return __kpool_watch(vcalloc(n, size), n * size, GFP_KERNEL);
}

#undef vcalloc
#define vcalloc(...) __kpool_vcalloc(__VA_ARGS__)
#endif

#undef vmalloc
#define vmalloc(...) __kpool_vmalloc(__VA_ARGS__)
#undef vzalloc
#define vzalloc(...) __kpool_vzalloc(__VA_ARGS__)
#undef vmalloc_user
#define vmalloc_user(...) __kpool_vmalloc_user(__VA_ARGS__)
#undef vmalloc_32
#define vmalloc_32(...) __kpool_vmalloc_32(__VA_ARGS__)
#undef vmalloc_node
#define vmalloc_node(...) __kpool_vmalloc_node(__VA_ARGS__)
#undef vzalloc_node
#define vzalloc_node(...) __kpool_vzalloc_node(__VA_ARGS__)
#undef __vmalloc
#define __vmalloc(...) __kpool_vmalloc_gfp(__VA_ARGS__)

#endif /* __KPOOL_WATCH */

#endif /* _KPOOL_OVERLAY_VMALLOC_H */
