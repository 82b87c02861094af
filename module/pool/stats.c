// SPDX-License-Identifier: GPL-2.0-only
/* Adding up what a pool holds. The time it takes depends on caches and CPUs, never on objects. */
#include <linux/seq_file.h>

#include "cache/cache.h"
#include "cache/pcp.h"
#include "pool/create.h"
#include "pool/reclaim.h"

/* The bytes in live objects and arenas. It takes no mutex, so a flush may make it seem more. */
size_t kpool_live_estimate(struct kpool *pool)
{
	size_t bytes = kpool_counter(pool, KPOOL_LARGE_BYTES) +
		       kpool_counter(pool, KPOOL_ARENA_BYTES) + READ_ONCE(pool->inactive_bytes);
	struct kpool_cache_stats counts;
	struct kpool_cache *cache;

	rcu_read_lock();
	kpool_for_each_active_cache(cache, pool) {
		kpool_cache_get_stats(cache, &counts);
		bytes += counts.live * cache->stride;
	}
	rcu_read_unlock();
	return bytes - min_t(size_t, bytes, kpool_rcu_bytes(pool));
}

static void get_stats(struct kpool_account *account, struct kpool_stats *stats)
{
	struct kpool *pool = container_of(account, struct kpool, account);
	struct kpool_cache_stats counts;
	struct kpool_cache *cache;
	int cpu, i;

	/* So that a vmalloc object is gone from the figures once its free has returned. */
	if (kpool_deferred(pool))
		kpool_run_deferred();

	guard(mutex)(&pool->flush_lock);
	stats->large_objects = kpool_counter(pool, KPOOL_LARGE_OBJECTS);
	stats->large_bytes = kpool_counter(pool, KPOOL_LARGE_BYTES);
	stats->arena_blocks = kpool_counter(pool, KPOOL_ARENA_BLOCKS);
	stats->arena_bytes = kpool_counter(pool, KPOOL_ARENA_BYTES);
	stats->blocks = stats->large_objects + stats->arena_blocks +
			kpool_counter(pool, KPOOL_IDLE_BLOCKS);
	for_each_possible_cpu(cpu)
		for (i = 0; i < KPOOL_IDLE_SIZES; i++)
			stats->blocks += kpool_pcp_count(&per_cpu_ptr(pool->cpus, cpu)->idle[i]);
	for_each_node(i)
		stats->blocks += READ_ONCE(pool->nodes[i].nr_idle);
	stats->objects = stats->large_objects;
	stats->bytes_in_use = stats->large_bytes;

	kpool_for_each_cache(cache, pool) {
		kpool_cache_get_stats(cache, &counts);
		stats->blocks += counts.blocks;
		stats->objects += counts.live;
		stats->bytes_in_use += (u64)counts.live * cache->stride;
	}

	stats->bytes_held = kpool_held(pool);
}

void kpool_get_stats(struct kpool *pool, struct kpool_stats *stats)
{
	kpool_account_get_stats(&pool->account, stats);
}
EXPORT_SYMBOL_GPL(kpool_get_stats);

static void show_caches(struct kpool_account *account, struct seq_file *m, bool typed)
{
	struct kpool *pool = container_of(account, struct kpool, account);
	struct kpool_cache_stats n;
	struct kpool_cache *cache;

	guard(mutex)(&pool->flush_lock);
	kpool_for_each_cache(cache, pool) {
		if (!!kpool_if_typed(cache) != typed || cache->destroyed)
			continue;
		kpool_cache_get_stats(cache, &n);
		if (typed)
			seq_printf(m, "%-24s %6u %8lu %10lu %10lu\n", cache->name, cache->size,
				   n.blocks + n.large, n.live + n.large, n.free);
		else if (n.blocks)
			seq_printf(m, "%6u %5u %8lu %10lu %10lu\n", cache->stride,
				   kpool_pcp_batch(cache), n.blocks, n.live, n.free);
	}
}

static void shrink(struct kpool_account *account)
{
	kpool_shrink(container_of(account, struct kpool, account));
}

const struct kpool_account_ops kpool_pool_ops = {
	.get_stats = get_stats,
	.shrink = shrink,
	.show_caches = show_caches,
};
