/* SPDX-License-Identifier: GPL-2.0-only */
/* Idle raw blocks: pages that a large object or an arena has left, kept for the next. */
#ifndef KPOOL_CACHE_IDLE_H
#define KPOOL_CACHE_IDLE_H

#include "block/raw.h"

/* The largest block that a CPU keeps. */
#define KPOOL_IDLE_PCP_MAX	(KPOOL_IDLE_SIZES * PAGE_SIZE)

void *kpool_idle_get(struct kpool *pool, struct kpool_block_info *info);
void kpool_idle_put(struct kpool *pool, void *block, size_t bytes, unsigned int flags);
void kpool_idle_bins_put(struct kpool_cache *cache, void *block, unsigned int count);
size_t kpool_idle_bin_free(struct kpool_bin *bin, size_t goal);

/* The per-CPU lists for @bytes, which is whole pages, and at most KPOOL_IDLE_PCP_MAX. */
static __always_inline struct __kpool_pcp __percpu *kpool_idle_pcp(struct kpool *pool, size_t bytes)
{
	return &pool->cpus->idle_pcp[(bytes >> PAGE_SHIFT) - 1];
}

/* As virt_to_page(), but faster, for a block that may be kept. */
static __always_inline struct page *kpool_idle_page(const void *block)
{
	return kpool_virt_to_page(block, (unsigned long)block - __kpool_mem.base);
}

/* Give the idle @block of @bytes its new @owner and @flags. It is still poisoned. */
static __always_inline void *kpool_idle_reuse(void *block, size_t bytes, void *owner,
					      unsigned int flags)
{
	struct page *page = kpool_idle_page(block);

	__kpool_write_nocheck(block, 0);	/* the link would give the secret away */
	kpool_mark_uninit(block, bytes);
	/* An arena hands its bytes out as they are. A clear block was zero but for that link. */
	if (want_init_on_alloc(0) && (flags & KPOOL_BLOCK_ARENA) &&
	    !(page_private(page) & KPOOL_BLOCK_CLEAR)) {
		kpool_unpoison(block, bytes);
		memset_l(block, 0, bytes / sizeof(long));
		kpool_poison(block, bytes, KPOOL_POISON_FREED);
	}
	kpool_page_owner(page) = owner;
	set_page_private(page, bytes | flags | KPOOL_BLOCK_PAGES);
	return block;
}

/* Take a block from this CPU's list for @bytes, and reuse it; or return NULL. */
static __always_inline void *kpool_idle_pop(struct kpool *pool, size_t bytes, void *owner,
					    unsigned int flags)
{
	void *block = __kpool_pcp_pop(kpool_idle_pcp(pool, bytes));

	return likely(block) ? kpool_idle_reuse(block, bytes, owner, flags) : NULL;
}

/* Whether the block at @page, of *@bytes, has just @flags and a size that CPUs keep. */
static __always_inline bool kpool_idle_may_push(struct page *page, unsigned int flags,
						unsigned int ignored, size_t *bytes)
{
	if (kpool_kasan_tags() || !page || kpool_page_kind(page) != KPOOL_PAGE_RAW)
		return false;
	/* This clears the expected flags. Any other leaves the size unaligned. */
	*bytes = (page_private(page) & ~(size_t)ignored) ^ (flags | KPOOL_BLOCK_PAGES);
	return !offset_in_page(*bytes) && *bytes <= KPOOL_IDLE_PCP_MAX;
}

/* As kpool_idle_put(), but inline, for a @block at @page of a size that CPUs keep. */
static __always_inline void kpool_idle_push(struct kpool *pool, struct page *page, void *block,
					    size_t bytes, unsigned int flags)
{
	set_page_private(page, bytes | flags);
	if (unlikely(page_to_nid(page) != kpool_local_node() ||
		     !__kpool_pcp_push(kpool_idle_pcp(pool, bytes), block)))
		kpool_idle_put(pool, block, bytes, flags);
}

/*
 * A @block of @bytes is about to be kept. Under init_on_free, clear it. If it is known to be
 * zero beyond its first @used bytes, that is worth doing for init_on_alloc too. Returns its flags.
 */
static __always_inline unsigned int kpool_idle_scrub(void *block, size_t bytes, size_t used)
{
	bool clear = want_init_on_free() || (want_init_on_alloc(0) && used);

	debug_check_no_locks_freed(block, bytes);
	if (clear) {
		kpool_unpoison(block, bytes);
		memset_l(block, 0, DIV_ROUND_UP(used ?: bytes, sizeof(long)));
	}
	kpool_poison_freed(block, bytes);
	return clear ? KPOOL_BLOCK_CLEAR : 0;
}

/* Whether a raw block with @flags may be kept once it is freed. */
static __always_inline bool kpool_idle_may_keep(unsigned int flags)
{
	flags &= KPOOL_BLOCK_PAGES | KPOOL_BLOCK_GUARDED | KPOOL_BLOCK_NO_REUSE | KPOOL_BLOCK_TYPED;
	return flags == KPOOL_BLOCK_PAGES && !kpool_kasan_tags();
}

/* How much more than @bytes an object's block may have, if it is reused or the object shrinks. */
static inline size_t kpool_idle_spare(size_t bytes)
{
	return bytes > KPOOL_IDLE_PCP_MAX ? bytes / 4 : 0;
}

#endif /* KPOOL_CACHE_IDLE_H */
