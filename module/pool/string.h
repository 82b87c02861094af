/* SPDX-License-Identifier: GPL-2.0-only */
/* Copying and formatting into a new object, on behalf of a given caller. */
#ifndef KPOOL_POOL_STRING_H
#define KPOOL_POOL_STRING_H

#include "pool/route.h"

__printf(5, 0)
char *kpool_format(void *(*alloc)(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller),
		   struct kpool *pool, gfp_t gfp, unsigned long caller, const char *fmt,
		   va_list args);
void *kpool_memdup_user_for(struct kpool *pool, const void __user *src, size_t size,
			    unsigned long caller);

#endif /* KPOOL_POOL_STRING_H */
