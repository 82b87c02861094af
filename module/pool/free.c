// SPDX-License-Identifier: GPL-2.0-only
/* Freeing: push the object on this CPU's list for its cache, or look up what else it is. */
#include "cache/idle.h"
#include "cache/typed.h"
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
			     size, p, owner->account.name, (void *)caller);
}

/* @p is a guarded object, or else a mistake. */
static noinline void free_unknown(const void *p, struct kpool *pool, size_t size,
				  struct kpool_cache *cache, unsigned long caller)
{
	if (!kpool_guard_free(p, (struct kpool_free_call){ pool, size, cache, caller }))
		kpool_misuse(cache ? cache->pool : pool ?: kpool_default,
			     "free of %p, which is no live object, by %pS", p, (void *)caller);
}

/* Keep the block of a large object that has been freed, for the next one. */
static noinline void keep_block(struct kpool *pool, void *block, size_t bytes)
{
	if (want_init_on_free()) {
		kpool_unpoison(block, bytes);
		memset(block, 0, bytes);
	}
	kpool_poison_freed(block, bytes);
	kpool_idle_put(pool, block, bytes, want_init_on_free() ? KPOOL_BLOCK_CLEAR : 0);
}

/* Free @p, if it is a plain large object of a size that CPUs keep. */
static __always_inline bool push_large(const void *p)
{
	struct page *page = kpool_direct_page(p);
	struct kpool *pool;
	size_t bytes;

	if (__KPOOL_CHECKED || kpool_kasan_tags() || want_init_on_free() || !page ||
	    offset_in_page(p) || kpool_page_kind(page) != KPOOL_PAGE_RAW)
		return false;
	/* Any other flag is left in the low bits. */
	bytes = page_private(page) ^ (KPOOL_BLOCK_OBJECT | KPOOL_BLOCK_PAGES);
	if (offset_in_page(bytes) || bytes > KPOOL_IDLE_PCP_MAX)
		return false;

	pool = kpool_page_owner(page);
	if (unlikely(!kpool_idle_push(pool, page, bytes, 0, true))) {
		kpool_count_large(pool, -1, bytes);
		keep_block(pool, (void *)p, bytes);
	}
	return true;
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
		kpool_count_large(owner, -1, info.capacity);
		if (typed)
			kpool_typed_free_large((void *)p);
		else if (kpool_idle_may_keep(info.flags) && owner->head.max_small)
			keep_block(owner, (void *)p, info.held);
		else
			kpool_raw_free(owner, (void *)p, &info);
		break;
	default:
		free_unknown(p, pool, size, cache, caller);
	}
}

static noinline void free_any_kind(const void *p, unsigned long caller)
{
	look_up_and_free(p, NULL, 0, NULL, caller);
}

/* All of kpool_free(), for when its fast path has not served. */
noinline void kpool_free_slow(const void *p, unsigned long caller)
{
	if (!push_large(p))
		free_any_kind(p, caller);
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

/*
 * A sized free that does not trust the size. Where the kernel has checkers, it
 * pushes @p only if its page has the list for @size, so that a mistake is reported.
 */
static __always_inline void free_careful(struct kpool *pool, const void *p, size_t size)
{
	struct page *page = kpool_local_page(p, &kpool_page_kinds.entry_first);

	if (__KPOOL_CHECKED && page && kpool_page_pcp(page) != __kpool_class_pcp(&pool->head, size))
		page = NULL;
	if (unlikely(!page || !kpool_push(page, p)))
		free_sized_slow(pool, p, size, _RET_IP_);
}

void __kpool_free_careful(const void *p, struct kpool *pool, size_t size)
{
	free_careful(pool, p, size);
}
EXPORT_SYMBOL_GPL(__kpool_free_careful);

static noinline void free_sized_large(struct kpool *pool, const void *p, size_t size,
				      unsigned long caller)
{
	if (pool->debug || !push_large(p))
		free_sized_slow(pool, p, size, caller);
}

void (kpool_free_sized)(struct kpool *pool, const void *p, size_t size)
{
	if (unlikely(!kpool_class_serves(pool, size, 0)))
		free_sized_large(pool, p, size, _RET_IP_);
	else if (unlikely(data_race(pool->head.careful)))	/* see kpool_note_misplaced() */
		free_careful(pool, p, size);
	else if (unlikely(ZERO_OR_NULL_PTR(p)) ||
		 unlikely(!__kpool_pcp_push(__kpool_class_pcp(&pool->head, size), (void *)p)))
		free_sized_slow(pool, p, size, _RET_IP_);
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
