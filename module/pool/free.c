// SPDX-License-Identifier: GPL-2.0-only
/* kpool_free(): push the object on this CPU's list for its cache, or look up what else it is. */
#include "block/lookup.h"
#include "cache/class.h"
#include "cache/pcp.h"
#include "pool/debug.h"
#include "pool/route.h"

/* A sized free named @pool, and @p is of @owner, an ordinary pool. Only a debug pool objects. */
static __always_inline void check_owner(struct kpool *pool, struct kpool *owner, const void *p,
					size_t size, unsigned long caller)
{
	if (unlikely(pool && pool->debug))
		kpool_misuse(pool,
			     "freed to the wrong pool: %zu-byte object %p of %s, freed by %pS",
			     size, p, owner->name, (void *)caller);
}

/* Free anything. @pool and @size are what a sized free was told; any other passes NULL and 0. */
noinline void kpool_free_slow(struct kpool *pool, const void *p, size_t size, unsigned long caller)
{
	struct kpool_block_info info;

	if (ZERO_OR_NULL_PTR(p))
		return;

	switch (kpool_lookup(p, &info)) {
	case KPOOL_ADDRESS_SMALL:
		check_owner(pool, info.bin->cache->pool, p, size, caller);
		kpool_pcp_free(info.bin, (void *)p);
		break;
	case KPOOL_ADDRESS_LARGE:
		check_owner(pool, info.owner, p, size, caller);
		kpool_count(info.owner, KPOOL_LARGE_OBJECTS, -1);
		kpool_count(info.owner, KPOOL_LARGE_BYTES, -(long)info.capacity);
		kpool_raw_free(info.owner, (void *)p, &info);
		break;
	default:
		if (!kpool_guard_free(p, pool, size, caller))
			kpool_misuse(pool ?: kpool_default,
				     "free of %p, which is no live object, by %pS", p,
				     (void *)caller);
	}
}

static __always_inline bool push(struct page *page, const void *p)
{
	kpool_poison_small(page, p);
	return __kpool_pcp_push(kpool_page_pcp(page), (void *)p);
}

void kpool_free(const void *p)
{
	struct page *page = kpool_local_page(p, &kpool_page_kinds.plain);

	if (unlikely(!page || !push(page, p)))
		kpool_free_slow(NULL, p, 0, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free);

/* A sized free that trusts nothing, and pushes @p only if its page has the list for @size. */
static noinline void free_careful(struct kpool *pool, const void *p, size_t size,
				  unsigned long caller)
{
	struct page *page = kpool_local_page(p, &kpool_page_kinds.plain);

	if (!page || kpool_page_pcp(page) != kpool_class_pcp(pool, size) || !push(page, p))
		kpool_free_slow(pool, p, size, caller);
}

void (kpool_free_sized)(struct kpool *pool, const void *p, size_t size)
{
	if (unlikely(ZERO_OR_NULL_PTR(p) || !kpool_class_serves(pool, size, 0)))
		kpool_free_slow(pool, p, size, _RET_IP_);
	else if (unlikely(data_race(pool->head.careful)) ||	/* see kpool_note_misplaced() */
		 unlikely(!__kpool_pcp_push(kpool_class_pcp(pool, size), (void *)p)))
		free_careful(pool, p, size, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free_sized);

/* Free an arena's block that is not kept for reuse. The caller is within rcu_read_lock(). */
void kpool_free_arena_block(struct kpool *pool, void *block, const struct kpool_block_info *info,
			    unsigned long caller)
{
	if (unlikely(info->flags & KPOOL_BLOCK_GUARDED))
		kpool_guard_free_block(block, caller);
	else
		kpool_raw_free(pool, block, info);
}
