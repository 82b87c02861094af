/* SPDX-License-Identifier: GPL-2.0-only */
/* The fast path of every allocation by size. */
#ifndef KPOOL_POOL_ALLOC_H
#define KPOOL_POOL_ALLOC_H

#include "cache/typed.h"
#include "pool/route.h"

void *kpool_alloc_large(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller);
void *kpool_alloc_cleared(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller);

/* @caller is 0 for the caller of the function that this is inlined into. */
static __always_inline void *kpool_alloc_inline(struct kpool *pool, size_t size, gfp_t gfp,
						unsigned long caller)
{
	void *object;

	kpool_might_alloc(gfp);
	if (want_init_on_alloc(0) || unlikely(gfp & (__GFP_ZERO | __KPOOL_UNCACHED_GFP)))
		return kpool_alloc_cleared(pool, size, gfp, caller ?: _RET_IP_);
	if (unlikely(!kpool_class_serves(pool, size, 0)))
		return kpool_alloc_large(pool, size, gfp, caller ?: _RET_IP_);

	object = __kpool_pcp_pop(__kpool_class_pcp(&pool->head, size));
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, caller ?: _RET_IP_);
	return kpool_class_post_alloc(object, size, false);
}

#endif /* KPOOL_POOL_ALLOC_H */
