/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving memory back to the kernel. */
#ifndef KPOOL_POOL_RECLAIM_H
#define KPOOL_POOL_RECLAIM_H

#include "block/defer.h"
#include "block/raw.h"

/* The idle bytes that go back between two chances to schedule, or to try a request again. */
#define KPOOL_FLUSH_STEP	SZ_1M

/*
 * Between these two, the caller has memory in hand that is in no list, and that
 * others can soon use. So a refused request waits until @flushers is 0.
 */
static inline void kpool_flush_begin(struct kpool *pool)
{
	atomic_inc_return(&pool->flushers);
}

static inline void kpool_flush_end(struct kpool *pool)
{
	/* Pairs with kpool_drain_cpus(). */
	atomic_dec_return_release(&pool->flushers);
}

/*
 * Whether @cpu's lists may hold anything. In an evicting cache at its limit, a
 * CPU often has just the list of @wanted open, and that empty.
 */
static __always_inline bool kpool_has_cached(struct kpool *pool, int cpu,
					     const struct kpool_cache *wanted)
{
	unsigned int used = atomic_read(&per_cpu_ptr(pool->cpus, cpu)->pcp_budget_used);

	if (!used || !wanted)
		return used;
	/* That CPU changes its list without a lock, but not what it had cached before now. */
	return used != data_race(per_cpu_ptr(wanted->head.pcp, cpu)->room) * wanted->stride;
}

/* Whether kpool_flush_local() has anything to give. */
static __always_inline bool kpool_has_local(struct kpool *pool, const struct kpool_cache *wanted)
{
	return kpool_has_cached(pool, raw_smp_processor_id(), wanted) ||
	       kpool_idle_bytes(pool) || READ_ONCE(pool->quarantined);
}

/* Whether kpool_ask_cpus() has anything to ask for, or anyone is giving memory back. */
static __always_inline bool kpool_others_have(struct kpool *pool, const struct kpool_cache *wanted)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (kpool_has_cached(pool, cpu, wanted))
			return true;
	/* Pairs with kpool_flush_begin(): a list that has just closed is still being flushed. */
	smp_rmb();
	return atomic_read(&pool->flushers);
}

/* reclaim.c. Where one of these takes @wanted, it is what a request needs, or NULL. */
void kpool_drain_unused(struct kpool *pool, const struct __kpool_pcp __percpu *wanted);
size_t kpool_free_idle(struct kpool *pool, const struct kpool_cache *keep, size_t goal);
void kpool_free_all_idle(struct kpool *pool);
bool kpool_flush_local(struct kpool *pool, const struct kpool_cache *wanted, size_t bytes);
void kpool_ask_cpus(struct kpool *pool, const struct kpool_cache *wanted);
void kpool_drain_cpus(struct kpool *pool, const struct kpool_cache *wanted, unsigned long timeout);
void kpool_flush(struct kpool *pool);
void kpool_shrink_wholly(struct kpool *pool);
void kpool_drain_job(void *pool);

/*
 * The pool is about to take @bytes from the kernel. If much is idle, that is of
 * other sizes, so as much goes back first, and one peak is not added to the next.
 * To free one idle block can take long, so who cannot sleep leaves it to a worker.
 */
static inline void kpool_make_way(struct kpool *pool, const struct kpool_request *req, size_t bytes)
{
	if (likely(kpool_idle_bytes(pool) <= kpool_idle_max / 8))
		return;
	if (kpool_may_sleep(req))
		kpool_free_idle(pool, NULL, max_t(size_t, bytes, SZ_128K));
	else
		kpool_trim_now(pool);
}

/*
 * Each time that this CPU's lists have gone without a whole budget's worth, close
 * those that it has left. @pcp is the one for @req. A caller that cannot sleep is
 * spared the delay, and leaves this to the pool's timer.
 */
static inline void kpool_share_budget(struct kpool *pool, const struct kpool_request *req,
				      const struct __kpool_pcp __percpu *pcp)
{
	if (unlikely(raw_cpu_read(pool->cpus->starved) > KPOOL_PCP_BUDGET) && kpool_may_sleep(req))
		kpool_drain_unused(pool, pcp);
}

/* evict.c */
bool kpool_evict(struct kpool *pool, struct kpool_request *req);

/* rcu.c */
extern struct kpool_rcu_queue kpool_rcu_objects;

int kpool_free_rcu_init(void);
void kpool_free_rcu_exit(void);
bool kpool_free_rcu_wait(struct kpool *pool, long timeout);
void __kpool_free_ripe(struct kpool *pool, const struct kpool_request *req);

/* A pool that adds nothing to what waits for RCU is not held up by it. */
static __always_inline void kpool_free_ripe(struct kpool *pool, const struct kpool_request *req)
{
	if (unlikely(READ_ONCE(pool->frees_by_rcu) || atomic_long_read(&pool->deferred_bytes)))
		__kpool_free_ripe(pool, req);
}

/* stock.c */
bool kpool_stocks_free_waiting(struct kpool *pool);

/* stats.c */
size_t kpool_live_estimate(struct kpool *pool);

#endif /* KPOOL_POOL_RECLAIM_H */
