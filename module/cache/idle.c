// SPDX-License-Identifier: GPL-2.0-only
/*
 * Idle raw blocks: pages that a large object or an arena has left, kept for the next.
 *
 * They are the objects of raw caches, and move between the per-CPU lists and the
 * bins in batches, as any cache's do. Only the bins differ. A raw cache's bin lists
 * its blocks' first pages in @empty, and counts the blocks in @nr_free and their
 * bytes in @nr_objects. Blocks above KPOOL_IDLE_PCP_MAX share a cache with others of
 * their order, and are never on a CPU's list.
 */
#include "cache/idle.h"
#include "cache/pcp.h"

/* Blocks come back in the order that they are next wanted, so a match is near the head. */
#define KPOOL_IDLE_SEARCH	32

static size_t block_bytes(struct page *page)
{
	return page_private(page) & PAGE_MASK;
}

static struct kpool_cache *cache_for(struct kpool *pool, size_t bytes)
{
	unsigned int i = (bytes >> PAGE_SHIFT) - 1;

	if (i >= KPOOL_IDLE_SIZES)
		i = min(KPOOL_IDLE_SIZES + ilog2(i / KPOOL_IDLE_SIZES), KPOOL_IDLE_CACHES - 1);
	return pool->idle[i];
}

/* The block that is nearest to @least bytes, from that to @spare more; or NULL. */
static __always_inline struct page *best_fit(struct kpool_bin *bin, size_t least, size_t spare)
{
	unsigned int tries = KPOOL_IDLE_SEARCH;
	struct page *page, *best = NULL;

	list_for_each_entry(page, &bin->empty, lru) {
		if (block_bytes(page) - least <= spare) {
			best = page;
			spare = block_bytes(page) - least;
		}
		if ((best && !spare) || !--tries)
			break;
	}
	return best;
}

/* Move the best fits to @chain; or if @least is 0, the oldest block. Returns their bytes. */
static __always_inline size_t take(struct kpool_bin *bin, struct kpool_chain *chain, size_t least,
				   size_t spare)
{
	unsigned long flags;
	size_t bytes = 0;

	/* Read without the lock: a stale answer costs at most a new block. */
	if (!data_race(bin->nr_free))
		return 0;

	spin_lock_irqsave(&bin->lock, flags);
	while (chain->count < min_t(unsigned long, chain->max, bin->nr_free)) {
		struct page *page = least ? best_fit(bin, least, spare) :
					    list_last_entry(&bin->empty, struct page, lru);

		if (!page)
			break;
		list_del(&page->lru);
		kpool_page_set(page, KPOOL_PAGE_RAW, NULL, page_private(page));
		kpool_chain_append(chain, page_address(page), page_address(page), 1);
		bytes += block_bytes(page);
	}
	bin->nr_free -= chain->count;
	bin->nr_objects -= bytes;
	kpool_idle_sub(bin->cache->pool, bytes);
	spin_unlock_irqrestore(&bin->lock, flags);
	return bytes;
}

/* Find a block of about @info->held bytes, and give it the owner and flags in @info. */
void *kpool_idle_get(struct kpool *pool, struct kpool_block_info *info)
{
	struct kpool_cache *cache = cache_for(pool, info->held);
	struct kpool_bin *bin = &cache->bins[kpool_local_node()];
	struct kpool_chain chain = { .max = 1 };
	size_t bytes = info->held;
	void *block;

	if (bytes <= KPOOL_IDLE_PCP_MAX) {
		block = __kpool_pcp_pop(cache->head.pcp);
		kpool_pcp_plan(cache, &chain);
		if (!block && take(bin, &chain, bytes, 0))
			block = kpool_pcp_install(cache, &chain);
	} else {
		/* Under a limit, each byte counts. */
		bool exact = !(info->flags & KPOOL_BLOCK_OBJECT) || kpool_limit(pool);
		size_t spare = exact ? 0 : kpool_idle_spare(bytes);
		struct kpool_bin *above = &cache_for(pool, bytes + spare)->bins[bin->node];

		bytes = take(bin, &chain, bytes, spare) ?: take(above, &chain, bytes, spare);
		block = chain.head;
	}
	if (!block)
		return NULL;
	info->held = bytes;
	info->capacity = bytes;
	return kpool_idle_reuse(block, bytes, info->owner, info->flags);
}

/* As kpool_bins_put(), for a raw cache. */
__always_inline void kpool_idle_bins_put(struct kpool_cache *cache, void *block, unsigned int count)
{
	bool overfull = false;

	while (count) {
		struct kpool_bin *bin = &cache->bins[page_to_nid(kpool_idle_page(block))];
		unsigned int left = KPOOL_IDLE_SEARCH;
		void *corrupt = NULL;
		unsigned long flags;
		size_t bytes = 0;

		spin_lock_irqsave(&bin->lock, flags);
		do {
			struct page *page = kpool_idle_page(block);

			if (--count && !__kpool_link_read(block, &block)) {
				corrupt = block;
				count = 0;
			}
			list_add(&page->lru, &bin->empty);
			bin->nr_free++;
			bytes += block_bytes(page);
		} while (count && --left && page_to_nid(kpool_idle_page(block)) == bin->node);
		bin->nr_objects += bytes;
		overfull |= kpool_idle_add(cache->pool, bytes);
		spin_unlock_irqrestore(&bin->lock, flags);
		if (corrupt)
			kpool_report_corrupt(cache, corrupt);
	}
	if (overfull)
		kpool_start_timer(cache->pool, KPOOL_NOW);
}

/* Keep a @block of whole pages. @flags is KPOOL_BLOCK_CLEAR or 0. */
void kpool_idle_put(struct kpool *pool, void *block, size_t bytes, unsigned int flags)
{
	struct kpool_cache *cache = cache_for(pool, bytes);
	struct page *page = kpool_idle_page(block);

	set_page_private(page, bytes | flags);
	if (bytes <= KPOOL_IDLE_PCP_MAX) {
		kpool_pcp_free(&cache->bins[page_to_nid(page)], block);
		return;
	}
	/* This block may be all that keeps a destroyed pool alive. */
	rcu_read_lock();
	kpool_idle_bins_put(cache, block, 1);
	kpool_start_timer(pool, KPOOL_LATER);
	rcu_read_unlock();
}

/* As kpool_bin_free_empty(), for a raw cache. */
size_t kpool_idle_bin_free(struct kpool_bin *bin, size_t goal)
{
	struct kpool_block_info info = { .flags = KPOOL_BLOCK_PAGES };
	size_t freed;

	for (freed = 0; freed < goal; freed += info.held) {
		struct kpool_chain chain = { .max = 1 };

		info.held = take(bin, &chain, 0, 0);
		if (!info.held)
			break;
		kpool_raw_free(bin->cache->pool, chain.head, &info);
	}
	return freed;
}
