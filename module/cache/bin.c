// SPDX-License-Identifier: GPL-2.0-only
/*
 * The part of a cache that CPUs share: its blocks on one node.
 *
 * Each block lists its own free objects, so it knows when it is empty and can
 * go back to the kernel. Objects behind a corrupt link are abandoned: they
 * count as live from then on, and their blocks are never freed.
 */
#include <linux/prefetch.h>
#include <linux/random.h>

#include "block/defer.h"
#include "cache/bin.h"
#include "cache/cache.h"
#include "check/hooks.h"
#include "trace.h"

/*
 * One hold of a bin's lock, and so of interrupts, does at most this much work.
 * Following a link counts as 1, and moving on to another block as more.
 */
#define KPOOL_HOLD_WORK		320
#define KPOOL_BLOCK_WORK	6

void kpool_report_corrupt(struct kpool_cache *cache, const void *entry)
{
	kpool_misuse(cache->pool,
		     "corrupt free list at %u-byte object %p: written after free, or freed twice",
		     cache->size ?: cache->stride, entry - cache->head.entry_offset);
}

/* Move free objects from @block to @chain. Returns the entry whose link is corrupt, if any. */
static void *take_from_block(struct kpool_block *block, struct kpool_chain *chain)
{
	unsigned int i, count = chain->max - chain->count;
	void *last = NULL, *next = block->head;

	if (block->nr_free <= count) {
		kpool_chain_append(chain, block->head, block->tail, block->nr_free);
		block->nr_free = 0;
		return NULL;
	}

	for (i = 0; i < count; i++) {
		last = next;
		if (!__kpool_link_read(last, &next)) {
			block->nr_free = 0;
			return last;
		}
	}
	kpool_chain_append(chain, block->head, last, count);
	block->head = next;
	block->nr_free -= count;
	return NULL;
}

/* A pop cannot begin to load an entry before it has the one before, so start on them all. */
static void prefetch_entries(const struct kpool_block *block, const struct kpool_cache *cache)
{
	unsigned int offset, step = max_t(unsigned int, cache->stride, L1_CACHE_BYTES);

	for (offset = cache->head.entry_offset; offset < block->bytes; offset += step)
		prefetchw(block->base + offset);
}

/* Move free objects to @chain from the blocks that @bin has, the partly used ones first. */
void kpool_bin_take(struct kpool_bin *bin, struct kpool_chain *chain)
{
	int work = KPOOL_HOLD_WORK;
	struct kpool_block *block;
	void *corrupt = NULL;
	unsigned long flags;
	size_t reused = 0;

	/* Read without the lock: a stale answer costs at most a new block. */
	if (!data_race(bin->nr_free))
		return;

	spin_lock_irqsave(&bin->lock, flags);
	while (chain->count < chain->max && bin->nr_free && !corrupt && work > 0) {
		block = list_first_entry(list_empty(&bin->partial) ? &bin->empty : &bin->partial,
					 struct kpool_block, list);
		/* A whole block's objects move at once, but some of them only one by one. */
		if (chain->count >= chain->min && block->nr_free > chain->max - chain->count)
			break;
		if (block->nr_free == block->nr_objects) {
			reused += kpool_block_cost(block->bytes);
			prefetch_entries(block, bin->cache);
		}
		bin->nr_free -= block->nr_free;
		corrupt = take_from_block(block, chain);
		bin->nr_free += block->nr_free;
		list_move(&block->list, block->nr_free ? &bin->partial : &bin->full);
		work -= KPOOL_BLOCK_WORK;
	}
	if (reused)
		kpool_idle_sub(bin->cache->pool, reused);
	spin_unlock_irqrestore(&bin->lock, flags);

	if (corrupt)
		kpool_report_corrupt(bin->cache, corrupt);
}

/*
 * Make @block's free list of all its entries, the lowest of which is @first. Where the
 * kernel shuffles a new slab's objects, so that an attacker cannot tell which lie side by
 * side, each entry joins a ring after a random earlier one. The last draw cuts the ring.
 */
static void link_new_block(struct kpool_block *block, void *first, unsigned int stride)
{
	bool shuffle = IS_ENABLED(CONFIG_SLAB_FREELIST_RANDOM) && block->nr_objects > 1;
	u64 seed = shuffle ? get_random_u64() : 0;
	unsigned int i;

	__kpool_link_write(first, first);
	for (i = 1;; i++) {
		seed = seed * 6364136223846793005ULL + 1;	/* Knuth's generator */
		block->tail = first + (shuffle ? reciprocal_scale(seed >> 32, i) : i - 1) * stride;
		if (!__kpool_link_read(block->tail, &block->head) || i == block->nr_objects)
			break;
		__kpool_link_write(first + i * stride, block->head);
		__kpool_link_write(block->tail, first + i * stride);
	}
}

static const u32 *page_kind(const struct kpool_bin *bin)
{
	const struct kpool_node_kinds *kinds = bin->cache->page_kinds;

	if (bin->cache->wipe_on_free)
		return &kpool_page_kinds.wiped;
	return nr_node_ids > 1 ? &kinds->node[bin->node] : &kinds->only_node;
}

/* Cut the @bytes of new pages at @page into free objects. */
static void init_block(struct kpool_block *block, struct page *page, unsigned int bytes,
		       struct kpool_bin *bin)
{
	const struct kpool_cache *cache = bin->cache;
	unsigned int i, stride = cache->stride;
	const u32 *kind = page_kind(bin);

	block->bin = bin;
	block->base = page_address(page);
	block->bytes = bytes;
	block->nr_objects = bytes / stride;
	block->nr_free = block->nr_objects;

	for (i = 0; i < bytes >> PAGE_SHIFT; i++)
		kpool_page_set(page + i, kind, (void *)(unsigned long)cache->head.pcp,
			       (unsigned long)block);
	for (i = 0; cache->ctor && i < block->nr_objects; i++)
		cache->ctor(block->base + i * stride);
	link_new_block(block, block->base + cache->head.entry_offset, stride);
	kpool_poison(block->base, bytes, KPOOL_POISON_REDZONE);
}

static bool add_block(struct kpool_bin *bin, struct kpool_chain *chain, struct kpool_request *req,
		      unsigned int bytes, gfp_t gfp)
{
	size_t cost = kpool_block_cost(bytes);
	struct kpool_cache *cache = bin->cache;
	struct kpool *pool = cache->pool;
	struct mem_cgroup *earlier;
	struct kpool_block *block;
	unsigned long flags;
	struct page *page;

	if (!kpool_charge(pool, cost, req))
		return false;
	block = kmalloc_node(sizeof(*block), kpool_gfp_metadata(gfp), bin->node);
	if (!block)
		goto uncharge;
	earlier = kpool_bill_begin(pool, &gfp);
	page = kpool_pages_alloc(bin->node, bytes, gfp);
	kpool_bill_end(pool, earlier);
	if (!page)
		goto free_descriptor;

	bin = &cache->bins[page_to_nid(page)];
	init_block(block, page, bytes, bin);
	take_from_block(block, chain);

	spin_lock_irqsave(&bin->lock, flags);
	list_add(&block->list, block->nr_free ? &bin->partial : &bin->full);
	bin->nr_blocks++;
	bin->nr_objects += block->nr_objects;
	bin->nr_free += block->nr_free;
	spin_unlock_irqrestore(&bin->lock, flags);

	kpool_count(pool, KPOOL_OTHER_BLOCKS, 1);
	kpool_account_update_peak(&pool->account);
	trace_kpool_block_alloc(pool, page_address(page), cost);
	return true;

free_descriptor:
	kfree(block);
uncharge:
	kpool_uncharge(pool, cost);
	return false;
}

/*
 * Get one new block with @gfp, on @bin's node if it can be had there, and move
 * objects from it to @chain. Nothing is locked while the kernel allocates, so
 * no other caller waits for this one.
 */
bool kpool_bin_grow(struct kpool_bin *bin, struct kpool_chain *chain, struct kpool_request *req,
		    gfp_t gfp)
{
	const struct kpool_cache *cache = bin->cache;
	gfp_t no_reclaim = kpool_gfp_optional(gfp) & ~__GFP_KSWAPD_RECLAIM;

	/*
	 * Wide blocks cost less for each object, but are too much for a cache that is
	 * still small. They also empty less often, which under a limit means eviction.
	 */
	if (cache->wide_bytes && !kpool_limit(cache->pool) &&
	    /* Read without the lock: either size will do. */
	    data_race(bin->nr_objects) * cache->stride >= 2 * cache->wide_bytes &&
	    add_block(bin, chain, req, cache->wide_bytes, no_reclaim))
		return true;
	return add_block(bin, chain, req, cache->block_bytes, gfp);
}

static void free_block(struct kpool *pool, struct kpool_block *block)
{
	size_t cost = kpool_block_cost(block->bytes);
	struct page *page = virt_to_page(block->base);
	unsigned int i;

	trace_kpool_block_free(pool, block->base, cost);
	for (i = 0; i < block->bytes >> PAGE_SHIFT; i++)
		kpool_page_clear(page + i);
	kpool_pages_free(page, block->bytes, pool->memcg);
	kfree(block);
	kpool_count(pool, KPOOL_OTHER_BLOCKS, -1);
	kpool_uncharge(pool, cost);
}

static void free_block_rcu(struct kpool_deferred *deferred)
{
	struct kpool_block *block = container_of(deferred, struct kpool_block, deferred);
	size_t cost = kpool_block_cost(block->bytes);
	struct kpool *pool = block->pool;

	rcu_read_lock();
	free_block(pool, block);
	kpool_defer_done(pool, cost, false);
	rcu_read_unlock();
}

/*
 * Of the @count entries from *@entry on, move those at the start that are in
 * @block to its free list, but at most @most. They are linked already. Returns
 * how many, which is 0 if the first is plainly free already, or its link corrupt.
 */
static __always_inline unsigned int put_run(struct kpool_block *block, void **entry,
					    unsigned int count, unsigned int most)
{
	void *head = *entry, *next = head, *tail = NULL, *base = block->base;
	unsigned long bytes = block->bytes;
	unsigned int n = 0;

	if (block->nr_free && block->head == head)
		return 0;
	most = min3(most, count, block->nr_objects - block->nr_free);
	for (; n < most && (unsigned long)(next - base) < bytes; n++) {
		void *this = next;

		/* The last entry's link is unset. */
		if (unlikely(!__kpool_link_read(this, &next)) && n + 1 < count)
			break;
		tail = this;
	}
	if (!n)
		return 0;

	if (block->nr_free) {
		__kpool_link_write(tail, block->head);
	} else {
		/* The tail gets no link, and under init_on_free must not keep its old contents. */
		__kpool_write_nocheck(tail, 0);
		block->tail = tail;
	}
	block->head = head;
	block->nr_free += n;
	*entry = next;
	return n;
}

/* The block of @entry, or NULL if it is not one of @cache's. */
static __always_inline struct kpool_block *block_of(struct kpool_cache *cache, const void *entry)
{
	struct kpool_block *block = kpool_small_block(entry);

	return block && block->bin->cache == cache ? block : NULL;
}

/*
 * Return the list of @count objects that starts at @entry, each to its own
 * block. Blocks that empty stay, so that no free waits for the page allocator.
 * If these may be the last of a destroyed cache or pool, the caller is within
 * rcu_read_lock().
 */
void kpool_bins_put(struct kpool_cache *cache, void *entry, unsigned int count)
{
	struct kpool_block *block = block_of(cache, entry);
	bool trim = false;

	while (block) {
		struct kpool_bin *bin = block->bin;
		int work = KPOOL_HOLD_WORK;
		unsigned long flags;
		size_t emptied = 0;

		spin_lock_irqsave(&bin->lock, flags);
		do {
			unsigned int n = put_run(block, &entry, count, work);

			if (n && block->nr_free == block->nr_objects) {
				list_move(&block->list, &bin->empty);
				emptied += kpool_block_cost(block->bytes);
			} else if (n && block->nr_free == n) {
				list_move_tail(&block->list, &bin->partial);
			}
			bin->nr_free += n;
			count -= n;
			work -= n + KPOOL_BLOCK_WORK;
			block = n && count ? block_of(cache, entry) : NULL;
		} while (block && block->bin == bin && work > 0);
		if (emptied) {
			kpool_cache_activate(cache);
			trim |= kpool_idle_add(cache->pool, emptied);
		}
		spin_unlock_irqrestore(&bin->lock, flags);
	}

	if (count)
		kpool_report_corrupt(cache, entry);
	if (trim)
		kpool_start_timer(cache->pool, KPOOL_NOW);
}

/* Give empty blocks back to the kernel, oldest first, until they come to @goal bytes. */
size_t kpool_bin_free_empty(struct kpool_bin *bin, size_t goal)
{
	struct kpool *pool = bin->cache->pool;
	size_t cost, freed;

	/* Read without the lock: a block that empties just now can stay. */
	for (freed = 0; freed < goal && !data_race(list_empty(&bin->empty)); freed += cost) {
		struct kpool_block *block;
		unsigned long flags;

		spin_lock_irqsave(&bin->lock, flags);
		block = list_last_entry(&bin->empty, struct kpool_block, list);
		cost = list_empty(&bin->empty) ? 0 : kpool_block_cost(block->bytes);
		if (cost) {
			list_del(&block->list);
			bin->nr_blocks--;
			bin->nr_objects -= block->nr_objects;
			bin->nr_free -= block->nr_objects;
			kpool_idle_sub(pool, cost);
		}
		spin_unlock_irqrestore(&bin->lock, flags);

		if (cost && bin->cache->typesafe) {
			block->pool = pool;
			kpool_defer_block(pool, cost, &block->deferred, free_block_rcu);
		} else if (cost) {
			free_block(pool, block);
		}
	}
	return freed;
}
