// SPDX-License-Identifier: GPL-2.0-only
/*
 * Idle blocks: pages that an arena has given back, kept for the next arena.
 *
 * Each CPU keeps a few single pages, with the locking of a cache's per-CPU list
 * and out of the same budget. They are linked through the owner in struct page.
 * The rest wait on their node's lists, linked through page->lru, and share the
 * pool's allowance of idle memory with the caches' empty blocks.
 */
#include "cache/idle.h"
#include "cache/pcp.h"

/* What one CPU keeps, if its budget allows. */
#define KPOOL_PCP_IDLE_PAGES	(SZ_128K / PAGE_SIZE)
/* Blocks come back in the order that they are next wanted, so a match is near the head. */
#define KPOOL_IDLE_SEARCH	32

static size_t block_bytes(struct page *page)
{
	return page_private(page) & PAGE_MASK;
}

static struct list_head *node_list(struct kpool_node *node, size_t bytes)
{
	return bytes == PAGE_SIZE ? &node->idle_pages : &node->idle_runs;
}

static struct page *take_from_node(struct kpool *pool, size_t bytes)
{
	struct kpool_node *node = &pool->nodes[kpool_local_node()];
	struct list_head *list = node_list(node, bytes);
	struct page *page, *found = NULL;
	unsigned int tries = 0;

	/* Read without the lock: a stale answer costs at most a new block. */
	if (data_race(list_empty(list)))
		return NULL;

	scoped_guard(spinlock_irqsave, &node->lock) {
		list_for_each_entry(page, list, lru) {
			if (block_bytes(page) == bytes) {
				list_del(&page->lru);
				kpool_idle_unreserve(pool, bytes);
				found = page;
				break;
			}
			if (++tries == KPOOL_IDLE_SEARCH)
				break;
		}
	}
	return found;
}

/* Find a block of exactly @info->held bytes, and give it the owner and flags in @info. */
void *kpool_idle_get(struct kpool *pool, struct kpool_block_info *info)
{
	struct page *page;
	void *block;

	info->capacity = info->held;
	block = info->held == PAGE_SIZE ? kpool_idle_pop(pool, info->owner, info->flags) : NULL;
	if (block)
		return block;

	page = take_from_node(pool, info->held);
	if (!page)
		return NULL;
	kpool_count(pool, KPOOL_IDLE_BLOCKS, -1);
	kpool_raw_set_info(page, info);
	return page_address(page);
}

/* Give this CPU's list its share of the budget, if it has none. */
static void open_list(struct kpool *pool)
{
	unsigned int cap = min_t(size_t, KPOOL_PCP_IDLE_PAGES,
				 kpool_pcp_budget(pool) / 2 / PAGE_SIZE);
	struct kpool_cpu *cpu;

	if (!cap || !READ_ONCE(pool->idle_max) || !__kpool_pcp_trylock(&pool->cpus->idle_pages))
		return;
	cpu = this_cpu_ptr(pool->cpus);
	if (!cpu->idle_pages.cap) {
		atomic_add(cap * PAGE_SIZE, &cpu->pcp_budget_used);
		WRITE_ONCE(cpu->idle_pages.room, cap);
		WRITE_ONCE(cpu->idle_pages.cap, cap);
	}
	__kpool_pcp_unlock(&pool->cpus->idle_pages);
	kpool_schedule_trim(pool);
}

/* Whether kpool_idle_put() is likely to keep a block of @bytes. */
bool kpool_idle_has_room(struct kpool *pool, size_t bytes)
{
	if (bytes == PAGE_SIZE) {
		if (!this_cpu_read(pool->cpus->idle_pages.cap))
			open_list(pool);
		if (this_cpu_read(pool->cpus->idle_pages.room))
			return true;
	}
	return atomic_long_read(&pool->idle_bytes) + bytes <= READ_ONCE(pool->idle_max);
}

/* Keep a block of whole pages, if there is room. The caller is within rcu_read_lock(). */
bool kpool_idle_put(struct kpool *pool, void *block, size_t bytes)
{
	struct page *page = virt_to_page(block);
	struct kpool_node *node = &pool->nodes[page_to_nid(page)];

	if (bytes == PAGE_SIZE && kpool_idle_push(pool, page))
		return true;
	if (!kpool_idle_reserve(pool, bytes))
		return false;

	kpool_count(pool, KPOOL_IDLE_BLOCKS, 1);
	scoped_guard(spinlock_irqsave, &node->lock)
		list_add(&page->lru, node_list(node, bytes));
	kpool_schedule_trim(pool);
	return true;
}

static void free_block(struct kpool *pool, struct page *page)
{
	struct kpool_block_info info = { .held = block_bytes(page), .flags = KPOOL_BLOCK_PAGES };

	kpool_raw_free(pool, page_address(page), &info);
}

static struct page *close_list(struct kpool_cpu *cpu)
{
	struct page *pages = cpu->idle_pages.head;

	atomic_sub(cpu->idle_pages.cap * PAGE_SIZE, &cpu->pcp_budget_used);
	cpu->idle_pages.head = NULL;
	WRITE_ONCE(cpu->idle_pages.room, 0);
	WRITE_ONCE(cpu->idle_pages.cap, 0);
	return pages;
}

static void free_list(struct kpool *pool, struct page *page)
{
	struct page *next;

	for (; page; page = next) {
		next = kpool_page_owner(page);
		free_block(pool, page);
	}
}

/* Give this CPU's pages back to the kernel, unless the caller has interrupted their list. */
void kpool_idle_drain(struct kpool *pool)
{
	struct page *pages;

	if (!this_cpu_read(pool->cpus->idle_pages.cap) ||
	    !__kpool_pcp_trylock(&pool->cpus->idle_pages))
		return;
	pages = close_list(this_cpu_ptr(pool->cpus));
	__kpool_pcp_unlock(&pool->cpus->idle_pages);
	free_list(pool, pages);
}

/* Give the pages of @cpu back to the kernel. It is offline, and the caller keeps it so. */
void kpool_idle_drain_dead(struct kpool *pool, unsigned int cpu)
{
	free_list(pool, close_list(per_cpu_ptr(pool->cpus, cpu)));
}

/* Give the nodes' idle blocks back to the kernel. */
void kpool_idle_free_nodes(struct kpool *pool)
{
	struct page *page, *next;
	LIST_HEAD(pages);
	int nid;

	for_each_node(nid) {
		struct kpool_node *node = &pool->nodes[nid];

		scoped_guard(spinlock_irqsave, &node->lock) {
			list_splice_init(&node->idle_pages, &pages);
			list_splice_init(&node->idle_runs, &pages);
		}
	}
	list_for_each_entry_safe(page, next, &pages, lru) {
		kpool_idle_unreserve(pool, block_bytes(page));
		kpool_count(pool, KPOOL_IDLE_BLOCKS, -1);
		free_block(pool, page);
	}
}
