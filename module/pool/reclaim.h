/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving memory back to the kernel, and finding some for a request that was refused. */
#ifndef KPOOL_POOL_RECLAIM_H
#define KPOOL_POOL_RECLAIM_H

#include "block/block.h"

/* What an emptied pool may keep for each CPU. */
#define KPOOL_KEEP_PER_CPU	SZ_2M

void kpool_free_idle_blocks(struct kpool *pool, const struct kpool_cache *keep);
void kpool_flush(struct kpool *pool, const struct kpool_cache *keep);
void kpool_flush_wait(struct kpool *pool);
void kpool_drain_work(struct work_struct *work);
bool kpool_retry(struct kpool *pool, struct kpool_request *req);
void kpool_free_rcu_wait(void);
int kpool_change_limit(struct kpool *pool, size_t limit);

/* Have shrinker.c look at a pool that has grown large enough to keep more than it may. */
static inline void kpool_schedule_trim(struct kpool *pool)
{
	if (kpool_held(pool) > KPOOL_KEEP_PER_CPU && !delayed_work_pending(&pool->trim_work))
		queue_delayed_work(kpool_wq, &pool->trim_work, HZ);
}

#endif /* KPOOL_POOL_RECLAIM_H */
