/* SPDX-License-Identifier: GPL-2.0-only */
/* Size classes: steps of 8 bytes to 256, then four to each doubling. */
#ifndef KPOOL_CLASS_H
#define KPOOL_CLASS_H

#include "types.h"

#define KPOOL_NR_CLASSES	68

struct kpool_class {
	unsigned int size;
	unsigned int bytes;	/* in a block */
	unsigned int objects;	/* in a block */
};

extern struct kpool_class kpool_classes[KPOOL_NR_CLASSES];
/* From a size to its class, times the size of a per-CPU list, which spares a shift. */
extern u16 kpool_class_table[KPOOL_MAX_SMALL / 8];

void kpool_class_init(void);
size_t kpool_cpu_budget(const struct kpool *pool);
unsigned int kpool_class_batch(const struct kpool *pool, unsigned int class);

/* @size is from 1 to KPOOL_MAX_SMALL. */
static __always_inline unsigned int kpool_class_of(size_t size)
{
	return kpool_class_table[(size - 1) / 8] / sizeof(struct __kpool_cache);
}

/* The per-CPU lists for @size, which is from 1 to the pool's max_small. */
static __always_inline struct __kpool_cache __percpu *kpool_cache_of(const struct kpool *pool,
								     size_t size)
{
	return (void __percpu *)pool->caches + kpool_class_table[(size - 1) / 8];
}

#endif /* KPOOL_CLASS_H */
