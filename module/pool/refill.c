// SPDX-License-Identifier: GPL-2.0-only
/* Refilling a CPU's list: from which bins, and with which new blocks. */
#include "cache/pcp.h"
#include "pool/route.h"

/* Fill @chain from @cache's bins, and from new blocks if they have too few objects. */
static void gather(struct kpool_cache *cache, struct kpool_request *req, struct kpool_chain *chain)
{
	struct kpool_bin *local = &cache->bins[kpool_task_node()];
	gfp_t gfp = kpool_gfp_shared(req->gfp), optional;
	int node;

	kpool_bin_take(local, chain);
	if (chain->count >= chain->min)
		return;
	kpool_make_way(cache->pool, req, cache->block_bytes);

	/* A run of pages is not worth the OOM killer: the object can get a block of its own. */
	if (cache->block_bytes > PAGE_SIZE)
		gfp = kpool_gfp_noretry(gfp);
	optional = kpool_gfp_optional(gfp) | (nr_node_ids > 1 ? __GFP_THISNODE : 0);

	/* First a new local block, then other nodes' objects, and last a block from anywhere. */
	if (nr_node_ids > 1 && !chain->count && !kpool_bin_grow(local, chain, req, optional)) {
		chain->max = chain->min;
		for_each_node(node)
			if (req->refused || kpool_node_allowed(node))
				kpool_bin_take(&cache->bins[node], chain);
	}
	if (!chain->count && !kpool_bin_grow(local, chain, req, gfp))
		return;

	while (chain->count < chain->min && kpool_bin_grow(local, chain, req, optional))
		;
}

/* For a request that names a node. This CPU's list is for its own, so take just one object. */
static void *take_from_node(struct kpool_cache *cache, struct kpool_request *req)
{
	struct kpool_bin *bin = &cache->bins[req->node];
	gfp_t gfp = kpool_gfp_optional(kpool_gfp_shared(req->gfp)) | __GFP_THISNODE;
	struct kpool_chain chain = { .min = 1, .max = 1 };
	int node;

	kpool_bin_take(bin, &chain);
	if (!chain.count && !kpool_bin_grow(bin, &chain, req, gfp) && req->refused)
		for_each_node(node)
			kpool_bin_take(&cache->bins[node], &chain);
	return chain.head;
}

/* Get an entry for @req, and others for this CPU's list. */
void *kpool_refill(struct kpool_cache *cache, struct kpool_request *req)
{
	struct kpool_chain chain = {};
	void *entry;

	if (unlikely(req->node != NUMA_NO_NODE))
		return take_from_node(cache, req);

	kpool_share_budget(cache->pool, req, cache->head.pcp);
	kpool_pcp_plan_refill(cache, &chain);
	gather(cache, req, &chain);
	entry = kpool_pcp_refill(cache, &chain);
	if (entry)
		kpool_schedule_trim(cache->pool);
	return entry;
}
