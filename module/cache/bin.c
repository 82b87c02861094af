// SPDX-License-Identifier: GPL-2.0-only
/*
 * The part of a cache that CPUs share: its blocks on one node.
 *
 * Each block lists its own free objects, so it knows when it is empty and can
 * go back to the kernel. Objects behind a corrupt link are abandoned: they
 * count as live from then on, and their blocks are never freed.
 */
#include "block/defer.h"
#include "cache/bin.h"
#include "trace.h"

void kpool_report_corrupt(struct kpool_cache *cache, const void *entry)
{
	kpool_misuse(cache->pool,
		     "corrupt free list at %u-byte object %p: written after free, or freed twice",
		     cache->size ?: cache->stride, entry - cache->head.entry_offset);
}

static void chain_append(struct kpool_chain *chain, void *head, void *tail, unsigned int count)
{
	if (chain->count)
		kpool_link_write(chain->tail, head);
	else
		chain->head = head;
	chain->tail = tail;
	chain->count += count;
}

/* Move free objects from @block to @chain. Returns the entry whose link is corrupt, if any. */
static void *take_from_block(struct kpool_block *block, struct kpool_chain *chain)
{
	unsigned int i, count = chain->max - chain->count;
	void *last = NULL, *next = block->head;

	if (block->nr_free <= count) {
		chain_append(chain, block->head, block->tail, block->nr_free);
		block->nr_free = 0;
		return NULL;
	}

	for (i = 0; i < count; i++) {
		last = next;
		if (!kpool_link_read(last, &next)) {
			block->nr_free = 0;
			return last;
		}
	}
	chain_append(chain, block->head, last, count);
	block->head = next;
	block->nr_free -= count;
	return NULL;
}

/* Move free objects to @chain from the blocks that @bin has, the partly used ones first. */
void kpool_bin_take(struct kpool_bin *bin, struct kpool_chain *chain)
{
	struct kpool_block *block;
	void *corrupt = NULL;
	unsigned long flags;

	/* Read without the lock: a stale answer costs at most a new block. */
	if (!data_race(bin->nr_free))
		return;

	spin_lock_irqsave(&bin->lock, flags);
	while (chain->count < chain->max && bin->nr_free && !corrupt) {
		if (list_empty(&bin->partial)) {
			list_move(bin->empty.next, &bin->partial);
			bin->nr_empty--;
			kpool_idle_unreserve(bin->cache->pool, kpool_block_cost(bin->cache));
		}
		block = list_first_entry(&bin->partial, struct kpool_block, list);
		bin->nr_free -= block->nr_free;
		corrupt = take_from_block(block, chain);
		bin->nr_free += block->nr_free;
		if (!block->nr_free)
			list_move(&block->list, &bin->full);
	}
	spin_unlock_irqrestore(&bin->lock, flags);

	if (corrupt)
		kpool_report_corrupt(bin->cache, corrupt);
}

static const u32 *page_kind(const struct kpool_bin *bin)
{
	const struct kpool_node_kinds *kinds = bin->cache->page_kinds;

	if (bin->cache->wipe_on_free)
		return &kpool_page_kinds.wiped;
	return nr_node_ids > 1 ? &kinds->node[bin->node] : &kinds->only_node;
}

/* Cut the new pages at @page into free objects. */
static void init_block(struct kpool_block *block, struct page *page, struct kpool_bin *bin)
{
	const struct kpool_cache *cache = bin->cache;
	unsigned int i, stride = cache->stride;
	void *entry;

	block->bin = bin;
	block->base = page_address(page);
	block->head = block->base + cache->head.entry_offset;
	block->tail = block->head + (cache->block_objects - 1) * stride;
	block->nr_free = cache->block_objects;
	kpool_map_extend(block->base, cache->block_bytes);

	for (i = 0; i < cache->block_bytes >> PAGE_SHIFT; i++)
		kpool_page_set(page + i, page_kind(bin), (void __force *)cache->head.pcp,
			       (unsigned long)block);
	for (i = 0; cache->ctor && i < cache->block_objects; i++)
		cache->ctor(block->base + i * stride);
	for (entry = block->head; entry != block->tail; entry += stride)
		kpool_link_write(entry, entry + stride);
	kpool_poison(block->base, cache->block_bytes, KPOOL_POISON_REDZONE);
}

/*
 * Get one new block with @gfp, on @bin's node if it can be had there, and move
 * objects from it to @chain. Nothing is locked while the kernel allocates, so
 * no other caller waits for this one.
 */
bool kpool_bin_grow(struct kpool_bin *bin, struct kpool_chain *chain, struct kpool_request *req,
		    gfp_t gfp)
{
	struct kpool_cache *cache = bin->cache;
	size_t cost = kpool_block_cost(cache);
	struct kpool *pool = cache->pool;
	struct kpool_block *block;
	unsigned long flags;
	struct page *page;

	if (!kpool_charge(pool, cost, req))
		return false;
	block = kmalloc_node(sizeof(*block), kpool_gfp_metadata(gfp), bin->node);
	if (!block)
		goto uncharge;
	page = kpool_pages_alloc(bin->node, cache->block_bytes, gfp);
	if (!page)
		goto free_descriptor;

	bin = &cache->bins[page_to_nid(page)];
	init_block(block, page, bin);
	take_from_block(block, chain);

	spin_lock_irqsave(&bin->lock, flags);
	list_add(&block->list, block->nr_free ? &bin->partial : &bin->full);
	bin->nr_blocks++;
	bin->nr_free += block->nr_free;
	spin_unlock_irqrestore(&bin->lock, flags);

	kpool_update_peak(pool);
	trace_kpool_block_alloc(pool, page_address(page), cost);
	return true;

free_descriptor:
	kfree(block);
uncharge:
	kpool_uncharge(pool, cost);
	return false;
}

static void free_block(struct kpool_block *block)
{
	struct page *page = virt_to_page(block->base);
	struct kpool_cache *cache = block->bin->cache;
	unsigned int i;

	trace_kpool_block_free(cache->pool, block->base, kpool_block_cost(cache));
	for (i = 0; i < cache->block_bytes >> PAGE_SHIFT; i++)
		kpool_page_clear(page + i);
	kpool_pages_free(page, cache->block_bytes);
	kfree(block);
	kpool_uncharge(cache->pool, kpool_block_cost(cache));
}

static void free_block_rcu(struct rcu_head *rcu)
{
	struct kpool_block *block = container_of(rcu, struct kpool_block, rcu);
	struct kpool_cache *cache = block->bin->cache;

	rcu_read_lock();
	free_block(block);
	kpool_defer_done(cache->pool, kpool_block_cost(cache));
	rcu_read_unlock();
}

static void free_blocks(struct kpool_cache *cache, struct list_head *blocks)
{
	struct kpool_block *block, *next;

	list_for_each_entry_safe(block, next, blocks, list) {
		if (cache->typesafe)
			kpool_defer(cache->pool, kpool_block_cost(cache), &block->rcu,
				    free_block_rcu);
		else
			free_block(block);
	}
}

/*
 * Put @entry on its block's free list. A block that empties, and that the pool
 * has no room to keep, moves to @surplus. False if the object is plainly free
 * already.
 */
static bool put_in_block(struct kpool_cache *cache, struct kpool_block *block, void *entry,
			 struct list_head *surplus)
{
	unsigned int objects = cache->block_objects;
	struct kpool_bin *bin = block->bin;

	if (block->nr_free == objects || (block->nr_free && block->head == entry))
		return false;

	if (!block->nr_free) {
		/* The tail gets no link, and under init_on_free must not keep its old contents. */
		__kpool_write_nocheck(entry, 0);
		block->tail = entry;
		list_move_tail(&block->list, &bin->partial);
	} else {
		kpool_link_write(entry, block->head);
	}
	block->head = entry;
	bin->nr_free++;
	if (++block->nr_free < objects)
		return true;

	if (kpool_idle_reserve(cache->pool, kpool_block_cost(cache))) {
		list_move(&block->list, &bin->empty);
		bin->nr_empty++;
	} else {
		list_move(&block->list, surplus);
		bin->nr_blocks--;
		bin->nr_free -= objects;
	}
	return true;
}

/* The block of @entry, or NULL if it is not one of @cache's. */
static __always_inline struct kpool_block *block_of(struct kpool_cache *cache, const void *entry)
{
	struct kpool_block *block = kpool_small_block(entry);

	return block && block->bin->cache == cache ? block : NULL;
}

/*
 * Return the list of @count objects that starts at @entry, each to its own
 * block. If these may be the last of a destroyed cache or pool, the caller is
 * within rcu_read_lock().
 */
void kpool_bins_put(struct kpool_cache *cache, void *entry, unsigned int count)
{
	struct kpool_block *block = count ? block_of(cache, entry) : NULL;
	LIST_HEAD(surplus);

	while (block) {
		struct kpool_bin *bin = block->bin;
		unsigned int step = KPOOL_BIN_STEP;
		unsigned long flags;

		spin_lock_irqsave(&bin->lock, flags);
		do {
			void *next = NULL;

			if ((count > 1 && !kpool_link_read(entry, &next)) ||
			    !put_in_block(cache, block, entry, &surplus) || !--count) {
				block = NULL;
				break;
			}
			/* An entry on the same page is in the same block. */
			if (((unsigned long)entry ^ (unsigned long)next) & PAGE_MASK)
				block = block_of(cache, next);
			entry = next;
		} while (block && block->bin == bin && --step);
		spin_unlock_irqrestore(&bin->lock, flags);
	}

	if (count)
		kpool_report_corrupt(cache, entry);
	free_blocks(cache, &surplus);
}

/* Give the empty blocks back to the kernel. */
void kpool_bin_free_empty(struct kpool_bin *bin)
{
	struct kpool_cache *cache = bin->cache;
	unsigned long flags;
	LIST_HEAD(empty);

	/* Read without the lock: a block that empties just now can stay. */
	if (!data_race(bin->nr_empty))
		return;

	spin_lock_irqsave(&bin->lock, flags);
	list_splice_init(&bin->empty, &empty);
	bin->nr_blocks -= bin->nr_empty;
	bin->nr_free -= bin->nr_empty * cache->block_objects;
	kpool_idle_unreserve(cache->pool, bin->nr_empty * kpool_block_cost(cache));
	bin->nr_empty = 0;
	spin_unlock_irqrestore(&bin->lock, flags);

	free_blocks(cache, &empty);
}
