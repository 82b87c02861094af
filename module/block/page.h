/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What kpool keeps in struct page, so that objects need no header. These three
 * words belong to whoever allocated the page:
 *
 *			lru.next (kind)		lru.prev (owner)	private
 * a cache's block	in kpool_page_kinds	its per-CPU lists	struct kpool_block
 * a raw block		KPOOL_PAGE_RAW		see block.h		bytes | flags
 *
 * Every page of a cache's block has them, and the first page of a raw block, but
 * in a bin an idle raw block has no kind, and its lru is a list. A kind is an
 * address inside kpool, so no other page can hold one. Its two low bits are
 * clear, so the kernel never takes it for a tail page's or a reserve page's flag.
 */
#ifndef KPOOL_BLOCK_PAGE_H
#define KPOOL_BLOCK_PAGE_H

#include <linux/mm.h>

#include "block/node.h"

/*
 * A page's kind is the address of one of these fields, whose values are unused.
 * It gives both the page's node and the way to free its objects, in one compare.
 */
struct kpool_node_kinds {
	u32 only_node;			/* the machine has one node */
	u32 node[MAX_NUMNODES];		/* it has several, and the page is on this one */
};

struct kpool_page_kinds {
	struct kpool_node_kinds entry_first;	/* an object's first word is its list entry */
	struct kpool_node_kinds entry_after;	/* its entry lies just after it */
	u32 wiped;				/* a free must clear the object first */
	u32 raw;				/* last, as the one that is not a cache's */
};

extern struct kpool_page_kinds kpool_page_kinds;

#define KPOOL_PAGE_RAW	(&kpool_page_kinds.raw)

int kpool_map_init(void);
void kpool_map_exit(void);
void kpool_map_extend(const void *p, size_t size);

static __always_inline const u32 *kpool_page_kind(const struct page *page)
{
	/* A slab's page may have a list here, which changes under us, but never to a kind. */
	return (const u32 *)data_race(page->lru.next);
}

#define kpool_page_owner(page)	(*(void **)&(page)->lru.prev)

static inline void kpool_page_set(struct page *page, const u32 *kind, void *owner,
				  unsigned long private)
{
	page->lru.next = (struct list_head *)kind;
	kpool_page_owner(page) = owner;
	set_page_private(page, private);
}

static inline void kpool_page_clear(struct page *page)
{
	kpool_page_set(page, NULL, NULL, 0);
}

/* The page of @p if it is in the direct map, or else NULL. */
static __always_inline struct page *kpool_direct_page(const void *p)
{
	unsigned long offset = (unsigned long)p - __kpool_mem.base;

	/* The span grew before any object beyond it was handed out. */
	if (unlikely(offset >= data_race(__kpool_mem.span)))
		return NULL;
	return __kpool_not_null(kpool_virt_to_page(p, offset));
}

static __always_inline bool kpool_page_is_small(const struct page *page)
{
	return (unsigned long)kpool_page_kind(page) - (unsigned long)&kpool_page_kinds <
	       offsetof(struct kpool_page_kinds, raw);
}

/* Whether @page, which may be NULL, is of one of @kinds and on this CPU's node. */
static __always_inline bool kpool_page_is_local(const struct page *page,
						const struct kpool_node_kinds *kinds)
{
	if (unlikely(!page))
		return false;
	if (likely(kpool_page_kind(page) == &kinds->only_node))
		return true;
	/* Read the kind again, so that the first compare need not keep it in a register. */
	barrier();
	return kpool_page_kind(page) == &kinds->node[kpool_local_node()];
}

/*
 * These two are for a page of a cache's block. Per-CPU pointers may have an address
 * space of their own, so a cast to or from one goes by way of an integer.
 */
static __always_inline struct __kpool_pcp __percpu *kpool_page_pcp(const struct page *page)
{
	return (struct __kpool_pcp __percpu *)(unsigned long)kpool_page_owner(page);
}

static __always_inline struct kpool_block *kpool_page_block(struct page *page)
{
	return (struct kpool_block *)page_private(page);
}

/* The block that @p is in, if that is a cache's; or else NULL. */
static __always_inline struct kpool_block *kpool_small_block(const void *p)
{
	struct page *page = kpool_direct_page(p);

	return page && kpool_page_is_small(page) ? kpool_page_block(page) : NULL;
}

#endif /* KPOOL_BLOCK_PAGE_H */
