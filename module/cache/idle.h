/* SPDX-License-Identifier: GPL-2.0-only */
/* Empty arena blocks, kept for the next arena. */
#ifndef KPOOL_SPARE_H
#define KPOOL_SPARE_H

#include "block/block.h"

/* What one CPU keeps, if its budget allows. */
#define KPOOL_CPU_SPARES	(SZ_128K / PAGE_SIZE)

/* Take a page from this CPU's list, and label it as an arena's block after @previous. */
static __always_inline void *kpool_spare_pop(struct kpool *pool, void *previous, unsigned int tag)
{
	struct __kpool_cache __percpu *spares = &pool->cpus->spares;
	struct page *page;

	if (!__kpool_cache_enter(spares))
		return NULL;
	page = raw_cpu_read(spares->head);
	if (likely(page)) {
		raw_cpu_write(spares->head, kpool_page_owner(page));
		raw_cpu_inc(spares->room);
	}
	__kpool_cache_leave(spares);
	if (unlikely(!page))
		return NULL;

	kpool_page_label(page, KPOOL_PLAIN_MARK, previous, PAGE_SIZE | tag | KPOOL_TAG_PAGES);
	return __kpool_not_null(page_address(page));
}

/* Put a one-page block on this CPU's list, if it is of this node and there is room. */
static __always_inline bool kpool_spare_push(struct kpool *pool, struct page *page)
{
	struct __kpool_cache __percpu *spares = &pool->cpus->spares;
	bool room;

	if (page_to_nid(page) != numa_mem_id() || !__kpool_cache_enter(spares))
		return false;
	room = raw_cpu_read(spares->room);
	if (likely(room)) {
		kpool_page_label(page, NULL, raw_cpu_read(spares->head), PAGE_SIZE);
		raw_cpu_write(spares->head, page);
		raw_cpu_dec(spares->room);
	}
	__kpool_cache_leave(spares);
	return room;
}

bool kpool_spare_wanted(struct kpool *pool, size_t bytes);
void *kpool_spare_get(struct kpool *pool, struct kpool_label *label);
bool kpool_spare_put(struct kpool *pool, void *block, const struct kpool_label *label);
void kpool_spare_drain(struct kpool *pool);
void kpool_spare_drain_dead(struct kpool *pool, unsigned int cpu);
void kpool_spare_release(struct kpool *pool);

#endif /* KPOOL_SPARE_H */
