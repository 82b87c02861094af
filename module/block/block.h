/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Memory from the kernel. A cache takes runs of pages, and cuts them into
 * objects. Every other block is raw: it is one large object, or an arena's.
 *
 * A raw block is kmalloc memory where that takes no more than whole pages
 * would, and otherwise pages, or vmalloc memory if there is no run of them.
 * What kpool knows of pages is in struct page. A slab's struct page is not ours
 * to write, so a kmalloc block has a header instead, and is in the index.
 */
#ifndef KPOOL_BLOCK_BLOCK_H
#define KPOOL_BLOCK_BLOCK_H

#include "block/budget.h"
#include "block/index.h"
#include "block/page.h"
#include "block/sanitize.h"

/* A raw block's flags. */
#define KPOOL_BLOCK_OBJECT	0x01	/* holds a large object; its owner is the pool */
#define KPOOL_BLOCK_ARENA	0x02	/* is an arena's; its owner is the block before it */
#define KPOOL_BLOCK_SINGLE	0x04	/* in an arena, holds just one allocation */
#define KPOOL_BLOCK_GUARDED	0x08	/* has red zones; see check/guard.c */
#define KPOOL_BLOCK_PAGES	0x10	/* is whole pages, never kmalloc memory */
#define KPOOL_BLOCK_NO_REUSE	0x20	/* is a cgroup's, a reserve, past the limit, or vmalloc's */
#define KPOOL_BLOCK_TYPED	0x40	/* its object is a typed cache's, which is its owner */
#define KPOOL_BLOCK_GROWN	0x80	/* was given spare room, as a realloc made it grow */
#define KPOOL_BLOCK_CLEAR	0x100	/* is idle, and all zero */
#define KPOOL_BLOCK_RESIZED	0x200	/* is all zero beyond the offset in kpool_page_index() */

/* What is known of a raw block. A lookup describes a small object in the same way. */
struct kpool_block_info {
	void *owner;
	unsigned int held;	/* the bytes charged for it */
	unsigned int capacity;	/* the bytes that can be used */
	unsigned int flags;
};

/* Lies just before a raw block that is kmalloc memory. */
struct kpool_header {
	union {
		void *owner;
		u64 padding;	/* goes here, so that the shortest underrun meets the seal */
	};
	u32 held;
	u8 offset_shift;	/* log2 of the offset of the block in the kmalloc object */
	u8 flags;
	u16 seal;		/* shows that no underrun has overwritten the header */
} __aligned(8);

bool kpool_machine_has(size_t bytes, size_t freeable);
struct page *kpool_pages_alloc(int node, size_t bytes, gfp_t gfp);
void kpool_pages_free(struct page *page, size_t bytes, bool billed);
void *kpool_vmalloc(size_t bytes, gfp_t gfp, int node, void *owner, unsigned int flags);
void kpool_vfree(struct kpool *pool, void *block, size_t bytes);

/* The typed cache of an object, or NULL if it has none. */
static inline struct kpool_cache *kpool_owner_cache(const struct kpool_block_info *info)
{
	return unlikely(info->flags & KPOOL_BLOCK_TYPED) ? __kpool_not_null(info->owner) : NULL;
}

static inline struct kpool *kpool_owner_pool(const struct kpool_block_info *info)
{
	return kpool_owner_cache(info) ? kpool_owner_cache(info)->pool : info->owner;
}

/* Store @info in @page, the first of a raw block. */
static inline void kpool_raw_set_info(struct page *page, const struct kpool_block_info *info)
{
	kpool_page_set(page, KPOOL_PAGE_RAW, info->owner, info->held | info->flags);
}

/* The first page of a raw block that has KPOOL_BLOCK_PAGES. */
static inline struct page *kpool_raw_page(const void *block)
{
	return is_vmalloc_addr(block) ? vmalloc_to_page(block) : virt_to_page(block);
}

static __always_inline u16 kpool_header_seal(const void *block, const void *owner)
{
	return ((unsigned long)block ^ (unsigned long)owner) * __kpool_mem.key >>
	       (BITS_PER_LONG - 16);
}

#endif /* KPOOL_BLOCK_BLOCK_H */
