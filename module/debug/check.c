// SPDX-License-Identifier: GPL-2.0-only
/*
 * The invariant checker: every free object is on exactly one list, each count
 * matches its list, and the bytes held are the sum of the blocks.
 */
#include <linux/xarray.h>

#include "cache/bin.h"
#include "debug/check.h"

struct kpool_checker {
	struct kpool *pool;
	struct xarray seen;	/* free objects, by address */
	size_t held, idle;
	unsigned long spares;
	int faults;
};

static bool holds(struct kpool_checker *c, bool truth, const char *claim)
{
	if (!truth) {
		pr_err("kpool: %s: invariant broken: %s\n", c->pool->name, claim);
		c->faults++;
	}
	return truth;
}

/* Walk @count objects of @class from @object, all in @only if it is given. Returns the last. */
static void *check_list(struct kpool_checker *c, unsigned int class, void *object,
			unsigned int count, struct kpool_block *only)
{
	while (count--) {
		struct page *page = kpool_small_page(object);
		struct kpool_block *block = page ? kpool_page_block(page) : NULL;

		if (!holds(c, block && block->bin->pool == c->pool && block->bin->class == class &&
			   (!only || block == only), "a free object is in a block of its list") ||
		    !holds(c, !((object - block->base) % kpool_classes[class].size),
			   "a free object starts on a boundary") ||
		    !holds(c, xa_insert(&c->seen, (unsigned long)object / 8, xa_mk_value(0),
					GFP_KERNEL) != -EBUSY, "a free object is listed once"))
			return NULL;
		if (count && !holds(c, kpool_link_read(object, &object), "a link is valid"))
			return NULL;
	}
	return object;
}

/* Each block on @list has from @least to @most free objects. Returns how many blocks. */
static unsigned long check_blocks(struct kpool_checker *c, struct kpool_bin *bin,
				  struct list_head *list, unsigned int least, unsigned int most,
				  unsigned long *free)
{
	struct kpool_block *block;
	unsigned long blocks = 0;

	list_for_each_entry(block, list, list) {
		holds(c, block->bin == bin && page_to_nid(virt_to_page(block->base)) == bin->node,
		      "a block is in its own node's bin");
		if (holds(c, block->free >= least && block->free <= most,
			  "a block is on the list for its fullness") && block->free)
			holds(c, check_list(c, bin->class, block->head, block->free, block) ==
			      block->tail, "a block's list ends at its tail");
		*free += block->free;
		blocks++;
		cond_resched();
	}
	return blocks;
}

static void check_bin(struct kpool_checker *c, struct kpool_bin *bin)
{
	unsigned int objects = kpool_classes[bin->class].objects;
	unsigned long free = 0, empty, blocks;

	empty = check_blocks(c, bin, &bin->empty, objects, objects, &free);
	blocks = empty + check_blocks(c, bin, &bin->partial, 1, objects - 1, &free) +
		 check_blocks(c, bin, &bin->full, 0, 0, &free);
	holds(c, blocks == bin->blocks && empty == bin->nr_empty && free == bin->free,
	      "a bin's counts match its lists");
	c->held += blocks * kpool_bin_cost(bin->class);
	c->idle += empty * kpool_bin_cost(bin->class);
}

static void check_cpu(struct kpool_checker *c, struct kpool_cpu *cpu)
{
	unsigned int class, claimed = 0, pages = 0;
	struct page *page;

	for (class = 0; class < c->pool->nr_classes; class++) {
		struct __kpool_cache *cache = &cpu->caches[class];
		unsigned int length = cache->cap - cache->room;
		void *last, *end = cache->head;

		claimed += cache->cap * kpool_classes[class].size + !!cache->nr_remote;
		holds(c, !cache->busy, "no list is busy");
		if (!holds(c, cache->room <= cache->cap, "a list has no more room than its cap"))
			continue;
		last = check_list(c, class, cache->head, length, NULL);
		if (last && (!length || kpool_link_read(last, &end)))
			holds(c, end == __kpool_map.end, "a CPU's list is as long as it says");
		else
			holds(c, false, "a CPU's list is whole");
		check_list(c, class, cache->remote, cache->nr_remote, NULL);
	}
	for (page = cpu->spares.head; page; page = kpool_page_owner(page))
		pages++;
	holds(c, pages == cpu->spares.cap - cpu->spares.room, "a CPU's spare pages are counted");
	holds(c, claimed + cpu->spares.cap * PAGE_SIZE == atomic_read(&cpu->claimed),
	      "a CPU's claim is the sum of its caps");
	c->held += pages * PAGE_SIZE;
}

static void check_spares(struct kpool_checker *c, struct list_head *list)
{
	struct page *page;

	list_for_each_entry(page, list, lru) {
		c->held += page_private(page) & PAGE_MASK;
		c->idle += page_private(page) & PAGE_MASK;
		c->spares++;
	}
}

static void check_totals(struct kpool_checker *c)
{
	struct kpool *pool = c->pool;
	size_t headers = kpool_held(pool) - c->held - kpool_counter(pool, KPOOL_LARGE_BYTES) -
			 kpool_counter(pool, KPOOL_ARENA_BYTES);

	holds(c, c->idle == atomic_long_read(&pool->idle), "idle bytes equal the empty blocks");
	/* A debug pool's red zones and quarantine are in no counter. */
	if (pool->debug)
		return;
	holds(c, headers <= KPOOL_MAX_ALIGN * kpool_counter(pool, KPOOL_LARGE_OBJECTS),
	      "held bytes equal the blocks");
	holds(c, c->spares == kpool_counter(pool, KPOOL_IDLE_BLOCKS), "spare blocks are counted");
}

int kpool_check(struct kpool *pool)
{
	struct kpool_checker c = { .pool = pool };
	unsigned int class;
	int id;

	xa_init(&c.seen);
	mutex_lock(&pool->drain_lock);
	for_each_node(id) {
		for (class = 0; class < pool->nr_classes; class++)
			check_bin(&c, kpool_bin(pool, id, class));
		check_spares(&c, &pool->nodes[id]->spare_pages);
		check_spares(&c, &pool->nodes[id]->spare_runs);
	}
	for_each_possible_cpu(id)
		check_cpu(&c, per_cpu_ptr(pool->cpus, id));
	check_totals(&c);
	mutex_unlock(&pool->drain_lock);
	xa_destroy(&c.seen);
	return c.faults;
}
EXPORT_SYMBOL_GPL(kpool_check);
