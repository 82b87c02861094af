// SPDX-License-Identifier: GPL-2.0-only
/* Finding memory for a request that was refused, and giving memory back. */
#include <linux/cpu.h>
#include <linux/sched/mm.h>

#include "debug/guard.h"
#include "pool/reclaim.h"
#include "cache/pcp.h"
#include "cache/idle.h"
#include "trace.h"

#define KPOOL_HANDLER_ROUNDS	64

bool kpool_admit_slow(struct kpool *pool, const struct kpool_request *req)
{
	if (req->asked & GFP_ZONEMASK) {
		kpool_misuse(pool, "DMA, DMA32, HIGHMEM and MOVABLE are not supported, asked %pGg",
			     &req->asked);
	} else if (req->size <= INT_MAX) {
		if (!req->size || (req->asked & __GFP_NOFAIL) ||
		    atomic_long_dec_if_positive(&pool->debug->fail_nth))
			return true;
	}
	kpool_failed(pool, req, true);
	return false;
}

int kpool_fail_nth(struct kpool *pool, unsigned long n)
{
	if (!pool->debug)
		return -EINVAL;
	atomic_long_set(&pool->debug->fail_nth, min_t(unsigned long, n, LONG_MAX));
	return 0;
}
EXPORT_SYMBOL_GPL(kpool_fail_nth);

/* Give the empty blocks back to the kernel. There are at most &kpool.idle_max bytes of them. */
void kpool_release_idle(struct kpool *pool)
{
	unsigned int class;
	int node;

	if (!atomic_long_read(&pool->idle))
		return;
	kpool_spare_release(pool);
	for_each_node(node)
		for (class = 0; class < pool->nr_classes; class++)
			kpool_bin_release(kpool_bin(pool, node, class));
}

/* If its CPU has gone offline this drains another, and hotplug.c drains that one. */
void kpool_drain_work(struct work_struct *work)
{
	struct kpool *pool = container_of(work, struct kpool_cpu, drain)->pool;

	mutex_lock(&pool->drain_lock);
	kpool_small_drain(pool);
	kpool_spare_drain(pool);
	kpool_release_idle(pool);
	mutex_unlock(&pool->drain_lock);
}

/* Give back all that can be reached from this CPU, and ask the others for the rest. */
void kpool_release(struct kpool *pool)
{
	int cpu;

	kpool_small_drain(pool);
	kpool_spare_drain(pool);
	kpool_release_idle(pool);
	if (pool->debug)
		kpool_guard_release(pool, 0);

	for_each_online_cpu(cpu) {
		struct kpool_cpu *other = per_cpu_ptr(pool->cpus, cpu);

		if (atomic_read(&other->claimed))
			queue_work_on(cpu, kpool_wq, &other->drain);
	}
}

/* Wait for the other CPUs to do what kpool_release() has asked of them. */
void kpool_release_wait(struct kpool *pool)
{
	int cpu;

	for_each_possible_cpu(cpu)
		flush_work(&per_cpu_ptr(pool->cpus, cpu)->drain);
}

void kpool_shrink(struct kpool *pool)
{
	cpus_read_lock();
	/* Under the lock, so that whatever the shrinker has begun to free is gone too. */
	mutex_lock(&pool->drain_lock);
	kpool_release(pool);
	mutex_unlock(&pool->drain_lock);
	kpool_release_wait(pool);
	cpus_read_unlock();
	kpool_block_flush();
}
EXPORT_SYMBOL_GPL(kpool_shrink);

static bool call_handler(struct kpool *pool, const struct kpool_request *req)
{
	int index = srcu_read_lock(&pool->handler_srcu);
	struct kpool_oom_handler *handler = srcu_dereference(pool->handler, &pool->handler_srcu);
	bool retry = false;

	if (handler) {
		retry = handler->reclaim(handler, req->size, req->asked);
		trace_kpool_oom_handler(pool, req->size, req->asked, retry);
	}
	srcu_read_unlock(&pool->handler_srcu, index);
	return retry;
}

static bool must_not_fail(const struct kpool *pool, const struct kpool_request *req)
{
	size_t red_zones = pool->debug ? req->align + 2 * KPOOL_RED_ZONE : 0;

	return (req->asked & __GFP_NOFAIL) && gfpflags_allow_blocking(req->asked) &&
	       kpool_block_possible(req->size + red_zones, req->asked);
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

	if (!req->round++ || (req->round <= KPOOL_HANDLER_ROUNDS + 1 && call_handler(pool, req))) {
		kpool_release(pool);
		return true;
	}

	if (must_not_fail(pool, req)) {
		req->gfp = (req->gfp | __GFP_NOFAIL) & ~(__GFP_NORETRY | __GFP_RETRY_MAYFAIL);
		return true;
	}

	/* To be refused at a limit is ordinary, and no news for the log. */
	kpool_failed(pool, req, req->over_limit);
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
