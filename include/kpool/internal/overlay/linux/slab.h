/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stands in front of the kernel's header in a watched or served module, and
 * redirects kmalloc() and its kin. Many of them are macros, so each is first
 * captured in an inline function, and only then defined anew. Arguments are
 * passed on whole, since a compound literal among them may have commas.
 *
 * checkpatch-ignore: MACRO_ARG_REUSE, as kasprintf() uses its arguments in one of two branches.
 */
#ifndef _KPOOL_OVERLAY_SLAB_H
#define _KPOOL_OVERLAY_SLAB_H

#include_next <linux/slab.h>
#include <kpool/internal/watch.h>

/* True where it is expanded in a served source file, and not in a header that this includes. */
#define __KPOOL_SERVED	(__is_defined(__KPOOL_SERVE_FILE) && __INCLUDE_LEVEL__ == 0)

static __always_inline void *__kpool_kmalloc(bool served, size_t size, gfp_t gfp, int node)
{
	if (served)
		return __kpool_serve_kmalloc(__kpool_this_module.pool, size, gfp, node);
	if (__builtin_constant_p(node) && node == NUMA_NO_NODE)
		return __kpool_watch(kmalloc(size, gfp), size, gfp);
	return __kpool_watch(kmalloc_node(size, gfp, node), size, gfp);
}

static __always_inline void *__kpool_kmalloc_array(bool served, size_t n, size_t size, gfp_t gfp,
						   int node)
{
	return check_mul_overflow(n, size, &size) ? NULL : __kpool_kmalloc(served, size, gfp, node);
}

static __always_inline void *__kpool_krealloc(bool served, const void *p, size_t n, size_t size,
					      gfp_t gfp)
{
	if (check_mul_overflow(n, size, &size))
		return NULL;
	return __kpool_realloc(&__kpool_this_module, p, 0, size, gfp,
			       served ? __KPOOL_REALLOC_SERVED : 0);
}

static __always_inline void *__kpool_kmemdup(bool served, const void *src, size_t size, gfp_t gfp)
{
	void *copy = __kpool_kmalloc(served, size, gfp, NUMA_NO_NODE);

	return copy ? memcpy(copy, src, size) : NULL;
}

static __always_inline void *__kpool_kmemdup_array(bool served, const void *src, size_t n,
						   size_t size, gfp_t gfp)
{
	return check_mul_overflow(n, size, &size) ? NULL : __kpool_kmemdup(served, src, size, gfp);
}

static __always_inline char *__kpool_kmemdup_nul(bool served, const char *s, size_t length,
						 gfp_t gfp)
{
	char *copy = s && length < SIZE_MAX ?
		     __kpool_kmalloc(served, length + 1, gfp, NUMA_NO_NODE) : NULL;

	if (copy) {
		memcpy(copy, s, length);
		copy[length] = '\0';
	}
	return copy;
}

static __always_inline char *__kpool_kstrndup(bool served, const char *s, size_t max, gfp_t gfp)
{
	return s ? __kpool_kmemdup_nul(served, s, strnlen(s, max), gfp) : NULL;
}

static __always_inline char *__kpool_kstrdup(bool served, const char *s, gfp_t gfp)
{
	return s ? __kpool_kmemdup_nul(served, s, strlen(s), gfp) : NULL;
}

static __always_inline void *__kpool_memdup_user(bool served, const void __user *src, size_t size)
{
	if (served)
		return __kpool_serve_user(__kpool_this_module.pool, src, size);
	return __kpool_watch_user(memdup_user(src, size), size);
}

static __always_inline void *__kpool_memdup_array_user(bool served, const void __user *src,
						       size_t n, size_t size)
{
	if (check_mul_overflow(n, size, &size))
		return ERR_PTR(-EOVERFLOW);
	return __kpool_memdup_user(served, src, size);
}

static __always_inline __printf(3, 0) char *__kpool_kvasprintf(bool served, gfp_t gfp,
							       const char *fmt, va_list args)
{
	if (served)
		return __kpool_serve_vasprintf(__kpool_this_module.pool, gfp, fmt, args);
	return __kpool_watch_string(kvasprintf(gfp, fmt, args), gfp);
}

/* A variadic function cannot be inline. This one is a function in every kernel. */
#define kasprintf(gfp, ...) ({								\
	gfp_t __kpool_gfp = (gfp);							\
											\
	__KPOOL_SERVED ?								\
		__kpool_serve_asprintf(__kpool_this_module.pool, __kpool_gfp, __VA_ARGS__) :	\
		__kpool_watch_string((kasprintf)(__kpool_gfp, __VA_ARGS__), __kpool_gfp);	\
})

#undef kmalloc_node
#define kmalloc_node(...) __kpool_kmalloc(__KPOOL_SERVED, __VA_ARGS__)
#undef kmalloc
#define kmalloc(size, gfp) kmalloc_node(size, gfp, NUMA_NO_NODE)
#undef kzalloc_node
#define kzalloc_node(size, gfp, node) kmalloc_node(size, (gfp) | __GFP_ZERO, node)
#undef kzalloc
#define kzalloc(size, gfp) kmalloc(size, (gfp) | __GFP_ZERO)
#undef kmalloc_array_node
#define kmalloc_array_node(...) __kpool_kmalloc_array(__KPOOL_SERVED, __VA_ARGS__)
#undef kmalloc_array
#define kmalloc_array(n, size, gfp) kmalloc_array_node(n, size, gfp, NUMA_NO_NODE)
#undef kcalloc_node
#define kcalloc_node(n, size, gfp, node) kmalloc_array_node(n, size, (gfp) | __GFP_ZERO, node)
#undef kcalloc
#define kcalloc(n, size, gfp) kmalloc_array(n, size, (gfp) | __GFP_ZERO)
#undef kmalloc_track_caller
#define kmalloc_track_caller(size, gfp) kmalloc(size, gfp)
#undef kmalloc_node_track_caller
#define kmalloc_node_track_caller(size, gfp, node) kmalloc_node(size, gfp, node)
#undef krealloc
#define krealloc(p, size, gfp) __kpool_krealloc(__KPOOL_SERVED, p, 1, size, gfp)
#ifdef __KPOOL_HAS_KREALLOC_ARRAY
#undef krealloc_array
#define krealloc_array(...) __kpool_krealloc(__KPOOL_SERVED, __VA_ARGS__)
#endif
#undef kmemdup
#define kmemdup(...) __kpool_kmemdup(__KPOOL_SERVED, __VA_ARGS__)
#ifdef __KPOOL_HAS_KMEMDUP_ARRAY
#undef kmemdup_array
#define kmemdup_array(...) __kpool_kmemdup_array(__KPOOL_SERVED, __VA_ARGS__)
#endif
#undef kmemdup_nul
#define kmemdup_nul(...) __kpool_kmemdup_nul(__KPOOL_SERVED, __VA_ARGS__)
#undef kstrndup
#define kstrndup(...) __kpool_kstrndup(__KPOOL_SERVED, __VA_ARGS__)
#undef kstrdup
#define kstrdup(...) __kpool_kstrdup(__KPOOL_SERVED, __VA_ARGS__)
#undef memdup_user
#define memdup_user(...) __kpool_memdup_user(__KPOOL_SERVED, __VA_ARGS__)
#ifdef __KPOOL_HAS_MEMDUP_ARRAY_USER
#undef memdup_array_user
#define memdup_array_user(...) __kpool_memdup_array_user(__KPOOL_SERVED, __VA_ARGS__)
#endif
#undef kvasprintf
#define kvasprintf(...) __kpool_kvasprintf(__KPOOL_SERVED, __VA_ARGS__)

#ifdef __KPOOL_HAS_KVMALLOC_IN_SLAB_H
#include <kpool/internal/kvmalloc.h>
#endif

#endif /* _KPOOL_OVERLAY_SLAB_H */
