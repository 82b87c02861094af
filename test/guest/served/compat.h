/* SPDX-License-Identifier: GPL-2.0-only */
/* The allocator calls that differ between kernel versions. */
#ifndef KPOOL_TEST_PLAIN_COMPAT_H
#define KPOOL_TEST_PLAIN_COMPAT_H

#include <linux/slab.h>
#include <linux/string.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define compat_kvrealloc(p, old_size, size, gfp) kvrealloc(p, old_size, size, gfp)
#define kvcalloc_node(n, size, gfp, node) kvzalloc_node(size_mul(n, size), gfp, node)
#define kmemdup_array(src, n, size, gfp) kmemdup(src, size_mul(n, size), gfp)
#define memdup_array_user(src, n, size) memdup_user(src, size_mul(n, size))
#define vmemdup_array_user(src, n, size) vmemdup_user(src, size_mul(n, size))

/* A stand-in as real modules write them, which a macro of kpool's would break. */
static inline void *kvmemdup(const void *src, size_t size, gfp_t gfp)
{
	void *copy = kvmalloc(size, gfp);

	return copy ? memcpy(copy, src, size) : NULL;
}
#else
#define compat_kvrealloc(p, old_size, size, gfp) ((void)(old_size), kvrealloc(p, size, gfp))
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(7, 3, 0)
#define kvfree_atomic kvfree
#endif

#ifndef kzalloc_objs
#define kzalloc_objs(type, n, gfp) kcalloc(n, sizeof(type), gfp)
#endif

#endif /* KPOOL_TEST_PLAIN_COMPAT_H */
