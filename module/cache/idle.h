/* SPDX-License-Identifier: GPL-2.0-only */
/* Idle blocks: pages that an arena has given back, kept for the next arena. */
#ifndef KPOOL_CACHE_IDLE_H
#define KPOOL_CACHE_IDLE_H

#include "block/raw.h"

/* Take a page from this CPU's list, and make it a raw block with @owner and @flags. */
static __always_inline void *kpool_idle_pop(struct kpool *pool, void *owner, unsigned int flags)
{
	struct __kpool_pcp __percpu *pcp = &pool->cpus->idle_pages;
	struct page *page;

	if (!__kpool_pcp_trylock(pcp))
		return NULL;
	page = raw_cpu_read(pcp->head);
	if (likely(page)) {
		raw_cpu_write(pcp->head, kpool_page_owner(page));
		raw_cpu_inc(pcp->room);
	}
	__kpool_pcp_unlock(pcp);
	if (unlikely(!page))
		return NULL;

	kpool_page_set(page, KPOOL_PAGE_RAW, owner, PAGE_SIZE | flags | KPOOL_BLOCK_PAGES);
	return __kpool_not_null(page_address(page));
}

/* Put a one-page block on this CPU's list, if it is of this node and there is room. */
static __always_inline bool kpool_idle_push(struct kpool *pool, struct page *page)
{
	struct __kpool_pcp __percpu *pcp = &pool->cpus->idle_pages;
	bool room;

	if (page_to_nid(page) != kpool_local_node() || !__kpool_pcp_trylock(pcp))
		return false;
	room = raw_cpu_read(pcp->room);
	if (likely(room)) {
		kpool_page_set(page, NULL, raw_cpu_read(pcp->head), PAGE_SIZE);
		raw_cpu_write(pcp->head, page);
		raw_cpu_dec(pcp->room);
	}
	__kpool_pcp_unlock(pcp);
	return room;
}

bool kpool_idle_has_room(struct kpool *pool, size_t bytes);
void *kpool_idle_get(struct kpool *pool, struct kpool_block_info *info);
bool kpool_idle_put(struct kpool *pool, void *block, size_t bytes);
void kpool_idle_drain(struct kpool *pool);
void kpool_idle_drain_dead(struct kpool *pool, unsigned int cpu);
void kpool_idle_free_nodes(struct kpool *pool);

#endif /* KPOOL_CACHE_IDLE_H */
