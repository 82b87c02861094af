// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where a request goes: to a cache, to a block of its own, or in a debug pool to
 * a guarded block. Every request that no fast path serves comes through here.
 */
#include "cache/idle.h"
#include "cache/pcp.h"
#include "cache/typed.h"
#include "pool/route.h"

bool kpool_check_request_slow(struct kpool *pool, const struct kpool_request *req)
{
	if (req->caller_gfp & GFP_ZONEMASK) {
		kpool_misuse(pool, "DMA, DMA32, HIGHMEM and MOVABLE are not supported, asked %pGg",
			     &req->caller_gfp);
	} else if (req->size <= INT_MAX) {
		if (!req->size || (req->caller_gfp & __GFP_NOFAIL) ||
		    !kpool_debug_should_fail(pool, req))
			return true;
	}
	kpool_count_failure(pool, req, true);
	return false;
}

/* Whether a refill would find no free object, and have its new block refused by the limit. */
static __always_inline bool is_at_limit(struct kpool *pool, const struct kpool_cache *cache)
{
	int node;

	if (likely(kpool_fits(pool, kpool_block_cost(cache->block_bytes))))
		return false;
	for (node = 0; node < nr_node_ids; node++) {
		/* Read without the lock: an object that arrives just now may be missed anyway. */
		if (data_race(cache->bins[node].nr_free))
			return false;
	}
	return true;
}

static noinline void *post_alloc(const struct kpool_request *req, void *entry)
{
	if (req->cache)
		return kpool_typed_post_alloc(req->cache, entry, req->gfp);
	return kpool_class_post_alloc(entry, req->size, want_init_on_alloc(req->gfp));
}

/* Returns NULL if no block can be had, or a corrupt list was in the way. */
static __always_inline void *from_cache(struct kpool *pool, struct kpool_cache *cache,
					struct kpool_request *req)
{
	/* A retry, a realloc or a bulk call may come here with objects on the list. */
	void *entry = req->node == NUMA_NO_NODE ? __kpool_pcp_pop(cache->head.pcp) : NULL;

	if (!entry && is_at_limit(pool, cache))
		req->refused = kpool_block_cost(cache->block_bytes);
	else if (!entry)
		entry = kpool_refill(cache, req);
	return entry ? post_alloc(req, entry) : NULL;
}

/* Nothing is released for a request that kpool_retry() will find hopeless. */
static bool is_out_of_reach(const struct kpool *pool, struct kpool_request *req, size_t bytes)
{
	size_t limit = kpool_limit(pool);

	return !kpool_raw_possible(req, bytes) || (limit && size_add(bytes, req->pinned) > limit);
}

/* Find an idle raw block with @room bytes. @info is as for kpool_raw_alloc(). */
static void *from_idle_block(struct kpool *pool, struct kpool_request *req, size_t room,
			     struct kpool_block_info *info)
{
	void *block = NULL;

	/* Where pages cost no more than kmalloc memory, take pages: they can be kept for reuse. */
	info->held = PAGE_ALIGN(room);
	if (!(info->flags & KPOOL_BLOCK_PAGES) && kpool_raw_cost(room, req->align) != info->held)
		return NULL;
	info->flags |= KPOOL_BLOCK_PAGES;

	if (info->held <= KPOOL_IDLE_PCP_MAX)
		kpool_share_budget(pool, req, kpool_idle_pcp(pool, info->held));
	if (!(req->gfp & __KPOOL_UNCACHED_GFP) && req->node == NUMA_NO_NODE &&
	    !kpool_task_is_placed())
		block = kpool_idle_get(pool, info);
	if (!block && !is_out_of_reach(pool, req, info->held))
		kpool_make_way(pool, req, info->held);
	return block;
}

static noinline void *from_guarded_block(struct kpool *pool, struct kpool_request *req,
					 void *owner, unsigned int flags)
{
	struct kpool_block_info info = { .owner = owner, .flags = flags };
	void *block;

	return kpool_guard_alloc(pool, req, req->size, &info, &block);
}

/* Give @req a block of its own with @size bytes, or in a debug pool a guarded one. */
static __always_inline void *from_own_block(struct kpool *pool, struct kpool_request *req,
					    size_t size, void *owner, unsigned int flags)
{
	struct kpool_block_info info = { .owner = owner, .flags = KPOOL_BLOCK_OBJECT | flags };
	void *object;

	if (unlikely(pool->debug))
		return from_guarded_block(pool, req, info.owner, info.flags);

	if (size > PAGE_SIZE / 2 && !(flags & KPOOL_BLOCK_TYPED) && pool->head.max_small &&
	    !(req->gfp & __GFP_ACCOUNT)) {
		/* A copy, so that the other path can keep its own in registers. */
		struct kpool_block_info idle = info;

		object = from_idle_block(pool, req, size, &idle);
		if (object) {
			kpool_count_large(pool, 1, idle.capacity);
			return kpool_large_post_alloc(object, req->size, idle.capacity,
						      want_init_on_alloc(req->gfp));
		}
		info.flags = idle.flags;
	}

	object = kpool_raw_alloc(pool, req, size, &info);
	if (unlikely(!object))
		return NULL;
	kpool_count_large(pool, 1, info.capacity);
	return kpool_large_post_alloc(object, req->size, info.capacity, false);
}

/* Try once to give a growing object a block with @room bytes, if that is easily had. */
void *kpool_try_roomy_object(struct kpool *pool, struct kpool_request *req, size_t room)
{
	gfp_t gfp = req->gfp;
	void *object;

	req->gfp = kpool_gfp_noretry(gfp);
	req->refused = 0;
	object = from_own_block(pool, req, room, pool, KPOOL_BLOCK_GROWN | KPOOL_BLOCK_PAGES);
	req->gfp = gfp;
	return object;
}

static noinline void *typed_from_own_block(struct kpool *pool, struct kpool_request *req)
{
	struct kpool_cache *cache = req->cache;
	void *object;

	object = from_own_block(pool, req, kpool_typed_large_size(cache), cache, KPOOL_BLOCK_TYPED);
	if (!object)
		return NULL;
	atomic_long_inc(&cache->nr_large);
	if (cache->typesafe && !pool->debug)
		__kpool_write_nocheck(&kpool_typed_tail(cache, object)->object, 0);
	if (cache->ctor)
		cache->ctor(object);
	return object;
}

/*
 * The limit has refused @cache a block. Whether to leave @req to kpool_retry(),
 * because its object would not fit alone either, or a flush may well make room.
 */
static __always_inline bool flush_comes_first(struct kpool *pool, struct kpool_request *req,
					      const struct kpool_cache *cache)
{
	req->refused = kpool_raw_cost(req->size, req->align);
	return !kpool_fits(pool, req->refused) ||
	       (!req->retries.stage && kpool_has_local(pool, cache));
}

/* Try once to serve a checked request, with no reclaim of the pool's own. */
__always_inline void *kpool_try_object(struct kpool *pool, struct kpool_request *req)
{
	struct kpool_cache *cache = kpool_cache_for(pool, req);
	void *object;

	/*
	 * If no block can be had for the cache, allocate the object alone: that
	 * needs less memory, and may use the emergency reserves.
	 */
	object = cache ? from_cache(pool, cache, req) : NULL;
	if (object || (cache && req->refused && flush_comes_first(pool, req, cache)))
		return object;
	if (unlikely(req->cache))
		return typed_from_own_block(pool, req);

	object = from_own_block(pool, req, req->size, pool, 0);
	if (object)
		kpool_note_misplaced(pool, req->size);
	return object;
}

/* Serve a checked request, or count its failure. */
__always_inline void *kpool_get_object(struct kpool *pool, struct kpool_request *req)
{
	void *object;

	kpool_free_ripe(pool, req);
	do
		object = kpool_try_object(pool, req);
	while (unlikely(!object) && kpool_retry(pool, req));
	return object;
}

/* All of kpool_alloc(), for when its fast path has not served. */
void *kpool_alloc_slow(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	struct kpool_request req = kpool_request(size, kpool_align_of(size), gfp, caller);

	if (!kpool_check_request(pool, &req))
		return NULL;
	return size ? kpool_get_object(pool, &req) : ZERO_SIZE_PTR;
}

/*
 * Try once to get an arena a raw block with @room bytes, and return the first of
 * them. @info is as for kpool_raw_alloc(), and @block receives the block. In a
 * debug pool, the bytes of a KPOOL_BLOCK_SINGLE are a guarded object for @req,
 * cleared if it asks. Any other block is poisoned, and ignores __GFP_ZERO.
 */
void *kpool_try_arena_block(struct kpool *pool, struct kpool_request *req, size_t room,
			    struct kpool_block_info *info, void **block)
{
	gfp_t gfp = req->gfp;
	void *p;

	if (unlikely(pool->debug) && (info->flags & KPOOL_BLOCK_SINGLE)) {
		info->flags &= ~KPOOL_BLOCK_PAGES;
		p = kpool_guard_alloc(pool, req, room, info, block);
	} else {
		req->gfp &= ~__GFP_ZERO;
		p = from_idle_block(pool, req, room, info) ?:
		    kpool_raw_alloc(pool, req, room, info);
		req->gfp = gfp;
		if (p)
			kpool_poison(p, info->capacity, KPOOL_POISON_REDZONE);
		*block = p;
	}
	return p;
}
