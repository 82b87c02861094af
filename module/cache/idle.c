// SPDX-License-Identifier: GPL-2.0-only
/*
 * Empty arena blocks, kept for the next arena.
 *
 * Each CPU keeps a few single pages, under the rules of a level-two list and
 * out of the same budget, linked through their labels. The rest wait on their
 * node's lists, through page->lru, and share the pool's allowance of idle
 * memory with level two.
 */
#include "cache/class.h"
#include "cache/idle.h"

/* Blocks come back in the order that they are next wanted, so a match is near the head. */
#define KPOOL_SPARE_SEARCH	32

static size_t spare_bytes(struct page *page)
{
	return page_private(page) & PAGE_MASK;
}

static struct list_head *spare_list(struct kpool_node *node, size_t bytes)
{
	return bytes == PAGE_SIZE ? &node->spare_pages : &node->spare_runs;
}

static struct page *take_listed(struct kpool *pool, size_t bytes)
{
	struct kpool_node *node = pool->nodes[numa_mem_id()];
	struct list_head *list = spare_list(node, bytes);
	struct page *page, *found = NULL;
	unsigned int tries = 0;
	unsigned long flags;

	/* A stale answer costs at most a new block. */
	if (data_race(list_empty(list)))
		return NULL;

	spin_lock_irqsave(&node->lock, flags);
	list_for_each_entry(page, list, lru) {
		if (spare_bytes(page) == bytes) {
			list_del(&page->lru);
			kpool_idle_sub(pool, bytes);
			found = page;
			break;
		}
		if (++tries == KPOOL_SPARE_SEARCH)
			break;
	}
	spin_unlock_irqrestore(&node->lock, flags);
	return found;
}

/* Find a block of exactly @label->held bytes, and give it that label. */
void *kpool_spare_get(struct kpool *pool, struct kpool_label *label)
{
	struct page *page;
	void *block;

	label->capacity = label->held;
	block = label->held == PAGE_SIZE ? kpool_spare_pop(pool, label->owner, label->tag) : NULL;
	if (block)
		return block;

	page = take_listed(pool, label->held);
	if (!page)
		return NULL;
	kpool_count(pool, KPOOL_IDLE_BLOCKS, -1);
	kpool_block_label(page, label);
	return page_address(page);
}

/* Give this CPU's list its share of the budget, if it has none. */
static void open_list(struct kpool *pool)
{
	unsigned int cap = min_t(size_t, KPOOL_CPU_SPARES, kpool_cpu_budget(pool) / 2 / PAGE_SIZE);
	struct kpool_cpu *cpu;

	if (!cap || !READ_ONCE(pool->idle_max) || !__kpool_cache_enter(&pool->cpus->spares))
		return;
	cpu = this_cpu_ptr(pool->cpus);
	if (!cpu->spares.cap) {
		atomic_add(cap * PAGE_SIZE, &cpu->claimed);
		WRITE_ONCE(cpu->spares.room, cap);
		WRITE_ONCE(cpu->spares.cap, cap);
	}
	__kpool_cache_leave(&pool->cpus->spares);
}

/* Whether kpool_spare_put() is likely to keep a block of @bytes. */
bool kpool_spare_wanted(struct kpool *pool, size_t bytes)
{
	if (bytes == PAGE_SIZE) {
		if (!this_cpu_read(pool->cpus->spares.cap))
			open_list(pool);
		if (this_cpu_read(pool->cpus->spares.room))
			return true;
	}
	return atomic_long_read(&pool->idle) + bytes <= READ_ONCE(pool->idle_max);
}

/* Keep a block of whole pages, if there is room. The caller is within rcu_read_lock(). */
bool kpool_spare_put(struct kpool *pool, void *block, const struct kpool_label *label)
{
	struct page *page = virt_to_page(block);
	struct kpool_node *node = pool->nodes[page_to_nid(page)];
	unsigned long flags;

	if (label->held == PAGE_SIZE && kpool_spare_push(pool, page))
		return true;
	if (!kpool_idle_add(pool, label->held))
		return false;

	kpool_count(pool, KPOOL_IDLE_BLOCKS, 1);
	spin_lock_irqsave(&node->lock, flags);
	list_add(&page->lru, spare_list(node, label->held));
	spin_unlock_irqrestore(&node->lock, flags);
	return true;
}

static void release(struct kpool *pool, struct page *page)
{
	struct kpool_label label = { .held = spare_bytes(page), .tag = KPOOL_TAG_PAGES };

	kpool_block_free(pool, page_address(page), &label);
}

static struct page *close_list(struct kpool_cpu *cpu)
{
	struct page *pages = cpu->spares.head;

	atomic_sub(cpu->spares.cap * PAGE_SIZE, &cpu->claimed);
	cpu->spares.head = NULL;
	WRITE_ONCE(cpu->spares.room, 0);
	WRITE_ONCE(cpu->spares.cap, 0);
	return pages;
}

static void release_list(struct kpool *pool, struct page *page)
{
	struct page *next;

	for (; page; page = next) {
		next = kpool_page_owner(page);
		release(pool, page);
	}
}

/* Give this CPU's pages back to the kernel, unless the caller has interrupted their list. */
void kpool_spare_drain(struct kpool *pool)
{
	struct page *pages;

	if (!this_cpu_read(pool->cpus->spares.cap) || !__kpool_cache_enter(&pool->cpus->spares))
		return;
	pages = close_list(this_cpu_ptr(pool->cpus));
	__kpool_cache_leave(&pool->cpus->spares);
	release_list(pool, pages);
}

/* The same for a CPU that is offline, and that the caller keeps so. */
void kpool_spare_drain_dead(struct kpool *pool, unsigned int cpu)
{
	release_list(pool, close_list(per_cpu_ptr(pool->cpus, cpu)));
}

/* Give the nodes' spare blocks back to the kernel. */
void kpool_spare_release(struct kpool *pool)
{
	struct page *page, *next;
	unsigned long flags;
	LIST_HEAD(pages);
	int nid;

	for_each_node(nid) {
		struct kpool_node *node = pool->nodes[nid];

		spin_lock_irqsave(&node->lock, flags);
		list_splice_init(&node->spare_pages, &pages);
		list_splice_init(&node->spare_runs, &pages);
		spin_unlock_irqrestore(&node->lock, flags);
	}
	list_for_each_entry_safe(page, next, &pages, lru) {
		kpool_idle_sub(pool, spare_bytes(page));
		kpool_count(pool, KPOOL_IDLE_BLOCKS, -1);
		release(pool, page);
	}
}
