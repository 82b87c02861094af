// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory from the kernel.
 *
 * A plain block is kmalloc memory where that takes no more than whole pages
 * would, and otherwise pages, or vmalloc memory if there is no run of them.
 * Pages are labelled in struct page. A slab's page is not ours to write, so a
 * kmalloc block has a header instead.
 */
#include <linux/kmemleak.h>
#include <linux/llist.h>
#include <linux/vmalloc.h>

#include "block.h"
#include "trace.h"

struct kpool_header {
	void *owner;
	u32 held;
	u8 offset;		/* from the start of the allocation to the block */
	u8 tag;
	u16 seal;
} __aligned(8);

#define KPOOL_VMALLOC_GFP	(GFP_KERNEL | __GFP_HIGH | __GFP_NOWARN | __GFP_ZERO | \
				 __GFP_NOFAIL | __GFP_NORETRY | __GFP_RETRY_MAYFAIL | \
				 __GFP_ACCOUNT | __GFP_HARDWALL | __GFP_NOLOCKDEP)

struct workqueue_struct *kpool_wq;

/* vfree() may sleep, and a free cannot tell whether it may. */
static LLIST_HEAD(vfree_list);

static void vfree_listed(struct work_struct *work)
{
	struct llist_node *node, *next;

	llist_for_each_safe(node, next, llist_del_all(&vfree_list))
		vfree(node);
}

static DECLARE_WORK(vfree_work, vfree_listed);

/* Wait until the vmalloc memory that has been freed is back with the kernel. */
void kpool_block_flush(void)
{
	flush_work(&vfree_work);
}

int kpool_block_init(void)
{
	kpool_wq = alloc_workqueue("kpool", WQ_MEM_RECLAIM | KPOOL_WQ_PERCPU, 0);
	return kpool_wq ? 0 : -ENOMEM;
}

void kpool_block_exit(void)
{
	kpool_block_flush();
	destroy_workqueue(kpool_wq);
}

/*
 * Get a run of exactly @bytes, which is whole pages. Unless @gfp has
 * __GFP_COMP, which needs a power of two, each page stands alone.
 */
struct page *kpool_pages_alloc(int node, size_t bytes, gfp_t gfp)
{
	unsigned int order = get_order(bytes);
	struct page *page;
	unsigned long i;

	/* The page allocator warns of this, so kpool_retry() does the retrying. */
	if (order > 1)
		gfp &= ~__GFP_NOFAIL;
	page = alloc_pages_node(node, gfp | __GFP_NOWARN, order);
	if (!page)
		return NULL;

	if (order && !(gfp & __GFP_COMP)) {
		split_page(page, order);
		for (i = bytes >> PAGE_SHIFT; i < 1UL << order; i++)
			__free_page(page + i);
	}
	/* Scanned for pointers, and never itself reported. */
	kmemleak_alloc(page_address(page), bytes, 0, kpool_bookkeeping_gfp(gfp));
	return page;
}

/* The caller has removed its labels. */
void kpool_pages_free(struct page *page, size_t bytes)
{
	unsigned long i;

	kpool_unpoison(page_address(page), bytes);
	kmemleak_free(page_address(page));
	if (PageHead(page)) {
		__free_pages(page, get_order(bytes));
		return;
	}
	for (i = 0; i < bytes >> PAGE_SHIFT; i++)
		__free_page(page + i);
}

static bool may_vmalloc(size_t size, gfp_t gfp)
{
	return size > PAGE_SIZE && gfpflags_allow_blocking(gfp) && !(gfp & __GFP_THISNODE);
}

/* Could the kernel ever grant this? */
bool kpool_block_possible(size_t size, gfp_t gfp)
{
	if (may_vmalloc(size, gfp))
		return size >> PAGE_SHIFT < totalram_pages();
	return size <= PAGE_SIZE << KPOOL_MAX_ORDER;
}

static size_t header_room(size_t align)
{
	return max(align, sizeof(struct kpool_header));
}

/* What to ask of kmalloc for this block, or 0 if pages suit it better. */
static __always_inline size_t slab_bytes(size_t size, size_t align)
{
	size_t bytes = header_room(align) + size;

	if (bytes > KMALLOC_MAX_CACHE_SIZE || align > KPOOL_MAX_ALIGN)
		return 0;

	/* Only a power of two is sure to be aligned beyond 8. */
	bytes = bytes > 256 || align > 8 ? roundup_pow_of_two(bytes) : kmalloc_size_roundup(bytes);
	return bytes <= PAGE_ALIGN(size) ? bytes : 0;
}

/* What kpool_block_alloc() would charge. */
size_t kpool_block_cost(size_t size, size_t align)
{
	return slab_bytes(size, align) ?: PAGE_ALIGN(size);
}

static u16 seal(const struct kpool_header *header)
{
	return ((unsigned long)header ^ (unsigned long)header->owner) * kpool_map.key >>
	       (BITS_PER_LONG - 16);
}

static void *slab_block(size_t align, gfp_t gfp, struct kpool_label *label)
{
	void *block = kmalloc(label->held, gfp);
	size_t offset = header_room(align);
	struct kpool_header *header;

	if (!block)
		return NULL;

	header = block + offset - sizeof(*header);
	header->owner = label->owner;
	header->held = label->held;
	header->offset = offset;
	header->tag = label->tag;
	header->seal = seal(header);
	kpool_shadow(block, offset, KPOOL_SHADOW_BEYOND);
	label->capacity = label->held - offset;
	return block + offset;
}

static void *page_block(gfp_t gfp, struct kpool_label *label)
{
	size_t bytes = label->held;
	bool fallback = may_vmalloc(bytes, gfp);
	gfp_t run_gfp = is_power_of_2(bytes) ? gfp | __GFP_COMP : gfp;
	struct page *page = NULL;
	void *block;

	/* Where vmalloc will do, a run of pages is not worth the OOM killer. */
	if (fallback)
		run_gfp = (run_gfp & ~(__GFP_NOFAIL | __GFP_RETRY_MAYFAIL)) | __GFP_NORETRY;
	if (bytes <= PAGE_SIZE << KPOOL_MAX_ORDER)
		page = kpool_pages_alloc(numa_mem_id(), bytes, run_gfp);

	if (page) {
		block = page_address(page);
		if (page_is_pfmemalloc(page) || (gfp & __GFP_ACCOUNT))
			label->tag |= KPOOL_TAG_NO_REUSE;
	} else {
		block = fallback ? __vmalloc(bytes, gfp & KPOOL_VMALLOC_GFP) : NULL;
		if (!block)
			return NULL;
		page = vmalloc_to_page(block);
		label->tag |= KPOOL_TAG_NO_REUSE;
	}

	label->tag |= KPOOL_TAG_PAGES;
	label->capacity = bytes;
	kpool_block_label(page, label);
	return block;
}

/*
 * Get a plain block of at least @size bytes, with the alignment and flags of
 * @req. The caller sets the owner and tag in @label, and gets the rest.
 */
void *kpool_block_alloc(struct kpool *pool, struct kpool_request *req, size_t size,
			struct kpool_label *label)
{
	size_t slab = label->tag & KPOOL_TAG_PAGES ? 0 : slab_bytes(size, req->align);
	gfp_t gfp = req->gfp | __GFP_NOWARN;
	void *block;

	label->held = slab ?: PAGE_ALIGN(size);
	if (!kpool_charge(pool, label->held, req))
		return NULL;

	block = slab ? slab_block(req->align, gfp, label) : page_block(gfp, label);
	if (!block) {
		kpool_uncharge(pool, label->held);
		return NULL;
	}
	kpool_note_peak(pool);
	trace_kpool_block_alloc(pool, block, label->held);
	return block;
}

static bool read_header(const void *block, struct page *page, struct kpool_label *label)
{
	const struct kpool_header *header = block - sizeof(*header);
	struct folio *folio = page_folio(page);
	bool sealed;

	if (!folio_test_slab(folio) || !IS_ALIGNED((unsigned long)block, 8) ||
	    (offset_in_page(block) < sizeof(*header) && page == &folio->page))
		return false;

	kasan_disable_current();
	sealed = header->seal == seal(header) && header->offset >= sizeof(*header) &&
		 header->held <= KMALLOC_MAX_CACHE_SIZE;
	label->owner = header->owner;
	label->held = header->held;
	label->capacity = header->held - header->offset;
	label->tag = header->tag;
	kasan_enable_current();
	return sealed;
}

/* Fill in @label, or return false if @block is not the start of a plain block. */
bool kpool_block_read(const void *block, struct kpool_label *label)
{
	unsigned long offset = (unsigned long)block - kpool_map.base;
	struct page *page;

	if (likely(offset < READ_ONCE(kpool_map.span)))
		page = kpool_direct_page(block, offset);
	else if (is_vmalloc_addr(block))
		page = vmalloc_to_page(block);
	else
		page = virt_addr_valid(block) ? virt_to_page(block) : NULL;
	if (!page)
		return false;

	if (kpool_page_mark(page) != KPOOL_PLAIN_MARK)
		return read_header(block, page, label);

	label->owner = kpool_page_owner(page);
	label->held = page_private(page) & PAGE_MASK;
	label->capacity = label->held;
	label->tag = page_private(page) & ~PAGE_MASK;
	return !offset_in_page(block);
}

/* May be called wherever kfree() may. See kpool_uncharge() for the life of @pool. */
void kpool_block_free(struct kpool *pool, void *block, const struct kpool_label *label)
{
	trace_kpool_block_free(pool, block, label->held);

	if (!(label->tag & KPOOL_TAG_PAGES)) {
		struct kpool_header *header = block - sizeof(*header);
		void *start = block + label->capacity - label->held;

		kpool_unpoison(start, label->held);
		/* So that a second free finds no block here. */
		WRITE_ONCE(header->offset, 0);
		kfree(start);
	} else if ((label->tag & KPOOL_TAG_NO_REUSE) && is_vmalloc_addr(block)) {
		kpool_page_unlabel(vmalloc_to_page(block));
		kpool_unpoison(block, label->held);
		llist_add(block, &vfree_list);
		queue_work(kpool_wq, &vfree_work);
	} else {
		struct page *page = virt_to_page(block);

		kpool_page_unlabel(page);
		kpool_pages_free(page, label->held);
	}
	kpool_uncharge(pool, label->held);
}
