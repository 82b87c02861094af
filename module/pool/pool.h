/* SPDX-License-Identifier: GPL-2.0-only */
/* The lives of pools, typed caches and their stocks, and a free in a caller's name. */
#ifndef KPOOL_POOL_POOL_H
#define KPOOL_POOL_POOL_H

#include "core/account.h"

extern struct mutex kpool_pools_lock;
extern struct list_head kpool_pools;	/* until they are released; kpool_pools_lock */
extern const struct kpool_account_ops kpool_pool_ops;

int kpool_pools_init(void);
void kpool_pools_exit(void);
void kpool_destroy_caches(struct kpool *pool);
void kpool_free_slow(const void *p, unsigned long caller);

/* A stock has a typed cache's objects for callers that can take no lock. */
int kpool_stock_create(struct kpool_cache *cache, unsigned int n);
int kpool_stock_fill(struct kpool_cache *cache);
void kpool_stock_stop(struct kpool_cache *cache);
void kpool_stock_delete(struct kpool_cache *cache);

#endif /* KPOOL_POOL_POOL_H */
