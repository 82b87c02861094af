/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of pools, and the steps of creating and destroying one. */
#ifndef KPOOL_POOL_CREATE_H
#define KPOOL_POOL_CREATE_H

#include "core/account.h"
#include "core/name.h"

/* create.c */
int kpool_pools_init(void);
void kpool_pools_exit(void);

/* setup.c */
int kpool_setup(struct kpool *pool, const char *name, const struct kpool_options *options);
void kpool_teardown(struct kpool *pool);

/* cache.c */
void kpool_destroy_caches(struct kpool *pool);

/* stock.c; for typed caches */
u64 kpool_stocks_cost(const struct kpool_cache *cache, unsigned int n);
int kpool_stock_create(struct kpool_cache *cache, unsigned int n);
int kpool_stock_fill(struct kpool_cache *cache);
void kpool_stock_stop(struct kpool_cache *cache);
void kpool_stock_quiesce(struct kpool_cache *cache);
void kpool_stock_delete(struct kpool_cache *cache);

/* stats.c */
extern const struct kpool_account_ops kpool_pool_ops;

/* shrinker.c */
int kpool_shrinker_add(struct kpool *pool);
void kpool_shrinker_remove(struct kpool *pool);

#endif /* KPOOL_POOL_CREATE_H */
