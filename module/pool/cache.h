/* SPDX-License-Identifier: GPL-2.0-only */
/* Creating and destroying typed caches. */
#ifndef KPOOL_POOL_CACHE_H
#define KPOOL_POOL_CACHE_H

#include "types.h"

void kpool_destroy_caches(struct kpool *pool);

#endif /* KPOOL_POOL_CACHE_H */
