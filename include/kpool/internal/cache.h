/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An allocation from a typed cache, with constant flags, goes straight to its
 * per-CPU list. To call the function instead, write (kpool_cache_alloc)(...).
 * Nothing else here is for consumers.
 */
#ifndef _KPOOL_INTERNAL_CACHE_H
#define _KPOOL_INTERNAL_CACHE_H

#include <kpool/internal/inline.h>

/* The first member of every cache: what inline code reads of it. */
struct __kpool_cache_head {
	struct __kpool_pcp __percpu *pcp;
	/*
	 * From an object to its free-list entry. This is 0, unless a free must
	 * leave the object's bytes alone; then the entry lies just after it.
	 */
	size_t entry_offset;
};

/* Clear @object, of @cache. Returns @object. */
void *__kpool_cache_clear(const struct kpool_cache *cache, void *object);

static __always_inline void *__kpool_cache_alloc_inline(struct kpool_cache *cache, gfp_t gfp)
{
	const struct __kpool_cache_head *head = (const struct __kpool_cache_head *)cache;
	unsigned long *entry;

	if (!__KPOOL_INLINE || !__builtin_constant_p(gfp) ||
	    (gfp & (__GFP_ZERO | __KPOOL_UNCACHED_GFP)))
		return kpool_cache_alloc(cache, gfp);

	entry = __kpool_pcp_pop(head->pcp);
	if (unlikely(!entry))
		return kpool_cache_alloc(cache, gfp);

	if (want_init_on_alloc(0) && !head->entry_offset)
		return __kpool_not_null(__kpool_cache_clear(cache, entry));

	/* The link would give the secret away. */
	WRITE_ONCE(*entry, 0);
	return __kpool_not_null((void *)entry - head->entry_offset);
}

#define kpool_cache_alloc(cache, gfp)	__kpool_cache_alloc_inline(cache, gfp)

#endif /* _KPOOL_INTERNAL_CACHE_H */
