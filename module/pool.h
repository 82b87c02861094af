/* SPDX-License-Identifier: GPL-2.0-only */
/* What the pool's entry points share. */
#ifndef KPOOL_POOL_H
#define KPOOL_POOL_H

#include <linux/jump_label.h>

#include "reclaim.h"
#include "small.h"

/* On while there is a debug pool, whose objects a sized free must not take on trust. */
DECLARE_STATIC_KEY_FALSE(kpool_debugging);

static inline size_t kpool_align_of(size_t size)
{
	size |= KPOOL_MAX_ALIGN;
	return max_t(size_t, size & -size, 8);
}

/* Can a per-CPU list serve this? A size of 0 wraps, and cannot. */
static __always_inline bool kpool_cacheable(const struct kpool *pool, size_t size, gfp_t gfp)
{
	return size - 1 < pool->max_small && !(gfp & (KPOOL_UNCACHED_GFP | GFP_ZONEMASK));
}

/* The page of @p, if it is a level-two object whose free needs no more than a push. */
static __always_inline bool kpool_pushable(const void *p, struct page **page)
{
	unsigned long offset = (unsigned long)p - kpool_map.base;

	if (unlikely(offset >= kpool_map.fast_span))
		return false;
	*page = kpool_direct_page(p, offset);
	return kpool_page_mark(*page) == &kpool_marks[0];
}

static __always_inline struct kpool_cache __percpu *kpool_page_cache(const struct page *page)
{
	return (struct kpool_cache __percpu __force *)kpool_page_owner(page);
}

void *kpool_attempt(struct kpool *pool, struct kpool_request *req);
void *kpool_serve(struct kpool *pool, struct kpool_request *req);
void *kpool_alloc_slow(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller);
void kpool_free_slow(struct kpool *pool, const void *p, size_t size, unsigned long caller);

#endif /* KPOOL_POOL_H */
