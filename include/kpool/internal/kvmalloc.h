/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Redirects kvmalloc() and its kin, as overlay/linux/slab.h does kmalloc(). It
 * follows whichever of the kernel's headers declares them.
 *
 * checkpatch-ignore: MACRO_ARG_REUSE,MACRO_ARG_UNUSED,COMPLEX_MACRO, as some pick arguments.
 */
#ifndef _KPOOL_INTERNAL_KVMALLOC_H
#define _KPOOL_INTERNAL_KVMALLOC_H

#include <linux/slab.h>

static __always_inline void *__kpool_kvmalloc(bool served, size_t size, gfp_t gfp, int node)
{
	if (served)
		return __kpool_serve_kvmalloc(__kpool_this_module.pool, size, gfp, node);
	return __kpool_watch(kvmalloc_node(size, gfp, node), size, gfp);
}

static __always_inline void *__kpool_kvmalloc_array(bool served, size_t n, size_t size, gfp_t gfp,
						    int node)
{
	if (check_mul_overflow(n, size, &size))
		return NULL;
	return __kpool_kvmalloc(served, size, gfp, node);
}

/* An older kernel's kvrealloc() is told the old size, before the new size and the flags. */
#define __kpool_fifth(a, b, c, d, e, ...)	e
#define __kpool_drop_one(a, ...)		__VA_ARGS__
#define __kpool_drop_none(...)			__VA_ARGS__
#define __kpool_last_three(...) \
	__kpool_fifth(__VA_ARGS__, __kpool_drop_one, __kpool_drop_none, 0)(__VA_ARGS__)
#define __kpool_kvrealloc(...)					\
	__kpool_realloc(&__kpool_this_module, __VA_ARGS__,	\
			__KPOOL_REALLOC_KV | (__KPOOL_SERVED ? __KPOOL_REALLOC_SERVED : 0))

#if defined(__KPOOL_WATCH) && defined(__KPOOL_HAS_KVMEMDUP)
static __always_inline void *__kpool_kvmemdup(const void *src, size_t size, gfp_t gfp)
{
	void *copy = __kpool_watch(kvmalloc(size, gfp), size, gfp);

	return copy ? memcpy(copy, src, size) : NULL;
}

#undef kvmemdup
#define kvmemdup(...) __kpool_kvmemdup(__VA_ARGS__)
#endif

#undef kvmalloc_node
#define kvmalloc_node(...) __kpool_kvmalloc(__KPOOL_SERVED, __VA_ARGS__)
#undef kvmalloc
#define kvmalloc(size, gfp) kvmalloc_node(size, gfp, NUMA_NO_NODE)
#undef kvzalloc_node
#define kvzalloc_node(size, gfp, node) kvmalloc_node(size, (gfp) | __GFP_ZERO, node)
#undef kvzalloc
#define kvzalloc(size, gfp) kvmalloc(size, (gfp) | __GFP_ZERO)
#undef kvmalloc_array
#define kvmalloc_array(...) __kpool_kvmalloc_array(__KPOOL_SERVED, __VA_ARGS__, NUMA_NO_NODE)
#ifdef __KPOOL_HAS_KVCALLOC_NODE
#undef kvcalloc_node
#define kvcalloc_node(n, size, gfp, node) \
	__kpool_kvmalloc_array(__KPOOL_SERVED, n, size, (gfp) | __GFP_ZERO, node)
#endif
#undef kvcalloc
#define kvcalloc(n, size, gfp) kvmalloc_array(n, size, (gfp) | __GFP_ZERO)
#ifdef __KPOOL_HAS_KVREALLOC
#undef kvrealloc
#define kvrealloc(p, ...) __kpool_kvrealloc(p, __kpool_last_three(0, __VA_ARGS__))
#endif

#endif /* _KPOOL_INTERNAL_KVMALLOC_H */
