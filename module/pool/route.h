/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a request goes. The layers below try once and fail, so every slow path
 * has this form:
 *
 *	if (!kpool_check_request(pool, &req))
 *		return NULL;
 *	do
 *		p = attempt(pool, &req);
 *	while (!p && kpool_retry(pool, &req));
 */
#ifndef KPOOL_POOL_ROUTE_H
#define KPOOL_POOL_ROUTE_H

#include "cache/class.h"
#include "pool/reclaim.h"

/* Can a size class serve this? A size of 0 wraps, and so cannot. */
static __always_inline bool kpool_class_serves(const struct kpool *pool, size_t size, gfp_t gfp)
{
	return size - 1 < pool->head.max_small && !(gfp & __KPOOL_UNCACHED_GFP);
}

/*
 * The cache that may serve @req, or NULL. An attempt with __GFP_NOFAIL may pass
 * the limit, so it takes one object's memory, and not a cache's whole block.
 */
static __always_inline struct kpool_cache *kpool_cache_for(struct kpool *pool,
							   const struct kpool_request *req)
{
	if (req->gfp & (__KPOOL_UNCACHED_GFP | __GFP_NOFAIL))
		return NULL;
	if (unlikely(req->cache))
		return pool->head.max_small ? req->cache : NULL;
	return req->size <= pool->head.max_small ? pool->classes[kpool_class_of(req->size)] : NULL;
}

/*
 * An object is about to have @size, without being in that size's class. If
 * there is such a class, a sized free would put it there, so from now on those
 * of that class look the address up. The CPU that frees the object sees the bit
 * through whatever hands it the object.
 */
static inline void kpool_note_misplaced(struct kpool *pool, size_t size)
{
	if (size <= pool->head.max_small && !test_bit(__kpool_care_bit(size), &pool->head.careful))
		set_bit(__kpool_care_bit(size), &pool->head.careful);
}

/* Make a large object's block ready for a caller who asked for @size bytes. Returns it. */
static __always_inline void *kpool_large_post_alloc(void *object, size_t size, size_t capacity,
						    bool clear)
{
	if (clear) {
		/* All of it, since kpool_realloc() may grow into it. */
		kpool_unpoison(object, capacity);
		object = memset(object, 0, capacity);
	}
	kpool_unpoison_only(object, size, capacity);
	return object;
}

bool kpool_check_request_slow(struct kpool *pool, const struct kpool_request *req);

/* False, with the failure counted, if @req is invalid or has been chosen to fail. */
static inline bool kpool_check_request(struct kpool *pool, const struct kpool_request *req)
{
	if (unlikely(req->size > INT_MAX || (req->caller_gfp & GFP_ZONEMASK) || pool->debug))
		return kpool_check_request_slow(pool, req);
	return true;
}

void *kpool_try_object(struct kpool *pool, struct kpool_request *req);
void *kpool_try_roomy_object(struct kpool *pool, struct kpool_request *req, size_t room);
void *kpool_get_object(struct kpool *pool, struct kpool_request *req);
void *kpool_try_arena_block(struct kpool *pool, struct kpool_request *req, size_t room,
			    struct kpool_block_info *info, void **block);
void *kpool_alloc_slow(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller);

/* alloc.c. A name that ends in "for" is its public namesake, in the name of a given caller. */
void *kpool_alloc_for(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller);

/* refill.c */
void *kpool_refill(struct kpool_cache *cache, struct kpool_request *req);

/* oom.c */
bool kpool_find_room(struct kpool *pool, struct kpool_request *req);
bool kpool_retry(struct kpool *pool, struct kpool_request *req);

/* free.c */
void kpool_free_slow(const void *p, unsigned long caller);

#endif /* KPOOL_POOL_ROUTE_H */
