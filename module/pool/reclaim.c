// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving back what holds no live object. A flush has these stages, cheapest
 * first, and each starts with one test of whether it has anything to give:
 *
 *   1. this CPU's lists, whose objects go to the bins, where blocks may empty;
 *   2. empty blocks, in the bins and on the nodes' lists;
 *   3. a debug pool's quarantine;
 *   4. the other CPUs' lists, which only a worker on each of them may touch.
 *
 * An offline CPU's lists are drained in the last stage too, and not as it goes.
 * The kernel has only twenty hotplug states to give, and every module that
 * embeds kpool would take one.
 */
#include <linux/cpu.h>
#include <linux/delay.h>

#include "cache/cache.h"
#include "cache/idle.h"
#include "cache/pcp.h"
#include "pool/reclaim.h"

/* Have later flushes pass over the typed caches that have nothing to give. */
static void deactivate_caches(struct kpool *pool)
{
	struct kpool_cache *cache;

	rcu_read_lock();
	kpool_for_each_active_cache(cache, pool) {
		if (!kpool_if_typed(cache))
			break;
		kpool_cache_deactivate(cache);
	}
	rcu_read_unlock();
}

static void drain_this_cpu(struct kpool *pool)
{
	struct kpool_cache *cache;
	unsigned int i;

	rcu_read_lock();
	kpool_for_each_active_cache(cache, pool)
		kpool_pcp_drain(cache);
	rcu_read_unlock();
	for (i = 0; i < KPOOL_IDLE_SIZES; i++)
		kpool_idle_drain(pool, i);
}

/* Whether this CPU's list at @pcp is as it was at the last look, and so probably not in use. */
static bool seems_unused(struct __kpool_pcp __percpu *pcp)
{
	unsigned int room = this_cpu_read(pcp->room);

	if (room == this_cpu_read(pcp->last_room))
		return true;
	this_cpu_write(pcp->last_room, room);
	return false;
}

/* Free the budget of those of this CPU's lists that are no longer used. @wanted is in use. */
void kpool_drain_unused(struct kpool *pool, const struct __kpool_pcp __percpu *wanted)
{
	struct kpool_cache *cache;
	unsigned int i;

	this_cpu_write(pool->cpus->starved, 0);
	kpool_flush_begin(pool);
	rcu_read_lock();
	kpool_for_each_active_cache(cache, pool)
		if (cache->head.pcp != wanted && seems_unused(cache->head.pcp))
			kpool_pcp_drain(cache);
	rcu_read_unlock();
	for (i = 0; i < KPOOL_IDLE_SIZES; i++)
		if (&pool->cpus->idle[i] != wanted && seems_unused(&pool->cpus->idle[i]))
			kpool_idle_drain(pool, i);
	kpool_flush_end(pool);
	kpool_schedule_trim(pool);
}

/* Free idle blocks, but none of @keep's, until they come to @goal bytes. Returns the bytes. */
size_t kpool_free_idle(struct kpool *pool, const struct kpool_cache *keep, size_t goal)
{
	struct kpool_cache *cache;
	size_t freed = 0;
	int node;

	if (!kpool_idle_bytes(pool))
		return 0;
	kpool_flush_begin(pool);
	rcu_read_lock();
	for_each_node(node) {
		if (freed < goal)
			freed += kpool_idle_free(pool, node, goal - freed);
		kpool_for_each_active_cache(cache, pool)
			if (cache != keep && freed < goal)
				freed += kpool_bin_free_empty(&cache->bins[node], goal - freed);
	}
	rcu_read_unlock();
	kpool_flush_end(pool);
	return freed;
}

/* Free as much as is idle now, which may be a great deal. May sleep. */
void kpool_free_all_idle(struct kpool *pool)
{
	long left = kpool_idle_bytes(pool);

	while (left > 0 && kpool_free_idle(pool, NULL, KPOOL_FLUSH_STEP) >= KPOOL_FLUSH_STEP) {
		left -= KPOOL_FLUSH_STEP;
		cond_resched();
	}
}

/*
 * The first three stages, in any context, with idle blocks for a request of
 * @bytes and a step more. False if they had nothing to give.
 */
bool kpool_flush_local(struct kpool *pool, const struct kpool_cache *wanted, size_t bytes)
{
	if (!kpool_has_local(pool, wanted))
		return false;

	deactivate_caches(pool);
	kpool_flush_begin(pool);
	if (kpool_has_cached(pool, raw_smp_processor_id(), wanted))
		drain_this_cpu(pool);
	/* A type-safe cache can reuse its empty blocks at once, but not give them back at once. */
	kpool_free_idle(pool, wanted && wanted->typesafe ? wanted : NULL, bytes + KPOOL_FLUSH_STEP);
	if (pool->debug)
		kpool_guard_flush(pool, 0);
	kpool_flush_end(pool);
	return true;
}

/* The caller has the flush_lock, and holds CPU hotplug off. */
static void drain_offline_cpus(struct kpool *pool)
{
	struct kpool_cache *cache;
	int cpu;

	for_each_possible_cpu(cpu) {
		if (cpu_online(cpu) || !kpool_has_cached(pool, cpu, NULL))
			continue;
		rcu_read_lock();
		kpool_for_each_active_cache(cache, pool)
			kpool_pcp_drain_cpu(cache, cpu);
		rcu_read_unlock();
		kpool_idle_drain_dead(pool, cpu);
	}
}

/*
 * If its CPU is offline, this runs on some other. Reclaim may be waiting for it,
 * so it does not wait for a CPU that is coming or going. The timer tries again.
 */
void kpool_drain_job(void *data)
{
	struct kpool *pool = data;

	guard(mutex)(&pool->flush_lock);
	kpool_flush_begin(pool);
	if (cpus_read_trylock()) {
		drain_this_cpu(pool);
		drain_offline_cpus(pool);
		cpus_read_unlock();
	} else {
		WRITE_ONCE(pool->drains_missed, pool->drains_missed + 1);
		drain_this_cpu(pool);
		kpool_schedule_trim(pool);
	}
	kpool_free_all_idle(pool);
	kpool_flush_end(pool);
	deactivate_caches(pool);

	/* A CPU that was plugged in after kpool was loaded had no node then. */
	kpool_node_update(raw_smp_processor_id());
}

/* Have the CPUs that cache anything drain. */
void kpool_ask_cpus(struct kpool *pool, const struct kpool_cache *wanted)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (kpool_has_cached(pool, cpu, wanted))
			kpool_job_ask(&per_cpu_ptr(pool->cpus, cpu)->drain, KPOOL_NOW);
}

/* Have the CPUs drain, and sleep until they have and nobody is flushing, or for @timeout. */
void kpool_drain_cpus(struct kpool *pool, const struct kpool_cache *wanted, unsigned long timeout)
{
	unsigned long deadline = jiffies + timeout;
	unsigned int missed;
	int cpu;

	for (;;) {
		missed = READ_ONCE(pool->drains_missed);
		kpool_ask_cpus(pool, wanted);
		for_each_possible_cpu(cpu)
			kpool_job_wait(&per_cpu_ptr(pool->cpus, cpu)->drain, deadline - jiffies);
		/* While a CPU is coming or going, a drain may miss its lists, so ask again. */
		if (READ_ONCE(pool->drains_missed) == missed || !kpool_others_have(pool, wanted) ||
		    time_after_eq(jiffies, deadline))
			break;
		schedule_timeout_uninterruptible(1);
	}
	/* This polls, as a flusher may be where it can wake nobody. See kpool_flush_end(). */
	while (atomic_read_acquire(&pool->flushers) && time_before(jiffies, deadline))
		usleep_range(50, 100);
}

/* Give back all that this CPU can reach, and ask the other CPUs for the rest. May sleep. */
void kpool_flush(struct kpool *pool)
{
	kpool_flush_local(pool, NULL, 0);
	kpool_free_all_idle(pool);
	kpool_ask_cpus(pool, NULL);
}

static void shrink(struct kpool *pool, bool hold_hotplug)
{
	int cpu;

	kpool_stocks_free_waiting(pool);

	/* Objects that wait for RCU must be freed first. In a debug pool, they wait as blocks. */
	kpool_free_rcu_wait(pool, MAX_SCHEDULE_TIMEOUT);
	if (pool->debug)
		kpool_defer_wait(pool, MAX_SCHEDULE_TIMEOUT);

	if (hold_hotplug)
		cpus_read_lock();
	/* Under the lock, so that whatever the shrinker has begun to free is gone too. */
	scoped_guard(mutex, &pool->flush_lock) {
		if (hold_hotplug)
			drain_offline_cpus(pool);
		kpool_flush(pool);
	}
	for_each_possible_cpu(cpu)
		kpool_job_wait(&per_cpu_ptr(pool->cpus, cpu)->drain, MAX_SCHEDULE_TIMEOUT);
	if (hold_hotplug)
		cpus_read_unlock();

	kpool_defer_wait(pool, MAX_SCHEDULE_TIMEOUT);
}

/*
 * A shrinker may call this, so it does not hold CPU hotplug off. While a CPU is
 * coming or going, what it and the offline ones have cached is left to the timer.
 */
void kpool_shrink(struct kpool *pool)
{
	shrink(pool, false);
}
EXPORT_SYMBOL_GPL(kpool_shrink);

/* As kpool_shrink(), but it leaves nothing to the timer. */
void kpool_shrink_wholly(struct kpool *pool)
{
	shrink(pool, true);
}
