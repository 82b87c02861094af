/* SPDX-License-Identifier: GPL-2.0-only */
/* The shared half of level two: the blocks of one class on one node. */
#ifndef KPOOL_BIN_H
#define KPOOL_BIN_H

#include "block/block.h"
#include "cache/class.h"

/* The most objects that move under one hold of a bin's lock. */
#define KPOOL_BIN_STEP		64

/* Describes a level-two block, from outside it, where no overrun reaches. */
struct kpool_block {
	struct list_head list;	/* in its bin */
	void *head, *tail;	/* its free objects, if any; the tail's link means nothing */
	unsigned int free;
	struct kpool_bin *bin;	/* constant, as is @base */
	void *base;
};

/* What a descriptor takes from kmalloc. */
#define KPOOL_DESCRIPTOR_BYTES	roundup_pow_of_two(sizeof(struct kpool_block))

/* Free objects on their way from the bins. The tail's link means nothing. */
struct kpool_chain {
	void *head, *tail;
	unsigned int count;
};

static inline struct kpool_bin *kpool_bin(struct kpool *pool, int node, unsigned int class)
{
	return &pool->nodes[node]->bins[class];
}

static inline struct kpool_block *kpool_page_block(struct page *page)
{
	return (struct kpool_block *)page_private(page);
}

/* What each block of @class is charged. */
static inline size_t kpool_bin_cost(unsigned int class)
{
	return kpool_classes[class].bytes + KPOOL_DESCRIPTOR_BYTES;
}

void kpool_bin_init(struct kpool *pool, int node, unsigned int class);
void kpool_bin_take(struct kpool_bin *bin, struct kpool_chain *chain, unsigned int want);
bool kpool_bin_grow(struct kpool_bin *bin, struct kpool_chain *chain, unsigned int want,
		    struct kpool_request *req, gfp_t gfp);
void kpool_bin_put(struct kpool *pool, unsigned int class, void *object, unsigned int count);
void kpool_bin_release(struct kpool_bin *bin);
void kpool_bin_corrupt(struct kpool *pool, unsigned int class, const void *object);

#endif /* KPOOL_BIN_H */
