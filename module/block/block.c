// SPDX-License-Identifier: GPL-2.0-only
/* Memory from the kernel: runs of pages, and vmalloc memory. */
#include <linux/kmemleak.h>
#include <linux/llist.h>
#include <linux/vmalloc.h>

#include "block/defer.h"

#define KPOOL_VMALLOC_GFP	(GFP_KERNEL | __GFP_HIGH | __GFP_NOWARN | __GFP_ZERO | \
				 __GFP_NOFAIL | __GFP_NORETRY | __GFP_RETRY_MAYFAIL | \
				 __GFP_ACCOUNT | __GFP_HARDWALL | __GFP_NOLOCKDEP)

/* Written over the start of a vmalloc block that has been freed. */
struct kpool_vfree {
	struct llist_node node;
	struct kpool *pool;
	size_t bytes;
};

/*
 * vfree() may sleep, and a free cannot tell whether it may, so blocks wait here,
 * still charged. A worker frees them, unless a caller that may sleep comes first.
 */
static LLIST_HEAD(vfree_list);
static struct srcu_struct vfree_srcu;	/* held by whoever has taken blocks off the list */
static atomic_t nr_vfrees;		/* on the list, or taken and not yet freed */

/* Free the vmalloc blocks that wait. May sleep. Returns whether there were any. */
bool kpool_vfree_now(void)
{
	struct kpool_vfree *block, *next;
	int index;

	if (llist_empty(&vfree_list))
		return false;
	index = srcu_read_lock(&vfree_srcu);
	llist_for_each_entry_safe(block, next, llist_del_all(&vfree_list), node) {
		struct kpool *pool = block->pool;
		size_t bytes = block->bytes;

		vfree(block);
		rcu_read_lock();
		kpool_uncharge(pool, bytes);
		kpool_defer_done(pool, bytes);
		rcu_read_unlock();
		/* Pairs with kpool_vfree_wait(). */
		atomic_dec_return_release(&nr_vfrees);
	}
	srcu_read_unlock(&vfree_srcu, index);
	return true;
}

static void vfree_work_fn(struct work_struct *work)
{
	kpool_vfree_now();
}

static DECLARE_WORK(vfree_work, vfree_work_fn);

/* Wait until the vmalloc memory that has been freed is back with the kernel. */
void kpool_vfree_wait(void)
{
	kpool_vfree_now();
	if (atomic_read_acquire(&nr_vfrees))
		synchronize_srcu_expedited(&vfree_srcu);
}

int kpool_block_init(void)
{
	/* Not static: all modules' static per-CPU variables share 8 KiB, which few copies fill. */
	int err = init_srcu_struct(&vfree_srcu);

	if (err)
		return err;
	err = kpool_node_init();
	if (err)
		goto cleanup_srcu;
	err = kpool_work_init();
	if (err)
		goto exit_node;
	return 0;

exit_node:
	kpool_node_exit();
cleanup_srcu:
	cleanup_srcu_struct(&vfree_srcu);
	return err;
}

void kpool_block_exit(void)
{
	kpool_work_exit();
	kpool_node_exit();
	cleanup_srcu_struct(&vfree_srcu);
	kpool_index_exit();
}

/*
 * Get a run of exactly @bytes, which is whole pages. Unless that is a power of
 * two, which __GFP_COMP needs, each page stands alone.
 */
struct page *kpool_pages_alloc(int node, size_t bytes, gfp_t gfp)
{
	unsigned int order = get_order(bytes);
	struct page *page;
	unsigned long i;

	/* The page allocator warns of __GFP_NOFAIL at these orders; kpool_retry() loops instead. */
	if (order > 1)
		gfp &= ~__GFP_NOFAIL;
	/* Only the first follows the task's memory policy. */
	if (node == NUMA_NO_NODE)
		page = alloc_pages(gfp | __GFP_NOWARN, order);
	else
		page = alloc_pages_node(node, gfp | __GFP_NOWARN, order);
	if (!page)
		return NULL;

	if (!is_power_of_2(bytes)) {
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
	if (is_power_of_2(bytes)) {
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
	unsigned int scope = 0;
	void *block;

	/* A caller of real-time priority may never let the worker run. */
	kpool_vfree_now();

	/* Before 5.17, vmalloc gets its page tables with GFP_KERNEL unless a scope forbids it. */
	if (!(gfp & __GFP_FS))
		scope = gfp & __GFP_IO ? memalloc_nofs_save() : memalloc_noio_save();

	/* Modules have no vmalloc that takes both a node and flags, and the flags matter more. */
	gfp &= KPOOL_VMALLOC_GFP;
	if (node != NUMA_NO_NODE && (gfp & ~(__GFP_ZERO | __GFP_NOWARN)) == GFP_KERNEL)
		block = gfp & __GFP_ZERO ? vzalloc_node(bytes, node) : vmalloc_node(bytes, node);
	else
		block = __vmalloc(bytes, gfp | __GFP_NOWARN);

	if (!(gfp & __GFP_FS) && (gfp & __GFP_IO))
		memalloc_nofs_restore(scope);
	else if (!(gfp & __GFP_FS))
		memalloc_noio_restore(scope);
	if (block)
		kpool_raw_set_info(vmalloc_to_page(block), &info);
	return block;
}

void kpool_vfree(struct kpool *pool, void *block, size_t bytes)
{
	struct kpool_vfree *freed = block;

	kpool_page_clear(vmalloc_to_page(block));
	kpool_unpoison(block, bytes);
	kpool_mark_uninit(block, bytes);
	freed->pool = pool;
	freed->bytes = bytes;
	kpool_defer_begin(pool, bytes);
	atomic_inc(&nr_vfrees);
	llist_add(&freed->node, &vfree_list);
	queue_work(kpool_wq, &vfree_work);
}
