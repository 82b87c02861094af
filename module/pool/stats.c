// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting what a pool holds.
 *
 * The fast paths keep no statistics. Live objects are those that the blocks
 * have room for, less those on any list, and every list knows its length. So
 * the time this takes depends on classes, CPUs and nodes, never on objects.
 */
#include "cache/bin.h"
#include "pool/stats.h"

static unsigned int length(const struct __kpool_cache *cache)
{
	/* Its CPU may be between changing the one and the other. */
	int local = data_race(READ_ONCE(cache->cap) - READ_ONCE(cache->room));

	return max(local, 0) + READ_ONCE(cache->nr_remote);
}

static void count_class(struct kpool *pool, unsigned int class, struct kpool_class_census *census)
{
	unsigned long total, flags;
	int cpu, node;

	lockdep_assert_held(&pool->drain_lock);
	*census = (struct kpool_class_census){};

	for_each_node(node) {
		struct kpool_bin *bin = kpool_bin(pool, node, class);

		spin_lock_irqsave(&bin->lock, flags);
		census->blocks += bin->blocks;
		census->free += bin->free;
		spin_unlock_irqrestore(&bin->lock, flags);
	}
	if (!census->blocks)
		return;

	for_each_possible_cpu(cpu) {
		struct __kpool_cache *cache = &per_cpu_ptr(pool->cpus, cpu)->caches[class];

		census->cached += length(cache);
	}

	/* On a busy pool an object may have been seen on two lists. */
	total = census->blocks * kpool_classes[class].objects;
	census->free = min(census->free + census->cached, total);
	census->live = total - census->free;
}

void kpool_census_class(struct kpool *pool, unsigned int class, struct kpool_class_census *census)
{
	mutex_lock(&pool->drain_lock);
	count_class(pool, class, census);
	mutex_unlock(&pool->drain_lock);
}

void kpool_get_stats(struct kpool *pool, struct kpool_stats *stats)
{
	struct kpool_class_census census;
	unsigned int class;
	int cpu;

	mutex_lock(&pool->drain_lock);
	stats->large_objects = kpool_counter(pool, KPOOL_LARGE_OBJECTS);
	stats->large_bytes = kpool_counter(pool, KPOOL_LARGE_BYTES);
	stats->arena_blocks = kpool_counter(pool, KPOOL_ARENA_BLOCKS);
	stats->arena_bytes = kpool_counter(pool, KPOOL_ARENA_BYTES);
	stats->blocks = stats->large_objects + stats->arena_blocks +
			kpool_counter(pool, KPOOL_IDLE_BLOCKS);
	for_each_possible_cpu(cpu)
		stats->blocks += length(&per_cpu_ptr(pool->cpus, cpu)->spares);
	stats->objects = stats->large_objects;
	stats->bytes_in_use = stats->large_bytes;

	for (class = 0; class < pool->nr_classes; class++) {
		count_class(pool, class, &census);
		stats->blocks += census.blocks;
		stats->objects += census.live;
		stats->bytes_in_use += (u64)census.live * kpool_classes[class].size;
	}

	stats->bytes_held = kpool_held(pool);
	stats->bytes_peak = max_t(u64, (size_t)atomic_long_read(&pool->peak), stats->bytes_held);
	stats->failures = (unsigned long)atomic_long_read(&pool->failures);
	stats->errors = (unsigned long)atomic_long_read(&pool->errors);
	mutex_unlock(&pool->drain_lock);
}
EXPORT_SYMBOL_GPL(kpool_get_stats);
