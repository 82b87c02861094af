/* SPDX-License-Identifier: GPL-2.0-only */
/* What a pool holds, counts and keeps idle. All of it may be called wherever kfree() may. */
#ifndef KPOOL_BLOCK_BUDGET_H
#define KPOOL_BLOCK_BUDGET_H

#include "block/request.h"
#include "core/account.h"
#include "core/work.h"

/* What may be idle in all pools together, until their timers fire; and what is. */
#define KPOOL_IDLE_MAX	(min_t(size_t, totalram_pages() / 8, SZ_64M / PAGE_SIZE) * PAGE_SIZE)
extern atomic_long_t kpool_idle_total;

/* Charge @bytes for @req, or note in it that the limit has refused them. */
static inline bool kpool_charge(struct kpool *pool, size_t bytes, struct kpool_request *req)
{
	req->at_limit = !kpool_account_charge(&pool->account, bytes, req->gfp & __GFP_NOFAIL);
	if (unlikely(req->at_limit))
		req->charge = bytes;
	return !req->at_limit;
}

/*
 * A destroyed pool is released once it holds nothing, so this must be the last
 * use of @pool, unless the caller is within rcu_read_lock().
 */
static inline void kpool_uncharge(struct kpool *pool, size_t bytes)
{
	rcu_read_lock_sched();
	/* This also pairs with the barrier that retires a pool. */
	if (!kpool_account_uncharge(&pool->account, bytes) && unlikely(READ_ONCE(pool->retired)))
		kpool_job_ask(&pool->release_job, KPOOL_NOW);
	rcu_read_unlock_sched();
}

static inline size_t kpool_held(const struct kpool *pool)
{
	return kpool_account_held(&pool->account);
}

static inline size_t kpool_limit(const struct kpool *pool)
{
	return READ_ONCE(pool->account.limit);
}

/* Whether the limit has room for @bytes just now. */
static inline bool kpool_fits(const struct kpool *pool, size_t bytes)
{
	size_t limit = kpool_limit(pool);

	return !limit || kpool_held(pool) + bytes <= limit;
}

/* Between these two, the kernel bills @pool's cgroup, if it has one, for what has *@gfp. */
static inline struct mem_cgroup *kpool_bill_begin(const struct kpool *pool, gfp_t *gfp)
{
	*gfp |= pool->memcg ? __GFP_ACCOUNT : 0;
	return pool->memcg ? set_active_memcg(pool->memcg) : NULL;
}

static inline void kpool_bill_end(const struct kpool *pool, struct mem_cgroup *earlier)
{
	if (pool->memcg)
		set_active_memcg(earlier);
}

static inline void kpool_count(struct kpool *pool, enum kpool_counter counter, long delta)
{
	this_cpu_add(pool->cpus->counters[counter], delta);
}

/* While the pool is busy, the sum may have seen a free and missed its allocation. */
static inline long kpool_counter(struct kpool *pool, enum kpool_counter counter)
{
	unsigned long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		/* Each CPU changes its own count without a lock. */
		sum += data_race(READ_ONCE(per_cpu_ptr(pool->cpus, cpu)->counters[counter]));
	}
	return sum;
}

/* Count a raw block of @bytes, or with a @sign of -1 stop counting it. */
static __always_inline void kpool_count_raw(struct kpool *pool, long sign, size_t bytes)
{
	kpool_count(pool, KPOOL_RAW_BLOCKS, sign);
	kpool_count(pool, KPOOL_RAW_BYTES, sign * bytes);
}

/*
 * The pool has just cached something, so have its timer, @flush_job, take that back;
 * with KPOOL_NOW at once. If the pool may have been destroyed, the caller is within RCU.
 */
static inline void kpool_start_timer(struct kpool *pool, int when)
{
	kpool_job_remind(&pool->flush_job, when);
}

/*
 * Count @bytes more as idle. If this returns true, fire the timer once no lock is
 * held, since a probe may run inside that call. So a pool that takes the total past
 * its bound gives back all that it keeps, and no pool looks at the others. A cgroup's
 * own reclaim does not reach a billed pool, so that keeps only a sixteenth of its limit.
 */
static inline bool kpool_idle_add(struct kpool *pool, size_t bytes)
{
	size_t idle = atomic_long_add_return(bytes, &pool->idle_bytes);

	/* Fully ordered, so a flush that is still due afterwards will find these bytes. */
	return atomic_long_add_return(bytes, &kpool_idle_total) > KPOOL_IDLE_MAX ||
	       (pool->memcg && idle > kpool_cgroup_max(pool->memcg) / 16);
}

static inline void kpool_idle_sub(struct kpool *pool, size_t bytes)
{
	atomic_long_sub(bytes, &pool->idle_bytes);
	atomic_long_sub(bytes, &kpool_idle_total);
}

static inline size_t kpool_idle_bytes(const struct kpool *pool)
{
	return atomic_long_read(&pool->idle_bytes);
}

/* Count that @req gets NULL. */
static inline void kpool_count_failure(struct kpool *pool, const struct kpool_request *req)
{
	kpool_account_fail(&pool->account, req->size, req->caller_gfp, req->caller);
}

#endif /* KPOOL_BLOCK_BUDGET_H */
