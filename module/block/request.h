/* SPDX-License-Identifier: GPL-2.0-only */
/* A request for memory: its node, and the flags for each kind of attempt at it. */
#ifndef KPOOL_BLOCK_REQUEST_H
#define KPOOL_BLOCK_REQUEST_H

#include "block/node.h"

/*
 * Up to this size, kmalloc() does not fail for want of a run of pages. Above it,
 * it gives up before the OOM killer. A pool draws the same two lines here.
 */
#define KPOOL_COSTLY		(PAGE_SIZE << PAGE_ALLOC_COSTLY_ORDER)

/* What a refused request does next; see reclaim/oom.c. */
enum kpool_stage {
	KPOOL_STAGE_LOCAL,	/* flush what this CPU can reach */
	KPOOL_STAGE_CPUS,	/* flush the other CPUs' lists */
	KPOOL_STAGE_EVICT,	/* call the handler, or wait for what it has freed by RCU */
	KPOOL_STAGE_LAST,	/* wait for all that is still on its way back */
	/* An object may wait for RCU, and then its type-safe block. Two more rounds are spare. */
	KPOOL_STAGE_KILL = KPOOL_STAGE_LAST + 4,	/* allow the kernel its OOM killer */
	KPOOL_STAGE_NOFAIL,	/* pass the limit */
};

/* One call to an allocation function, on its way down the layers. */
struct kpool_request {
	size_t size;
	unsigned long caller;
	unsigned int align;
	gfp_t caller_gfp;
	/*
	 * For this attempt. It starts with __GFP_RETRY_MAYFAIL, which keeps the OOM
	 * killer away, and without __GFP_NOFAIL. kpool_retry() undoes each in the end.
	 */
	gfp_t gfp;
	int node;		/* preferred, or with __GFP_THISNODE required; or NUMA_NO_NODE */
	struct kpool_cache *cache;	/* the typed cache that was asked, or NULL */
	size_t pinned;		/* held bytes that the caller keeps, and no eviction can free */
	bool unasked;		/* no caller waits for it, so its failure is not counted */

	/* Of the latest attempt. If it failed, and neither flag is set, the kernel refused it. */
	bool at_limit;		/* the limit refused @charge */
	bool impossible;	/* the kernel could never give that much with these flags */
	unsigned int charge;
	struct kpool_cache *source;	/* the cache that it drew on, or NULL */

	/* How far kpool_retry() has got. */
	u8 stage;		/* where to resume */
	u8 waits;		/* for deferred frees */
	u16 waited;		/* jiffies, for other CPUs */
	u16 stalls;		/* rounds in a row that have not lowered @live */
	bool freed;		/* the handler has been seen to free in this round */
	unsigned int calls;	/* of the handler */
	size_t live;		/* the pool's live bytes, as this round of calls began */
};

static __always_inline struct kpool_request kpool_request(size_t size, size_t align, gfp_t gfp,
							  unsigned long caller)
{
	gfp_t drop = unlikely(gfp & __GFP_ACCOUNT) && kpool_task_is_unbilled() ? __GFP_ACCOUNT : 0;

	return (struct kpool_request){
		.size = size,
		.align = align,
		.caller = caller,
		.caller_gfp = gfp,
		.gfp = (gfp & ~(__GFP_NOFAIL | __GFP_COMP | drop)) | __GFP_RETRY_MAYFAIL,
		.node = unlikely(gfp & __GFP_THISNODE) ? kpool_local_node() : NUMA_NO_NODE,
	};
}

/* An object is aligned to the largest power of two that divides its @size, from 8 to a page. */
static inline size_t kpool_align_of(size_t size)
{
	size |= PAGE_SIZE;
	return max_t(size_t, size & -size, 8);
}

static inline bool kpool_may_sleep(const struct kpool_request *req)
{
	return gfpflags_allow_blocking(req->caller_gfp);
}

/* Whether memory at @p is on a node that @req accepts. */
static inline bool kpool_node_suits(const struct kpool_request *req, const void *p)
{
	return !(req->gfp & __GFP_THISNODE) ||
	       (virt_addr_valid(p) && page_to_nid(virt_to_page(p)) == req->node);
}

static __always_inline bool kpool_may_vmalloc(const struct kpool_request *req, size_t size)
{
	return size > PAGE_SIZE && gfpflags_allow_blocking(req->gfp) &&
	       !(req->gfp & __GFP_THISNODE);
}

/* The kernel ignores __GFP_NOFAIL for a caller that cannot wait, and so does kpool. */
static inline bool kpool_gfp_must_not_fail(gfp_t gfp)
{
	return (gfp & __GFP_NOFAIL) && gfpflags_allow_blocking(gfp);
}

/* For a block that will serve other callers too, and so must not use the emergency reserves. */
static inline gfp_t kpool_gfp_shared(gfp_t gfp)
{
	/* Reclaim may be waiting for this caller, whose own object can come from the reserves. */
	if (unlikely(gfp & __GFP_MEMALLOC))
		gfp &= ~__GFP_DIRECT_RECLAIM;
	return (gfp & ~(__GFP_ZERO | __GFP_RECLAIMABLE | __GFP_MEMALLOC)) | __GFP_NOMEMALLOC;
}

/* For an attempt that has a fallback, and so is not worth the OOM killer. */
static inline gfp_t kpool_gfp_noretry(gfp_t gfp)
{
	return (gfp & ~(__GFP_NOFAIL | __GFP_RETRY_MAYFAIL)) | __GFP_NORETRY;
}

/* For memory that the request can do without, and so is not worth any reclaim. */
static inline gfp_t kpool_gfp_optional(gfp_t gfp)
{
	return gfp & ~(__GFP_DIRECT_RECLAIM | __GFP_HIGH);
}

/* For kpool's own record of a block. */
static inline gfp_t kpool_gfp_metadata(gfp_t gfp)
{
	return (gfp & ~(__GFP_ZERO | __GFP_THISNODE | __GFP_ACCOUNT | __GFP_RECLAIMABLE)) |
	       __GFP_NOWARN;
}

#endif /* KPOOL_BLOCK_REQUEST_H */
