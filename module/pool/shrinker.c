// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving memory back unasked.
 *
 * Left alone, a pool keeps per-CPU lists of KPOOL_CPU_BUDGET each, and empty
 * blocks of as much again and one more. But cached objects may each pin a block
 * that is otherwise empty, so a pool above KPOOL_CPU_KEEP is looked at once a
 * second. Under pressure the shrinker takes everything that is not live.
 */
#include "block/block.h"
#include "pool/stats.h"
#include "pool/reclaim.h"
#include "pool/shrinker.h"

/* Reclaim asks for this often, so it is a cheap estimate, in pages. */
static unsigned long count(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct kpool *pool = kpool_shrinker_data(shrinker);
	size_t bytes = atomic_long_read(&pool->idle);
	int cpu;

	if (!kpool_held(pool))
		return SHRINK_EMPTY;

	for_each_possible_cpu(cpu)
		bytes += atomic_read(&per_cpu_ptr(pool->cpus, cpu)->claimed);
	if (pool->debug)
		bytes += data_race(pool->debug->quarantined);	/* an estimate will do */
	return DIV_ROUND_UP(bytes, PAGE_SIZE);
}

/* Allocates nothing, and waits for no lock's holder and no CPU. */
static unsigned long scan(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct kpool *pool = kpool_shrinker_data(shrinker);
	unsigned long pages;
	long bytes;

	if (!mutex_trylock(&pool->drain_lock)) {
		/* Its holder may only be counting. The worker can wait for it. */
		queue_work(kpool_wq, &pool->relieve);
		return SHRINK_STOP;
	}
	bytes = kpool_held(pool);
	kpool_release(pool);
	bytes -= kpool_held(pool);
	mutex_unlock(&pool->drain_lock);

	pages = max(bytes, 0L) >> PAGE_SHIFT;
	kpool_credit_reclaim(pages);
	return pages ?: SHRINK_STOP;
}

static void release(struct kpool *pool)
{
	mutex_lock(&pool->drain_lock);
	kpool_release(pool);
	mutex_unlock(&pool->drain_lock);
}

static void relieve(struct work_struct *work)
{
	release(container_of(work, struct kpool, relieve));
}

/* Whether the pool keeps too much, and its caches rather than its live objects are why. */
static bool keeps_too_much(struct kpool *pool)
{
	struct kpool_class_census census;
	unsigned long live = 0, cached = 0;
	struct kpool_stats stats;
	unsigned int class;

	kpool_get_stats(pool, &stats);
	if (stats.bytes_held <=
	    stats.bytes_in_use + stats.arena_bytes + (u64)KPOOL_CPU_KEEP * num_online_cpus())
		return false;
	if (pool->debug)	/* a stale answer waits a second */
		return data_race(pool->debug->quarantined) > KPOOL_CPU_KEEP;

	for (class = 0; class < pool->nr_classes; class++) {
		kpool_census_class(pool, class, &census);
		live += census.live;
		cached += census.cached;
	}
	return cached >= live;
}

static void trim(struct work_struct *work)
{
	struct kpool *pool = container_of(to_delayed_work(work), struct kpool, trim);

	if (keeps_too_much(pool))
		release(pool);
	kpool_watch(pool);
}

int kpool_shrinker_add(struct kpool *pool)
{
	INIT_DELAYED_WORK(&pool->trim, trim);
	INIT_WORK(&pool->relieve, relieve);
	/* Cheaper to make again than most caches; 0 would never ask for all of it. */
	pool->shrinker = kpool_shrinker_new(count, scan, 1, pool->name, pool);
	return pool->shrinker ? 0 : -ENOMEM;
}

void kpool_shrinker_remove(struct kpool *pool)
{
	kpool_shrinker_delete(pool->shrinker);
	cancel_work_sync(&pool->relieve);
	cancel_delayed_work_sync(&pool->trim);
}
