// SPDX-License-Identifier: GPL-2.0-only
/* Freeing an object after an RCU grace period. Its rcu_head is the deferred call. */
#include "block/defer.h"
#include "cache/cache.h"
#include "check/hooks.h"
#include "pool/free.h"

static_assert(sizeof(struct kpool_deferred) <= sizeof(struct rcu_head));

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

static void free_object(struct kpool_deferred *head)
{
	const void *p = object_of(head);
	struct kpool_object object;
	bool known = kpool_describe(p, &object);

	/* This object may be all that keeps a destroyed pool alive. */
	rcu_read_lock();
	kpool_free(p);
	if (known)
		kpool_defer_done(object.pool, object.bytes, !object.flags);
	rcu_read_unlock();
}

static void free_big_object(struct kpool_deferred *head)
{
	kpool_defer(head, free_object, KPOOL_NOW);
}

void __kpool_free_rcu(const void *p, void *head)
{
	struct kpool_free_call call = { .caller = _RET_IP_, .rcu = true };
	struct kpool_object object;

	/* A guarded object waits by its record, so that a second free is noticed. */
	if (!kpool_describe(p, &object)) {
		if (!kpool_guard_free(p, call))
			kpool_free_slow(p, call.caller);
		return;
	}
	kpool_defer_begin(object.pool, object.bytes, !object.flags);
	kpool_defer_rcu(head, object.bytes > KPOOL_RIPE_BYTES ? free_big_object : free_object,
			object.bytes);
}
EXPORT_SYMBOL_GPL(__kpool_free_rcu);
