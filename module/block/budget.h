/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes held, the limit, counters and reports. All of it may be called in any context. */
#ifndef KPOOL_BLOCK_BUDGET_H
#define KPOOL_BLOCK_BUDGET_H

#include "block/request.h"
#include "core/account.h"
#include "core/work.h"

/* What may be idle in all pools together, and what is. */
extern size_t kpool_idle_max;
extern atomic_long_t kpool_idle_total;

/* Charge @bytes for @req, or note in it that the limit has refused them. */
static inline bool kpool_charge(struct kpool *pool, size_t bytes, struct kpool_request *req)
{
	bool fits = kpool_account_charge(&pool->account, bytes, req->gfp & __GFP_NOFAIL);

	req->refused = fits ? 0 : bytes;
	return fits;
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

static inline void kpool_count(struct kpool *pool, enum kpool_counter counter, long delta)
{
	this_cpu_add(pool->cpus->counters[counter], delta);
}

/* Count a large object of @bytes as live, or with a @sign of -1 as no longer. */
static __always_inline void kpool_count_large(struct kpool *pool, long sign, size_t bytes)
{
	struct kpool_cpu __percpu *cpus = pool->cpus;

	this_cpu_add(cpus->counters[KPOOL_LARGE_OBJECTS], sign);
	this_cpu_add(cpus->counters[KPOOL_LARGE_BYTES], sign * bytes);
}

unsigned long kpool_counter(struct kpool *pool, enum kpool_counter counter);
size_t __kpool_rcu_bytes(struct kpool *pool);

/*
 * The bytes in objects that kpool_free_rcu() has yet to free. If this is 0, all
 * that it was given before the call have been freed.
 */
static inline size_t kpool_rcu_bytes(struct kpool *pool)
{
	return unlikely(READ_ONCE(pool->frees_by_rcu)) ? __kpool_rcu_bytes(pool) : 0;
}

/*
 * Count @bytes more as idle. If this returns true, call kpool_trim_now() once no
 * lock is held, since a probe may run inside that. So a pool that takes the total
 * past its bound gives back all that it keeps, and no pool looks at the others.
 */
static inline bool kpool_idle_add(struct kpool *pool, size_t bytes)
{
	atomic_long_add(bytes, &pool->idle_bytes);
	/* Fully ordered, so a trim that is still due afterwards will find these bytes. */
	return unlikely(atomic_long_add_return(bytes, &kpool_idle_total) > kpool_idle_max);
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

bool kpool_machine_has(size_t bytes, size_t freeable);
void kpool_budget_init(void);

__cold void kpool_count_failure(struct kpool *pool, const struct kpool_request *req, bool quiet);

#endif /* KPOOL_BLOCK_BUDGET_H */
