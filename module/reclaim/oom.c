// SPDX-License-Identifier: GPL-2.0-only
/*
 * What happens when the limit or the kernel refuses an attempt to allocate.
 *
 * A request that could never fit fails at once. Any other goes through the
 * stages in turn, and is tried again after each that has given anything. Each
 * eviction starts them anew, since it may have left a block empty.
 */
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "cache/cache.h"
#include "reclaim/reclaim.h"
#include "trace.h"

/* The calls of the handler from one test of its progress to the next. */
#define KPOOL_ROUND		64
/* The rounds in a row whose frees may all be taken by others. */
#define KPOOL_STALLS		64

/* Whether the kernel, which has just refused @req, would do so whatever the pool freed. */
static noinline bool kernel_will_refuse(const struct kpool *pool, const struct kpool_request *req)
{
	/* vmalloc gives up on a task that is being killed. */
	if (req->size > KPOOL_COSTLY && kpool_may_vmalloc(req, req->size) &&
	    fatal_signal_pending(current))
		return true;
	if (req->size > KMALLOC_MAX_SIZE && !kpool_machine_has(req->size, kpool_held(pool)))
		return true;
	return (pool->memcg || (req->gfp & __GFP_ACCOUNT)) &&
	       (u64)req->size + (pool->memcg ? req->pinned : 0) > kpool_cgroup_max(pool->memcg);
}

static bool is_hopeless(const struct kpool *pool, const struct kpool_request *req)
{
	size_t limit = kpool_limit(pool);

	if (req->impossible)
		return true;
	if (kpool_gfp_must_not_fail(req->caller_gfp))
		return false;
	return req->at_limit ? limit && (u64)req->charge + req->pinned > limit :
			       kernel_will_refuse(pool, req);
}

/* KPOOL_STAGE_LOCAL. False if it had nothing to give. */
static bool flush_local(struct kpool *pool, const struct kpool_request *req)
{
	bool sleeps = kpool_may_sleep(req);
	/* A stock's worker may sleep, although its flags do not block. */
	bool freed = (sleeps || req->unasked) && kpool_deferred_bytes(pool) && kpool_run_deferred();

	if (!kpool_has_local(pool, req->source))
		return freed;
	/* Others may take what this frees, and idle blocks come before any eviction. */
	kpool_flush(pool, KPOOL_FLUSH_LOCAL, req->source,
		    sleeps ? SIZE_MAX : req->size + KPOOL_FLUSH_STEP);
	return true;
}

/* Whether any CPU has something cached, or anyone is giving memory back. */
static __always_inline bool others_have(struct kpool *pool, const struct kpool_cache *wanted)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (kpool_has_cached(pool, cpu, wanted))
			return true;
	/* Pairs with kpool_flush_begin(): a list that has just closed is still being flushed. */
	smp_rmb();
	return atomic_read(&pool->flushers);
}

/* KPOOL_STAGE_CPUS. It waits for CPU hotplug and other flushers, but for KPOOL_WAIT in all. */
static noinline bool flush_cpus(struct kpool *pool, struct kpool_request *req)
{
	unsigned long start = jiffies, deadline = start + KPOOL_WAIT - req->waited;

	/* A caller that cannot wait still asks, for the sake of its next request. */
	if (!kpool_may_sleep(req)) {
		kpool_flush_soon(pool, KPOOL_FLUSH_ISOLATED);
		return false;
	}
	while (!kpool_flush(pool, KPOOL_FLUSH_ALL, req->source, SIZE_MAX) &&
	       time_before(jiffies, deadline))
		schedule_timeout_uninterruptible(1);
	/* This polls, as a flusher may be where it can wake nobody. See kpool_flush_end(). */
	while (atomic_read_acquire(&pool->flushers) && time_before(jiffies, deadline))
		usleep_range(50, 100);
	req->waited = min_t(unsigned long, req->waited + jiffies - start, KPOOL_WAIT);
	return true;
}

/*
 * The bytes that deferred frees can be expected to give. A small object helps
 * only if it is of the right cache or empties a block, which cannot be known here,
 * and other users' frees must not keep the handler from ever being called. So
 * small objects count if the handler has freed some, or they are much of the pool.
 */
static size_t expected_bytes(struct kpool *pool)
{
	size_t all = kpool_deferred_bytes(pool);
	size_t small = all ? clamp_t(long, kpool_counter(pool, KPOOL_DEFERRED_SMALL), 0, all) : 0;

	return READ_ONCE(pool->handler_defers) || small >= kpool_held(pool) / 4 ? all : all - small;
}

/* Each wait that has not been enough doubles what the next one must be worth. */
static noinline bool deferred_would_do(struct kpool *pool, const struct kpool_request *req)
{
	size_t need = req->size;

	if (req->at_limit && !req->source)
		need = max_t(long, kpool_held(pool) + req->charge - kpool_limit(pool), 1);
	return req->waits < BITS_PER_LONG && expected_bytes(pool) >> req->waits >= need;
}

/*
 * The one test of the handler's progress: a round of calls must lower the pool's live
 * bytes, or else have been seen to free what other CPUs then took. Live bytes cost
 * something to add up, and most requests need just one call, so the first round begins
 * after it. A caller that cannot wait, or that has another way out, gets one round.
 */
static bool may_call_handler(struct kpool *pool, struct kpool_request *req)
{
	size_t live, before = req->live;
	bool freed = req->freed;

	if (!kpool_may_sleep(req) || (req->caller_gfp & __GFP_NOFAIL))
		return req->calls < KPOOL_ROUND;
	if (req->calls % KPOOL_ROUND != 1)
		return true;
	live = kpool_live_bytes(pool);
	req->live = live - min_t(size_t, live, kpool_deferred_bytes(pool));
	req->freed = false;
	req->stalls = req->calls == 1 || req->live < before ? 0 : req->stalls + 1;
	return !req->stalls || (freed && req->stalls < KPOOL_STALLS);
}

/* What @cpu has freed, less a constant. It has been drained, so a small free opens a list. */
static long freed_on(const struct kpool_cpu *cpu)
{
	/* That CPU changes its counters without a lock, and a handler that sleeps may leave it. */
	return data_race(cpu->counters[KPOOL_DEFERRED] - cpu->counters[KPOOL_RAW_BYTES]) +
	       atomic_read(&cpu->pcp_budget_used);
}

/* The caller's flags, less what its scope forbids. */
static __always_inline gfp_t handler_gfp(gfp_t gfp)
{
	if (!in_task())
		return gfp;
	if (unlikely(current->flags & PF_MEMALLOC))
		gfp &= ~(__GFP_DIRECT_RECLAIM | __GFP_IO | __GFP_FS);
	return current_gfp_context(gfp);
}

/* Call the handler once, and return its answer. Note if this CPU deferred any free meanwhile. */
static __always_inline bool call_handler(struct kpool *pool, struct kpool_request *req)
{
	long *sum = &raw_cpu_ptr(pool->cpus)->counters[KPOOL_DEFERRED], old = READ_ONCE(*sum);
	int index = srcu_read_lock(&pool->handler_srcu);
	struct kpool_oom_handler *handler = srcu_dereference(pool->handler, &pool->handler_srcu);
	gfp_t gfp = handler_gfp(req->caller_gfp);
	bool retry = handler && handler->reclaim(handler, req->size, gfp);

	trace_kpool_oom_handler(pool, req->size, gfp, retry);
	srcu_read_unlock(&pool->handler_srcu, index);
	req->calls++;
	if (READ_ONCE(*sum) != old)
		WRITE_ONCE(pool->handler_defers, true);
	return retry;
}

/* As call_handler(), if it may be called again for @req. This notes whether it freed anything. */
static bool ask_handler(struct kpool *pool, struct kpool_request *req)
{
	const struct kpool_cpu *cpu = raw_cpu_ptr(pool->cpus);
	long freed = freed_on(cpu), switches = current->nvcsw + current->nivcsw;
	bool retry = rcu_access_pointer(pool->handler) && may_call_handler(pool, req) &&
		     call_handler(pool, req);

	/* Without the second test, the free could be that of a task that ran meanwhile. */
	req->freed |= freed_on(cpu) > freed && switches == current->nvcsw + current->nivcsw;
	return retry;
}

/*
 * A full cache that evicts is refused at every miss. So if the limit is sure to refuse
 * @req, and no CPU has anything cached to give, begin with the handler.
 */
void kpool_evict_if_full(struct kpool *pool, struct kpool_request *req)
{
	const struct kpool_cache *cache = req->source;
	size_t cost = cache->alone_bytes;
	int node;

	if (kpool_fits(pool, cost) || cost + req->pinned > kpool_limit(pool) ||
	    kpool_idle_bytes(pool) || kpool_deferred_bytes(pool) || others_have(pool, cache))
		return;
	for (node = 0; node < nr_node_ids; node++)
		/* Read without the lock: an object that arrives just now may be missed anyway. */
		if (data_race(cache->bins[node].nr_free))
			return;
	if (!call_handler(pool, req))
		req->stage = KPOOL_STAGE_LAST;
}

/* KPOOL_STAGE_EVICT. Returns whether the handler, or deferred frees, may have made room. */
static bool evict(struct kpool *pool, struct kpool_request *req)
{
	size_t held = kpool_held(pool);

	/* A caller that cannot wait for so much to be freed has nothing evicted either. */
	if (unlikely(kpool_idle_bytes(pool) > KPOOL_FLUSH_STEP) && !kpool_may_sleep(req)) {
		kpool_start_timer(pool, KPOOL_NOW);
		return false;
	}
	if (unlikely(READ_ONCE(pool->defers)) && deferred_would_do(pool, req)) {
		req->waits++;
		if (!kpool_may_sleep(req))
			return false;
		if (kpool_defer_wait(pool, KPOOL_WAIT))
			return true;
		/* Even if RCU is stalled, the handler comes before the OOM killer. */
		if (req->at_limit)
			return false;
	}

	while (ask_handler(pool, req)) {
		if (likely(req->at_limit) || req->size <= PAGE_SIZE || !kpool_may_sleep(req))
			return true;
		/* The kernel may use up all its memory to refuse a large attempt, so make few. */
		kpool_flush(pool, KPOOL_FLUSH_LOCAL, NULL, SIZE_MAX);
		if (kpool_held(pool) + req->size / 4 <= held + expected_bytes(pool))
			return true;
		cond_resched();
	}
	return false;
}

/*
 * Nothing more will be evicted. Other callers may have cached, or begun to give
 * back, what this one has seen nothing of, so look again before it is refused.
 */
static bool last_round(struct kpool *pool, struct kpool_request *req)
{
	bool first = req->stage == KPOOL_STAGE_LAST;
	bool again = first && (req->at_limit || rcu_access_pointer(pool->handler));
	size_t held = kpool_held(pool);

	/* Any object may be all that pins a block, and that may have to wait in its turn. */
	if (kpool_deferred_bytes(pool) && !(first && (req->gfp & __GFP_NORETRY)))
		again |= kpool_defer_wait(pool, KPOOL_WAIT);
	again |= flush_local(pool, req);
	req->waited = 0;
	if (others_have(pool, req->source) && flush_cpus(pool, req))
		again |= req->at_limit;
	return again || kpool_held(pool) < held;
}

/* The stages after eviction, for a caller that may sleep. */
static noinline bool last_stages(struct kpool *pool, struct kpool_request *req)
{
	if (req->stage < KPOOL_STAGE_KILL && last_round(pool, req)) {
		req->stage++;
		return true;
	}
	if (req->stage < KPOOL_STAGE_NOFAIL) {
		req->stage = KPOOL_STAGE_NOFAIL;
		if (!req->at_limit && req->size <= KPOOL_COSTLY &&
		    !(req->caller_gfp & (__GFP_NORETRY | __GFP_RETRY_MAYFAIL))) {
			req->gfp &= ~__GFP_RETRY_MAYFAIL;
			return true;
		}
	}
	if (!(req->caller_gfp & __GFP_NOFAIL))
		return false;
	if (req->gfp & __GFP_NOFAIL)
		memalloc_retry_wait(req->gfp);
	req->gfp = (req->gfp | __GFP_NOFAIL) & ~(__GFP_NORETRY | __GFP_RETRY_MAYFAIL);
	return true;
}

/* An attempt at @req has failed. Go on through the stages, until another is worth making. */
bool kpool_find_room(struct kpool *pool, struct kpool_request *req)
{
	if (is_hopeless(pool, req))
		return false;

	switch (req->stage) {
	case KPOOL_STAGE_LOCAL:
		req->stage = KPOOL_STAGE_CPUS;
		/* Eviction may go on for as long as the pool has objects. */
		if (req->calls && kpool_may_sleep(req))
			cond_resched();
		if (flush_local(pool, req))
			return true;
		fallthrough;
	case KPOOL_STAGE_CPUS:
		req->stage = KPOOL_STAGE_EVICT;
		if (others_have(pool, req->source) && flush_cpus(pool, req))
			return true;
		fallthrough;
	case KPOOL_STAGE_EVICT:
		req->stage = KPOOL_STAGE_LOCAL;
		if (evict(pool, req))
			return true;
		req->stage = KPOOL_STAGE_LAST;
		fallthrough;
	default:
		return kpool_may_sleep(req) && last_stages(pool, req);
	}
}

/* As kpool_find_room(), but it counts the failure if it returns false. */
bool kpool_retry(struct kpool *pool, struct kpool_request *req)
{
	if (kpool_find_room(pool, req))
		return true;
	if (req->unasked)
		return false;
	kpool_count_failure(pool, req);
	/* To be refused at a limit is ordinary, and no news for the log. */
	if ((req->impossible || !req->at_limit) && !(req->caller_gfp & __GFP_NOWARN))
		pr_warn_ratelimited("%s: no memory for %zu bytes (%pGg), asked by %pS\n",
				    pool->account.name, req->size, &req->caller_gfp,
				    (void *)req->caller);
	return false;
}
