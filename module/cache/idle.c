// SPDX-License-Identifier: GPL-2.0-only
/*
 * Idle raw blocks: pages that a large object or an arena has left, kept for the
 * next.
 *
 * Each CPU keeps the smaller ones by size, with the locking of a cache's per-CPU
 * list and out of the same budget. They are linked through the owner in struct
 * page. The rest wait on their node's lists, linked through page->lru, and count
 * as idle bytes along with the caches' empty blocks.
 */
#include "cache/idle.h"
#include "cache/pcp.h"

/* Blocks come back in the order that they are next wanted, so a match is near the head. */
#define KPOOL_IDLE_SEARCH	32

static size_t block_bytes(struct page *page)
{
	return page_private(page) & PAGE_MASK;
}

static struct list_head *node_list(struct kpool_node *node, size_t bytes)
{
	unsigned int i = (bytes >> PAGE_SHIFT) - 1;

	if (i >= KPOOL_IDLE_SIZES)
		i = min(KPOOL_IDLE_SIZES + ilog2(i / KPOOL_IDLE_SIZES), KPOOL_IDLE_LISTS - 1);
	return &node->idle[i];
}

static void unlist(struct kpool *pool, struct kpool_node *node, struct page *page)
{
	list_del(&page->lru);
	WRITE_ONCE(node->nr_idle, node->nr_idle - 1);
	kpool_idle_sub(pool, block_bytes(page));
}

/* Take a block of @bytes, or up to @spare more. */
static struct page *take_from_node(struct kpool *pool, size_t bytes, size_t spare)
{
	struct kpool_node *node = &pool->nodes[kpool_local_node()];
	struct list_head *list = node_list(node, bytes);
	struct page *page, *found = NULL;
	unsigned int tries = 0;
	unsigned long flags;

	/* Read without the lock: a stale answer costs at most a new block. */
	if (data_race(list_empty(list)))
		return NULL;

	spin_lock_irqsave(&node->lock, flags);
	list_for_each_entry(page, list, lru) {
		if (block_bytes(page) - bytes <= spare) {
			unlist(pool, node, page);
			found = page;
			break;
		}
		if (++tries == KPOOL_IDLE_SEARCH)
			break;
	}
	spin_unlock_irqrestore(&node->lock, flags);
	return found;
}

/* Find a block of about @info->held bytes, and give it the owner and flags in @info. */
void *kpool_idle_get(struct kpool *pool, struct kpool_block_info *info)
{
	size_t bytes = info->held;
	struct page *page;
	void *block;
	bool exact;

	info->capacity = bytes;
	if (bytes <= KPOOL_IDLE_PCP_MAX) {
		block = kpool_idle_pop(pool, bytes, info->owner, info->flags, false);
		if (block)
			return block;
	}

	/* Under a limit, each byte counts. */
	exact = !(info->flags & KPOOL_BLOCK_OBJECT) || kpool_limit(pool);
	page = take_from_node(pool, bytes, exact ? 0 : kpool_idle_spare(bytes));
	if (!page)
		return NULL;
	info->held = block_bytes(page);
	info->capacity = info->held;
	return kpool_idle_reuse(page, info->held, info->owner, info->flags);
}

/* Let this CPU's list for @bytes hold one more, if there is budget for it. */
static bool raise_cap(struct kpool *pool, size_t bytes)
{
	struct __kpool_pcp __percpu *pcp = kpool_idle_pcp(pool, bytes);
	unsigned int more;

	if (!__kpool_pcp_trylock(pcp))
		return false;
	more = kpool_pcp_afford(pool, 1, bytes);
	if (more) {
		kpool_pcp_spend(this_cpu_ptr(pool->cpus), bytes);
		raw_cpu_inc(pcp->room);
		raw_cpu_inc(pcp->cap);
	}
	__kpool_pcp_unlock(pcp);
	return more;
}

static void put_on_node(struct kpool *pool, struct page *page)
{
	struct kpool_node *node = &pool->nodes[page_to_nid(page)];
	size_t bytes = block_bytes(page);
	unsigned long flags;
	bool trim;

	spin_lock_irqsave(&node->lock, flags);
	list_add(&page->lru, node_list(node, bytes));
	WRITE_ONCE(node->nr_idle, node->nr_idle + 1);
	trim = kpool_idle_add(pool, bytes);
	spin_unlock_irqrestore(&node->lock, flags);
	if (trim)
		kpool_trim_now(pool);
}

/* Keep a block of whole pages. @flags is as for kpool_idle_push(). */
void kpool_idle_put(struct kpool *pool, void *block, size_t bytes, unsigned int flags)
{
	struct page *page = virt_to_page(block);
	bool local = bytes <= KPOOL_IDLE_PCP_MAX && page_to_nid(page) == kpool_local_node();

	/* This block may be all that keeps a destroyed pool alive. */
	rcu_read_lock();
	if (local && !this_cpu_read(kpool_idle_pcp(pool, bytes)->room))
		local = raise_cap(pool, bytes);
	if (!local || !kpool_idle_push(pool, page, bytes, flags, false)) {
		set_page_private(page, bytes | flags);
		put_on_node(pool, page);
	}
	kpool_schedule_trim(pool);
	rcu_read_unlock();
}

static struct page *close_list(struct kpool_cpu *cpu, unsigned int i)
{
	struct __kpool_pcp *pcp = &cpu->idle[i];
	struct page *pages = pcp->head;

	kpool_pcp_spend(cpu, -(pcp->cap * (i + 1) * PAGE_SIZE));
	pcp->head = NULL;
	WRITE_ONCE(pcp->room, 0);
	WRITE_ONCE(pcp->cap, 0);
	return pages;
}

static void put_all_on_nodes(struct kpool *pool, struct page *page)
{
	struct page *next;

	for (; page; page = next) {
		next = kpool_page_owner(page);
		put_on_node(pool, page);
	}
}

/* Send this CPU's list @i to the nodes, unless the caller has interrupted a use of it. */
void kpool_idle_drain(struct kpool *pool, unsigned int i)
{
	struct __kpool_pcp __percpu *pcp = &pool->cpus->idle[i];
	struct page *pages;

	if (!this_cpu_read(pcp->cap) || !__kpool_pcp_trylock(pcp))
		return;
	pages = close_list(this_cpu_ptr(pool->cpus), i);
	__kpool_pcp_unlock(pcp);
	put_all_on_nodes(pool, pages);
}

/* Send the blocks of @cpu to their nodes. It is offline, and the caller keeps it so. */
void kpool_idle_drain_dead(struct kpool *pool, unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < KPOOL_IDLE_SIZES; i++)
		put_all_on_nodes(pool, close_list(per_cpu_ptr(pool->cpus, cpu), i));
}

/* Take the block that has been on @list for longest. */
static struct page *take_oldest(struct kpool *pool, struct kpool_node *node, struct list_head *list)
{
	struct page *page = NULL;
	unsigned long flags;

	/* Read without the lock: a block that arrives just now can stay. */
	if (data_race(list_empty(list)))
		return NULL;

	spin_lock_irqsave(&node->lock, flags);
	if (!list_empty(list)) {
		page = list_last_entry(list, struct page, lru);
		unlist(pool, node, page);
	}
	spin_unlock_irqrestore(&node->lock, flags);
	return page;
}

/* Give the blocks of node @nid back to the kernel, until they come to @goal. Returns the bytes. */
size_t kpool_idle_free(struct kpool *pool, int nid, size_t goal)
{
	struct kpool_block_info info = { .flags = KPOOL_BLOCK_PAGES };
	struct kpool_node *node = &pool->nodes[nid];
	struct page *page;
	size_t freed = 0;
	unsigned int i;

	for (i = 0; i < KPOOL_IDLE_LISTS; i++) {
		while (freed < goal && (page = take_oldest(pool, node, &node->idle[i]))) {
			info.held = block_bytes(page);
			freed += info.held;
			kpool_raw_free(pool, page_address(page), &info);
		}
	}
	return freed;
}
