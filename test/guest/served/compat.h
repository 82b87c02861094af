/* SPDX-License-Identifier: GPL-2.0-only */
/* The allocator calls that differ between kernels, as kernel.probes finds them. */
#ifndef KPOOL_TEST_PLAIN_COMPAT_H
#define KPOOL_TEST_PLAIN_COMPAT_H

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>

#ifdef __KPOOL_HAS_KVREALLOC_OLD_SIZE
#define compat_kvrealloc(p, old_size, size, gfp) kvrealloc(p, old_size, size, gfp)
#else
#define compat_kvrealloc(p, old_size, size, gfp) ((void)(old_size), kvrealloc(p, size, gfp))
#endif

#ifndef __KPOOL_HAS_KREALLOC_ARRAY
#define krealloc_array(p, n, size, gfp) krealloc(p, array_size(n, size), gfp)
#endif

#ifndef __KPOOL_HAS_KMEM_CACHE_ALLOC_LRU
#define kmem_cache_alloc_lru(cache, lru, gfp) ((void)(lru), kmem_cache_alloc(cache, gfp))
#endif

#ifndef __KPOOL_HAS_KVCALLOC_NODE
#define kvcalloc_node(n, size, gfp, node) kvzalloc_node(array_size(n, size), gfp, node)
#endif

#ifndef __KPOOL_HAS_KMEMDUP_ARRAY
#define kmemdup_array(src, n, size, gfp) kmemdup(src, array_size(n, size), gfp)
#endif

#ifndef __KPOOL_HAS_MEMDUP_ARRAY_USER
#define memdup_array_user(src, n, size) memdup_user(src, array_size(n, size))
#define vmemdup_array_user(src, n, size) vmemdup_user(src, array_size(n, size))
#endif

#ifndef __KPOOL_HAS_KVMEMDUP
/* A stand-in as real modules write them, which must keep its name. */
static inline void *kvmemdup(const void *src, size_t size, gfp_t gfp)
{
	void *copy = kvmalloc(size, gfp);

	return copy ? memcpy(copy, src, size) : NULL;
}
#endif

#ifndef __KPOOL_HAS_KVFREE_ATOMIC
#define kvfree_atomic kvfree
#endif

#ifndef kfree_rcu_mightsleep
#define kfree_rcu_mightsleep(p) kvfree_rcu(p)
#endif

#ifndef kzalloc_objs
#define kzalloc_objs(type, n, gfp) kcalloc(n, sizeof(type), gfp)
#endif

#ifndef DEFINE_FREE
static inline void compat_cleanup_kfree(void **p)
{
	kfree(*p);
}

#define __free(function) __attribute__((__cleanup__(compat_cleanup_##function)))
#endif

#endif /* KPOOL_TEST_PLAIN_COMPAT_H */
