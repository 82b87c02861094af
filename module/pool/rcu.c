// SPDX-License-Identifier: GPL-2.0-only
/*
 * Freeing an object after an RCU grace period.
 *
 * Objects wait on per-CPU lists, linked through the first word of their
 * rcu_head, which is all that some kernels' kfree_rcu() provides. One worker
 * takes all the lists, waits for a grace period, and frees what it took.
 */
#include <linux/llist.h>

#include "cache/typed.h"
#include "pool/debug.h"
#include "pool/route.h"

static DEFINE_PER_CPU(struct llist_head, waiting);
static DEFINE_PER_CPU(struct llist_node *, taken);	/* the worker's */

/* The object that @head lies in. */
static const void *object_of(const void *head)
{
	struct kpool_block *block = kpool_small_block(head);
	const void *p = PTR_ALIGN_DOWN(head, 8);
	struct kpool_block_info info;

	if (block)
		return head - (unsigned int)(head - block->base) % block->bin->cache->stride;

	/* The lookup knows a large object only by its start, which is not far back. */
	for (; head - p < __KPOOL_RCU_OFFSET_MAX; p -= 8)
		if (kpool_lookup(p, &info) == KPOOL_ADDRESS_LARGE)
			return p;
	return head;	/* its header has been damaged since, and the free will report that */
}

/* Count @p as waiting, or with a @sign of -1 as no longer. False if it is guarded, or a mistake. */
static bool count(const void *p, long sign)
{
	struct kpool_block_info info;
	struct kpool *pool;
	size_t bytes;

	switch (kpool_lookup(p, &info)) {
	case KPOOL_ADDRESS_SMALL:
		pool = info.bin->cache->pool;
		bytes = info.bin->cache->stride;
		kpool_count(pool, KPOOL_RCU_SMALL_BYTES, sign * bytes);
		/* A grace period has ended, so the handlers' count starts again. */
		if (sign < 0 && atomic_long_read(&pool->evicted_by_rcu))
			atomic_long_set(&pool->evicted_by_rcu, 0);
		break;
	case KPOOL_ADDRESS_LARGE:
		pool = kpool_large_pool(&info);
		bytes = info.held;
		break;
	default:
		return false;
	}
	if (unlikely(!READ_ONCE(pool->frees_by_rcu)))
		WRITE_ONCE(pool->frees_by_rcu, true);
	kpool_count(pool, KPOOL_RCU_BYTES, sign * bytes);
	return true;
}

static void free_object(const void *p)
{
	count(p, -1);
	kpool_free(p);
}

static void free_waiting(struct work_struct *work)
{
	struct llist_node *node, *next;
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(taken, cpu) = llist_del_all(per_cpu_ptr(&waiting, cpu));
	synchronize_rcu();

	for_each_possible_cpu(cpu) {
		llist_for_each_safe(node, next, per_cpu(taken, cpu)) {
			free_object(object_of(node));
			cond_resched();
		}
	}
}

static DECLARE_WORK(free_work, free_waiting);

/* @head is the rcu_head in @p. */
void kpool_free_rcu_for(const void *p, void *head, unsigned long caller)
{
	/* A guarded object waits by its record, so that a second free is noticed. */
	if (!count(p, 1)) {
		struct kpool_free_call call = { .caller = caller, .rcu = true };

		if (!kpool_guard_free(p, call))
			kpool_free_slow(p, caller);
		return;
	}

	/* This is fully ordered, so a work that is still pending afterwards will find @head. */
	llist_add(head, raw_cpu_ptr(&waiting));
	if (!work_pending(&free_work))
		queue_work(kpool_wq, &free_work);
}

void __kpool_free_rcu(const void *p, void *head)
{
	kpool_free_rcu_for(p, head, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_free_rcu);

/* Sleep until the objects of @pool that have been given to kpool_free_rcu() so far are freed. */
void kpool_free_rcu_wait(struct kpool *pool)
{
	if (!READ_ONCE(pool->frees_by_rcu))
		return;
	/*
	 * The work may be pending and not yet queued, if another CPU is in the midst
	 * of queueing it. Once any earlier run has ended, wait for that one too.
	 */
	flush_work(&free_work);
	while (!flush_work(&free_work) && work_pending(&free_work))
		cond_resched();
}
