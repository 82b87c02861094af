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

#include <kpool.h>
#include <linux/mm.h>

#include "compat.h"
#include "block/sanitize.h"

extern u32 kpool_marks[MAX_NUMNODES + 1];
extern struct __kpool_cache __percpu *kpool_closed;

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

static __always_inline unsigned long kpool_span(void)
{
	/* It grew before anything beyond the old span was handed out. */
	return data_race(__kpool_map.span);
}

/* The page of @p if it is in the first @span bytes of the direct map, or else NULL. */
static __always_inline struct page *kpool_direct(const void *p, unsigned long span)
{
	unsigned long offset = (unsigned long)p - __kpool_map.base;

	return likely(offset < span) ? __kpool_not_null(kpool_direct_page(p, offset)) : NULL;
}

/* The page of @p if it is in a level-two block, or else NULL. */
static __always_inline struct page *kpool_small_page(const void *p)
{
	struct page *page = kpool_direct(p, kpool_span());

	if (!page || (unsigned long)kpool_page_mark(page) - (unsigned long)kpool_marks >=
		     MAX_NUMNODES * sizeof(*kpool_marks))
		return NULL;
	return page;
}

static __always_inline void kpool_link_write(void *object, const void *next)
{
	__kpool_link_write(&__kpool_map, object, next);
}

static __always_inline bool kpool_link_read(const void *object, void **next)
{
	return __kpool_link_read(&__kpool_map, object, next);
}

#endif /* KPOOL_MAP_H */
