/* SPDX-License-Identifier: GPL-2.0-only */
/* A typed cache's stock: objects for callers that can take no lock. */
#ifndef KPOOL_POOL_STOCK_H
#define KPOOL_POOL_STOCK_H

#include "types.h"

int kpool_stock_create(struct kpool_cache *cache, unsigned int n);
int kpool_stock_fill(struct kpool_cache *cache);
void kpool_stock_stop(struct kpool_cache *cache);
void kpool_stock_delete(struct kpool_cache *cache);

#endif /* KPOOL_POOL_STOCK_H */
