// SPDX-License-Identifier: GPL-2.0-only
/*
 * What happens when the limit or the kernel refuses an attempt to allocate.
 *
 * A request that could never fit fails at once. Any other goes through the
 * stages below, and is tried again after each that has given anything. Each
 * eviction starts them anew, since it may have left a block empty.
 */
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "pool/route.h"

enum kpool_stage {
	KPOOL_STAGE_LOCAL,	/* flush what this CPU can reach */
	KPOOL_STAGE_CPUS,	/* have the other CPUs drain */
	KPOOL_STAGE_EVICT,	/* call the handler, or wait for what it has freed by RCU */
	KPOOL_STAGE_LAST,	/* wait for all that is still on its way back */
	KPOOL_STAGE_NOFAIL,	/* the OOM killer has had its turn; pass the limit */
};

/* Enough for an object to wait for RCU, and then its type-safe block, with two to spare. */
#define KPOOL_LAST_ROUNDS	4
/* The first batch of evictions is this many halvings of the request. */
#define KPOOL_BATCH_SHIFT	4

/* Whether @size is more than one of the caller's memory cgroups may ever have. */
static bool exceeds_cgroup(size_t size)
{
	bool exceeds = false;
#ifdef CONFIG_MEMCG
	struct mem_cgroup *memcg;

	if (mem_cgroup_disabled() || !in_task() || current->active_memcg)
		return false;
	rcu_read_lock();
	for (memcg = mem_cgroup_from_task(current); memcg; memcg = parent_mem_cgroup(memcg))
		exceeds |= size >> PAGE_SHIFT > READ_ONCE(memcg->memory.max);
	rcu_read_unlock();
#endif
	return exceeds;
}

/* Whether the kernel, which has just refused @req, would do so whatever the pool freed. */
static noinline bool kernel_will_refuse(const struct kpool *pool, const struct kpool_request *req)
{
	/* vmalloc gives up on a task that is being killed. */
	if (req->size > KPOOL_COSTLY && kpool_may_vmalloc(req, req->size) &&
	    fatal_signal_pending(current))
		return true;
	if (req->size > KMALLOC_MAX_SIZE && !kpool_machine_has(req->size, kpool_held(pool)))
		return true;
	return (req->gfp & __GFP_ACCOUNT) && exceeds_cgroup(req->size);
}

static bool is_hopeless(const struct kpool *pool, const struct kpool_request *req)
{
	size_t limit = kpool_limit(pool);

	if (req->refused == KPOOL_IMPOSSIBLE)
		return true;
	if (kpool_gfp_must_not_fail(req->caller_gfp))
		return false;
	return req->refused ? limit && size_add(req->refused, req->pinned) > limit :
			      kernel_will_refuse(pool, req);
}

static bool has_deferred(struct kpool *pool)
{
	return unlikely(kpool_deferred(pool)) || kpool_rcu_bytes(pool);
}

/*
 * The bytes that deferred frees can be expected to give. A small object helps
 * only if it is of the right cache or empties a block, which cannot be known here,
 * and other users' frees must not keep the handler from ever being called. So
 * small objects count if a handler freed them, or they are much of the pool.
 */
static size_t deferred_bytes(struct kpool *pool)
{
	size_t all = kpool_rcu_bytes(pool);
	size_t small = min_t(size_t, kpool_counter(pool, KPOOL_RCU_SMALL_BYTES), all);

	if (small < kpool_held(pool) / 4)
		all -= small - min_t(size_t, small, atomic_long_read(&pool->evicted_by_rcu));
	return kpool_deferred(pool) + all;
}

/* Each wait that has not been enough doubles what the next one must be worth. */
static noinline bool deferred_would_do(struct kpool *pool, const struct kpool_request *req)
{
	size_t need = req->size;

	if (req->refused && !kpool_cache_for(pool, req))
		need = max_t(long, kpool_held(pool) + req->refused - kpool_limit(pool), 1);
	return req->retries.waits < BITS_PER_LONG &&
	       deferred_bytes(pool) >> req->retries.waits >= need;
}

/* False if the wait has run out. */
static bool wait_for_deferred(struct kpool *pool)
{
	return kpool_free_rcu_wait(pool, KPOOL_WAIT) && kpool_defer_wait(pool, KPOOL_WAIT);
}

/* Returns whether there was anything to give. */
static noinline bool flush_local(struct kpool *pool, const struct kpool_request *req,
				 const struct kpool_cache *wanted)
{
	bool freed = kpool_flush_local(pool, wanted, req->size);

	if (!kpool_may_sleep(req))
		return freed;
	/* Others may take what that has freed, and idle blocks come before any eviction. */
	kpool_free_all_idle(pool);
	return (kpool_deferred(pool) && kpool_run_deferred()) || freed;
}

/* Returns whether this has waited. All of a request's waits here come to at most KPOOL_WAIT. */
static noinline bool drain_others(struct kpool *pool, struct kpool_request *req,
				  const struct kpool_cache *wanted)
{
	unsigned long start = jiffies;

	if (!kpool_may_sleep(req) || req->waited >= KPOOL_WAIT) {
		/* A caller that cannot wait still asks, for the sake of its next request. */
		kpool_ask_cpus(pool, wanted);
		return false;
	}
	kpool_drain_cpus(pool, wanted, KPOOL_WAIT - req->waited);
	req->waited += jiffies - start;
	return true;
}

/*
 * A large attempt that the kernel refuses may first take all its free memory. So
 * evict a batch before the next, and twice as much each time, up to the request.
 */
static noinline bool evict_batch(struct kpool *pool, struct kpool_request *req)
{
	size_t batch = req->size >> (KPOOL_BATCH_SHIFT - req->retries.batches), freed = 0, held;

	if (req->retries.batches < KPOOL_BATCH_SHIFT)
		req->retries.batches++;
	do {
		held = kpool_held(pool);
		if (!kpool_evict(pool, req))
			return false;
		kpool_flush_local(pool, NULL, batch);
		freed += max_t(long, held - kpool_held(pool), 0);
		cond_resched();
	} while (freed + deferred_bytes(pool) < batch);
	return true;
}

/* Returns whether the handler, or the frees that it has deferred, may have made room. */
static bool evict(struct kpool *pool, struct kpool_request *req)
{
	/* A caller that cannot wait for so much to be freed has nothing evicted either. */
	if (unlikely(kpool_idle_bytes(pool) > KPOOL_FLUSH_STEP) && !kpool_may_sleep(req)) {
		kpool_trim_now(pool);
		return false;
	}
	if (has_deferred(pool) && deferred_would_do(pool, req)) {
		req->retries.waits++;
		if (!kpool_may_sleep(req))
			return false;
		if (wait_for_deferred(pool))
			return true;
		/* Even if RCU is stalled, the handler comes before the OOM killer. */
		if (req->refused)
			return false;
	}
	if (unlikely(!req->refused) && req->size > PAGE_SIZE && kpool_may_sleep(req))
		return evict_batch(pool, req);
	return kpool_evict(pool, req);
}

/*
 * Nothing more will be evicted. Other callers may have cached, or begun to give
 * back, what this one has seen nothing of, so look again before it is refused.
 */
static bool last_round(struct kpool *pool, struct kpool_request *req,
		       const struct kpool_cache *wanted)
{
	unsigned int round = req->retries.last_rounds++;
	bool again = !round && (req->refused || rcu_access_pointer(pool->handler));
	size_t held = kpool_held(pool);

	if (round >= KPOOL_LAST_ROUNDS)
		return false;
	/* Any object may be all that pins a block, and that may have to wait in its turn. */
	if (round ? kpool_deferred(pool) : has_deferred(pool) && !(req->gfp & __GFP_NORETRY))
		again |= wait_for_deferred(pool);
	again |= flush_local(pool, req, wanted);
	if (kpool_others_have(pool, wanted)) {
		kpool_drain_cpus(pool, wanted, KPOOL_WAIT);
		again |= req->refused;
	}
	return again || kpool_held(pool) < held;
}

/* The stages after eviction, for a caller that may sleep. */
static noinline bool last_stages(struct kpool *pool, struct kpool_request *req,
				 const struct kpool_cache *wanted)
{
	if (req->retries.stage == KPOOL_STAGE_LAST) {
		if (last_round(pool, req, wanted))
			return true;
		req->retries.stage = KPOOL_STAGE_NOFAIL;
		if (!req->refused && req->size <= KPOOL_COSTLY &&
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

/* Go on through the stages, until one makes another attempt worth while. */
static bool next_stage(struct kpool *pool, struct kpool_request *req)
{
	const struct kpool_cache *wanted = kpool_cache_for(pool, req);
	struct kpool_retries *retries = &req->retries;

	switch (retries->stage) {
	case KPOOL_STAGE_LOCAL:
		retries->stage = KPOOL_STAGE_CPUS;
		/* Eviction may go on for as long as the pool has objects. */
		if (retries->called)
			cond_resched();
		/* These may be many, so an atomic caller leaves them to their worker. */
		if (unlikely(atomic_read(&pool->stock_frees)) &&
		    (kpool_may_sleep(req) || req->unasked) && kpool_stocks_free_waiting(pool)) {
			flush_local(pool, req, wanted);
			return true;
		}
		if ((kpool_has_local(pool, wanted) || kpool_deferred(pool)) &&
		    flush_local(pool, req, wanted))
			return true;
		fallthrough;
	case KPOOL_STAGE_CPUS:
		retries->stage = KPOOL_STAGE_EVICT;
		if (kpool_others_have(pool, wanted) && drain_others(pool, req, wanted))
			return true;
		fallthrough;
	case KPOOL_STAGE_EVICT:
		retries->stage = KPOOL_STAGE_LOCAL;
		if (evict(pool, req))
			return true;
		retries->stage = KPOOL_STAGE_LAST;
		fallthrough;
	default:
		return kpool_may_sleep(req) && last_stages(pool, req, wanted);
	}
}

/* An attempt at @req has failed. Returns true if another is worth making. */
bool kpool_find_room(struct kpool *pool, struct kpool_request *req)
{
	return !is_hopeless(pool, req) && next_stage(pool, req);
}

/* As kpool_find_room(), but it counts the failure if it returns false. */
bool kpool_retry(struct kpool *pool, struct kpool_request *req)
{
	if (kpool_find_room(pool, req))
		return true;

	/* To be refused at a limit is ordinary, and no news for the log. */
	if (!req->unasked)
		kpool_count_failure(pool, req, req->refused && req->refused != KPOOL_IMPOSSIBLE);
	return false;
}
