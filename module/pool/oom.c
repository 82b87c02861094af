// SPDX-License-Identifier: GPL-2.0-only
/* The limit, the out-of-memory handler, and what happens when an attempt to allocate fails. */
#include <linux/sched/mm.h>

#include "block/defer.h"
#include "pool/debug.h"
#include "pool/reclaim.h"

#define KPOOL_HANDLER_CALLS	64

static bool call_handler(struct kpool *pool, const struct kpool_request *req)
{
	int index = srcu_read_lock(&pool->handler_srcu);
	struct kpool_oom_handler *handler = srcu_dereference(pool->handler, &pool->handler_srcu);
	bool retry = false;

	if (handler) {
		retry = handler->reclaim(handler, req->size, req->caller_gfp);
		trace_kpool_oom_handler(pool, req->size, req->caller_gfp, retry);
	}
	srcu_read_unlock(&pool->handler_srcu, index);
	return retry;
}

static bool must_not_fail(const struct kpool *pool, const struct kpool_request *req)
{
	size_t red_zones = pool->debug ? req->align + 2 * KPOOL_RED_ZONE : 0;

	return (req->caller_gfp & __GFP_NOFAIL) && gfpflags_allow_blocking(req->caller_gfp) &&
	       kpool_raw_possible(req, req->size + red_zones);
}

/* Flush the pool for another attempt at @req. */
static void make_room(struct kpool *pool, const struct kpool_request *req)
{
	/* A type-safe cache can reuse its empty blocks at once, but not give them back at once. */
	kpool_flush(pool, req->gfp & __KPOOL_UNCACHED_GFP ? NULL : req->cache);
	if (!gfpflags_allow_blocking(req->gfp) || !kpool_deferred(pool))
		return;
	kpool_defer_wait(pool);
	if (pool->debug)
		kpool_quarantine_reduce(pool, 0);
}

/* Whether @req cannot wait for RCU, and what does wait for it would make room. */
static bool eviction_is_futile(const struct kpool *pool, const struct kpool_request *req)
{
	return !gfpflags_allow_blocking(req->gfp) &&
	       kpool_deferred(pool) >= kpool_raw_cost(req->size, req->align);
}

/*
 * An attempt at @req has failed. Returns true if another is worth making, and
 * otherwise counts the failure. Attempts carry __GFP_NOFAIL only once all else
 * has been tried, since that takes the pool past its limit.
 */
bool kpool_retry(struct kpool *pool, struct kpool_request *req)
{
	if (req->gfp & __GFP_NOFAIL) {
		memalloc_retry_wait(req->gfp);
		return true;
	}

	if (!req->retries++ ||
	    (req->retries <= KPOOL_HANDLER_CALLS + 1 && !eviction_is_futile(pool, req) &&
	     call_handler(pool, req))) {
		make_room(pool, req);
		return true;
	}

	if (must_not_fail(pool, req)) {
		req->gfp = (req->gfp | __GFP_NOFAIL) & ~(__GFP_NORETRY | __GFP_RETRY_MAYFAIL);
		return true;
	}

	/* To be refused at a limit is ordinary, and no news for the log. */
	kpool_count_failure(pool, req, req->over_limit);
	return false;
}

struct kpool_oom_handler *kpool_set_oom_handler(struct kpool *pool,
						struct kpool_oom_handler *handler)
{
	struct kpool_oom_handler *old;

	if (pool == kpool_default) {
		kpool_misuse(pool, "the default pool is shared, and takes no handler");
		return NULL;
	}
	if (handler && !handler->reclaim) {
		kpool_misuse(pool, "a handler needs a reclaim function");
		return NULL;
	}

	old = unrcu_pointer(xchg(&pool->handler, RCU_INITIALIZER(handler)));
	if (old)
		synchronize_srcu(&pool->handler_srcu);
	return old;
}
EXPORT_SYMBOL_GPL(kpool_set_oom_handler);

static bool shrinks_to(struct kpool *pool, size_t limit)
{
	if (kpool_held(pool) > limit)
		kpool_shrink(pool);
	return kpool_held(pool) <= limit;
}

int kpool_change_limit(struct kpool *pool, size_t limit)
{
	size_t old;

	guard(mutex)(&pool->limit_lock);
	old = pool->limit;
	if (limit && !shrinks_to(pool, limit))
		return -EBUSY;

	WRITE_ONCE(pool->limit, limit);
	if (!limit || (old && limit >= old))
		return 0;

	/* A charge that read the old limit may yet land; see kpool_charge(). */
	synchronize_rcu();
	if (shrinks_to(pool, limit))
		return 0;
	WRITE_ONCE(pool->limit, old);
	return -EBUSY;
}

int kpool_set_limit(struct kpool *pool, size_t limit)
{
	if (pool == kpool_default) {
		kpool_misuse(pool, "the default pool is shared, and only debugfs sets its limit");
		return -EINVAL;
	}
	return kpool_change_limit(pool, limit);
}
EXPORT_SYMBOL_GPL(kpool_set_limit);
