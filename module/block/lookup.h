/* SPDX-License-Identifier: GPL-2.0-only */
/* From an address to its kind and owner. It is inline for the sake of freeing large objects. */
#ifndef KPOOL_BLOCK_LOOKUP_H
#define KPOOL_BLOCK_LOOKUP_H

#include "block/raw.h"

enum kpool_address {
	KPOOL_ADDRESS_UNKNOWN,	/* not kpool's, or guarded, which only debug/ can tell */
	KPOOL_ADDRESS_SMALL,	/* in a cache's block */
	KPOOL_ADDRESS_LARGE,	/* an object with a raw block to itself */
	KPOOL_ADDRESS_ARENA,	/* the start of an arena's block */
};

/* Fill in @info from the header before @p, whose page is @page. False if there is none. */
static __always_inline bool kpool_header_read(const void *p, struct page *page,
					      struct kpool_block_info *info)
{
	struct folio *folio = page_folio(page);
	struct kpool_header header;

	if (!folio_test_slab(folio) || !IS_ALIGNED((unsigned long)p, 8) ||
	    unlikely(offset_in_page(p) < sizeof(header) && page == &folio->page))
		return false;

	/* If @p is the kernel's, these bytes are its neighbour's, and may be poisoned or changing. */
	kasan_disable_current();
	header = data_race(((const struct kpool_header *)kasan_reset_tag(p))[-1]);
	kasan_enable_current();

	info->slot = kpool_index_find(p, header.position);
	info->owner = header.owner;
	info->held = header.held;
	info->capacity = header.held - header.offset;
	info->flags = header.flags;
	return info->slot && header.seal == kpool_header_seal(p, header.owner) && header.offset &&
	       info->held <= KPOOL_KMALLOC_MAX && !(info->flags & KPOOL_BLOCK_PAGES);
}

/*
 * Find out what @p is. For a small object, this sets @info->bin. For the start of
 * a raw block, it sets the rest of @info.
 */
static __always_inline enum kpool_address kpool_lookup(const void *p, struct kpool_block_info *info)
{
	struct page *page = kpool_direct_page(p);

	if (unlikely(!page)) {
		if (is_vmalloc_addr(p))
			page = vmalloc_to_page(p);
		else if (virt_addr_valid(p))
			page = virt_to_page(p);
		if (!page)
			return KPOOL_ADDRESS_UNKNOWN;
	} else if (kpool_page_is_small(page)) {
		info->bin = kpool_page_block(page)->bin;
		return KPOOL_ADDRESS_SMALL;
	}

	if (kpool_page_kind(page) == KPOOL_PAGE_RAW) {
		if (offset_in_page(p))
			return KPOOL_ADDRESS_UNKNOWN;
		info->owner = kpool_page_owner(page);
		info->held = page_private(page) & PAGE_MASK;
		info->capacity = info->held;
		info->flags = page_private(page) & ~PAGE_MASK;
	} else if (!kpool_header_read(p, page, info)) {
		return KPOOL_ADDRESS_UNKNOWN;
	}

	if ((info->flags & (KPOOL_BLOCK_OBJECT | KPOOL_BLOCK_GUARDED)) == KPOOL_BLOCK_OBJECT)
		return KPOOL_ADDRESS_LARGE;
	return info->flags & KPOOL_BLOCK_ARENA ? KPOOL_ADDRESS_ARENA : KPOOL_ADDRESS_UNKNOWN;
}

#endif /* KPOOL_BLOCK_LOOKUP_H */
