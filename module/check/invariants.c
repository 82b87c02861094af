// SPDX-License-Identifier: GPL-2.0-only
/*
 * The invariant checker: every free object is on exactly one list, each count
 * matches its list, and the bytes held are the sum of the blocks.
 */
#include <linux/xarray.h>

#include "block/defer.h"
#include "cache/cache.h"
#include "cache/pcp.h"
#include "check/invariants.h"

struct kpool_checker {
	struct kpool *pool;
	struct xarray seen;	/* free objects, by address */
	size_t held, idle;	/* in caches' blocks; in the bins' idle blocks */
	size_t raw_bytes;	/* in idle raw blocks, wherever they are */
	unsigned long blocks, raw_blocks, typed_large;
	int faults;
};

struct kpool_bin_counts {
	unsigned long blocks, objects, free;
};

static bool holds(struct kpool_checker *c, bool truth, const char *claim)
{
	if (!truth) {
		pr_err("%s: invariant broken: %s\n", c->pool->account.name, claim);
		c->faults++;
	}
	return truth;
}

static bool is_entry_of(struct kpool_checker *c, struct kpool_cache *cache, void *entry,
			struct kpool_block *only)
{
	struct kpool_block *block = kpool_small_block(entry);
	struct page *page = kpool_direct_page(entry);

	if (cache->raw)
		return holds(c, page && !offset_in_page(entry) &&
			     (page_private(page) & ~KPOOL_BLOCK_CLEAR) == cache->stride,
			     "an idle block is on the list for its size");
	return holds(c, block && block->bin->cache == cache && (!only || block == only),
		     "a free object is in a block of its list") &&
	       holds(c, (entry - block->base) % cache->stride == cache->head.entry_offset,
		     "a free object starts on a boundary");
}

/* Walk @count entries of @cache from @entry, all in @only if it is given. Returns the last. */
static void *check_list(struct kpool_checker *c, struct kpool_cache *cache, void *entry,
			unsigned int count, struct kpool_block *only)
{
	while (count--) {
		if (!is_entry_of(c, cache, entry, only) ||
		    !holds(c, xa_insert(&c->seen, (unsigned long)entry / 8, xa_mk_value(0),
					GFP_KERNEL) != -EBUSY, "a free object is listed once"))
			return NULL;
		if (count && !holds(c, __kpool_link_read(entry, &entry), "a link is valid"))
			return NULL;
	}
	return entry;
}

/* Add the blocks on @list, which is one of @bin's, to the counts in @sum. */
static void check_blocks(struct kpool_checker *c, struct kpool_bin *bin, struct list_head *list,
			 struct kpool_bin_counts *sum)
{
	struct kpool_block *block;

	list_for_each_entry(block, list, list) {
		struct list_head *used = block->nr_free ? &bin->partial : &bin->full;
		bool empty = block->nr_free == block->nr_objects;

		holds(c, block->bin == bin && page_to_nid(virt_to_page(block->base)) == bin->node,
		      "a block is in its own node's bin");
		if (holds(c, block->nr_free <= block->nr_objects &&
			  list == (empty ? &bin->empty : used),
			  "a block is on the list for its fullness") && block->nr_free)
			holds(c, check_list(c, bin->cache, block->head, block->nr_free, block) ==
			      block->tail, "a block's list ends at its tail");
		sum->blocks++;
		c->blocks++;
		sum->objects += block->bytes / bin->cache->stride;
		sum->free += block->nr_free;
		c->held += kpool_block_cost(block->bytes);
		c->idle += empty ? kpool_block_cost(block->bytes) : 0;
		cond_resched();
	}
}

static void check_bin(struct kpool_checker *c, struct kpool_bin *bin)
{
	struct kpool_bin_counts sum = {};

	check_blocks(c, bin, &bin->empty, &sum);
	holds(c, bin->cache->active || !sum.blocks, "an empty block's cache is active");
	check_blocks(c, bin, &bin->partial, &sum);
	check_blocks(c, bin, &bin->full, &sum);
	holds(c, sum.blocks == bin->nr_blocks && sum.objects == bin->nr_objects &&
	      sum.free == bin->nr_free, "a bin's counts match its lists");
}

static void check_raw_bin(struct kpool_checker *c, struct kpool_bin *bin)
{
	unsigned long blocks = 0, bytes = 0;
	struct page *page;

	list_for_each_entry(page, &bin->empty, lru) {
		holds(c, page_to_nid(page) == bin->node, "a block is in its own node's bin");
		bytes += page_private(page) & PAGE_MASK;
		blocks++;
	}
	holds(c, blocks == bin->nr_free && bytes == bin->nr_objects, "idle blocks are counted");
	c->raw_blocks += blocks;
	c->raw_bytes += bytes;
	c->idle += bytes;
}

static void check_cpu(struct kpool_checker *c, int id)
{
	struct kpool_cpu *cpu = per_cpu_ptr(c->pool->cpus, id);
	unsigned int budget_used = 0;
	struct kpool_cache *cache;

	list_for_each_entry(cache, &c->pool->caches, list) {
		struct __kpool_pcp *pcp = per_cpu_ptr(cache->head.pcp, id);
		unsigned int length = pcp->cap - pcp->room;
		void *last, *end = pcp->head;

		budget_used += pcp->cap * cache->stride + !!pcp->nr_remote;
		holds(c, !pcp->locked, "no list is locked");
		holds(c, cache->active || !kpool_pcp_is_open(pcp), "a cache in use is active");
		if (!holds(c, pcp->room <= pcp->cap, "a list has no more room than its cap"))
			continue;
		last = check_list(c, cache, pcp->head, length, NULL);
		if (last && (!length || __kpool_link_read(last, &end)))
			holds(c, end == __kpool_mem.end, "a CPU's list is as long as it says");
		else
			holds(c, false, "a CPU's list is whole");
		check_list(c, cache, pcp->remote, pcp->nr_remote, NULL);
		if (cache->raw) {
			c->raw_blocks += length + pcp->nr_remote;
			c->raw_bytes += (length + pcp->nr_remote) * cache->stride;
		}
	}
	holds(c, budget_used == atomic_read(&cpu->pcp_budget_used),
	      "a CPU's used budget is the sum of its caps");
}

static void check_totals(struct kpool_checker *c)
{
	struct kpool *pool = c->pool;
	long raw_blocks = kpool_counter(pool, KPOOL_RAW_BLOCKS);
	long raw_bytes = kpool_counter(pool, KPOOL_RAW_BYTES);
	long large = raw_blocks - c->raw_blocks - kpool_counter(pool, KPOOL_ARENA_BLOCKS);
	long large_bytes = raw_bytes - c->raw_bytes - kpool_counter(pool, KPOOL_ARENA_BYTES);
	size_t headers = kpool_held(pool) - c->held - raw_bytes;

	holds(c, !kpool_deferred_bytes(pool), "deferred blocks are freed in the end");
	holds(c, large >= (long)c->typed_large, "the caches' large objects are among the pool's");
	holds(c, large ? large_bytes > 0 : !large_bytes, "only large objects have large bytes");
	holds(c, c->idle == kpool_idle_bytes(pool), "idle bytes equal the empty blocks");
	/* A debug pool's red zones and quarantine are in no counter. */
	if (pool->debug)
		return;
	holds(c, headers <= PAGE_SIZE * large, "held bytes equal the blocks");
	holds(c, kpool_counter(pool, KPOOL_OTHER_BLOCKS) == c->blocks, "blocks are counted");
}

/* Take flush_lock with no block deferred. */
static void lock_settled(struct kpool *pool)
{
	int tries = 10;

	for (;;) {
		kpool_defer_wait(pool, MAX_SCHEDULE_TIMEOUT);
		mutex_lock(&pool->flush_lock);
		if (!kpool_deferred_bytes(pool) || !--tries)
			return;
		mutex_unlock(&pool->flush_lock);
	}
}

int kpool_check(struct kpool *pool)
{
	struct kpool_checker c = { .pool = pool };
	struct kpool_cache *cache;
	int id;

	xa_init(&c.seen);
	lock_settled(pool);
	for_each_node(id)
		list_for_each_entry(cache, &pool->caches, list)
			(cache->raw ? check_raw_bin : check_bin)(&c, &cache->bins[id]);
	for_each_possible_cpu(id)
		check_cpu(&c, id);
	list_for_each_entry(cache, &pool->caches, list)
		c.typed_large += atomic_long_read(&cache->nr_large);
	check_totals(&c);
	mutex_unlock(&pool->flush_lock);
	xa_destroy(&c.seen);
	return c.faults;
}
EXPORT_SYMBOL_GPL(kpool_check);
