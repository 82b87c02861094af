/* SPDX-License-Identifier: GPL-2.0-only */
/* Frees that must wait: for an RCU grace period, or for a context that may sleep. */
#ifndef KPOOL_BLOCK_DEFER_H
#define KPOOL_BLOCK_DEFER_H

#include "block/budget.h"

/*
 * What is freed after a grace period may be freed inside some atomic allocation. So
 * a batch ends at this many bytes, and anything larger goes on to kpool_defer().
 */
#define KPOOL_RIPE_BYTES	SZ_256K

/* Things of one kind that wait for a grace period. */
struct kpool_rcu_queue {
	struct kpool_rcu_cpu __percpu *cpus;	/* constant, as is @free */
	size_t (*free)(struct llist_node *node);	/* as kfree(); returns the bytes */
	atomic_t nr_ripe;			/* CPUs that have things that have waited enough */
	atomic_t round;				/* counts the times that new things became ripe */
	struct kpool_job job;
};

/* The queue of each &struct kpool_deferred that is given to kpool_defer_rcu(). */
extern struct kpool_rcu_queue kpool_rcu_calls;

int kpool_defer_init(void);
void kpool_defer_exit(void);

int kpool_rcu_queue_init(struct kpool_rcu_queue *queue, size_t (*free)(struct llist_node *node));
void kpool_rcu_queue_exit(struct kpool_rcu_queue *queue);
void kpool_rcu_queue_add(struct kpool_rcu_queue *queue, struct llist_node *node, size_t bytes);
bool kpool_rcu_queue_wait(struct kpool_rcu_queue *queue, long timeout);
bool __kpool_rcu_queue_help(struct kpool_rcu_queue *queue);

/* Free a few of the things that have waited enough, wherever kfree() may. False if none has. */
static __always_inline bool kpool_rcu_queue_help(struct kpool_rcu_queue *queue)
{
	return unlikely(atomic_read(&queue->nr_ripe)) && __kpool_rcu_queue_help(queue);
}

typedef void kpool_deferred_fn(struct kpool_deferred *deferred);

void kpool_defer(struct kpool_deferred *deferred, kpool_deferred_fn *run, int when);
void kpool_defer_rcu(struct kpool_deferred *deferred, kpool_deferred_fn *run, size_t bytes);
bool kpool_run_deferred(void);
bool kpool_defer_wait(struct kpool *pool, long timeout);

/* A block of @pool is about to be deferred. Its @bytes stay charged. */
static inline void kpool_defer_begin(struct kpool *pool, size_t bytes)
{
	kpool_count(pool, KPOOL_IDLE_BLOCKS, 1);
	atomic_long_add(bytes, &pool->deferred_bytes);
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

/* Have @free called for a block after a grace period. It must end with kpool_defer_done(). */
static inline void kpool_defer_block(struct kpool *pool, size_t bytes,
				     struct kpool_deferred *deferred, kpool_deferred_fn *free)
{
	kpool_defer_begin(pool, bytes);
	kpool_defer_rcu(deferred, free, bytes);
}

#endif /* KPOOL_BLOCK_DEFER_H */
