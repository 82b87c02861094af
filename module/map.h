/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From an address to what kpool knows about it, and the links between free objects.
 *
 * Objects carry no header. Three words of struct page, which belong to whoever
 * allocated the page, make its label:
 *
 *		lru.next (mark)		lru.prev (owner)	private
 * level two	&kpool_marks[node]	the per-CPU cache	struct kpool_block
 * other	KPOOL_PLAIN_MARK	see block.h		size and tag
 *
 * No other page can hold a mark's address, and its two low bits are clear, so
 * the kernel never takes it for a tail page's or a reserve page's flag.
 */
#ifndef KPOOL_MAP_H
#define KPOOL_MAP_H

#include <linux/mm.h>

#include "compat.h"
#include "sanitize.h"

struct kpool_map {
	unsigned long base;	/* start of the direct map */
	unsigned long span;	/* all level-two memory is this near to @base; only grows */
	unsigned long fast_span;/* the first @span, or 0 if every free needs care */
	unsigned long key;	/* secret and odd */
	unsigned long inverse;	/* of @key, modulo the word */
	void *end;		/* ends every list; its own link is invalid */
};

extern struct kpool_map kpool_map;
extern u32 kpool_marks[MAX_NUMNODES + 1];

#define KPOOL_PLAIN_MARK	(&kpool_marks[MAX_NUMNODES])

int kpool_map_init(void);
void kpool_map_exit(void);
void kpool_map_cover(const void *p, size_t size);

static __always_inline const u32 *kpool_page_mark(const struct page *page)
{
	/* A slab's page has a list here, which changes under us, but never to a mark. */
	return (const u32 *)data_race(page->lru.next);
}

static __always_inline void *kpool_page_owner(const struct page *page)
{
	return page->lru.prev;
}

static inline void kpool_page_label(struct page *page, u32 *mark, void *owner,
				    unsigned long private)
{
	page->lru.next = (struct list_head *)mark;
	page->lru.prev = owner;
	set_page_private(page, private);
}

static inline void kpool_page_unlabel(struct page *page)
{
	kpool_page_label(page, NULL, NULL, 0);
}

/* The page of @p if it is in a level-two block, or else NULL. */
static __always_inline struct page *kpool_small_page(const void *p)
{
	unsigned long offset = (unsigned long)p - kpool_map.base;
	struct page *page;

	if (offset >= READ_ONCE(kpool_map.span))
		return NULL;
	page = kpool_direct_page(p, offset);
	if ((unsigned long)kpool_page_mark(page) - (unsigned long)kpool_marks >=
	    MAX_NUMNODES * sizeof(*kpool_marks))
		return NULL;
	return page;
}

/*
 * A link is the next object's offset, mixed with the address of the link and
 * multiplied by a secret. The multiplication carries damage to any byte into
 * the high bits, so one compare rejects nearly every link that was overwritten
 * or moved, and the end of the list as well.
 */
static __always_inline void kpool_link_write(void *object, const void *next)
{
	unsigned long offset = (unsigned long)next - kpool_map.base;

	kpool_poke(object, (offset ^ (unsigned long)object) * kpool_map.inverse);
}

static __always_inline bool kpool_link_read(const void *object, void **next)
{
	unsigned long offset = (kpool_peek(object) * kpool_map.key) ^ (unsigned long)object;

	*next = (void *)(kpool_map.base + offset);
	if (offset >= READ_ONCE(kpool_map.span))
		return false;

	/* The direct map fills too much of a 32-bit word for the compare alone. */
	return BITS_PER_LONG > 32 || *next == kpool_map.end ||
	       (pfn_valid(PHYS_PFN(__pa(*next))) && kpool_small_page(*next));
}

#endif /* KPOOL_MAP_H */
