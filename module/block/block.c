// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory from the kernel: runs of pages, and vmalloc memory.
 *
 * A reference to a page keeps the page, but does not keep kpool from reusing an
 * object on it. The kernel knows that of slab pages, and its sendpage_ok() then
 * says to copy. That test also fails for a count below 1, so each page that kpool
 * holds has a large negative bias on its count. No put_page() can then free the
 * page either, nor a kfree() that was given one of its objects by mistake.
 */
#include <linux/kmemleak.h>
#include <linux/vmalloc.h>

#include "block/block.h"
#include "block/defer.h"

#define KPOOL_PAGE_BIAS		(INT_MIN / 2)

#define KPOOL_VMALLOC_GFP	(GFP_KERNEL | __GFP_HIGH | __GFP_NOWARN | __GFP_ZERO | \
				 __GFP_NOFAIL | __GFP_NORETRY | __GFP_RETRY_MAYFAIL | \
				 __GFP_ACCOUNT | __GFP_HARDWALL | __GFP_NOLOCKDEP)

/* Written over the start of a vmalloc block that has been freed. */
struct kpool_vfree {
	struct kpool_deferred deferred;
	struct kpool *pool;
	size_t bytes;
};

atomic_long_t kpool_idle_total __cacheline_aligned_in_smp;

/*
 * Whether the machine seems able to spare @bytes, once the caller has freed
 * @freeable. It must have an eighth more, for page tables and for everyone else.
 */
bool kpool_machine_has(size_t bytes, size_t freeable)
{
	unsigned long pages = bytes >> PAGE_SHIFT;
	unsigned long anon = global_node_page_state(NR_ACTIVE_ANON) +
			     global_node_page_state(NR_INACTIVE_ANON);

	freeable += atomic_long_read(&kpool_idle_total);
	return pages + pages / 8 < si_mem_available() + (freeable >> PAGE_SHIFT) +
				   clamp_t(long, get_nr_swap_pages(), 0, anon);
}

/*
 * Get a run of exactly @bytes, which is whole pages. It is split unless that is a power
 * of two. So is a billed run without __GFP_COMP, as its pages may have to be freed singly.
 */
struct page *kpool_pages_alloc(int node, size_t bytes, gfp_t gfp)
{
	unsigned int order = get_order(bytes);
	struct page *page;
	unsigned long i;

	/* The page allocator warns of __GFP_NOFAIL at these orders; kpool_retry() loops instead. */
	if (order > 1)
		gfp &= ~__GFP_NOFAIL;
	/* Only alloc_pages() follows the task's memory policy. */
	if (node == NUMA_NO_NODE)
		page = alloc_pages(gfp | __GFP_NOWARN, order);
	else
		page = alloc_pages_node(node, gfp | __GFP_NOWARN, order);
	if (!page)
		return NULL;

	if (!is_power_of_2(bytes) || ((gfp & __GFP_ACCOUNT) && !PageHead(page))) {
		split_page(page, order);
		for (i = bytes >> PAGE_SHIFT; i < 1UL << order; i++)
			__free_page(page + i);
	}
	/* A compound page has one count. The later pages of an unsplit run start at 0. */
	page_ref_add(page, KPOOL_PAGE_BIAS);
	for (i = 1; !PageHead(page) && i < bytes >> PAGE_SHIFT; i++)
		page_ref_add(page + i, KPOOL_PAGE_BIAS + !page_ref_count(page + i));

	kpool_map_extend(kasan_reset_tag(page_address(page)), bytes);
	/* kmemleak is to scan the pages for pointers, and never to report them. */
	kmemleak_alloc(page_address(page), bytes, 0, kpool_gfp_metadata(gfp));
	return page;
}

/* Take the counts of an unsplit run's later pages back to 0, unless others hold any of them. */
static bool rejoin(struct page *page, unsigned long nr)
{
	unsigned long i;

	for (i = 1; i < nr; i++) {
		if (likely(page_ref_freeze(page + i, KPOOL_PAGE_BIAS + 1)))
			continue;
		while (--i)
			page_ref_add(page + i, KPOOL_PAGE_BIAS + 1);
		return false;
	}
	return true;
}

/* The caller has cleared struct page, and says if it is @billed. Others may still hold a page. */
void kpool_pages_free(struct page *page, size_t bytes, bool billed)
{
	unsigned long i, nr = bytes >> PAGE_SHIFT;

	kpool_unpoison(page_address(page), bytes);
	kmemleak_free(page_address(page));
	if (PageHead(page) || (!billed && is_power_of_2(nr) && rejoin(page, nr))) {
		page_ref_sub(page, KPOOL_PAGE_BIAS);
		__free_pages(page, ilog2(nr));
		return;
	}
	for (i = 0; i < nr; i++) {
		page_ref_sub(page + i, KPOOL_PAGE_BIAS);
		__free_page(page + i);
	}
}

static void add_to_counts(void *block, size_t bytes, int bias)
{
	size_t offset;

	for (offset = 0; offset < bytes; offset += PAGE_SIZE) {
		page_ref_add(vmalloc_to_page(block + offset), bias);
		if (!(offset % SZ_4M))
			cond_resched();
	}
}

/* For a raw block that could not be a run of pages. */
void *kpool_vmalloc(size_t bytes, gfp_t gfp, int node, void *owner, unsigned int flags)
{
	struct kpool_block_info info = { .owner = owner, .held = bytes, .flags = flags };
	unsigned int scope = 0;
	bool plenty;
	void *block;

	/* A caller of real-time priority may never let the worker run. */
	kpool_run_deferred();

	/*
	 * vmalloc takes page after page until there are none, and then its own page
	 * tables, or any other task, start the OOM killer. kmalloc() would not even try.
	 */
	plenty = kpool_machine_has(bytes, 0);
	if (!plenty && bytes > KMALLOC_MAX_SIZE && !(gfp & __GFP_NOFAIL))
		return NULL;

	/* Before 5.17, vmalloc gets its page tables with GFP_KERNEL unless a scope forbids it. */
	if (!(gfp & __GFP_FS))
		scope = gfp & __GFP_IO ? memalloc_nofs_save() : memalloc_noio_save();

	/* Modules have no vmalloc that takes both a node and flags, so it is one or the other. */
	gfp &= KPOOL_VMALLOC_GFP;
	if (node != NUMA_NO_NODE && plenty &&
	    (gfp & ~(__GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)) == GFP_KERNEL)
		block = gfp & __GFP_ZERO ? vzalloc_node(bytes, node) : vmalloc_node(bytes, node);
	else
		block = __vmalloc(bytes, gfp | __GFP_NOWARN);

	if (!(gfp & __GFP_FS) && (gfp & __GFP_IO))
		memalloc_nofs_restore(scope);
	else if (!(gfp & __GFP_FS))
		memalloc_noio_restore(scope);
	if (!block)
		return NULL;
	add_to_counts(block, bytes, KPOOL_PAGE_BIAS);
	kpool_raw_set_info(vmalloc_to_page(block), &info);
	return block;
}

static void vfree_now(struct kpool_deferred *deferred)
{
	struct kpool_vfree *block = container_of(deferred, struct kpool_vfree, deferred);
	struct kpool *pool = block->pool;
	size_t bytes = block->bytes;

	add_to_counts(block, bytes, -KPOOL_PAGE_BIAS);
	vfree(block);
	rcu_read_lock();
	kpool_uncharge(pool, bytes);
	kpool_defer_done(pool, bytes, false);
	rcu_read_unlock();
}

/* vfree() may sleep, and a free cannot tell whether it may. So the block waits, still charged. */
void kpool_vfree(struct kpool *pool, void *block, size_t bytes)
{
	struct kpool_vfree *freed = block;

	kpool_page_clear(vmalloc_to_page(block));
	kpool_unpoison(block, bytes);
	kpool_mark_uninit(block, bytes);
	freed->pool = pool;
	freed->bytes = bytes;
	kpool_defer_begin(pool, bytes, false);
	kpool_defer(&freed->deferred, vfree_now, KPOOL_NOW);
}
