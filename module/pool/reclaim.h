/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What happens around an attempt to allocate. The layers below only fail:
 *
 *	if (!kpool_admit(pool, &req))
 *		return NULL;
 *	do
 *		p = attempt(pool, &req);
 *	while (!p && kpool_retry(pool, &req));
 */
#ifndef KPOOL_RECLAIM_H
#define KPOOL_RECLAIM_H

#include "types.h"

bool kpool_admit_slow(struct kpool *pool, const struct kpool_request *req);

/* False, with the failure counted, if @req is invalid or chosen to fail. */
static inline bool kpool_admit(struct kpool *pool, const struct kpool_request *req)
{
	if (unlikely(req->size > INT_MAX || (req->asked & GFP_ZONEMASK) || pool->debug))
		return kpool_admit_slow(pool, req);
	return true;
}

bool kpool_retry(struct kpool *pool, struct kpool_request *req);
void kpool_release_idle(struct kpool *pool);
void kpool_release(struct kpool *pool);
void kpool_release_wait(struct kpool *pool);
void kpool_drain_work(struct work_struct *work);
int kpool_change_limit(struct kpool *pool, size_t limit);

#endif /* KPOOL_RECLAIM_H */
