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
	size_t held, idle;
	unsigned long typed_large;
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

/* Walk @count entries of @cache from @entry, all in @only if it is given. Returns the last. */
static void *check_list(struct kpool_checker *c, struct kpool_cache *cache, void *entry,
			unsigned int count, struct kpool_block *only)
{
	while (count--) {
		struct kpool_block *block = kpool_small_block(entry);

		if (!holds(c, block && block->bin->cache == cache && (!only || block == only),
			   "a free object is in a block of its list") ||
		    !holds(c, (entry - block->base) % cache->stride == cache->head.entry_offset,
			   "a free object starts on a boundary") ||
		    !holds(c, xa_insert(&c->seen, (unsigned long)entry / 8, xa_mk_value(0),
					GFP_KERNEL) != -EBUSY, "a free object is listed once"))
			return NULL;
		if (count && !holds(c, kpool_link_read(entry, &entry), "a link is valid"))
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

/* Returns the budget that @pcp, a CPU's list of idle blocks of @bytes, uses. */
static unsigned int check_idle_list(struct kpool_checker *c, struct __kpool_pcp *pcp, size_t bytes)
{
	unsigned int blocks = 0;
	struct page *page;

	for (page = pcp->head; page; page = kpool_page_owner(page), blocks++)
		holds(c, (page_private(page) & PAGE_MASK) == bytes,
		      "an idle block is on the list for its size");
	holds(c, blocks == pcp->cap - pcp->room, "a CPU's idle blocks are counted");
	c->held += blocks * bytes;
	return pcp->cap * bytes;
}

static void check_cpu(struct kpool_checker *c, int id)
{
	struct kpool_cpu *cpu = per_cpu_ptr(c->pool->cpus, id);
	unsigned int i, budget_used = 0;
	struct kpool_cache *cache;

	kpool_for_each_cache(cache, c->pool) {
		struct __kpool_pcp *pcp = per_cpu_ptr(cache->head.pcp, id);
		unsigned int length = pcp->cap - pcp->room;
		void *last, *end = pcp->head;

		budget_used += pcp->cap * cache->stride + !!pcp->nr_remote;
		holds(c, !pcp->locked, "no list is locked");
		holds(c, cache->active || !kpool_pcp_is_open(pcp), "a cache in use is active");
		if (!holds(c, pcp->room <= pcp->cap, "a list has no more room than its cap"))
			continue;
		last = check_list(c, cache, pcp->head, length, NULL);
		if (last && (!length || kpool_link_read(last, &end)))
			holds(c, end == __kpool_map.end, "a CPU's list is as long as it says");
		else
			holds(c, false, "a CPU's list is whole");
		check_list(c, cache, pcp->remote, pcp->nr_remote, NULL);
	}
	for (i = 0; i < KPOOL_IDLE_SIZES; i++)
		budget_used += check_idle_list(c, &cpu->idle[i], (i + 1) * PAGE_SIZE);
	holds(c, budget_used == atomic_read(&cpu->pcp_budget_used),
	      "a CPU's used budget is the sum of its caps");
}

static void check_node(struct kpool_checker *c, struct kpool_node *node)
{
	unsigned long blocks = 0;
	struct page *page;
	unsigned int i;

	for (i = 0; i < KPOOL_IDLE_LISTS; i++) {
		list_for_each_entry(page, &node->idle[i], lru) {
			c->held += page_private(page) & PAGE_MASK;
			c->idle += page_private(page) & PAGE_MASK;
			blocks++;
		}
	}
	holds(c, blocks == node->nr_idle, "a node's idle blocks are counted");
}

static void check_totals(struct kpool_checker *c)
{
	struct kpool *pool = c->pool;
	size_t headers = kpool_held(pool) - c->held - kpool_counter(pool, KPOOL_LARGE_BYTES) -
			 kpool_counter(pool, KPOOL_ARENA_BYTES);

	holds(c, !kpool_deferred(pool), "deferred blocks are freed in the end");
	holds(c, c->typed_large <= kpool_counter(pool, KPOOL_LARGE_OBJECTS),
	      "the caches' large objects are among the pool's");
	holds(c, c->idle == kpool_idle_bytes(pool), "idle bytes equal the empty blocks");
	/* A debug pool's red zones and quarantine are in no counter. */
	if (pool->debug)
		return;
	holds(c, headers <= PAGE_SIZE * kpool_counter(pool, KPOOL_LARGE_OBJECTS),
	      "held bytes equal the blocks");
	holds(c, !kpool_counter(pool, KPOOL_IDLE_BLOCKS), "no block is counted as waiting");
}

/* Take flush_lock with no block deferred. */
static void lock_settled(struct kpool *pool)
{
	int tries = 10;

	for (;;) {
		kpool_defer_wait(pool, MAX_SCHEDULE_TIMEOUT);
		mutex_lock(&pool->flush_lock);
		if (!kpool_deferred(pool) || !--tries)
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
	for_each_node(id) {
		kpool_for_each_cache(cache, pool)
			check_bin(&c, &cache->bins[id]);
		check_node(&c, &pool->nodes[id]);
	}
	for_each_possible_cpu(id)
		check_cpu(&c, id);
	kpool_for_each_cache(cache, pool)
		c.typed_large += atomic_long_read(&cache->nr_large);
	check_totals(&c);
	mutex_unlock(&pool->flush_lock);
	xa_destroy(&c.seen);
	return c.faults;
}
EXPORT_SYMBOL_GPL(kpool_check);
