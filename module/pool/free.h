/* SPDX-License-Identifier: GPL-2.0-only */
/* Freeing on behalf of a caller. */
#ifndef KPOOL_POOL_FREE_H
#define KPOOL_POOL_FREE_H

#include "types.h"

void kpool_free_slow(const void *p, unsigned long caller);

#endif /* KPOOL_POOL_FREE_H */
