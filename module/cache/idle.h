/* SPDX-License-Identifier: GPL-2.0-only */
/* Idle raw blocks: pages that a large object or an arena has left, kept for the next. */
#ifndef KPOOL_CACHE_IDLE_H
#define KPOOL_CACHE_IDLE_H

#include "block/raw.h"

/* The largest block that a CPU keeps. */
#define KPOOL_IDLE_PCP_MAX	(KPOOL_IDLE_SIZES * PAGE_SIZE)

/* The per-CPU lists for @bytes, which is whole pages, and at most KPOOL_IDLE_PCP_MAX. */
static __always_inline struct __kpool_pcp __percpu *kpool_idle_pcp(struct kpool *pool, size_t bytes)
{
	return &pool->cpus->idle[(bytes >> PAGE_SHIFT) - 1];
}

/* Make the idle @bytes at @page a raw block with @owner and @flags. It is still poisoned. */
static __always_inline void *kpool_idle_reuse(struct page *page, size_t bytes, void *owner,
					      unsigned int flags)
{
	void *block = page_address(page);

	kpool_mark_uninit(block, bytes);
	/* An arena hands its bytes out as they are. */
	if (want_init_on_alloc(0) && (flags & KPOOL_BLOCK_ARENA) &&
	    !(page_private(page) & KPOOL_BLOCK_CLEAR)) {
		kpool_unpoison(block, bytes);
		memset_l(block, 0, bytes / sizeof(long));
		kpool_poison(block, bytes, KPOOL_POISON_FREED);
	}
	kpool_page_set(page, KPOOL_PAGE_RAW, owner, bytes | flags | KPOOL_BLOCK_PAGES);
	return __kpool_not_null(block);
}

/*
 * Take a block from this CPU's list for @bytes, and reuse it. With @count, this
 * counts it as a large object, which under the list's lock needs no atomic step.
 */
static __always_inline void *kpool_idle_pop(struct kpool *pool, size_t bytes, void *owner,
					    unsigned int flags, bool count)
{
	struct __kpool_pcp __percpu *pcp = kpool_idle_pcp(pool, bytes);
	struct page *page;

	if (!__kpool_pcp_trylock(pcp))
		return NULL;
	page = raw_cpu_read(pcp->head);
	if (unlikely(!page)) {
		__kpool_pcp_unlock(pcp);
		return NULL;
	}
	raw_cpu_write(pcp->head, kpool_page_owner(page));
	raw_cpu_inc(pcp->room);
	if (count)
		raw_cpu_inc(pcp->nr_large);
	__kpool_pcp_unlock(pcp);
	return kpool_idle_reuse(page, bytes, owner, flags);
}

/*
 * Put the block at @page on this CPU's list for @bytes, if it is of this node and
 * there is room. @flags is KPOOL_BLOCK_CLEAR or 0, and @count is as for a pop.
 * Once it is there, nothing may keep a destroyed pool alive.
 */
static __always_inline bool kpool_idle_push(struct kpool *pool, struct page *page, size_t bytes,
					    unsigned int flags, bool count)
{
	struct __kpool_pcp __percpu *pcp = kpool_idle_pcp(pool, bytes);

	if (unlikely(page_to_nid(page) != kpool_local_node()) || !__kpool_pcp_trylock(pcp))
		return false;
	if (unlikely(!raw_cpu_read(pcp->room))) {
		__kpool_pcp_unlock(pcp);
		return false;
	}
	kpool_page_set(page, NULL, raw_cpu_read(pcp->head), bytes | flags);
	raw_cpu_write(pcp->head, page);
	raw_cpu_dec(pcp->room);
	if (count)
		raw_cpu_dec(pcp->nr_large);
	__kpool_pcp_unlock(pcp);
	return true;
}

/* Whether a raw block with @flags may be kept once it is freed. */
static __always_inline bool kpool_idle_may_keep(unsigned int flags)
{
	flags &= KPOOL_BLOCK_PAGES | KPOOL_BLOCK_GUARDED | KPOOL_BLOCK_NO_REUSE | KPOOL_BLOCK_TYPED;
	return flags == KPOOL_BLOCK_PAGES;
}

/* How much more than @bytes an object's block may have, if it is reused or the object shrinks. */
static inline size_t kpool_idle_spare(size_t bytes)
{
	return bytes > KPOOL_IDLE_PCP_MAX ? bytes / 4 : 0;
}

void *kpool_idle_get(struct kpool *pool, struct kpool_block_info *info);
void kpool_idle_put(struct kpool *pool, void *block, size_t bytes, unsigned int flags);
void kpool_idle_drain(struct kpool *pool, unsigned int i);
void kpool_idle_drain_dead(struct kpool *pool, unsigned int cpu);
size_t kpool_idle_free(struct kpool *pool, int nid, size_t goal);

#endif /* KPOOL_CACHE_IDLE_H */
