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

typedef void kpool_deferred_fn(struct kpool_deferred *deferred);

int kpool_defer_init(void);
void kpool_defer_exit(void);

void kpool_defer(struct kpool_deferred *deferred, kpool_deferred_fn *run, int when);
void kpool_defer_rcu(struct kpool_deferred *deferred, kpool_deferred_fn *run, size_t bytes);
bool kpool_run_ripe(void);
bool kpool_run_deferred(void);

void kpool_defer_begin(struct kpool *pool, size_t bytes, bool small);
void kpool_defer_done(struct kpool *pool, size_t bytes, bool small);
bool kpool_defer_wait(struct kpool *pool, long timeout);

/* The bytes of @pool that wait to be freed. If 0, all that began to wait before now are freed. */
static inline size_t kpool_deferred_bytes(struct kpool *pool)
{
	unsigned long done;

	if (likely(!READ_ONCE(pool->defers)))
		return 0;
	/* One count that rose and fell could add up to 0 on its way, while objects still waited. */
	done = kpool_counter(pool, KPOOL_DEFERRED_DONE);
	/* Pairs with kpool_defer_done(): whatever counts as freed counts as deferred. */
	smp_rmb();
	return kpool_counter(pool, KPOOL_DEFERRED) - done;
}

/* Have @free called for a block after a grace period. It must end with kpool_defer_done(). */
static inline void kpool_defer_block(struct kpool *pool, size_t bytes,
				     struct kpool_deferred *deferred, kpool_deferred_fn *free)
{
	kpool_defer_begin(pool, bytes, false);
	kpool_defer_rcu(deferred, free, bytes);
}

#endif /* KPOOL_BLOCK_DEFER_H */
