// SPDX-License-Identifier: GPL-2.0-only
/* kpool_alloc(): pop this CPU's list for the size's class, or leave the request to route.c. */
#include "cache/clear.h"
#include "pool/route.h"

/* The fast path again, for when the object must be cleared, or the flags are otherwise odd. */
static noinline void *alloc_cleared(struct kpool *pool, size_t size, gfp_t gfp,
				    unsigned long caller)
{
	void *object;

	if (unlikely(!kpool_class_serves(pool, size, gfp)))
		return kpool_alloc_slow(pool, size, gfp, caller);

	object = __kpool_pcp_pop(kpool_class_pcp(pool, size));
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, caller);
	return kpool_class_prepare(object, size, true);
}

void *(kpool_alloc)(struct kpool *pool, size_t size, gfp_t gfp)
{
	void *object;

	kpool_might_alloc(gfp);
	if (want_init_on_alloc(0) || unlikely(gfp & (__GFP_ZERO | __KPOOL_UNCACHED_GFP)))
		return alloc_cleared(pool, size, gfp, _RET_IP_);
	if (unlikely(!kpool_class_serves(pool, size, 0)))
		return kpool_alloc_slow(pool, size, gfp, _RET_IP_);

	object = __kpool_pcp_pop(kpool_class_pcp(pool, size));
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, _RET_IP_);
	return kpool_class_prepare(object, size, false);
}
EXPORT_SYMBOL_GPL(kpool_alloc);

void *__kpool_bounded(void *object, size_t size)
{
	return object;
}
EXPORT_SYMBOL_GPL(__kpool_bounded);
