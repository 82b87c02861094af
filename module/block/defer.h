/* SPDX-License-Identifier: GPL-2.0-only */
/* Blocks that wait for an RCU grace period or for vfree(), and stay charged until then. */
#ifndef KPOOL_BLOCK_DEFER_H
#define KPOOL_BLOCK_DEFER_H

#include "block/block.h"

static inline void kpool_defer_begin(struct kpool *pool, size_t bytes)
{
	kpool_count(pool, KPOOL_IDLE_BLOCKS, 1);
	atomic_long_add(bytes, &pool->deferred_bytes);
}

/* Have @free called for a block that is charged @bytes. It must end with kpool_defer_done(). */
static inline void kpool_defer(struct kpool *pool, size_t bytes, struct rcu_head *rcu,
			       rcu_callback_t free)
{
	kpool_defer_begin(pool, bytes);
	call_rcu_hurry(rcu, free);
}

/* The caller has been within rcu_read_lock() since before it uncharged the block. */
static inline void kpool_defer_done(struct kpool *pool, size_t bytes)
{
	kpool_count(pool, KPOOL_IDLE_BLOCKS, -1);
	/* Pairs with kpool_deferred(): whoever sees this sees the block uncharged. */
	atomic_long_sub_return_release(bytes, &pool->deferred_bytes);
}

/* The bytes of the blocks that wait just now. */
static inline size_t kpool_deferred(const struct kpool *pool)
{
	return atomic_long_read_acquire(&pool->deferred_bytes);
}

/* Sleep until the blocks that have been deferred so far are freed. */
static inline void kpool_defer_wait(struct kpool *pool)
{
	if (!kpool_deferred(pool))
		return;
	kpool_vfree_wait();
	if (kpool_deferred(pool)) {
		rcu_barrier();
		kpool_vfree_wait();	/* for those that needed both */
	}
}

#endif /* KPOOL_BLOCK_DEFER_H */
