// SPDX-License-Identifier: GPL-2.0-only
/*
 * Freeing an object after an RCU grace period.
 *
 * Objects wait on per-CPU lists, linked through the first word of their
 * rcu_head, which is all that some kernels' kfree_rcu() provides. One worker
 * takes all the lists, waits for a grace period, and frees what it took.
 */
#include <linux/llist.h>

#include "block/lookup.h"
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

static void free_waiting(struct work_struct *work)
{
	struct llist_node *node, *next;
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(taken, cpu) = llist_del_all(per_cpu_ptr(&waiting, cpu));
	synchronize_rcu();

	for_each_possible_cpu(cpu) {
		llist_for_each_safe(node, next, per_cpu(taken, cpu)) {
			kpool_free(object_of(node));
			cond_resched();
		}
	}
}

static DECLARE_WORK(free_work, free_waiting);

/* @head is the rcu_head in @p. */
void kpool_free_rcu_for(const void *p, void *head, unsigned long caller)
{
	struct kpool_block_info info;
	enum kpool_address kind = kpool_lookup(p, &info);

	/* A guarded object waits by its record, so that a second free is noticed. */
	if (kind != KPOOL_ADDRESS_SMALL && kind != KPOOL_ADDRESS_LARGE) {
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

/* Sleep until the objects that have been given to kpool_free_rcu() so far are freed. */
void kpool_free_rcu_wait(void)
{
	/*
	 * The work may be pending and not yet queued, if another CPU is in the midst
	 * of queueing it. Once any earlier run has ended, wait for that one too.
	 */
	flush_work(&free_work);
	while (!flush_work(&free_work) && work_pending(&free_work))
		cpu_relax();
}
