// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where a request goes: to a cache, to a block of its own, or in a debug pool to
 * a guarded block. Every request that no fast path serves comes through here.
 */
#include <linux/math64.h>

#include "cache/idle.h"
#include "cache/pcp.h"
#include "cache/cache.h"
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
	kpool_count_failure(pool, req);
	return false;
}

/*
 * The pool is about to take @bytes from the kernel. If much is idle, that is of
 * other sizes, so as much goes back first, and one peak is not added to the next.
 * To free one idle block can take long, so who cannot sleep leaves it to a worker.
 */
static void make_way(struct kpool *pool, const struct kpool_request *req, size_t bytes)
{
	if (likely(kpool_idle_bytes(pool) <= KPOOL_IDLE_MAX / 8))
		return;
	if (kpool_may_sleep(req))
		kpool_flush(pool, 0, NULL, max_t(size_t, bytes, SZ_128K));
	else
		kpool_start_timer(pool, KPOOL_NOW);
}

/*
 * Once this CPU's lists have been denied a whole budget of growth, drain the unused
 * ones, so that the list of @wanted can grow. A caller that cannot sleep is spared
 * the delay, and leaves this to the pool's timer.
 */
static __always_inline void share_budget(struct kpool *pool, const struct kpool_request *req,
					 const struct kpool_cache *wanted)
{
	if (likely(raw_cpu_read(pool->cpus->starved) <= KPOOL_PCP_BUDGET) || !kpool_may_sleep(req))
		return;
	this_cpu_write(pool->cpus->starved, 0);
	kpool_flush(pool, KPOOL_FLUSH_UNUSED, wanted, 0);
}

/* Fill @chain from @cache's bins, and from new blocks if they have too few objects. */
static void gather(struct kpool_cache *cache, struct kpool_request *req, struct kpool_chain *chain)
{
	int node = req->node != NUMA_NO_NODE ? req->node :
		   unlikely(kpool_task_is_placed()) ? kpool_placed_node() : kpool_local_node();
	struct kpool_bin *local = &cache->bins[node];
	gfp_t gfp = kpool_gfp_shared(req->gfp), optional;

	kpool_bin_take(local, chain);
	if (chain->count >= chain->min)
		return;
	make_way(cache->pool, req, cache->block_bytes);

	/* A run of pages, or a cgroup's, is not worth much reclaim: the object can go alone. */
	if (cache->block_bytes > PAGE_SIZE || cache->pool->memcg)
		gfp = kpool_gfp_noretry(gfp);
	optional = kpool_gfp_optional(gfp) | (nr_node_ids > 1 ? __GFP_THISNODE : 0);

	/* First a new local block, then other nodes' objects, and last a block from anywhere. */
	if (nr_node_ids > 1 && !chain->count && !kpool_bin_grow(local, chain, req, optional)) {
		chain->max = chain->min;
		for_each_node(node)
			if (req->at_limit || kpool_node_allowed(node))
				kpool_bin_take(&cache->bins[node], chain);
	}
	if (!chain->count && !kpool_bin_grow(local, chain, req, gfp))
		return;

	while (chain->count < chain->min && kpool_bin_grow(local, chain, req, optional))
		;
}

/* Get an entry for @req from the bins, and more for this CPU's list unless @req names a node. */
static noinline void *refill(struct kpool_cache *cache, struct kpool_request *req)
{
	struct kpool_chain chain = { .min = 1, .max = 1 };

	if (req->node == NUMA_NO_NODE) {
		share_budget(cache->pool, req, cache);
		kpool_pcp_plan(cache, &chain);
	}
	gather(cache, req, &chain);
	return req->node == NUMA_NO_NODE ? kpool_pcp_install(cache, &chain) : chain.head;
}

/* Returns NULL if no block can be had, or a corrupt list was in the way. */
static __always_inline void *from_cache(struct kpool_cache *cache, struct kpool_request *req)
{
	/* A retry, a realloc or a bulk call may come here with objects on the list. */
	void *entry = req->node == NUMA_NO_NODE ? __kpool_pcp_pop(cache->head.pcp) : NULL;

	req->at_limit = false;
	entry = entry ?: refill(cache, req);
	if (!entry)
		return NULL;
	if (req->cache)
		return kpool_typed_post_alloc(cache, entry, req->gfp);
	return kpool_class_post_alloc(entry, req->size, want_init_on_alloc(req->gfp));
}

/* Nothing is released for a request of @bytes that kpool_retry() will find hopeless. */
static bool is_in_reach(const struct kpool *pool, struct kpool_request *req, size_t bytes)
{
	size_t limit = kpool_limit(pool);

	return kpool_raw_possible(req, bytes) && (!limit || (u64)bytes + req->pinned <= limit);
}

/* Find an idle raw block with @room bytes. @info is as for kpool_raw_alloc(). */
static __always_inline void *from_idle_block(struct kpool *pool, struct kpool_request *req,
					     size_t room, struct kpool_block_info *info)
{
	size_t bytes = PAGE_ALIGN(room);
	void *block = NULL;

	/* Where pages cost no more than kmalloc memory, take pages: they can be kept for reuse. */
	if (!(info->flags & KPOOL_BLOCK_PAGES) && kpool_raw_cost(room, req->align) != bytes)
		return NULL;
	info->flags |= KPOOL_BLOCK_PAGES;
	info->held = bytes;

	if (bytes <= KPOOL_IDLE_PCP_MAX)
		share_budget(pool, req, pool->idle[(bytes >> PAGE_SHIFT) - 1]);
	if (!(req->gfp & pool->head.uncached_gfp) && req->node == NUMA_NO_NODE &&
	    !kpool_task_is_placed())
		block = kpool_idle_get(pool, info);
	if (!block && is_in_reach(pool, req, bytes))
		make_way(pool, req, bytes);
	return block;
}

/* Give @req, for the typed @cache or none, a block of @size bytes; guarded in a debug pool. */
static __always_inline void *from_own_block(struct kpool *pool, struct kpool_request *req,
					    size_t size, struct kpool_cache *cache,
					    unsigned int flags)
{
	struct kpool_block_info info = {
		.owner = cache ?: (void *)pool,
		.flags = KPOOL_BLOCK_OBJECT | (cache ? KPOOL_BLOCK_TYPED : flags),
	};
	void *block, *object = NULL;
	bool clear;

	if (unlikely(pool->debug)) {
		object = kpool_guard_alloc(pool, req, req->size, &info, &block);
	} else {
		if (size > PAGE_SIZE / 2 && !cache && pool->head.max_small &&
		    (!(req->gfp & __GFP_ACCOUNT) || pool->memcg))
			object = from_idle_block(pool, req, size, &info);
		/* The kernel clears a new block itself. */
		clear = object && want_init_on_alloc(req->gfp);
		object = object ?: kpool_raw_alloc(pool, req, size, &info);
		if (object)
			kpool_large_post_alloc(object, req->size, info.capacity, clear);
	}
	if (likely(!cache) || !object)
		return object;
	atomic_long_inc(&cache->nr_large);
	if (cache->typesafe && !pool->debug)
		__kpool_write_nocheck(&kpool_typed_tail(cache, object)->object, 0);
	if (cache->ctor)
		cache->ctor(object);
	return object;
}

/* Try once to give a growing object a block with @room bytes, if that is easily had. */
void *kpool_try_roomy_object(struct kpool *pool, struct kpool_request *req, size_t room)
{
	gfp_t gfp = req->gfp;
	void *object;

	req->gfp = kpool_gfp_noretry(gfp);
	req->at_limit = false;
	object = from_own_block(pool, req, room, NULL, KPOOL_BLOCK_GROWN | KPOOL_BLOCK_PAGES);
	req->gfp = gfp;
	req->impossible = false;	/* the object alone may still be possible */
	return object;
}

/*
 * The cache that may serve @req, or NULL. An attempt with __GFP_NOFAIL may pass
 * the limit, so it takes one object's memory, and not a cache's whole block.
 */
static __always_inline struct kpool_cache *cache_for(struct kpool *pool, struct kpool_request *req)
{
	if (req->gfp & (pool->head.uncached_gfp | __GFP_NOFAIL))
		return NULL;
	if (unlikely(req->cache))
		return pool->head.max_small ? req->cache : NULL;
	return req->size <= pool->head.max_small ? pool->classes[kpool_class_of(req->size)] : NULL;
}

static __always_inline void *try_object(struct kpool *pool, struct kpool_request *req)
{
	void *object = req->source ? from_cache(req->source, req) : NULL;
	size_t size = req->size;

	if (object)
		return object;
	/*
	 * If the cache can have no block, allocate the object alone: that needs less memory,
	 * and may use the emergency reserves. But at the limit, a flush comes before that.
	 */
	if (req->source && req->at_limit) {
		req->charge = kpool_raw_cost(req->size, req->align);
		if (!kpool_fits(pool, req->charge) ||
		    (req->stage == KPOOL_STAGE_LOCAL && kpool_has_local(pool, req->source)))
			return NULL;
	}
	if (unlikely(req->cache) && req->cache->typesafe)
		size = req->cache->head.entry_offset + sizeof(struct kpool_typed_tail);
	object = from_own_block(pool, req, size, req->cache, 0);
	if (object && !req->cache)
		kpool_note_misplaced(pool, req->size);
	return object;
}

/* Try once to serve a checked request, with no reclaim of the pool's own. */
void *kpool_try_object(struct kpool *pool, struct kpool_request *req)
{
	req->source = cache_for(pool, req);
	return try_object(pool, req);
}

/* Serve a checked request, or count its failure. */
__always_inline void *kpool_get_object(struct kpool *pool, struct kpool_request *req)
{
	void *object;

	/* A pool that adds to what waits for RCU frees some of that before it grows. */
	if (unlikely(READ_ONCE(pool->defers)) && is_in_reach(pool, req, req->size)) {
		kpool_run_ripe();
		if (req->size > KPOOL_RIPE_BYTES / 2 && kpool_may_sleep(req))
			kpool_run_deferred();
	}
	req->source = cache_for(pool, req);
	if (unlikely(rcu_access_pointer(pool->handler)) && req->source)
		kpool_evict_if_full(pool, req);
	for (object = try_object(pool, req); unlikely(!object) && kpool_retry(pool, req);)
		object = kpool_try_object(pool, req);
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

	if (unlikely(pool->debug) && (info->flags & KPOOL_BLOCK_SINGLE)) {
		info->flags &= ~KPOOL_BLOCK_PAGES;
		return kpool_guard_alloc(pool, req, room, info, block);
	}
	req->gfp &= ~__GFP_ZERO;
	*block = from_idle_block(pool, req, room, info) ?: kpool_raw_alloc(pool, req, room, info);
	req->gfp = gfp;
	if (*block)
		kpool_poison(*block, info->capacity, KPOOL_POISON_REDZONE);
	return *block;
}

/* The least that @n objects of @size can be charged. @cache is where they come from, or NULL. */
u64 kpool_least_cost(const struct kpool *pool, const struct kpool_cache *cache, size_t size,
		     size_t align, u64 n)
{
	u64 alone = pool->debug ? kpool_guard_cost(size, align) : kpool_raw_cost(size, align);
	u64 block, full;
	u32 rest;

	if (!cache || !pool->head.max_small || !n)
		return n * alone;
	/* Objects get blocks of their own only once the cache can have no more. */
	block = kpool_block_cost(cache->block_bytes);
	full = div_u64_rem(n - 1, cache->block_bytes / cache->stride, &rest);
	return full * block + min(block, (rest + 1) * alone);
}
