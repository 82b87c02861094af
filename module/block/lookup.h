/* SPDX-License-Identifier: GPL-2.0-only */
/* From an address to its kind and owner. It is inline for the sake of freeing large objects. */
#ifndef KPOOL_BLOCK_LOOKUP_H
#define KPOOL_BLOCK_LOOKUP_H

#include "block/raw.h"

enum kpool_address {
	KPOOL_ADDRESS_UNKNOWN,	/* not kpool's, or guarded, which only check/ can tell */
	KPOOL_ADDRESS_SMALL,	/* in a cache's block */
	KPOOL_ADDRESS_LARGE,	/* an object with a raw block to itself */
	KPOOL_ADDRESS_ARENA,	/* the start of an arena's block */
	KPOOL_ADDRESS_DAMAGED,	/* a raw block that has lost its header to an underrun */
};

/* Fill in @info from the header of @p, which is in the index. False if it is damaged. */
static __always_inline bool kpool_header_read(const void *p, struct kpool_block_info *info)
{
	const struct kpool_header *header = p - sizeof(*header);
	bool sealed;

	kasan_disable_current();
	info->owner = header->owner;
	info->held = header->held;
	info->capacity = info->held - (1U << header->offset_shift % 32);
	info->flags = header->flags;
	sealed = header->seal == kpool_header_seal(p, info->owner) &&
		 info->held <= KPOOL_KMALLOC_MAX && !(info->flags & KPOOL_BLOCK_PAGES);
	kasan_enable_current();
	return sealed;
}

/* Give the raw @block, of which @info is known, another @owner. Nobody else can see it yet. */
static inline void kpool_raw_set_owner(void *block, struct kpool_block_info *info, void *owner)
{
	struct kpool_header *header = block - sizeof(*header);

	info->owner = owner;
	if (info->flags & KPOOL_BLOCK_PAGES) {
		kpool_raw_set_info(kpool_raw_page(block), info);
		return;
	}
	kasan_disable_current();
	header->owner = owner;
	header->seal = kpool_header_seal(block, owner);
	kasan_enable_current();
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
	} else if (!PageSlab(compound_head(page)) || !kpool_index_has(p)) {
		return KPOOL_ADDRESS_UNKNOWN;
	} else if (unlikely(!kpool_header_read(p, info))) {
		return KPOOL_ADDRESS_DAMAGED;
	}

	if ((info->flags & (KPOOL_BLOCK_OBJECT | KPOOL_BLOCK_GUARDED)) == KPOOL_BLOCK_OBJECT)
		return KPOOL_ADDRESS_LARGE;
	return info->flags & KPOOL_BLOCK_ARENA ? KPOOL_ADDRESS_ARENA : KPOOL_ADDRESS_UNKNOWN;
}

#endif /* KPOOL_BLOCK_LOOKUP_H */
