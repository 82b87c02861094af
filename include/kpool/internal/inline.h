/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Calls with a small constant size and constant flags go straight to their
 * per-CPU list, as does any sized free of a small object, for about a hundred
 * bytes of code each. To call the function instead, write (kpool_alloc)(...) or
 * (kpool_free_sized)(...). Nothing else here is for consumers.
 */
#ifndef _KPOOL_INTERNAL_INLINE_H
#define _KPOOL_INTERNAL_INLINE_H

#include <kpool/internal/pcp.h>
#include <linux/mm.h>

#define __KPOOL_INLINE_MAX	128

/* Flags that an object on a free list cannot be known to meet. */
#define __KPOOL_UNCACHED_GFP	(__GFP_ACCOUNT | __GFP_THISNODE | GFP_ZONEMASK)

/* The first member of every pool: what inline code reads of it. */
struct __kpool_head {
	/* A list for each multiple of 8 up to __KPOOL_INLINE_MAX. */
	struct __kpool_pcp __percpu *inline_pcp;
	/* Reasons why a sized free must look the address up, instead of trusting the size. */
	unsigned long careful;
	size_t max_small;	/* 0 if the pool caches nothing, as in a debug pool */
	struct __kpool_pcp __percpu *class_pcp;
	gfp_t uncached_gfp;	/* __KPOOL_UNCACHED_GFP, less __GFP_ACCOUNT in a billed pool */
};

/* From a size to the byte offset of its class in &__kpool_head.class_pcp, which spares a shift. */
extern u16 __kpool_class_offsets[];

/* The per-CPU lists for @size, which is from 1 to the pool's max_small. */
static __always_inline
struct __kpool_pcp __percpu *__kpool_class_pcp(const struct __kpool_head *head, size_t size)
{
	return (void __percpu *)head->class_pcp + __kpool_class_offsets[(size - 1) / 8];
}

/* Bits of &__kpool_head.careful. */
enum {
	/* An object has been outside its class; or there are nodes, or init_on_free. */
	__KPOOL_CARE_OWN,
	__KPOOL_CARE_DEBUG,	/* a debug pool exists, and reports a free to the wrong pool */
};

/* Whether the kernel has checks that use an object's size. */
#define __KPOOL_BOUNDS	(IS_ENABLED(CONFIG_FORTIFY_SOURCE) || IS_ENABLED(CONFIG_UBSAN))

/* Returns @object. The compiler learns an object's size only from a real call. */
void *__kpool_bounded(void *object, size_t size) __realloc_size(2);

/* On a 32-bit kernel a pop has to call a function anyway, to check the link. */
#define __KPOOL_INLINE	(!__KPOOL_CHECKED && BITS_PER_LONG > 32)

#define __kpool_inline_size(size) \
	(__KPOOL_INLINE && __builtin_constant_p(size) && (size_t)(size) - 1 < __KPOOL_INLINE_MAX)

static __always_inline __alloc_size(2) void *__kpool_alloc_inline(struct kpool *pool, size_t size,
								  gfp_t gfp)
{
	const struct __kpool_head *head = (const struct __kpool_head *)pool;
	u64 *object;
	size_t i;

	if (!__kpool_inline_size(size) || !__builtin_constant_p(gfp) ||
	    (gfp & __KPOOL_UNCACHED_GFP & head->uncached_gfp))
		return kpool_alloc(pool, size, gfp);

	object = __kpool_pcp_pop(head->inline_pcp + (size - 1) / 8);
	if (unlikely(!object))
		return kpool_alloc(pool, size, gfp);

	/* The link would give the secret away, so it is cleared whatever the flags. */
	WRITE_ONCE(object[0], 0);
	if (want_init_on_alloc(gfp)) {
#pragma GCC unroll 16
		for (i = 1; i <= (size - 1) / 8; i++)
			WRITE_ONCE(object[i], 0);
	}

	if (__KPOOL_BOUNDS)
		return __kpool_not_null(__kpool_bounded(object, size));
	return object;
}

static __always_inline void __kpool_free_sized_inline(struct kpool *pool, const void *p,
						      size_t size)
{
	const struct __kpool_head *head = (const struct __kpool_head *)pool;
	struct __kpool_pcp __percpu *pcp;

	if (__kpool_inline_size(size)) {
		pcp = head->inline_pcp + (size - 1) / 8;
	} else if (__KPOOL_INLINE && likely(size - 1 < head->max_small)) {
		pcp = __kpool_class_pcp(head, size);
	} else {
		kpool_free_sized(pool, p, size);
		return;
	}

	/* If it matters for @p, its bit was set before the caller was given @p. */
	if (unlikely(data_race(head->careful)) || unlikely(ZERO_OR_NULL_PTR(p)) ||
	    unlikely(!__kpool_pcp_push(pcp, (void *)p)))
		kpool_free_sized(pool, p, size);
}

#define kpool_alloc(pool, size, gfp)	__kpool_alloc_inline(pool, size, gfp)
#define kpool_free_sized(pool, p, size)	__kpool_free_sized_inline(pool, p, size)

#endif /* _KPOOL_INTERNAL_INLINE_H */
