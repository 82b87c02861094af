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

#include "block/defer.h"
#include "cache/cache.h"
#include "cache/idle.h"
#include "cache/pcp.h"
#include "pool/debug.h"
#include "pool/reclaim.h"

static void drain_this_cpu(struct kpool *pool)
{
	struct kpool_cache *cache;

	if (!atomic_read(&raw_cpu_ptr(pool->cpus)->pcp_budget_used))
		return;
	rcu_read_lock();
	kpool_for_each_cache(cache, pool)
		kpool_pcp_drain(cache);
	rcu_read_unlock();
	kpool_idle_drain(pool);
}

/* Free the idle blocks, but for those of @keep, if any. They come to at most &kpool.idle_max. */
void kpool_free_idle_blocks(struct kpool *pool, const struct kpool_cache *keep)
{
	struct kpool_cache *cache;
	int node;

	if (!atomic_long_read(&pool->idle_bytes))
		return;
	kpool_idle_free_nodes(pool);
	rcu_read_lock();
	kpool_for_each_cache(cache, pool)
		for_each_node(node)
			if (cache != keep)
				kpool_bin_free_empty(&cache->bins[node]);
	rcu_read_unlock();
}

/* If its CPU has gone offline this drains some other, and hotplug.c drains the offline one. */
void kpool_drain_work(struct work_struct *work)
{
	struct kpool *pool = container_of(work, struct kpool_cpu, drain_work)->pool;

	guard(mutex)(&pool->flush_lock);
	drain_this_cpu(pool);
	kpool_free_idle_blocks(pool, NULL);
}

/*
 * Give back all that can be reached from this CPU, but for the empty blocks of
 * @keep, if any; and ask the other CPUs for the rest.
 */
void kpool_flush(struct kpool *pool, const struct kpool_cache *keep)
{
	int id;

	drain_this_cpu(pool);
	kpool_free_idle_blocks(pool, keep);
	if (pool->debug)
		kpool_quarantine_reduce(pool, 0);

	for_each_online_cpu(id) {
		struct kpool_cpu *cpu = per_cpu_ptr(pool->cpus, id);

		if (atomic_read(&cpu->pcp_budget_used))
			queue_work_on(id, kpool_wq, &cpu->drain_work);
	}
}

/* Wait for the other CPUs to do what kpool_flush() has asked of them. */
void kpool_flush_wait(struct kpool *pool)
{
	int id;

	for_each_possible_cpu(id)
		flush_work(&per_cpu_ptr(pool->cpus, id)->drain_work);
}

void kpool_shrink(struct kpool *pool)
{
	/* Objects that wait for RCU must be freed first. In a debug pool, they wait as blocks. */
	kpool_free_rcu_wait();
	if (pool->debug)
		kpool_defer_wait(pool);

	cpus_read_lock();
	/* Under the lock, so that whatever the shrinker has begun to free is gone too. */
	mutex_lock(&pool->flush_lock);
	kpool_flush(pool, NULL);
	mutex_unlock(&pool->flush_lock);
	kpool_flush_wait(pool);
	cpus_read_unlock();
	kpool_defer_wait(pool);
	kpool_vfree_wait();
}
EXPORT_SYMBOL_GPL(kpool_shrink);
