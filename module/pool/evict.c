// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calling the out-of-memory handler, and telling whether it has freed anything.
 *
 * The fast paths count nothing, so there are two signs of that. One is a change
 * in what the caller's CPU caches, which an interrupt may have made instead. The
 * other is a fall in the pool's live bytes, which other CPUs may hide by taking
 * what was freed. Either makes a call fruitful, but the first only for so long.
 */
#include <linux/sched/mm.h>

#include "pool/reclaim.h"
#include "trace.h"

#define KPOOL_FRUITLESS_CALLS	64
#define KPOOL_UNPROVEN_CALLS	4096

/* The caller's flags, less what its scope forbids. */
static gfp_t handler_gfp(gfp_t gfp)
{
	if (!in_task())
		return gfp;
	if (unlikely(current->flags & PF_MEMALLOC))
		gfp &= ~(__GFP_DIRECT_RECLAIM | __GFP_IO | __GFP_FS);
	return current_gfp_context(gfp);
}

static bool call_handler(struct kpool *pool, const struct kpool_request *req)
{
	int index = srcu_read_lock(&pool->handler_srcu);
	struct kpool_oom_handler *handler = srcu_dereference(pool->handler, &pool->handler_srcu);
	gfp_t gfp = handler_gfp(req->caller_gfp);
	bool retry = false;

	if (handler) {
		retry = handler->reclaim(handler, req->size, gfp);
		trace_kpool_oom_handler(pool, req->size, gfp, retry);
	}
	srcu_read_unlock(&pool->handler_srcu, index);
	return retry;
}

/* Falls with each free on @cpu that could help: it has been drained, so a free opens a list. */
static long in_use_on(const struct kpool_cpu *cpu)
{
	/* Its CPU changes the counters without a lock, and the caller may have left it. */
	return data_race(cpu->counters[KPOOL_LARGE_BYTES] + cpu->counters[KPOOL_ARENA_BYTES] -
			 cpu->counters[KPOOL_RCU_GIVEN] + cpu->counters[KPOOL_RCU_FREED]) -
	       atomic_read(&cpu->pcp_budget_used);
}

static long small_by_rcu_on(const struct kpool_cpu *cpu)
{
	/* Its CPU changes the counter without a lock, and the caller may have left it. */
	return data_race(cpu->counters[KPOOL_RCU_SMALL_BYTES]);
}

static unsigned long context_switches(void)
{
	return current->nvcsw + current->nivcsw;
}

/* Judge any call but the first by the live bytes too. @seen is what the caller's CPU has shown. */
static noinline void judge_again(struct kpool *pool, struct kpool_retries *retries, bool seen)
{
	size_t live, least = retries->least_live;

	if (++retries->unproven % KPOOL_FRUITLESS_CALLS && seen)
		return;
	live = kpool_live_estimate(pool);
	if (!least || live < least)
		retries->least_live = live;
	if (live >= least)
		return;
	retries->unproven = 0;
	/* After a fruitful call, the fall may be that one's. */
	if (retries->fruitless > 1)
		retries->fruitless = 0;
}

/* Call the handler once, if it may be called again for @req. Returns its answer. */
bool kpool_evict(struct kpool *pool, struct kpool_request *req)
{
	const struct kpool_cpu *cpu = raw_cpu_ptr(pool->cpus);
	long in_use = in_use_on(cpu), by_rcu = small_by_rcu_on(cpu);
	struct kpool_retries *retries = &req->retries;
	unsigned long switches = context_switches();
	bool seen;

	if (!rcu_access_pointer(pool->handler) || retries->fruitless == KPOOL_FRUITLESS_CALLS ||
	    retries->unproven == KPOOL_UNPROVEN_CALLS || !call_handler(pool, req))
		return false;

	by_rcu = small_by_rcu_on(cpu) - by_rcu;
	if (unlikely(by_rcu > 0))
		atomic_long_add(by_rcu, &pool->evicted_by_rcu);

	/* For a caller that cannot wait, or has another way out, every call counts. */
	retries->fruitless++;
	if (!kpool_may_sleep(req) || (req->caller_gfp & __GFP_NOFAIL))
		return true;

	seen = in_use_on(cpu) < in_use && context_switches() == switches;
	if (seen)
		retries->fruitless = 0;
	if (retries->called)
		judge_again(pool, retries, seen);
	retries->called = true;
	return true;
}
