// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving memory back unasked.
 *
 * Left alone, a pool keeps per-CPU lists of KPOOL_PCP_BUDGET each, and empty
 * blocks of as much again and one more. But cached objects may each pin a block
 * that is otherwise empty, so a pool above KPOOL_KEEP_PER_CPU is looked at once
 * a second. Under pressure the shrinker takes everything that is not live.
 */
#include "cache/cache.h"
#include "pool/create.h"
#include "pool/debug.h"
#include "pool/reclaim.h"

/* Reclaim asks for this often, so it is a cheap estimate, in pages. */
static unsigned long count(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct kpool *pool = kpool_shrinker_data(shrinker);
	size_t bytes = atomic_long_read(&pool->idle_bytes);
	int cpu;

	if (!kpool_held(pool))
		return SHRINK_EMPTY;

	for_each_possible_cpu(cpu)
		bytes += atomic_read(&per_cpu_ptr(pool->cpus, cpu)->pcp_budget_used);
	if (pool->debug)
		bytes += kpool_quarantine_bytes(pool);
	return DIV_ROUND_UP(bytes, PAGE_SIZE);
}

/* Allocates nothing, and waits for no lock's holder and no CPU. */
static unsigned long scan(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct kpool *pool = kpool_shrinker_data(shrinker);
	unsigned long pages;
	long bytes;

	if (!mutex_trylock(&pool->flush_lock)) {
		/* The holder may only be reading statistics, so have a worker flush afterwards. */
		queue_work(kpool_wq, &pool->flush_work);
		return SHRINK_STOP;
	}
	bytes = kpool_held(pool);
	kpool_flush(pool, NULL);
	bytes -= kpool_held(pool);
	mutex_unlock(&pool->flush_lock);

	pages = max(bytes, 0L) >> PAGE_SHIFT;
	kpool_credit_reclaim(pages);
	return pages ?: SHRINK_STOP;
}

static void flush_work_fn(struct work_struct *work)
{
	struct kpool *pool = container_of(work, struct kpool, flush_work);

	guard(mutex)(&pool->flush_lock);
	kpool_flush(pool, NULL);
}

/* Whether the pool keeps too much, and its per-CPU lists rather than its live objects are why. */
static bool keeps_too_much(struct kpool *pool)
{
	unsigned long live = 0, on_cpus = 0;
	struct kpool_cache_stats counts;
	struct kpool_cache *cache;
	struct kpool_stats stats;

	kpool_get_stats(pool, &stats);
	if (stats.bytes_held <=
	    stats.bytes_in_use + stats.arena_bytes + (u64)KPOOL_KEEP_PER_CPU * num_online_cpus())
		return false;
	if (pool->debug)
		return kpool_quarantine_bytes(pool) > KPOOL_KEEP_PER_CPU;

	guard(mutex)(&pool->flush_lock);
	kpool_for_each_cache(cache, pool) {
		kpool_cache_get_stats(cache, &counts);
		live += counts.live;
		on_cpus += counts.on_cpus;
	}
	return on_cpus >= live;
}

static void trim_work_fn(struct work_struct *work)
{
	struct kpool *pool = container_of(to_delayed_work(work), struct kpool, trim_work);

	if (keeps_too_much(pool))
		flush_work_fn(&pool->flush_work);
	kpool_schedule_trim(pool);
}

int kpool_shrinker_add(struct kpool *pool)
{
	INIT_DELAYED_WORK(&pool->trim_work, trim_work_fn);
	INIT_WORK(&pool->flush_work, flush_work_fn);
	/* Seeks of 1: this is cheaper to make again than most caches, and 0 never asks for all. */
	pool->shrinker = kpool_shrinker_new(count, scan, 1, pool->name, pool);
	return pool->shrinker ? 0 : -ENOMEM;
}

void kpool_shrinker_remove(struct kpool *pool)
{
	kpool_shrinker_delete(pool->shrinker);
	cancel_work_sync(&pool->flush_work);
	cancel_delayed_work_sync(&pool->trim_work);
}
