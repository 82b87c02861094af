/* SPDX-License-Identifier: GPL-2.0-only */
/* What a caller can observe of each call in kmalloc's family, in any allocator. */
#ifndef KPOOL_TEST_FAMILY_H
#define KPOOL_TEST_FAMILY_H

#include "allocators.h"

/* Make each call in @context, with each size, and fail the case if a result is wrong. */
void try_family(struct kunit *test, struct heap *heap, enum context context);

#endif /* KPOOL_TEST_FAMILY_H */
