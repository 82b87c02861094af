// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving back what holds no live object. A flush has these stages, cheapest
 * first, and each starts with one test of whether it has anything to give:
 *
 *   1. this CPU's lists, whose objects go to the bins, where blocks may empty;
 *   2. empty blocks, in the bins and on the nodes' lists;
 *   3. a debug pool's quarantine;
 *   4. the other CPUs' lists, which only a worker on each of them may touch.
 */
#include <linux/cpu.h>
#include <linux/wait_bit.h>

#include "block/defer.h"
#include "cache/cache.h"
#include "cache/idle.h"
#include "cache/pcp.h"
#include "pool/debug.h"
#include "pool/reclaim.h"

/* What is on its way back is in no list, so a refused request waits until @flushers is 0. */
static void flush_begin(struct kpool *pool)
{
	atomic_inc_return(&pool->flushers);
}

static void flush_end(struct kpool *pool)
{
	/* Fully ordered, as wake_up_var() requires; pairs with kpool_wait_for_others(). */
	if (atomic_dec_and_test(&pool->flushers))
		wake_up_var(&pool->flushers);
}

static void drain_this_cpu(struct kpool *pool)
{
	struct kpool_cache *cache;
	unsigned int i;

	rcu_read_lock();
	kpool_for_each_cache(cache, pool)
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
	flush_begin(pool);
	rcu_read_lock();
	kpool_for_each_cache(cache, pool)
		if (cache->head.pcp != wanted && seems_unused(cache->head.pcp))
			kpool_pcp_drain(cache);
	rcu_read_unlock();
	for (i = 0; i < KPOOL_IDLE_SIZES; i++)
		if (&pool->cpus->idle[i] != wanted && seems_unused(&pool->cpus->idle[i]))
			kpool_idle_drain(pool, i);
	flush_end(pool);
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
	flush_begin(pool);
	rcu_read_lock();
	for_each_node(node) {
		if (freed < goal)
			freed += kpool_idle_free(pool, node, goal - freed);
		kpool_for_each_cache(cache, pool)
			if (cache != keep && freed < goal)
				freed += kpool_bin_free_empty(&cache->bins[node], goal - freed);
	}
	rcu_read_unlock();
	flush_end(pool);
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

	flush_begin(pool);
	if (kpool_has_cached(pool, raw_smp_processor_id(), wanted))
		drain_this_cpu(pool);
	/* A type-safe cache can reuse its empty blocks at once, but not give them back at once. */
	kpool_free_idle(pool, wanted && wanted->typesafe ? wanted : NULL, bytes + KPOOL_FLUSH_STEP);
	if (pool->debug)
		kpool_quarantine_reduce(pool, 0);
	flush_end(pool);
	return true;
}

/* If its CPU has gone offline this drains some other, and hotplug.c drains the offline one. */
void kpool_drain_job(struct kpool *pool)
{
	guard(mutex)(&pool->flush_lock);
	flush_begin(pool);
	drain_this_cpu(pool);
	kpool_free_all_idle(pool);
	flush_end(pool);
}

/* Have the CPUs that cache anything drain. */
void kpool_ask_cpus(struct kpool *pool, const struct kpool_cache *wanted)
{
	int cpu;

	for_each_online_cpu(cpu)
		if (kpool_has_cached(pool, cpu, wanted))
			kpool_job_ask(&per_cpu_ptr(pool->cpus, cpu)->drain, cpu);
}

/* Sleep until the CPUs have drained as asked and nobody is flushing, or for @timeout. */
void kpool_wait_for_others(struct kpool *pool, unsigned long timeout)
{
	unsigned long deadline = jiffies + timeout;
	int cpu;

	for_each_possible_cpu(cpu)
		kpool_job_wait(&per_cpu_ptr(pool->cpus, cpu)->drain, deadline);
	/* Pairs with flush_end(). */
	wait_var_event_timeout(&pool->flushers, !atomic_read_acquire(&pool->flushers),
			       max_t(long, deadline - jiffies, 0));
}

/* Give back all that this CPU can reach, and ask the other CPUs for the rest. May sleep. */
void kpool_flush(struct kpool *pool)
{
	kpool_flush_local(pool, NULL, 0);
	kpool_free_all_idle(pool);
	kpool_ask_cpus(pool, NULL);
}

/* Sleep until what has been freed so far, and waits for RCU or vfree(), is free. */
void kpool_deferred_job(struct kpool *pool)
{
	kpool_free_rcu_wait(pool);
	kpool_defer_wait(pool);
}

/*
 * A shrinker may call this, so it does not hold CPU hotplug off. What a CPU that
 * is just going offline has cached goes back a moment later, in hotplug.c.
 */
void kpool_shrink(struct kpool *pool)
{
	int cpu;

	/* Objects that wait for RCU must be freed first. In a debug pool, they wait as blocks. */
	kpool_free_rcu_wait(pool);
	if (pool->debug)
		kpool_defer_wait(pool);

	/* Under the lock, so that whatever the shrinker has begun to free is gone too. */
	scoped_guard(mutex, &pool->flush_lock)
		kpool_flush(pool);
	for_each_possible_cpu(cpu)
		flush_work(&per_cpu_ptr(pool->cpus, cpu)->drain.work);
	kpool_defer_wait(pool);
}
EXPORT_SYMBOL_GPL(kpool_shrink);

/* kpool_shrink(), and a wait for any CPU that is just going offline. */
void kpool_shrink_wholly(struct kpool *pool)
{
	kpool_shrink(pool);
	cpus_read_lock();
	cpus_read_unlock();
}
