/* SPDX-License-Identifier: GPL-2.0-only */
/* The order in which a new block's objects come out. */
#ifndef KPOOL_CACHE_SHUFFLE_H
#define KPOOL_CACHE_SHUFFLE_H

#include "types.h"

void kpool_shuffle_init(void);
void kpool_link_new_block(struct kpool_block *block, void *first, unsigned int stride);

#endif /* KPOOL_CACHE_SHUFFLE_H */
