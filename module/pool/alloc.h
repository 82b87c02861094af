/* SPDX-License-Identifier: GPL-2.0-only */
/* What the pool's entry points share. */
#ifndef KPOOL_POOL_H
#define KPOOL_POOL_H

#include "pool/reclaim.h"
#include "cache/pcp.h"

/* Can a per-CPU list serve this? A size of 0 wraps, and cannot. */
static __always_inline bool kpool_cacheable(const struct kpool *pool, size_t size, gfp_t gfp)
{
	return size - 1 < pool->max_small && !(gfp & __KPOOL_UNCACHED_GFP);
}

/* The page of @p, if it is a level-two object whose free needs no more than a push. */
static __always_inline struct page *kpool_pushable(const void *p)
{
	struct page *page = kpool_direct(p, __kpool_map.fast_span);

	return likely(page && kpool_page_mark(page) == &kpool_marks[0]) ? page : NULL;
}

/* The page of @p, if it is a level-two object of this CPU's node. */
static __always_inline struct page *kpool_local_page(const void *p)
{
	struct page *page = kpool_direct(p, kpool_span());

	return page && kpool_page_mark(page) == &kpool_marks[numa_mem_id()] ? page : NULL;
}

static __always_inline struct __kpool_cache __percpu *kpool_page_cache(const struct page *page)
{
	return (struct __kpool_cache __percpu __force *)kpool_page_owner(page);
}

void *kpool_attempt(struct kpool *pool, struct kpool_request *req);
void *kpool_serve(struct kpool *pool, struct kpool_request *req);
void *kpool_alloc_slow(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller);
void kpool_free_slow(struct kpool *pool, const void *p, size_t size, unsigned long caller);

#endif /* KPOOL_POOL_H */
