// SPDX-License-Identifier: GPL-2.0-only
/* Memory from the kernel: runs of pages, vmalloc memory, and plain blocks out of line. */
#include <linux/kmemleak.h>
#include <linux/llist.h>
#include <linux/vmalloc.h>

#include "block/raw.h"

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

/* Could the kernel ever grant this? */
bool kpool_block_possible(size_t size, gfp_t gfp)
{
	if (kpool_may_vmalloc(size, gfp))
		return size >> PAGE_SHIFT < totalram_pages();
	return size <= PAGE_SIZE << KPOOL_MAX_ORDER;
}

/* What kpool_block_alloc() would charge. */
size_t kpool_block_cost(size_t size, size_t align)
{
	return kpool_slab_bytes(size, align) ?: PAGE_ALIGN(size);
}

/* For when there is no run of pages. Returns the block, and labels it. */
void *kpool_vmalloc_block(size_t bytes, gfp_t gfp, void *owner, unsigned int tag)
{
	void *block = __vmalloc(bytes, gfp & KPOOL_VMALLOC_GFP);

	if (block)
		kpool_page_label(vmalloc_to_page(block), KPOOL_PLAIN_MARK, owner, bytes | tag);
	return block;
}

void kpool_vfree_block(void *block, size_t bytes)
{
	kpool_page_unlabel(vmalloc_to_page(block));
	kpool_unpoison(block, bytes);
	llist_add(block, &vfree_list);
	queue_work(kpool_wq, &vfree_work);
}

/* The page of an address outside the direct map's span, or NULL if it has none. */
struct page *kpool_far_page(const void *p)
{
	if (is_vmalloc_addr(p))
		return vmalloc_to_page(p);
	return virt_addr_valid(p) ? virt_to_page(p) : NULL;
}

/*
 * Get a plain block of at least @size bytes, with the alignment and flags of
 * @req. The caller sets the owner and tag in @label, and gets the rest.
 */
void *kpool_block_alloc(struct kpool *pool, struct kpool_request *req, size_t size,
			struct kpool_label *label)
{
	return kpool_plain_alloc(pool, req, size, label);
}

/* Fill in @label, or return false if @block is not the start of a plain block. */
bool kpool_block_read(const void *block, struct kpool_label *label)
{
	return kpool_plain_read(block, label);
}

/* May be called wherever kfree() may. See kpool_uncharge() for the life of @pool. */
void kpool_block_free(struct kpool *pool, void *block, const struct kpool_label *label)
{
	kpool_plain_free(pool, block, label);
}
