// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cache as a whole, and what a typed one adds: an exact size, a constructor, type safety.
 *
 * A flush looks only at a pool's active caches, so that it costs no more beside
 * a thousand unused ones. Classes and raw caches are always active. A typed
 * cache becomes so when a CPU opens a list for it, or one of its blocks empties, and
 * a flush that finds neither makes it inactive again.
 */
#include "block/defer.h"
#include "cache/cache.h"
#include "cache/pcp.h"
#include "check/hooks.h"

/* A wide block has this many objects, as far as a run that the page allocator caches allows. */
#define KPOOL_WIDE_OBJECTS	16

static bool wastes_much(unsigned int bytes, unsigned int stride)
{
	return bytes % stride > bytes / 8;
}

/* Make a cache that uses the zeroed lists at @pcp. The caller adds it to the pool. */
struct kpool_cache *kpool_cache_new(struct kpool *pool, unsigned int stride, size_t entry_offset,
				    struct __kpool_pcp __percpu *pcp)
{
	struct kpool_cache *cache = kvzalloc(struct_size(cache, bins, nr_node_ids), GFP_KERNEL);
	unsigned int bytes = PAGE_SIZE, wide;
	int node;

	if (!cache)
		return NULL;

	/* A block is the fewest pages that waste at most an eighth. */
	while (wastes_much(bytes, stride))
		bytes += PAGE_SIZE;
	wide = min(roundup_pow_of_two(KPOOL_WIDE_OBJECTS * stride), KPOOL_COSTLY);
	cache->head.pcp = pcp;
	cache->head.entry_offset = entry_offset;
	cache->page_kinds = entry_offset ? &kpool_page_kinds.entry_after :
					   &kpool_page_kinds.entry_first;
	cache->pool = pool;
	cache->stride = stride;
	cache->block_bytes = bytes;
	cache->wide_bytes = wide > bytes && !wastes_much(wide, stride) ? wide : 0;
	cache->alone_bytes = kpool_raw_cost(stride, 8);
	cache->wipe_on_free = want_init_on_free() && !entry_offset;

	kpool_pcp_init(pcp);
	for_each_node(node) {
		struct kpool_bin *bin = &cache->bins[node];

		spin_lock_init(&bin->lock);
		INIT_LIST_HEAD(&bin->partial);
		INIT_LIST_HEAD(&bin->full);
		INIT_LIST_HEAD(&bin->empty);
		bin->cache = cache;
		bin->node = node;
	}
	return cache;
}

void kpool_cache_delete(struct kpool_cache *cache)
{
	/* Only a typed cache has a name, and lists that are not part of &struct kpool_cpu. */
	if (cache->name)
		free_percpu(cache->head.pcp);
	kfree(cache->name);
	kvfree(cache);
}

void __kpool_cache_activate(struct kpool_cache *cache)
{
	struct kpool *pool = cache->pool;
	unsigned long flags;

	raw_spin_lock_irqsave(&pool->active_lock, flags);
	if (!cache->active) {
		WRITE_ONCE(pool->inactive_bytes, pool->inactive_bytes - cache->inactive_bytes);
		/* At the head, so that a walker who is still at this cache skips no other. */
		hlist_add_head_rcu(&cache->active_node, &pool->active_caches);
		WRITE_ONCE(cache->active, true);
	}
	raw_spin_unlock_irqrestore(&pool->active_lock, flags);
}

/* Whether a flush would get nothing from @cache. */
static bool has_nothing_cached(struct kpool_cache *cache)
{
	int id;

	for_each_possible_cpu(id)
		if (kpool_pcp_is_open(per_cpu_ptr(cache->head.pcp, id)))
			return false;
	for_each_node(id) {
		/* Read without the lock: whoever empties a block activates the cache afterwards. */
		if (!data_race(list_empty(&cache->bins[id].empty)))
			return false;
	}
	return true;
}

/* Make the typed @cache inactive. False if a flush could get something from it. */
bool kpool_cache_deactivate(struct kpool_cache *cache)
{
	struct kpool *pool = cache->pool;
	struct kpool_cache_stats stats;
	bool inactive = true;
	unsigned long flags;

	if (!has_nothing_cached(cache))
		return false;
	raw_spin_lock_irqsave(&pool->active_lock, flags);
	if (cache->active) {
		WRITE_ONCE(cache->active, false);
		/* Pairs with kpool_cache_activate(). */
		smp_mb();
		inactive = has_nothing_cached(cache);
		if (inactive) {
			hlist_del_rcu(&cache->active_node);
			kpool_cache_get_stats(cache, &stats);
			cache->inactive_bytes = stats.bytes;
			WRITE_ONCE(pool->inactive_bytes, pool->inactive_bytes + stats.bytes);
		} else {
			WRITE_ONCE(cache->active, true);
		}
	}
	raw_spin_unlock_irqrestore(&pool->active_lock, flags);
	return inactive;
}

/*
 * The fast paths keep no statistics. Live objects are those that the blocks
 * have room for, minus those on any list, and every list knows its length. So
 * the time this takes depends on CPUs and nodes, never on objects. Objects
 * that a request is draining, or any flush without flush_lock held, count as live.
 */
void kpool_cache_get_stats(struct kpool_cache *cache, struct kpool_cache_stats *stats)
{
	unsigned long total = 0, on_cpus = 0;
	int id;

	*stats = (struct kpool_cache_stats){ .large = atomic_long_read(&cache->nr_large) };
	for_each_node(id) {
		const struct kpool_bin *bin = &cache->bins[id];

		/* Read without the lock: the figures need be exact only while the pool is quiet. */
		stats->blocks += data_race(READ_ONCE(bin->nr_blocks));
		stats->free += data_race(READ_ONCE(bin->nr_free));	/* likewise */
		total += data_race(READ_ONCE(bin->nr_objects));		/* likewise */
	}
	if (stats->blocks || cache->raw)
		for_each_possible_cpu(id)
			on_cpus += kpool_pcp_count(per_cpu_ptr(cache->head.pcp, id));
	stats->free += on_cpus;
	if (cache->raw) {
		stats->bytes = -(total + on_cpus * cache->stride);
		return;
	}
	/* In a busy pool an object may have been seen on two lists. */
	stats->free = min(stats->free, total);
	stats->live = total - stats->free;
	stats->bytes = stats->live * cache->stride;
}

/* The bytes in live objects and arenas. It takes no lock, so a flush may make it seem more. */
size_t kpool_live_bytes(struct kpool *pool)
{
	long bytes = kpool_counter(pool, KPOOL_RAW_BYTES) + READ_ONCE(pool->inactive_bytes);
	struct kpool_cache_stats stats;
	struct kpool_cache *cache;

	rcu_read_lock();
	kpool_for_each_active_cache(cache, pool) {
		kpool_cache_get_stats(cache, &stats);
		bytes += stats.bytes;
	}
	rcu_read_unlock();
	return max(bytes, 0L);
}

/* Make a typed cache with an empty name. The arguments are valid. */
struct kpool_cache *kpool_typed_new(struct kpool *pool, size_t size,
				    const struct kpool_cache_options *options)
{
	size_t align = max_t(size_t, 8, options->align ?: kpool_align_of(size | KPOOL_MAX_ALIGN));
	bool typesafe = options->flags & KPOOL_TYPESAFE_BY_RCU;
	size_t entry_offset = options->ctor || typesafe ? ALIGN(size, 8) : 0;
	size_t stride = ALIGN(max(size, entry_offset + sizeof(long)), align);
	struct __kpool_pcp __percpu *pcp = alloc_percpu(struct __kpool_pcp);
	char *name = kzalloc(KPOOL_NAME_SIZE, GFP_KERNEL);
	struct kpool_cache *cache;

	cache = pcp && name ? kpool_cache_new(pool, stride, entry_offset, pcp) : NULL;
	if (!cache) {
		kfree(name);
		free_percpu(pcp);
		return NULL;
	}
	cache->rounded = ALIGN(size, 8);
	cache->name = name;
	cache->size = size;
	cache->align = align;
	cache->typesafe = typesafe;
	cache->ctor = options->ctor;
	cache->slow_gfp = pool->head.uncached_gfp | (options->ctor ? __GFP_ZERO : 0);
	return cache;
}

void *__kpool_cache_clear(const struct kpool_cache *cache, void *object)
{
	size_t size = cache->rounded;

	return kpool_clear_inline(object, size, size) ? object : memset(object, 0, size);
}
EXPORT_SYMBOL_GPL(__kpool_cache_clear);

static void free_large_rcu(struct kpool_deferred *deferred)
{
	struct kpool_typed_tail tail = *container_of(deferred, struct kpool_typed_tail, deferred);
	struct kpool_block_info info;

	rcu_read_lock();
	if (kpool_lookup(tail.object, &info) == KPOOL_ADDRESS_LARGE) {
		kpool_count(tail.pool, KPOOL_OTHER_BLOCKS, -1);
		kpool_count_raw(tail.pool, 1, info.capacity);
		kpool_raw_free(tail.pool, tail.object, &info);
	} else {
		kpool_misuse(tail.pool, "freed object %p has lost its header to an underrun",
			     tail.object);
	}
	kpool_defer_done(tail.pool, tail.held, false);
	rcu_read_unlock();
}

/* Free the block, described by @info, that a typed @object has to itself. */
void kpool_typed_free_large(void *object, struct kpool_block_info info)
{
	struct kpool_cache *cache = info.owner;
	struct kpool_typed_tail *tail = kpool_typed_tail(cache, object);

	/* This object may be all that keeps a destroyed cache, or its pool, alive. */
	rcu_read_lock();
	if (cache->typesafe) {
		kpool_unpoison(tail, sizeof(*tail));
		tail->object = object;
		tail->pool = cache->pool;
		tail->held = info.held;
		/* While its block waits, it is no live object. */
		kpool_count_raw(cache->pool, -1, info.capacity);
		kpool_count(cache->pool, KPOOL_OTHER_BLOCKS, 1);
		kpool_defer_block(cache->pool, info.held, &tail->deferred, free_large_rcu);
	} else {
		kpool_raw_free(cache->pool, object, &info);
	}
	atomic_long_dec(&cache->nr_large);
	rcu_read_unlock();
}
