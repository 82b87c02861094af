/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory from the kernel: pages, kmalloc or vmalloc, charged to a pool and labelled. */
#ifndef KPOOL_BLOCK_H
#define KPOOL_BLOCK_H

#include "block/budget.h"
#include "block/lookup.h"

/* What a plain block, which is any but level two's, is for. */
#define KPOOL_TAG_OBJECT	0x01	/* its owner is the pool */
#define KPOOL_TAG_ARENA		0x02	/* its owner is the arena's previous block */
#define KPOOL_TAG_OWN		0x04	/* in an arena, but for one allocation alone */
#define KPOOL_TAG_GUARDED	0x08	/* has red zones; see guard.c */
#define KPOOL_TAG_PAGES		0x10	/* is whole pages, never kmalloc memory */
#define KPOOL_TAG_NO_REUSE	0x20	/* is a cgroup's, a reserve, or vmalloc memory */

struct kpool_label {
	void *owner;
	size_t held;		/* what it is charged */
	size_t capacity;	/* what can be used of that */
	unsigned int tag;
};

extern struct workqueue_struct *kpool_wq;

int kpool_block_init(void);
void kpool_block_exit(void);
void kpool_block_flush(void);

struct page *kpool_pages_alloc(int node, size_t bytes, gfp_t gfp);
void kpool_pages_free(struct page *page, size_t bytes);

bool kpool_block_possible(size_t size, gfp_t gfp);
size_t kpool_block_cost(size_t size, size_t align);
void *kpool_block_alloc(struct kpool *pool, struct kpool_request *req, size_t size,
			struct kpool_label *label);
bool kpool_block_read(const void *block, struct kpool_label *label);
void kpool_block_free(struct kpool *pool, void *block, const struct kpool_label *label);

/* Label a block of whole pages, whose first is @page. */
static inline void kpool_block_label(struct page *page, const struct kpool_label *label)
{
	kpool_page_label(page, KPOOL_PLAIN_MARK, label->owner, label->held | label->tag);
}

/* Whether a request with @gfp may be served where @p already is. */
static inline bool kpool_node_suits(const void *p, gfp_t gfp)
{
	return !(gfp & __GFP_THISNODE) ||
	       (virt_addr_valid(p) && page_to_nid(virt_to_page(p)) == numa_mem_id());
}

/* The flags for bookkeeping that goes with a request. */
static inline gfp_t kpool_bookkeeping_gfp(gfp_t gfp)
{
	return (gfp & ~(__GFP_ZERO | __GFP_THISNODE | __GFP_ACCOUNT | __GFP_RECLAIMABLE)) |
	       __GFP_NOWARN;
}

/* Have shrinker.c watch a pool that is large enough to keep more than it may. */
static inline void kpool_watch(struct kpool *pool)
{
	if (kpool_held(pool) > KPOOL_CPU_KEEP && !delayed_work_pending(&pool->trim))
		queue_delayed_work(kpool_wq, &pool->trim, HZ);
}

#endif /* KPOOL_BLOCK_H */
