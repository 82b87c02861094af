// SPDX-License-Identifier: GPL-2.0-only
/* Memory from the kernel: runs of pages, and vmalloc memory. */
#include <linux/kmemleak.h>
#include <linux/llist.h>
#include <linux/vmalloc.h>

#include "block/block.h"

#define KPOOL_VMALLOC_GFP	(GFP_KERNEL | __GFP_HIGH | __GFP_NOWARN | __GFP_ZERO | \
				 __GFP_NOFAIL | __GFP_NORETRY | __GFP_RETRY_MAYFAIL | \
				 __GFP_ACCOUNT | __GFP_HARDWALL | __GFP_NOLOCKDEP)

struct workqueue_struct *kpool_wq;

/* vfree() may sleep, and a free cannot tell whether it may, so a worker calls it. */
static LLIST_HEAD(vfree_list);

static void vfree_listed(struct work_struct *work)
{
	struct llist_node *node, *next;

	llist_for_each_safe(node, next, llist_del_all(&vfree_list))
		vfree(node);
}

static DECLARE_WORK(vfree_work, vfree_listed);

/* Wait until the vmalloc memory that has been freed is back with the kernel. */
void kpool_vfree_wait(void)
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
	kpool_vfree_wait();
	destroy_workqueue(kpool_wq);
	kpool_index_exit();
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

	/* The page allocator warns of __GFP_NOFAIL at these orders; kpool_retry() loops instead. */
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
	/* kmemleak is to scan the pages for pointers, and never to report them. */
	kmemleak_alloc(page_address(page), bytes, 0, kpool_gfp_metadata(gfp));
	return page;
}

/* The caller has cleared what it kept in struct page. */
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

/* For a raw block that could not be a run of pages. */
void *kpool_vmalloc(size_t bytes, gfp_t gfp, int node, void *owner, unsigned int flags)
{
	struct kpool_block_info info = { .owner = owner, .held = bytes, .flags = flags };
	void *block;

	/* Modules have no vmalloc that takes both a node and flags, and the flags matter more. */
	gfp &= KPOOL_VMALLOC_GFP;
	if (node != NUMA_NO_NODE && (gfp & ~(__GFP_ZERO | __GFP_NOWARN)) == GFP_KERNEL)
		block = gfp & __GFP_ZERO ? vzalloc_node(bytes, node) : vmalloc_node(bytes, node);
	else
		block = __vmalloc(bytes, gfp | __GFP_NOWARN);
	if (block)
		kpool_raw_set_info(vmalloc_to_page(block), &info);
	return block;
}

void kpool_vfree(void *block, size_t bytes)
{
	kpool_page_clear(vmalloc_to_page(block));
	kpool_unpoison(block, bytes);
	llist_add(block, &vfree_list);
	queue_work(kpool_wq, &vfree_work);
}
