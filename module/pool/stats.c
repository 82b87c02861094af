// SPDX-License-Identifier: GPL-2.0-only
/* Adding up what a pool holds. The time it takes depends on caches and CPUs, never on objects. */
#include "cache/cache.h"
#include "cache/pcp.h"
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

void kpool_get_stats(struct kpool *pool, struct kpool_stats *stats)
{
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
	stats->bytes_peak = max_t(u64, (size_t)atomic_long_read(&pool->peak), stats->bytes_held);
	stats->failures = (unsigned long)atomic_long_read(&pool->failures);
	stats->errors = (unsigned long)atomic_long_read(&pool->errors);
}
EXPORT_SYMBOL_GPL(kpool_get_stats);
