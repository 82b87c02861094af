/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Watching an unmodified module's allocations; see overlay/linux/slab.h. The
 * kernel's own call is made first, and its result passes through here. In a
 * served module, it passes untouched.
 */
#ifndef _KPOOL_INTERNAL_WATCH_H
#define _KPOOL_INTERNAL_WATCH_H

#include <kpool/internal/module.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>

/* An older kernel declares this in mm.h. */
void kvfree(const void *p);

static __always_inline bool __kpool_admitted(const void *p, size_t size, gfp_t gfp)
{
	return !__is_defined(__KPOOL_WATCH) ||
	       __kpool_watch_alloc(__kpool_this_module.pool, p, size, gfp);
}

/* Returns @p, from kmalloc or vmalloc; or frees it and returns NULL, if it is to fail. */
static __always_inline void *__kpool_watch(void *p, size_t size, gfp_t gfp)
{
	if (__kpool_admitted(p, size, gfp))
		return p;
	kvfree(p);
	return NULL;
}

static __always_inline char *__kpool_watch_string(char *s, gfp_t gfp)
{
	return __is_defined(__KPOOL_WATCH) ? __kpool_watch(s, s ? strlen(s) + 1 : 1, gfp) : s;
}

static __always_inline void *__kpool_watch_user(void *p, size_t size)
{
	return IS_ERR(p) ? p : __kpool_watch(p, size, GFP_USER) ?: ERR_PTR(-ENOMEM);
}

/* The calls below are watched, but never served. */
#ifdef __KPOOL_WATCH

static __always_inline void *__kpool_watch_cache(struct kmem_cache *cache, void *p, gfp_t gfp)
{
	if (__kpool_admitted(p, kmem_cache_size(cache), gfp))
		return p;
	kmem_cache_free(cache, p);
	return NULL;
}

static __always_inline void *__kpool_kmem_cache_alloc(struct kmem_cache *cache, gfp_t gfp)
{
	return __kpool_watch_cache(cache, kmem_cache_alloc(cache, gfp), gfp);
}

static __always_inline void *__kpool_kmem_cache_alloc_node(struct kmem_cache *cache, gfp_t gfp,
							   int node)
{
	return __kpool_watch_cache(cache, kmem_cache_alloc_node(cache, gfp, node), gfp);
}

#ifdef __KPOOL_HAS_KMEM_CACHE_ALLOC_LRU
static __always_inline void *__kpool_kmem_cache_alloc_lru(struct kmem_cache *cache,
							  struct list_lru *lru, gfp_t gfp)
{
	return __kpool_watch_cache(cache, kmem_cache_alloc_lru(cache, lru, gfp), gfp);
}

#undef kmem_cache_alloc_lru
#define kmem_cache_alloc_lru(...) __kpool_kmem_cache_alloc_lru(__VA_ARGS__)
#endif

/* Returns what the kernel's does: 0, or else @n in some kernels and true in others. */
static __always_inline int __kpool_kmem_cache_alloc_bulk(struct kmem_cache *cache, gfp_t gfp,
							 size_t n, void **out)
{
	int result = kmem_cache_alloc_bulk(cache, gfp, n, out);
	size_t i;

	for (i = 0; result && i < n; i++) {
		if (!__kpool_admitted(out[i], kmem_cache_size(cache), gfp)) {
			kmem_cache_free_bulk(cache, n, out);
			return 0;
		}
	}
	return result;
}

/* The kernel's own constant strings are not copied. */
static __always_inline const char *__kpool_kstrdup_const(const char *s, gfp_t gfp)
{
	const char *copy = kstrdup_const(s, gfp);

	return copy == s ? s : __kpool_watch_string((char *)copy, gfp);
}

static __always_inline void *__kpool_vmemdup_user(const void __user *src, size_t size)
{
	return __kpool_watch_user(vmemdup_user(src, size), size);
}

static __always_inline void *__kpool_vmemdup_array_user(const void __user *src, size_t n,
							size_t size)
{
	if (check_mul_overflow(n, size, &size))
		return ERR_PTR(-EOVERFLOW);
	return __kpool_vmemdup_user(src, size);
}

static __always_inline void *__kpool_memdup_user_nul(const void __user *src, size_t size)
{
	return __kpool_watch_user(memdup_user_nul(src, size), size + 1);
}

static __always_inline char *__kpool_strndup_user(const char __user *src, long max)
{
	char *s = strndup_user(src, max);

	return IS_ERR(s) ? s : __kpool_watch_user(s, strlen(s) + 1);
}

#undef kmem_cache_alloc
#define kmem_cache_alloc(...) __kpool_kmem_cache_alloc(__VA_ARGS__)
#undef kmem_cache_zalloc
#define kmem_cache_zalloc(cache, gfp) kmem_cache_alloc(cache, (gfp) | __GFP_ZERO)
#undef kmem_cache_alloc_node
#define kmem_cache_alloc_node(...) __kpool_kmem_cache_alloc_node(__VA_ARGS__)
#undef kmem_cache_alloc_bulk
#define kmem_cache_alloc_bulk(...) __kpool_kmem_cache_alloc_bulk(__VA_ARGS__)
#undef kstrdup_const
#define kstrdup_const(...) __kpool_kstrdup_const(__VA_ARGS__)
#undef vmemdup_user
#define vmemdup_user(...) __kpool_vmemdup_user(__VA_ARGS__)
#ifdef __KPOOL_HAS_MEMDUP_ARRAY_USER
#undef vmemdup_array_user
#define vmemdup_array_user(...) __kpool_vmemdup_array_user(__VA_ARGS__)
#endif
#undef memdup_user_nul
#define memdup_user_nul(...) __kpool_memdup_user_nul(__VA_ARGS__)
#undef strndup_user
#define strndup_user(...) __kpool_strndup_user(__VA_ARGS__)

#endif /* __KPOOL_WATCH */

#endif /* _KPOOL_INTERNAL_WATCH_H */
