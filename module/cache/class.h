/* SPDX-License-Identifier: GPL-2.0-only */
/* Size classes: steps of 8 bytes to 256, then four steps to each doubling. */
#ifndef KPOOL_CACHE_CLASS_H
#define KPOOL_CACHE_CLASS_H

#include "types.h"

extern unsigned int kpool_class_sizes[KPOOL_NR_CLASSES];
/* From a size to the byte offset of its class in &kpool.class_pcp, which spares a shift. */
extern u16 kpool_class_offsets[KPOOL_MAX_SMALL / 8];

void kpool_class_init(void);

/* @size is from 1 to KPOOL_MAX_SMALL. */
static __always_inline unsigned int kpool_class_of(size_t size)
{
	return kpool_class_offsets[(size - 1) / 8] / sizeof(struct __kpool_pcp);
}

/* @size, rounded up to its class. */
static __always_inline size_t kpool_class_size(size_t size)
{
	return kpool_class_sizes[kpool_class_of(size)];
}

/* The per-CPU lists for @size, which is from 1 to the pool's max_small. */
static __always_inline struct __kpool_pcp __percpu *kpool_class_pcp(const struct kpool *pool,
								    size_t size)
{
	return (void __percpu *)pool->class_pcp + kpool_class_offsets[(size - 1) / 8];
}

#endif /* KPOOL_CACHE_CLASS_H */
