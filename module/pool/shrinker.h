/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving memory back unasked: under pressure, and when a large pool has emptied. */
#ifndef KPOOL_SHRINKER_H
#define KPOOL_SHRINKER_H

#include "types.h"

int kpool_shrinker_add(struct kpool *pool);
void kpool_shrinker_remove(struct kpool *pool);

#endif /* KPOOL_SHRINKER_H */
