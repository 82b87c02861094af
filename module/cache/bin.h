/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a cache that CPUs share: its blocks on one node. */
#ifndef KPOOL_CACHE_BIN_H
#define KPOOL_CACHE_BIN_H

#include "block/block.h"

/* A list of free objects on its way from the bins to a CPU. The tail's link is unset. */
struct kpool_chain {
	void *head, *tail;
	unsigned int count;
	unsigned int min;	/* new blocks are made until @count reaches this */
	unsigned int max;	/* the bins add no more once it reaches this */
};

static inline void kpool_chain_append(struct kpool_chain *chain, void *head, void *tail,
				      unsigned int count)
{
	if (chain->count)
		__kpool_link_write(chain->tail, head);
	else
		chain->head = head;
	chain->tail = tail;
	chain->count += count;
}

/* What a block of @bytes is charged: its pages, and its descriptor from kmalloc. */
static inline size_t kpool_block_cost(size_t bytes)
{
	return bytes + roundup_pow_of_two(sizeof(struct kpool_block));
}

void kpool_bin_take(struct kpool_bin *bin, struct kpool_chain *chain);
bool kpool_bin_grow(struct kpool_bin *bin, struct kpool_chain *chain, struct kpool_request *req,
		    gfp_t gfp);
void kpool_bins_put(struct kpool_cache *cache, void *entry, unsigned int count);
size_t kpool_bin_free_empty(struct kpool_bin *bin, size_t goal);
void kpool_report_corrupt(struct kpool_cache *cache, const void *entry);

#endif /* KPOOL_CACHE_BIN_H */
