/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Plain blocks, which are all but level two's. This is inline for the sake of
 * level one, whose every call is here; the other users call block.c.
 *
 * A plain block is kmalloc memory where that takes no more than whole pages
 * would, and otherwise pages, or vmalloc memory if there is no run of them.
 * Pages are labelled in struct page. A slab's page is not ours to write, so a
 * kmalloc block has a header instead.
 */
#ifndef KPOOL_PLAIN_H
#define KPOOL_PLAIN_H

#include "block/block.h"
#include "trace.h"

/* Above this, a request that is still with the kernel is kept out of other requests' peaks. */
#define KPOOL_BIG_BLOCK	SZ_128K

struct kpool_header {
	void *owner;
	u32 held;
	u8 offset;		/* from the start of the allocation to the block */
	u8 tag;
	u16 seal;
} __aligned(8);

void *kpool_vmalloc_block(size_t bytes, gfp_t gfp, void *owner, unsigned int tag);
void kpool_vfree_block(void *block, size_t bytes);
struct page *kpool_far_page(const void *p);

static __always_inline bool kpool_may_vmalloc(size_t size, gfp_t gfp)
{
	return size > PAGE_SIZE && gfpflags_allow_blocking(gfp) && !(gfp & __GFP_THISNODE);
}

static __always_inline size_t kpool_header_room(size_t align)
{
	return max(align, sizeof(struct kpool_header));
}

/* What to ask of kmalloc for this block, or 0 if pages suit it better. */
static __always_inline size_t kpool_slab_bytes(size_t size, size_t align)
{
	size_t bytes = kpool_header_room(align) + size;

	if (bytes > KMALLOC_MAX_CACHE_SIZE || align > KPOOL_MAX_ALIGN)
		return 0;

	/* Only a power of two is sure to be aligned beyond 8. */
	bytes = bytes > 256 || align > 8 ? roundup_pow_of_two(bytes) : kmalloc_size_roundup(bytes);

	/* SLOB gives bare pages, which a free could not tell from a stranger's. */
	if (IS_ENABLED(CONFIG_SLOB) && bytes >= PAGE_SIZE)
		return 0;
	return bytes <= PAGE_ALIGN(size) ? bytes : 0;
}

static __always_inline u16 kpool_seal(const struct kpool_header *header, const void *owner)
{
	return ((unsigned long)header ^ (unsigned long)owner) * __kpool_map.key >>
	       (BITS_PER_LONG - 16);
}

static __always_inline void *kpool_slab_block(size_t align, gfp_t gfp, struct kpool_label *label)
{
	size_t offset = kpool_header_room(align);
	struct kpool_header *header;
	void *start;

	/* Given no node, the slab allocator takes what is at hand, whatever the flags. */
	if (unlikely(gfp & __GFP_THISNODE))
		start = kmalloc_node(label->held, gfp, numa_mem_id());
	else
		start = kmalloc(label->held, gfp);
	if (unlikely(!start))
		return NULL;

	header = start + offset - sizeof(*header);
	header->owner = label->owner;
	header->held = label->held;
	header->offset = offset;
	header->tag = label->tag;
	header->seal = kpool_seal(header, label->owner);
	kpool_shadow(start, offset, KPOOL_SHADOW_BEYOND);
	label->capacity = label->held - offset;
	return __kpool_not_null(start + offset);
}

static __always_inline void *kpool_page_run(gfp_t gfp, struct kpool_label *label)
{
	size_t bytes = label->held;
	bool fallback = kpool_may_vmalloc(bytes, gfp);
	gfp_t run_gfp = is_power_of_2(bytes) ? gfp | __GFP_COMP : gfp;
	struct page *page = NULL;

	label->tag |= KPOOL_TAG_PAGES;
	label->capacity = bytes;

	/* Where vmalloc will do, a run of pages is not worth the OOM killer. */
	if (fallback)
		run_gfp = (run_gfp & ~(__GFP_NOFAIL | __GFP_RETRY_MAYFAIL)) | __GFP_NORETRY;
	if (bytes <= PAGE_SIZE << KPOOL_MAX_ORDER)
		page = kpool_pages_alloc(numa_mem_id(), bytes, run_gfp);

	if (unlikely(!page || page_is_pfmemalloc(page) || (gfp & __GFP_ACCOUNT)))
		label->tag |= KPOOL_TAG_NO_REUSE;
	if (unlikely(!page))
		return fallback ? kpool_vmalloc_block(bytes, gfp, label->owner, label->tag) : NULL;
	kpool_block_label(page, label);
	return page_address(page);
}

static __always_inline void *kpool_plain_alloc(struct kpool *pool, struct kpool_request *req,
					       size_t size, struct kpool_label *label)
{
	size_t slab = label->tag & KPOOL_TAG_PAGES ? 0 : kpool_slab_bytes(size, req->align);
	gfp_t gfp = req->gfp | __GFP_NOWARN;
	bool big = size > KPOOL_BIG_BLOCK;
	void *block = NULL;

	label->held = slab ?: PAGE_ALIGN(size);
	if (unlikely(big)) {
		/* Even a brief charge could get another request refused. */
		req->over_limit = false;
		if (!kpool_block_possible(size, gfp))
			return NULL;
		atomic_long_add(label->held, &pool->pending);
	}
	if (likely(kpool_charge(pool, label->held, req))) {
		block = slab ? kpool_slab_block(req->align, gfp, label) :
			       kpool_page_run(gfp, label);
		if (unlikely(!block))
			kpool_uncharge(pool, label->held);
	}
	if (unlikely(big))
		atomic_long_sub(label->held, &pool->pending);
	if (unlikely(!block))
		return NULL;

	kpool_note_peak(pool);
	trace_kpool_block_alloc(pool, block, label->held);
	return block;
}

static __always_inline bool kpool_header_read(const void *block, struct page *page,
					      struct kpool_label *label)
{
	const struct kpool_header *header = block - sizeof(*header);
	struct folio *folio = page_folio(page);
	bool sealed;

	if (!folio_test_slab(folio) || !IS_ALIGNED((unsigned long)block, 8) ||
	    unlikely(offset_in_page(block) < sizeof(*header) && page == &folio->page))
		return false;

	kasan_disable_current();
	label->owner = header->owner;
	label->held = header->held;
	label->capacity = label->held - header->offset;
	label->tag = header->tag;
	sealed = header->seal == kpool_seal(header, label->owner) && header->offset &&
		 label->held <= KMALLOC_MAX_CACHE_SIZE && !(label->tag & KPOOL_TAG_PAGES);
	kasan_enable_current();
	return sealed;
}

static __always_inline bool kpool_plain_read(const void *block, struct kpool_label *label)
{
	struct page *page = kpool_direct(block, kpool_span()) ?: kpool_far_page(block);

	if (unlikely(!page))
		return false;
	if (kpool_page_mark(page) != KPOOL_PLAIN_MARK)
		return kpool_header_read(block, page, label);

	label->owner = kpool_page_owner(page);
	label->held = page_private(page) & PAGE_MASK;
	label->capacity = label->held;
	label->tag = (page_private(page) & ~PAGE_MASK) | KPOOL_TAG_PAGES;
	return !offset_in_page(block);
}

static __always_inline void kpool_plain_free(struct kpool *pool, void *block,
					     const struct kpool_label *label)
{
	trace_kpool_block_free(pool, block, label->held);

	if (!(label->tag & KPOOL_TAG_PAGES)) {
		struct kpool_header *header = block - sizeof(*header);
		void *start = block + label->capacity - label->held;

		kpool_unpoison(start, label->held);
		/* So that a second free finds no block here. */
		WRITE_ONCE(header->offset, 0);
		kfree(start);
	} else if (unlikely(label->tag & KPOOL_TAG_NO_REUSE) && is_vmalloc_addr(block)) {
		kpool_vfree_block(block, label->held);
	} else {
		struct page *page = virt_to_page(block);

		kpool_page_unlabel(page);
		kpool_pages_free(page, label->held);
	}
	kpool_uncharge(pool, label->held);
}

#endif /* KPOOL_PLAIN_H */
