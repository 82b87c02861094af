// SPDX-License-Identifier: GPL-2.0-only
/* Freeing: push the object on this CPU's list for its cache, or look up what else it is. */
#include "cache/typed.h"
#include "pool/debug.h"
#include "pool/free.h"

/*
 * In the three functions below, @pool and @size are what kpool_free_sized() was
 * told, and @cache what kpool_cache_free() was. Other frees give NULL and 0.
 */

/* Report what is untrue in the call, given that @p is of @owner, and of @typed if any. */
static __always_inline void check_call(const void *p, struct kpool *pool, size_t size,
				       struct kpool_cache *cache, unsigned long caller,
				       struct kpool *owner, struct kpool_cache *typed)
{
	const char *fault = kpool_typed_free_fault(typed, pool, cache);

	if (unlikely(fault))
		kpool_misuse(owner, "%s: object %p of %s, freed by %pS", fault, p,
			     typed ? typed->name : "no cache", (void *)caller);
	else if (unlikely(pool && pool->debug))		/* @owner is an ordinary pool */
		kpool_misuse(pool,
			     "freed to the wrong pool: %zu-byte object %p of %s, freed by %pS",
			     size, p, owner->name, (void *)caller);
}

/* @p is a guarded object, or else a mistake. */
static noinline void free_unknown(const void *p, struct kpool *pool, size_t size,
				  struct kpool_cache *cache, unsigned long caller)
{
	if (!kpool_guard_free(p, (struct kpool_free_call){ pool, size, cache, caller }))
		kpool_misuse(cache ? cache->pool : pool ?: kpool_default,
			     "free of %p, which is no live object, by %pS", p, (void *)caller);
}

/* Look @p up and free it, whatever it is. */
static __always_inline void look_up_and_free(const void *p, struct kpool *pool, size_t size,
					     struct kpool_cache *cache, unsigned long caller)
{
	struct kpool_block_info info;
	struct kpool_cache *typed;
	struct kpool *owner;

	if (ZERO_OR_NULL_PTR(p))
		return;

	switch (kpool_lookup(p, &info)) {
	case KPOOL_ADDRESS_SMALL:
		check_call(p, pool, size, cache, caller, info.bin->cache->pool,
			   kpool_if_typed(info.bin->cache));
		kpool_pcp_free(info.bin, (void *)p);
		break;
	case KPOOL_ADDRESS_LARGE:
		owner = kpool_large_pool(&info);
		typed = kpool_large_cache(&info);
		if (kpool_typed_deferred(typed, p)) {
			kpool_misuse(owner, "double free of object %p, by %pS", p, (void *)caller);
			break;
		}
		check_call(p, pool, size, cache, caller, owner, typed);
		debug_check_no_locks_freed(p, info.capacity);
		kpool_count(owner, KPOOL_LARGE_OBJECTS, -1);
		kpool_count(owner, KPOOL_LARGE_BYTES, -(long)info.capacity);
		if (typed)
			kpool_typed_free_large((void *)p);
		else
			kpool_raw_free(owner, (void *)p, &info);
		break;
	default:
		free_unknown(p, pool, size, cache, caller);
	}
}

/* All of kpool_free(), for when its fast path has not served. */
noinline void kpool_free_slow(const void *p, unsigned long caller)
{
	look_up_and_free(p, NULL, 0, NULL, caller);
}

static noinline void free_sized_slow(struct kpool *pool, const void *p, size_t size,
				     unsigned long caller)
{
	look_up_and_free(p, pool, size, NULL, caller);
}

static noinline void cache_free_slow(struct kpool_cache *cache, const void *p, unsigned long caller)
{
	look_up_and_free(p, NULL, 0, cache, caller);
}

void kpool_free(const void *p)
{
	if (!kpool_free_fast(p))
		kpool_free_slow(p, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free);

void kpool_free_any(const void *p)
{
	if (kpool_free_fast(p))
		return;
	if (kpool_owns(p))
		kpool_free_slow(p, _RET_IP_);
	else
		kvfree(p);
}
EXPORT_SYMBOL_GPL(kpool_free_any);

/* A sized free that trusts nothing, and pushes @p only if its page has the list for @size. */
static noinline void free_careful(struct kpool *pool, const void *p, size_t size,
				  unsigned long caller)
{
	struct page *page = kpool_local_page(p, &kpool_page_kinds.entry_first);

	if (!page || kpool_page_pcp(page) != kpool_class_pcp(pool, size) || !kpool_push(page, p))
		free_sized_slow(pool, p, size, caller);
}

void (kpool_free_sized)(struct kpool *pool, const void *p, size_t size)
{
	if (unlikely(ZERO_OR_NULL_PTR(p) || !kpool_class_serves(pool, size, 0)))
		free_sized_slow(pool, p, size, _RET_IP_);
	else if (unlikely(data_race(pool->head.careful)) ||	/* see kpool_note_misplaced() */
		 unlikely(!__kpool_pcp_push(kpool_class_pcp(pool, size), (void *)p)))
		free_careful(pool, p, size, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free_sized);

void kpool_cache_free(struct kpool_cache *cache, const void *p)
{
	struct page *page = kpool_local_page(p, cache->page_kinds);

	if (likely(page && kpool_page_pcp(page) == cache->head.pcp)) {
		kpool_page_object_freed(page, p);
		if (likely(__kpool_pcp_push(cache->head.pcp, (void *)p + cache->head.entry_offset)))
			return;
	}
	cache_free_slow(cache, p, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_cache_free);

/* Free an arena's block that is not kept for reuse. The caller is within rcu_read_lock(). */
void kpool_free_arena_block(struct kpool *pool, void *block, const struct kpool_block_info *info,
			    unsigned long caller)
{
	debug_check_no_locks_freed(block, info->capacity);
	if (unlikely(info->flags & KPOOL_BLOCK_GUARDED))
		kpool_guard_free_block(block, caller);
	else
		kpool_raw_free(pool, block, info);
}
