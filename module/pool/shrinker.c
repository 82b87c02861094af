// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving memory back unasked.
 *
 * Whatever caches anything starts the pool's timer, unless it is running. When
 * it fires, all that is cached goes back, and the timer stays off. So a pool that
 * is in use refills its lists, at the sizes that it needs now, and an idle one
 * keeps nothing and wakes nobody. Under pressure the shrinker does the same, and
 * takes isolated CPUs' lists and a debug pool's quarantine too.
 */
#include "pool/create.h"
#include "pool/debug.h"
#include "pool/reclaim.h"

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
	kpool_flush(pool);
	bytes -= kpool_held(pool);
	mutex_unlock(&pool->flush_lock);

	pages = max(bytes, 0L) >> PAGE_SHIFT;
	mm_account_reclaimed_pages(pages);
	return pages ?: SHRINK_STOP;
}

static void flush_work_fn(struct work_struct *work)
{
	struct kpool *pool = container_of(work, struct kpool, flush_work);

	guard(mutex)(&pool->flush_lock);
	kpool_flush(pool);
}

static void trim_work_fn(struct work_struct *work)
{
	struct kpool *pool = container_of(to_delayed_work(work), struct kpool, trim_work);
	int id;

	for_each_possible_cpu(id) {
		struct kpool_cpu *cpu = per_cpu_ptr(pool->cpus, id);

		if (atomic_read(&cpu->pcp_budget_used) &&
		    (!cpu_online(id) || !kpool_cpu_is_isolated(id)))
			kpool_job_ask(&cpu->drain, id);
	}

	guard(mutex)(&pool->flush_lock);
	do
		kpool_free_all_idle(pool);
	while (kpool_idle_bytes(pool) > pool->idle_max);
	/* The quarantine stays, to catch late writes, unless one object has made it large. */
	if (pool->debug && kpool_quarantine_bytes(pool) > SZ_2M)
		kpool_quarantine_reduce(pool, 0);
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
}
