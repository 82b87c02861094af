/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving memory back to the kernel. */
#ifndef KPOOL_POOL_RECLAIM_H
#define KPOOL_POOL_RECLAIM_H

#include "block/block.h"

/* reclaim.c. Where one of these takes @wanted, it is the cache that a request needs, or NULL. */
void kpool_free_idle_blocks(struct kpool *pool, const struct kpool_cache *wanted);
bool kpool_flush_local(struct kpool *pool, const struct kpool_cache *wanted);
bool kpool_ask_cpus(struct kpool *pool, const struct kpool_cache *wanted);
void kpool_wait_for_cpus(struct kpool *pool);
void kpool_flush(struct kpool *pool);
void kpool_drain_job(struct kpool *pool);
void kpool_deferred_job(struct kpool *pool);

/* rcu.c */
void kpool_free_rcu_wait(struct kpool *pool);

/* limit.c */
int kpool_change_limit(struct kpool *pool, size_t limit);

/* stats.c */
size_t kpool_live_estimate(struct kpool *pool);

#endif /* KPOOL_POOL_RECLAIM_H */
