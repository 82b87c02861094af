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
#include "reclaim/reclaim.h"

/* Can a size class serve this? A size of 0 wraps, and so cannot. */
static __always_inline bool kpool_class_serves(const struct kpool *pool, size_t size, gfp_t gfp)
{
	return size - 1 < pool->head.max_small && !(gfp & pool->head.uncached_gfp);
}

/*
 * An object is about to have @size, without being in that size's class. If there is
 * such a class, a sized free would put it there, so from now on the pool's sized frees
 * look the address up. Whatever hands the object to another CPU makes the bit visible there.
 */
static inline void kpool_note_misplaced(struct kpool *pool, size_t size)
{
	if (size <= pool->head.max_small && !test_bit(__KPOOL_CARE_OWN, &pool->head.careful))
		set_bit(__KPOOL_CARE_OWN, &pool->head.careful);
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
u64 kpool_least_cost(const struct kpool *pool, const struct kpool_cache *cache, size_t size,
		     size_t align, u64 n);

#endif /* KPOOL_POOL_ROUTE_H */
