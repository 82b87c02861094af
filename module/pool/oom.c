// SPDX-License-Identifier: GPL-2.0-only
/*
 * What happens when the limit or the kernel refuses an attempt to allocate.
 *
 * A request that could never fit fails at once. Any other goes through the
 * stages below, and is tried again after each that has given anything. Each
 * eviction starts them anew, since it may have left a block empty.
 */
#include <linux/sched/mm.h>

#include "block/defer.h"
#include "pool/route.h"
#include "trace.h"

enum kpool_stage {
	KPOOL_STAGE_LOCAL,	/* flush what this CPU can reach */
	KPOOL_STAGE_CPUS,	/* have the other CPUs drain */
	KPOOL_STAGE_EVICT,	/* call the handler, or wait for what it has freed by RCU */
	KPOOL_STAGE_LAST,	/* wait for all that is still on its way back */
	KPOOL_STAGE_NOFAIL,	/* the OOM killer has had its turn; pass the limit */
};

#define KPOOL_HANDLER_CALLS	64
/* Enough for an object to wait for RCU, and then its type-safe block, with two to spare. */
#define KPOOL_LAST_ROUNDS	4

static bool may_sleep(const struct kpool_request *req)
{
	return gfpflags_allow_blocking(req->caller_gfp);
}

static bool must_not_fail(const struct kpool_request *req)
{
	return kpool_gfp_must_not_fail(req->caller_gfp);
}

static bool is_hopeless(const struct kpool *pool, const struct kpool_request *req)
{
	size_t limit = READ_ONCE(pool->limit);

	return req->refused == KPOOL_IMPOSSIBLE ||
	       (limit && size_add(req->refused, req->pinned) > limit && !must_not_fail(req));
}

/* The caller's flags, less what its scope forbids. */
static gfp_t handler_gfp(gfp_t gfp)
{
	if (!in_task())
		return gfp;
	if (current->flags & PF_MEMALLOC)
		gfp &= ~(__GFP_DIRECT_RECLAIM | __GFP_IO | __GFP_FS);
	return current_gfp_context(gfp);
}

static bool call_handler(struct kpool *pool, const struct kpool_request *req)
{
	gfp_t gfp = handler_gfp(req->caller_gfp);
	int index = srcu_read_lock(&pool->handler_srcu);
	struct kpool_oom_handler *handler = srcu_dereference(pool->handler, &pool->handler_srcu);
	bool retry = false;

	if (handler) {
		retry = handler->reclaim(handler, req->size, gfp);
		trace_kpool_oom_handler(pool, req->size, gfp, retry);
	}
	srcu_read_unlock(&pool->handler_srcu, index);
	return retry;
}

/*
 * Falls with each free on @cpu that could help a request. The fast paths count
 * nothing, but @cpu has just been drained, so such a free has to open a list.
 */
static long in_use_on(const struct kpool_cpu *cpu)
{
	/* Its CPU changes the counters without a lock, and the caller may have left it. */
	return data_race(cpu->counters[KPOOL_LARGE_BYTES] + cpu->counters[KPOOL_ARENA_BYTES] -
			 cpu->counters[KPOOL_RCU_BYTES]) - atomic_read(&cpu->pcp_budget_used);
}

/* For a handler that has freed nothing on its caller's CPU, but may have on another. */
static bool live_bytes_fell(struct kpool *pool, struct kpool_retries *retries)
{
	size_t live = kpool_live_estimate(pool), least = retries->least_live;

	if (!least || live < least)
		retries->least_live = live;
	return live < least;
}

/* Returns whether the request is worth another attempt. */
static bool evict(struct kpool *pool, struct kpool_request *req)
{
	const struct kpool_cpu *cpu = raw_cpu_ptr(pool->cpus);
	struct kpool_retries *retries = &req->retries;
	long before = in_use_on(cpu);

	if (!rcu_access_pointer(pool->handler) || retries->calls == KPOOL_HANDLER_CALLS ||
	    !call_handler(pool, req))
		return false;

	/* A caller that can wait, and has no other way out, counts only fruitless calls. */
	retries->calls++;
	if (!may_sleep(req) || must_not_fail(req))
		return true;
	if (in_use_on(cpu) < before) {
		retries->calls = 0;
		retries->least_live = 0;
	} else if (retries->calls > 1 && live_bytes_fell(pool, retries)) {
		retries->calls = 0;
	}
	return true;
}

static size_t deferred_bytes(struct kpool *pool)
{
	size_t bytes = kpool_deferred(pool);

	if (unlikely(READ_ONCE(pool->frees_by_rcu)))
		bytes += kpool_counter(pool, KPOOL_RCU_BYTES);
	return bytes;
}

/*
 * Whether deferred frees would make room for @req. Small objects do so only if
 * they are of the right cache or empty a block, which cannot be known here. So
 * each wait that has not been enough doubles what the next one must be worth.
 */
static bool deferred_would_do(struct kpool *pool, const struct kpool_request *req)
{
	size_t deferred = deferred_bytes(pool), need = req->size;

	if (likely(!deferred) || req->retries.waits == BITS_PER_LONG)
		return false;
	if (req->refused && !kpool_cache_for(pool, req))
		need = max_t(long, kpool_held(pool) + req->refused - READ_ONCE(pool->limit), 1);
	return deferred >> req->retries.waits >= need;
}

/* False if the wait has run out. */
static bool wait_for_deferred(struct kpool *pool)
{
	kpool_job_ask(&pool->deferred_job, WORK_CPU_UNBOUND);
	return kpool_job_wait(&pool->deferred_job, jiffies + KPOOL_WAIT);
}

static void wait_for_flushers(struct kpool *pool)
{
	unsigned long deadline = jiffies + KPOOL_WAIT;

	/* Pairs with kpool_flush_local(). */
	while (atomic_read_acquire(&pool->flushers) && time_before(jiffies, deadline))
		schedule_timeout_uninterruptible(1);
}

/*
 * Nothing more will be evicted. Other callers may have cached, or begun to give
 * back, what this one has seen nothing of, so look again before it is refused.
 */
static bool last_round(struct kpool *pool, struct kpool_request *req, struct kpool_cache *wanted)
{
	size_t held = kpool_held(pool);
	bool again = !req->retries.last_rounds && req->refused;

	if (req->retries.last_rounds++ == KPOOL_LAST_ROUNDS)
		return false;
	if (deferred_bytes(pool))
		again |= wait_for_deferred(pool);
	again |= kpool_flush_local(pool, wanted);
	if (kpool_ask_cpus(pool, wanted)) {
		kpool_wait_for_cpus(pool);
		again |= kpool_held(pool) < held || req->refused;
	}
	wait_for_flushers(pool);
	return again;
}

/* Go on through the stages, until one makes another attempt worth while. */
static bool next_stage(struct kpool *pool, struct kpool_request *req)
{
	struct kpool_cache *wanted = kpool_cache_for(pool, req);
	struct kpool_retries *retries = &req->retries;
	bool freed;

	switch (retries->stage) {
	case KPOOL_STAGE_LOCAL:
		retries->stage = KPOOL_STAGE_CPUS;
		freed = kpool_flush_local(pool, wanted);
		if (kpool_deferred(pool) && may_sleep(req))
			freed |= kpool_vfree_now();
		if (freed)
			return true;
		fallthrough;
	case KPOOL_STAGE_CPUS:
		/* A caller that cannot wait for them still asks, for the sake of its next request. */
		retries->stage = KPOOL_STAGE_EVICT;
		if (kpool_ask_cpus(pool, wanted) && may_sleep(req)) {
			kpool_wait_for_cpus(pool);
			return true;
		}
		fallthrough;
	case KPOOL_STAGE_EVICT:
		if (deferred_would_do(pool, req)) {
			retries->waits++;
			freed = may_sleep(req) && wait_for_deferred(pool);
		} else {
			freed = evict(pool, req);
		}
		retries->stage = freed ? KPOOL_STAGE_LOCAL : KPOOL_STAGE_LAST;
		if (freed || !may_sleep(req))
			return freed;
		fallthrough;
	case KPOOL_STAGE_LAST:
		if (last_round(pool, req, wanted))
			return true;
		retries->stage = KPOOL_STAGE_NOFAIL;
		if (!req->refused && !(req->caller_gfp & (__GFP_NORETRY | __GFP_RETRY_MAYFAIL))) {
			req->gfp &= ~__GFP_RETRY_MAYFAIL;
			return true;
		}
		fallthrough;
	default:
		if (!must_not_fail(req))
			return false;
		if (req->gfp & __GFP_NOFAIL)
			memalloc_retry_wait(req->gfp);
		req->gfp = (req->gfp | __GFP_NOFAIL) & ~(__GFP_NORETRY | __GFP_RETRY_MAYFAIL);
		return true;
	}
}

/*
 * An attempt at @req has failed. Returns true if another is worth making, and
 * otherwise counts the failure.
 */
bool kpool_retry(struct kpool *pool, struct kpool_request *req)
{
	if (!is_hopeless(pool, req) && next_stage(pool, req)) {
		/* Eviction may go on for as long as the pool has objects. */
		if (req->retries.stage == KPOOL_STAGE_CPUS && may_sleep(req))
			cond_resched();
		return true;
	}

	/* To be refused at a limit is ordinary, and no news for the log. */
	kpool_count_failure(pool, req, req->refused && req->refused != KPOOL_IMPOSSIBLE);
	return false;
}
