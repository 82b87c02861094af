// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving back what holds no live object. A flush drains the per-CPU lists in its
 * scope to the bins, where blocks may empty, and then frees idle blocks.
 *
 * Whatever caches anything starts the pool's timer, unless it is running. When
 * it fires, all that is cached goes back, and the timer stays off. So a pool that
 * is in use refills its lists, at the sizes that it needs now, and an idle one
 * keeps nothing and wakes nobody. Under pressure the shrinker does the same, and
 * takes isolated CPUs' lists, a debug pool's quarantine and frees by RCU too.
 *
 * An offline CPU's lists wait for a flush too, and are not drained as it goes. The
 * kernel has only twenty hotplug states to give, and every module that embeds kpool
 * would take one.
 */
#include "cache/cache.h"
#include "cache/idle.h"
#include "cache/pcp.h"
#include "reclaim/reclaim.h"

/* How long a pool keeps what it has cached. */
#define KPOOL_TIMER_DELAY	(3 * HZ)

/* Whether this CPU's list at @pcp is as it was at the last look, and so probably not in use. */
static bool seems_unused(struct __kpool_pcp __percpu *pcp)
{
	unsigned int room = this_cpu_read(pcp->room);

	return this_cpu_xchg(pcp->last_room, room) == room;
}

/* Drain what @scope names of @cpu's lists. False if CPU hotplug was in the way. */
static bool drain(struct kpool *pool, int cpu, unsigned int scope, const struct kpool_cache *wanted)
{
	struct kpool_cache *cache;
	bool done = true;

	if (!kpool_has_cached(pool, cpu, wanted))
		return true;
	rcu_read_lock();
	kpool_for_each_active_cache(cache, pool) {
		if (scope & KPOOL_FLUSH_CPUS)
			done &= kpool_pcp_drain_cpu(cache, cpu);
		else if ((scope & KPOOL_FLUSH_THIS_CPU) ||
			 (cache != wanted && seems_unused(cache->head.pcp)))
			kpool_pcp_drain(cache);
	}
	rcu_read_unlock();
	if (scope & KPOOL_FLUSH_CPUS)
		kpool_node_update(cpu);
	return done;
}

/* Free idle blocks, but none of @keep's, until they come to @goal bytes. False if they do not. */
static bool free_idle(struct kpool *pool, const struct kpool_cache *keep, long goal)
{
	struct kpool_cache *cache;
	int node;

	rcu_read_lock();
	kpool_for_each_active_cache(cache, pool) {
		if (goal <= 0 || !kpool_idle_bytes(pool))
			break;
		for_each_node(node)
			if (cache != keep && goal > 0)
				goal -= cache->raw ? kpool_idle_bin_free(&cache->bins[node], goal) :
						     kpool_bin_free_empty(&cache->bins[node], goal);
	}
	rcu_read_unlock();
	return goal <= 0;
}

/*
 * Give back what @scope names, and @goal bytes of idle blocks. A caller that may sleep
 * can give SIZE_MAX for all of them. @wanted is the cache that a request needs, or NULL.
 * Returns false if CPU hotplug has kept some lists out of reach; the timer tries again.
 */
bool kpool_flush(struct kpool *pool, unsigned int scope, const struct kpool_cache *wanted,
		 size_t goal)
{
	/* A type-safe cache can reuse its empty blocks at once, but not give them back at once. */
	const struct kpool_cache *keep = wanted && wanted->typesafe ? wanted : NULL;
	struct kpool_cache *cache;
	bool done = true;
	long left;
	int cpu;

	/* Have this and later flushes pass over the typed caches that have nothing to give. */
	rcu_read_lock();
	kpool_for_each_active_cache(cache, pool) {
		if (!cache->name)
			break;
		kpool_cache_deactivate(cache);
	}
	rcu_read_unlock();

	kpool_flush_begin(pool);
	if (scope & (KPOOL_FLUSH_UNUSED | KPOOL_FLUSH_THIS_CPU))
		drain(pool, raw_smp_processor_id(), scope, wanted);
	if (scope & KPOOL_FLUSH_CPUS)
		for_each_possible_cpu(cpu)
			if ((scope & KPOOL_FLUSH_ISOLATED) || !cpu_online(cpu) ||
			    !kpool_cpu_is_isolated(cpu))
				done &= drain(pool, cpu, scope, wanted);
	if ((scope & KPOOL_FLUSH_QUARANTINE) && pool->debug)
		kpool_guard_flush(pool, 0);

	if (goal != SIZE_MAX) {
		free_idle(pool, keep, goal);
	} else {
		/* Only as much as is idle now, since others may add to it as fast as this frees. */
		for (left = kpool_idle_bytes(pool);
		     left > 0 && free_idle(pool, keep, KPOOL_FLUSH_STEP); left -= KPOOL_FLUSH_STEP)
			cond_resched();
	}
	kpool_flush_end(pool);
	if (!done)
		kpool_start_timer(pool, KPOOL_LATER);
	return done;
}

void kpool_shrink(struct kpool *pool)
{
	/* Objects that wait must be freed first, and the type-safe blocks that they empty last. */
	kpool_defer_wait(pool, MAX_SCHEDULE_TIMEOUT);
	/* Under the lock, so that whatever the shrinker has begun to free is gone too. */
	scoped_guard(mutex, &pool->flush_lock)
		kpool_flush(pool, KPOOL_FLUSH_ALL, NULL, SIZE_MAX);
	kpool_defer_wait(pool, MAX_SCHEDULE_TIMEOUT);
}
EXPORT_SYMBOL_GPL(kpool_shrink);

/* Reclaim asks for this often, so it is a cheap estimate, in pages. */
static unsigned long count(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct kpool *pool = kpool_shrinker_data(shrinker);
	size_t bytes = kpool_idle_bytes(pool);
	int cpu;

	if (!kpool_held(pool))
		return SHRINK_EMPTY;

	for_each_possible_cpu(cpu)
		bytes += atomic_read(&per_cpu_ptr(pool->cpus, cpu)->pcp_budget_used);
	bytes += READ_ONCE(pool->quarantined);
	return DIV_ROUND_UP(bytes + kpool_deferred_bytes(pool), PAGE_SIZE);
}

/* Allocates nothing, and waits for no lock's holder and no CPU. */
static unsigned long scan(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct kpool *pool = kpool_shrinker_data(shrinker);
	size_t bytes = kpool_held(pool);
	unsigned long i, pages;

	for (i = 0; i < sc->nr_to_scan && kpool_run_ripe(); i++)
		cond_resched();
	if (mutex_trylock(&pool->flush_lock)) {
		kpool_flush(pool, KPOOL_FLUSH_LOCAL, NULL, SIZE_MAX);
		mutex_unlock(&pool->flush_lock);
	}
	kpool_flush_soon(pool, KPOOL_FLUSH_ALL);

	pages = max_t(long, bytes - kpool_held(pool), 0) >> PAGE_SHIFT;
	mm_account_reclaimed_pages(pages);
	return pages ?: SHRINK_STOP;
}

static void flush_job(void *data)
{
	struct kpool *pool = data;
	unsigned int scope = atomic_xchg(&pool->flush_scope, 0) | KPOOL_FLUSH_CPUS;

	/* A destroyed pool has no shrinker, and can be released only once it keeps nothing. */
	if (READ_ONCE(pool->retired))
		scope = KPOOL_FLUSH_ALL;
	if (scope == KPOOL_FLUSH_ALL)
		kpool_defer_wait(pool, KPOOL_WAIT);
	/* The timer leaves the quarantine to catch late writes, unless one object is large. */
	if (READ_ONCE(pool->quarantined) > SZ_2M)
		scope |= KPOOL_FLUSH_QUARANTINE;
	guard(mutex)(&pool->flush_lock);
	kpool_flush(pool, scope, NULL, SIZE_MAX);
}

/* Give @pool its timer and its shrinker. */
int kpool_shrinker_add(struct kpool *pool)
{
	kpool_job_init(&pool->flush_job, kpool_wq, flush_job, pool);
	pool->flush_job.delay = KPOOL_TIMER_DELAY;
	/* Seeks of 1: this is cheaper to make again than most caches, and 0 never asks for all. */
	pool->shrinker = kpool_shrinker_new(count, scan, 1, pool->account.name, pool);
	return pool->shrinker ? 0 : -ENOMEM;
}
