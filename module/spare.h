/* SPDX-License-Identifier: GPL-2.0-only */
/* Empty arena blocks, kept for the next arena. */
#ifndef KPOOL_SPARE_H
#define KPOOL_SPARE_H

#include "block.h"

/* Whether kpool_spare_put() is likely to keep a block of @bytes. */
static inline bool kpool_spare_wanted(struct kpool *pool, size_t bytes)
{
	return (bytes == PAGE_SIZE && !READ_ONCE(raw_cpu_ptr(pool->cpus)->spare)) ||
	       atomic_long_read(&pool->idle) + bytes <= READ_ONCE(pool->idle_max);
}

void *kpool_spare_get(struct kpool *pool, struct kpool_label *label);
bool kpool_spare_put(struct kpool *pool, void *block, const struct kpool_label *label);
void kpool_spare_release(struct kpool *pool);

#endif /* KPOOL_SPARE_H */
