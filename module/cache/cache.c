// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cache as a whole: making one, counting its objects, and whether it is active.
 *
 * A flush looks only at a pool's active caches, so that it costs no more beside
 * a thousand unused ones. The size classes are always active. A typed cache
 * becomes so when a CPU opens a list for it, or one of its blocks empties, and a
 * flush that finds neither makes it inactive again.
 */
#include "cache/cache.h"
#include "cache/pcp.h"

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
	/* A size class has no name, and its lists are part of &struct kpool_cpu. */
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

/* Whether a flush would get nothing from @cache. If so, @live receives its live bytes. */
static bool has_nothing_cached(struct kpool_cache *cache, size_t *live)
{
	int id;

	for_each_possible_cpu(id)
		if (kpool_pcp_is_open(per_cpu_ptr(cache->head.pcp, id)))
			return false;
	*live = 0;
	for_each_node(id) {
		const struct kpool_bin *bin = &cache->bins[id];

		/* Read without the lock: whoever empties a block activates the cache afterwards. */
		if (!data_race(list_empty(&bin->empty)))
			return false;
		/* An estimate will do. */
		*live += data_race(bin->nr_objects - bin->nr_free) * cache->stride;
	}
	return true;
}

/* Make the typed @cache inactive. False if a flush could get something from it. */
bool kpool_cache_deactivate(struct kpool_cache *cache)
{
	struct kpool *pool = cache->pool;
	bool inactive = true;
	unsigned long flags;
	size_t live;

	if (!has_nothing_cached(cache, &live))
		return false;
	raw_spin_lock_irqsave(&pool->active_lock, flags);
	if (cache->active) {
		WRITE_ONCE(cache->active, false);
		/* Pairs with kpool_cache_activate(). */
		smp_mb();
		inactive = has_nothing_cached(cache, &live);
		if (inactive) {
			hlist_del_rcu(&cache->active_node);
			cache->inactive_bytes = live;
			WRITE_ONCE(pool->inactive_bytes, pool->inactive_bytes + live);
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
 * the time this takes depends on CPUs and nodes, never on objects. Only the
 * pool's flush_lock keeps objects that are being drained from counting as live.
 */
void kpool_cache_get_stats(struct kpool_cache *cache, struct kpool_cache_stats *stats)
{
	unsigned long flags, total = 0;
	int cpu, node;

	*stats = (struct kpool_cache_stats){ .large = atomic_long_read(&cache->nr_large) };

	for_each_node(node) {
		struct kpool_bin *bin = &cache->bins[node];

		spin_lock_irqsave(&bin->lock, flags);
		stats->blocks += bin->nr_blocks;
		stats->free += bin->nr_free;
		total += bin->nr_objects;
		spin_unlock_irqrestore(&bin->lock, flags);
	}
	if (!stats->blocks)
		return;

	for_each_possible_cpu(cpu)
		stats->on_cpus += kpool_pcp_count(per_cpu_ptr(cache->head.pcp, cpu));

	/* In a busy pool an object may have been seen on two lists. */
	stats->free = min(stats->free + stats->on_cpus, total);
	stats->live = total - stats->free;
}
