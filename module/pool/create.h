/* SPDX-License-Identifier: GPL-2.0-only */
/* Creating and destroying pools. */
#ifndef KPOOL_POOL_CREATE_H
#define KPOOL_POOL_CREATE_H

#include "types.h"

extern struct mutex kpool_pools_lock;
extern struct list_head kpool_pools;	/* until they are released; kpool_pools_lock */

int kpool_pools_init(void);
void kpool_pools_exit(void);

#endif /* KPOOL_POOL_CREATE_H */
