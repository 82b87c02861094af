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
#include "block/defer.h"
#include "cache/cache.h"
#include "cache/idle.h"
#include "cache/pcp.h"
#include "pool/debug.h"
#include "pool/reclaim.h"

/*
 * Whether @cpu's lists may hold anything. In an evicting cache at its limit, a
 * CPU often has just the list of @wanted open, and that empty.
 */
static bool has_cached(struct kpool *pool, int cpu, const struct kpool_cache *wanted)
{
	unsigned int used = atomic_read(&per_cpu_ptr(pool->cpus, cpu)->pcp_budget_used);
	const struct __kpool_pcp *pcp;

	if (!used || !wanted)
		return used;
	pcp = per_cpu_ptr(wanted->head.pcp, cpu);
	/* That CPU changes its list without a lock, but not what it had cached before now. */
	return used != data_race(READ_ONCE(pcp->room)) * wanted->stride ||
	       kpool_pcp_count(pcp);
}

static void drain_this_cpu(struct kpool *pool)
{
	struct kpool_cache *cache;

	rcu_read_lock();
	kpool_for_each_cache(cache, pool)
		kpool_pcp_drain(cache);
	rcu_read_unlock();
	kpool_idle_drain(pool);
}

/* Free the idle blocks, but for those of @wanted. They come to at most &kpool.idle_max. */
void kpool_free_idle_blocks(struct kpool *pool, const struct kpool_cache *wanted)
{
	struct kpool_cache *cache;
	int node;

	if (!atomic_long_read(&pool->idle_bytes))
		return;
	kpool_idle_free_nodes(pool);
	rcu_read_lock();
	kpool_for_each_cache(cache, pool)
		for_each_node(node)
			if (cache != wanted)
				kpool_bin_free_empty(&cache->bins[node]);
	rcu_read_unlock();
}

/* The first three stages, in any context. False if they had nothing to give. */
bool kpool_flush_local(struct kpool *pool, const struct kpool_cache *wanted)
{
	bool cached = has_cached(pool, raw_smp_processor_id(), wanted);

	if (!cached && !atomic_long_read(&pool->idle_bytes) &&
	    !(pool->debug && kpool_quarantine_bytes(pool)))
		return false;

	/* What is on its way back is in no list, so a refused request looks at this count. */
	atomic_inc_return(&pool->flushers);
	if (cached)
		drain_this_cpu(pool);
	/* A type-safe cache can reuse its empty blocks at once, but not give them back at once. */
	kpool_free_idle_blocks(pool, wanted && wanted->typesafe ? wanted : NULL);
	if (pool->debug)
		kpool_quarantine_reduce(pool, 0);
	/* Pairs with the read in oom.c. */
	atomic_dec_return_release(&pool->flushers);
	return true;
}

/* If its CPU has gone offline this drains some other, and hotplug.c drains the offline one. */
void kpool_drain_job(struct kpool *pool)
{
	guard(mutex)(&pool->flush_lock);
	drain_this_cpu(pool);
	kpool_free_idle_blocks(pool, NULL);
}

/* Have the CPUs that cache anything drain. Returns whether any has a drain to do or finish. */
bool kpool_ask_cpus(struct kpool *pool, const struct kpool_cache *wanted)
{
	bool any = false;
	int cpu;

	for_each_online_cpu(cpu) {
		struct kpool_job *drain = &per_cpu_ptr(pool->cpus, cpu)->drain;

		if (has_cached(pool, cpu, wanted))
			kpool_job_ask(drain, cpu);
		any |= atomic_read(&drain->asked) != atomic_read(&drain->done);
	}
	return any;
}

/* Sleep until the CPUs have done what kpool_ask_cpus() has asked, or for KPOOL_WAIT. */
void kpool_wait_for_cpus(struct kpool *pool)
{
	unsigned long deadline = jiffies + KPOOL_WAIT;
	int cpu;

	for_each_possible_cpu(cpu)
		kpool_job_wait(&per_cpu_ptr(pool->cpus, cpu)->drain, deadline);
}

/* Give back all that can be reached from this CPU, and ask the other CPUs for the rest. */
void kpool_flush(struct kpool *pool)
{
	kpool_flush_local(pool, NULL);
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
