/* SPDX-License-Identifier: GPL-2.0-only */
/* Size classes: steps of 8 bytes to 256, then four steps to each doubling. */
#ifndef KPOOL_CACHE_CLASS_H
#define KPOOL_CACHE_CLASS_H

#include "types.h"

extern unsigned int kpool_class_sizes[KPOOL_NR_CLASSES];

void kpool_class_init(void);

/* @size is from 1 to KPOOL_MAX_SMALL. */
static __always_inline unsigned int kpool_class_of(size_t size)
{
	return __kpool_class_offsets[(size - 1) / 8] / sizeof(struct __kpool_pcp);
}

/* @size, rounded up to its class. */
static __always_inline size_t kpool_class_size(size_t size)
{
	return kpool_class_sizes[kpool_class_of(size)];
}

#endif /* KPOOL_CACHE_CLASS_H */
