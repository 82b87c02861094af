/* SPDX-License-Identifier: GPL-2.0-only */
/* The fast path of every free that is given only an address. */
#ifndef KPOOL_POOL_FREE_H
#define KPOOL_POOL_FREE_H

#include "cache/pcp.h"
#include "pool/route.h"

/* Push the small object @p on this CPU's list for its cache, which its @page names. */
static __always_inline bool kpool_push(struct page *page, const void *p)
{
	kpool_page_object_freed(page, p);
	return __kpool_pcp_push(kpool_page_pcp(page), (void *)p);
}

/* False if @p is not a small object of this CPU's node, or its free needs more than a push. */
static __always_inline bool kpool_free_fast(const void *p)
{
	struct page *page = kpool_local_page(p, &kpool_page_kinds.entry_first);

	return likely(page && kpool_push(page, p));
}

#endif /* KPOOL_POOL_FREE_H */
