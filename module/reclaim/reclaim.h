/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding room: giving back what holds no live object, and retrying a refused request. */
#ifndef KPOOL_RECLAIM_RECLAIM_H
#define KPOOL_RECLAIM_RECLAIM_H

#include "block/defer.h"
#include "check/hooks.h"

/* The scope of a flush: what it takes besides idle blocks. Other CPUs need process context. */
#define KPOOL_FLUSH_UNUSED	0x01	/* those of this CPU's lists that it no longer uses */
#define KPOOL_FLUSH_THIS_CPU	0x02	/* all of this CPU's lists */
#define KPOOL_FLUSH_QUARANTINE	0x04
#define KPOOL_FLUSH_CPUS	0x08	/* the lists of every CPU that is not isolated */
#define KPOOL_FLUSH_ISOLATED	0x10	/* with KPOOL_FLUSH_CPUS, isolated CPUs' too */
#define KPOOL_FLUSH_LOCAL	(KPOOL_FLUSH_THIS_CPU | KPOOL_FLUSH_QUARANTINE)
#define KPOOL_FLUSH_ALL		(KPOOL_FLUSH_QUARANTINE | KPOOL_FLUSH_CPUS | KPOOL_FLUSH_ISOLATED)

/* The idle bytes that go back between two chances to schedule, or to try a request again. */
#define KPOOL_FLUSH_STEP	SZ_1M

bool kpool_flush(struct kpool *pool, unsigned int scope, const struct kpool_cache *wanted,
		 size_t goal);
void kpool_evict_if_full(struct kpool *pool, struct kpool_request *req);
bool kpool_find_room(struct kpool *pool, struct kpool_request *req);
bool kpool_retry(struct kpool *pool, struct kpool_request *req);
int kpool_shrinker_add(struct kpool *pool);

/* Have the pool's timer fire now, and add @scope to its flush. Any context. */
static inline void kpool_flush_soon(struct kpool *pool, unsigned int scope)
{
	atomic_or(scope, &pool->flush_scope);
	kpool_job_ask(&pool->flush_job, KPOOL_NOW);
}

/*
 * Between these two, the caller holds memory that is in no list, and that others
 * can soon use: what a flush has drained, or a shared arena's new block.
 * So a refused request waits until @flushers is 0.
 */
static inline void kpool_flush_begin(struct kpool *pool)
{
	atomic_inc_return(&pool->flushers);
}

static inline void kpool_flush_end(struct kpool *pool)
{
	/* Pairs with flush_cpus() in oom.c. */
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

/* Whether a flush of KPOOL_FLUSH_LOCAL has anything to give. */
static __always_inline bool kpool_has_local(struct kpool *pool, const struct kpool_cache *wanted)
{
	return kpool_has_cached(pool, raw_smp_processor_id(), wanted) ||
	       kpool_idle_bytes(pool) || READ_ONCE(pool->quarantined);
}

#endif /* KPOOL_RECLAIM_RECLAIM_H */
