// SPDX-License-Identifier: GPL-2.0-only
/*
 * Empty arena blocks, kept for the next arena.
 *
 * Each CPU has a slot for one page, which is all that a short-lived arena
 * needs. The rest wait on their node's lists, through page->lru, and share the
 * pool's allowance of idle memory with level two.
 */
#include "spare.h"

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
	struct page *page = NULL;

	if (label->held == PAGE_SIZE)
		page = xchg(&raw_cpu_ptr(pool->cpus)->spare, NULL);
	if (!page)
		page = take_listed(pool, label->held);
	if (!page)
		return NULL;

	kpool_count(pool, KPOOL_IDLE_BLOCKS, -1);
	label->capacity = label->held;
	label->tag |= KPOOL_TAG_PAGES;
	kpool_block_label(page, label);
	return page_address(page);
}

/* Keep a block of whole pages, if there is room. The caller is within rcu_read_lock(). */
bool kpool_spare_put(struct kpool *pool, void *block, const struct kpool_label *label)
{
	struct page *page = virt_to_page(block);
	struct kpool_node *node;
	unsigned long flags;

	if (!READ_ONCE(pool->idle_max))
		return false;

	if (label->held != PAGE_SIZE || page_to_nid(page) != numa_mem_id() ||
	    cmpxchg(&raw_cpu_ptr(pool->cpus)->spare, NULL, page)) {
		if (!kpool_idle_add(pool, label->held))
			return false;
		node = pool->nodes[page_to_nid(page)];
		spin_lock_irqsave(&node->lock, flags);
		list_add(&page->lru, spare_list(node, label->held));
		spin_unlock_irqrestore(&node->lock, flags);
	}
	kpool_count(pool, KPOOL_IDLE_BLOCKS, 1);
	return true;
}

static void release(struct kpool *pool, struct page *page)
{
	struct kpool_label label = { .held = spare_bytes(page), .tag = KPOOL_TAG_PAGES };

	kpool_count(pool, KPOOL_IDLE_BLOCKS, -1);
	kpool_block_free(pool, page_address(page), &label);
}

/* Give every spare block back to the kernel. Waits for no CPU. */
void kpool_spare_release(struct kpool *pool)
{
	struct page *page, *next;
	unsigned long flags;
	LIST_HEAD(pages);
	int cpu, nid;

	for_each_possible_cpu(cpu) {
		struct page **slot = &per_cpu_ptr(pool->cpus, cpu)->spare;

		page = READ_ONCE(*slot) ? xchg(slot, NULL) : NULL;
		if (page)
			release(pool, page);
	}

	if (!atomic_long_read(&pool->idle))
		return;
	for_each_node(nid) {
		struct kpool_node *node = pool->nodes[nid];

		spin_lock_irqsave(&node->lock, flags);
		list_splice_init(&node->spare_pages, &pages);
		list_splice_init(&node->spare_runs, &pages);
		spin_unlock_irqrestore(&node->lock, flags);
	}
	list_for_each_entry_safe(page, next, &pages, lru) {
		kpool_idle_sub(pool, spare_bytes(page));
		release(pool, page);
	}
}
