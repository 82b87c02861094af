// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where a request goes: to a cache, to a block of its own, or in a debug pool to
 * a guarded block. Every request that no fast path serves comes through here.
 */
#include "cache/idle.h"
#include "cache/pcp.h"
#include "cache/typed.h"
#include "pool/debug.h"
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

/* Fill @chain from @cache's bins, and from new blocks if they have too few objects. */
static void gather(struct kpool_cache *cache, struct kpool_request *req, struct kpool_chain *chain)
{
	struct kpool_bin *local = &cache->bins[kpool_task_node()];
	gfp_t gfp = kpool_gfp_shared(req->gfp), optional;
	int node;

	kpool_bin_take(local, chain);
	if (chain->count >= chain->min)
		return;

	/* A run of pages is not worth the OOM killer: the object can get a block of its own. */
	if (cache->block_bytes > PAGE_SIZE)
		gfp = kpool_gfp_noretry(gfp);
	optional = kpool_gfp_optional(gfp) | (nr_node_ids > 1 ? __GFP_THISNODE : 0);

	/* First a new local block, then other nodes' objects, and last a block from anywhere. */
	if (nr_node_ids > 1 && !chain->count && !kpool_bin_grow(local, chain, req, optional)) {
		chain->max = chain->min;
		for_each_node(node)
			if (req->refused || kpool_node_allowed(node))
				kpool_bin_take(&cache->bins[node], chain);
	}
	if (!chain->count && !kpool_bin_grow(local, chain, req, gfp))
		return;

	while (chain->count < chain->min && kpool_bin_grow(local, chain, req, optional))
		;
}

/* For a request that names a node. This CPU's list is for its own, so take just one object. */
static void *take_from_node(struct kpool_cache *cache, struct kpool_request *req)
{
	struct kpool_bin *bin = &cache->bins[req->node];
	gfp_t gfp = kpool_gfp_optional(kpool_gfp_shared(req->gfp)) | __GFP_THISNODE;
	struct kpool_chain chain = { .max = 1 };
	int node;

	kpool_bin_take(bin, &chain);
	if (!chain.count && !kpool_bin_grow(bin, &chain, req, gfp) && req->refused)
		for_each_node(node)
			kpool_bin_take(&cache->bins[node], &chain);
	return chain.head;
}

/* Returns NULL if no block can be had, or a corrupt list was in the way. */
static noinline void *from_cache(struct kpool_cache *cache, struct kpool_request *req)
{
	void *entry;

	if (unlikely(req->node != NUMA_NO_NODE)) {
		entry = take_from_node(cache, req);
		if (!entry)
			return NULL;
	} else {
		/* A retry, a realloc or a bulk call may come here with objects on the list. */
		entry = __kpool_pcp_pop(cache->head.pcp);
	}

	if (!entry) {
		struct kpool_chain chain = {};

		kpool_pcp_plan_refill(cache, &chain);
		gather(cache, req, &chain);
		entry = kpool_pcp_refill(cache, &chain);
		if (!entry)
			return NULL;
		kpool_schedule_trim(cache->pool);
	}
	if (req->cache)
		return kpool_typed_post_alloc(cache, entry, req->gfp);
	return kpool_class_post_alloc(entry, req->size, want_init_on_alloc(req->gfp));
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

	object = kpool_raw_alloc(pool, req, size, &info);
	if (unlikely(!object))
		return NULL;
	kpool_count(pool, KPOOL_LARGE_OBJECTS, 1);
	kpool_count(pool, KPOOL_LARGE_BYTES, info.capacity);
	kpool_unpoison_only(object, req->size, info.capacity);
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
static bool flush_comes_first(struct kpool *pool, struct kpool_request *req,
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
	object = cache ? from_cache(cache, req) : NULL;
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

static void *from_idle_block(struct kpool *pool, struct kpool_request *req, size_t room,
			     struct kpool_block_info *info)
{
	void *block;

	/* Where pages cost no more than kmalloc memory, take pages: they can be kept for reuse. */
	info->held = PAGE_ALIGN(room);
	if (!(info->flags & KPOOL_BLOCK_PAGES) && kpool_raw_cost(room, req->align) != info->held)
		return NULL;
	info->flags |= KPOOL_BLOCK_PAGES;
	if ((req->gfp & __KPOOL_UNCACHED_GFP) || kpool_task_is_placed())
		return NULL;

	/* If idle blocks of other sizes fill the allowance, make room to keep the new one. */
	block = kpool_idle_get(pool, info);
	if (!block && info->held <= READ_ONCE(pool->idle_max) &&
	    !kpool_idle_has_room(pool, info->held))
		kpool_free_idle_blocks(pool, NULL);
	return block;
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
