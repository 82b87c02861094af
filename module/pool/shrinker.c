// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving memory back unasked.
 *
 * Whatever caches anything starts the pool's timer, unless it is running. When
 * it fires, all that is cached goes back, and the timer stays off. So a pool that
 * is in use refills its lists, at the sizes that it needs now, and an idle one
 * keeps nothing and wakes nobody. Under pressure the shrinker does the same, and
 * takes isolated CPUs' lists, a debug pool's quarantine and frees by RCU too.
 */
#include "pool/create.h"
#include "pool/reclaim.h"

/* How long a pool keeps what it has cached. */
#define KPOOL_TRIM_DELAY	(3 * HZ)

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
	return DIV_ROUND_UP(bytes + kpool_rcu_bytes(pool) + kpool_deferred(pool), PAGE_SIZE);
}

/* Allocates nothing, and waits for no lock's holder and no CPU. */
static unsigned long scan(struct shrinker *shrinker, struct shrink_control *sc)
{
	struct kpool *pool = kpool_shrinker_data(shrinker);
	long bytes = kpool_held(pool);
	unsigned long i, pages;
	bool locked;

	for (i = 0; i < sc->nr_to_scan && kpool_rcu_queue_help(&kpool_rcu_objects); i++)
		cond_resched();
	locked = mutex_trylock(&pool->flush_lock);
	if (locked) {
		kpool_flush(pool);
		mutex_unlock(&pool->flush_lock);
	}
	bytes -= kpool_held(pool);

	/* The lock's holder may only be reading statistics, and a grace period will end. */
	if (!locked || kpool_rcu_bytes(pool) || (pool->debug && kpool_deferred(pool)))
		kpool_job_ask(&pool->flush_job, KPOOL_NOW);

	pages = max(bytes, 0L) >> PAGE_SHIFT;
	mm_account_reclaimed_pages(pages);
	return pages ?: SHRINK_STOP;
}

static void flush_job(void *data)
{
	struct kpool *pool = data;

	kpool_free_rcu_wait(pool, KPOOL_WAIT);
	kpool_defer_wait(pool, KPOOL_WAIT);
	guard(mutex)(&pool->flush_lock);
	kpool_flush(pool);
}

static void trim_job(void *data)
{
	struct kpool *pool = data;
	int id;

	/* A destroyed pool has no shrinker, and can be released only once it keeps nothing. */
	if (READ_ONCE(pool->retired)) {
		flush_job(pool);
		return;
	}

	for_each_possible_cpu(id) {
		struct kpool_cpu *cpu = per_cpu_ptr(pool->cpus, id);

		if (atomic_read(&cpu->pcp_budget_used) &&
		    (!cpu_online(id) || !kpool_cpu_is_isolated(id)))
			kpool_job_ask(&cpu->drain, KPOOL_NOW);
	}

	guard(mutex)(&pool->flush_lock);
	kpool_free_all_idle(pool);
	/* The quarantine stays, to catch late writes, unless one object has made it large. */
	if (pool->debug && READ_ONCE(pool->quarantined) > SZ_2M)
		kpool_guard_flush(pool, 0);
}

int kpool_shrinker_add(struct kpool *pool)
{
	kpool_job_init(&pool->flush_job, kpool_wq, flush_job, pool);
	kpool_job_init(&pool->trim_job, kpool_wq, trim_job, pool);
	pool->trim_job.delay = KPOOL_TRIM_DELAY;
	/* Seeks of 1: this is cheaper to make again than most caches, and 0 never asks for all. */
	pool->shrinker = kpool_shrinker_new(count, scan, 1, pool->account.name, pool);
	return pool->shrinker ? 0 : -ENOMEM;
}

void kpool_shrinker_remove(struct kpool *pool)
{
	if (!pool->shrinker)
		return;
	kpool_shrinker_delete(pool->shrinker);
	kpool_job_stop(&pool->flush_job);
}
