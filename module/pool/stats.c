// SPDX-License-Identifier: GPL-2.0-only
/* Adding up what a pool holds. The time it takes depends on caches and CPUs, never on objects. */
#include <linux/seq_file.h>

#include "block/defer.h"
#include "cache/cache.h"
#include "cache/pcp.h"
#include "pool/pool.h"

static void get_stats(struct kpool_account *account, struct kpool_stats *stats)
{
	struct kpool *pool = container_of(account, struct kpool, account);
	struct kpool_cache_stats n;
	struct kpool_cache *cache;
	long large, large_bytes;

	/* So that a vmalloc object is gone from the figures once its free has returned. */
	if (kpool_deferred_bytes(pool))
		kpool_run_deferred();

	guard(mutex)(&pool->flush_lock);
	large = kpool_counter(pool, KPOOL_RAW_BLOCKS);
	stats->bytes_held = kpool_held(pool);
	stats->blocks = max(large + kpool_counter(pool, KPOOL_OTHER_BLOCKS), 0L);
	stats->arena_blocks = max(kpool_counter(pool, KPOOL_ARENA_BLOCKS), 0L);
	stats->arena_bytes = max(kpool_counter(pool, KPOOL_ARENA_BYTES), 0L);

	/* A raw block that is neither an arena's nor idle is a large object. */
	large -= stats->arena_blocks;
	large_bytes = kpool_counter(pool, KPOOL_RAW_BYTES) - stats->arena_bytes;
	list_for_each_entry(cache, &pool->caches, list) {
		kpool_cache_get_stats(cache, &n);
		if (cache->raw) {
			large -= n.free;
			large_bytes += n.bytes;
		} else {
			stats->objects += n.live;
			stats->bytes_in_use += n.bytes;
		}
	}
	stats->large_objects = max(large, 0L);
	stats->large_bytes = max(large_bytes, 0L);
	stats->objects += stats->large_objects;
	stats->bytes_in_use += stats->large_bytes;
}

void kpool_get_stats(struct kpool *pool, struct kpool_stats *stats)
{
	kpool_account_get_stats(&pool->account, stats);
}
EXPORT_SYMBOL_GPL(kpool_get_stats);

static void show_caches(struct kpool_account *account, struct seq_file *m, int width)
{
	struct kpool *pool = container_of(account, struct kpool, account);
	struct kpool_cache_stats n;
	struct kpool_cache *cache;

	guard(mutex)(&pool->flush_lock);
	list_for_each_entry(cache, &pool->caches, list)
		if (width && cache->name && !cache->destroyed)
			width = max_t(int, width, strlen(cache->name));
	kpool_show_heading(m, width);
	list_for_each_entry(cache, &pool->caches, list) {
		if (!cache->name != !width || cache->destroyed)
			continue;
		kpool_cache_get_stats(cache, &n);
		if (width)
			seq_printf(m, "%-*s %6u %8lu %10lu %10lu\n", width, cache->name,
				   cache->size, n.blocks + n.large, n.live + n.large, n.free);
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
