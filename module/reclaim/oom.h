/* SPDX-License-Identifier: GPL-2.0-only */
/* What happens when the limit or the kernel refuses an attempt to allocate. */
#ifndef KPOOL_RECLAIM_OOM_H
#define KPOOL_RECLAIM_OOM_H

#include "reclaim/flush.h"

bool kpool_find_room(struct kpool *pool, struct kpool_request *req);
bool kpool_retry(struct kpool *pool, struct kpool_request *req);

#endif /* KPOOL_RECLAIM_OOM_H */
