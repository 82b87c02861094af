// SPDX-License-Identifier: GPL-2.0-only
/* Freeing: push the object on this CPU's list for its cache, or look up what else it is. */
#include "cache/idle.h"
#include "cache/pcp.h"
#include "cache/cache.h"
#include "pool/pool.h"
#include "pool/route.h"

/* Report what is untrue in @call, given that @p is the object that @info describes. */
static __always_inline void check_call(const void *p, struct kpool_free_call call,
				       const struct kpool_block_info *info)
{
	struct kpool_cache *typed = kpool_owner_cache(info);
	struct kpool *owner = kpool_owner_pool(info);
	const char *fault = kpool_typed_free_fault(typed, call.pool, call.cache);

	if (unlikely(fault))
		kpool_misuse(owner, "%s: object %p of %s, freed by %pS", fault, p,
			     typed ? typed->name : "no cache", (void *)call.caller);
	else if (unlikely(call.pool && call.pool->debug))	/* @owner is an ordinary pool */
		kpool_misuse(call.pool,
			     "freed to the wrong pool: %zu-byte object %p of %s, freed by %pS",
			     call.size, p, owner->account.name, (void *)call.caller);
}

/* The lookup does not know @p, so it is NULL, a guarded object, or a mistake. */
static __always_inline void free_unknown(const void *p, struct kpool_free_call call)
{
	if (!ZERO_OR_NULL_PTR(p) && !kpool_guard_free(p, call))
		kpool_misuse(call.cache ? call.cache->pool : call.pool ?: kpool_default,
			     "free of %p, which is no live object, by %pS", p, (void *)call.caller);
}

/* Free @p, whatever it is. @page is its kpool_direct_page(). */
static __always_inline void free_any_kind(const void *p, struct page *page,
					  struct kpool_free_call call)
{
	struct kpool_block_info info;

	if (ZERO_OR_NULL_PTR(p))
		return;

	switch (kpool_lookup_in(p, page, &info)) {
	case KPOOL_ADDRESS_SMALL:
		check_call(p, call, &info);
		kpool_pcp_free(kpool_page_block(page)->bin, (void *)p);
		break;
	case KPOOL_ADDRESS_LARGE:
		if (kpool_typed_deferred(kpool_owner_cache(&info), p)) {
			kpool_misuse(kpool_owner_pool(&info), "double free of object %p, by %pS", p,
				     (void *)call.caller);
			break;
		}
		check_call(p, call, &info);
		debug_check_no_locks_freed(p, info.capacity);
		if (kpool_owner_cache(&info))
			kpool_typed_free_large((void *)p, info);
		else if (kpool_idle_may_keep(info.flags))
			kpool_idle_put(info.owner, (void *)p, info.held,
				       kpool_idle_scrub((void *)p, info.held, 0));
		else
			kpool_raw_free(info.owner, (void *)p, &info);
		break;
	default:
		free_unknown(p, call);
	}
}

/* Free @p, if it is a plain large object of a size that CPUs keep. */
static __always_inline bool push_large(const void *p, struct page *page)
{
	size_t bytes;

	if (__KPOOL_CHECKED || want_init_on_free() || offset_in_page(p) ||
	    !kpool_idle_may_push(page, KPOOL_BLOCK_OBJECT, 0, &bytes))
		return false;
	kpool_idle_push(kpool_page_owner(page), page, (void *)p, bytes, 0);
	return true;
}

/* Push @p on this CPU's list for its cache, if it is a small object that needs no more. */
static __always_inline bool push_small(const void *p, struct page *page)
{
	if (!kpool_page_is_local(page, &kpool_page_kinds.entry_first))
		return false;
	kpool_object_freed(kpool_page_block(page)->bin->cache, p);
	return __kpool_pcp_push(kpool_page_pcp(page), (void *)p);
}

/* free_named() checks the pool or cache that a call names. free_plain() has none to check. */
static noinline void free_plain(const void *p, struct page *page, unsigned long caller)
{
	free_any_kind(p, page, (struct kpool_free_call){ .caller = caller });
}

static noinline void free_named(struct kpool_cache *cache, const void *p, struct kpool *pool,
				size_t size, unsigned long caller)
{
	free_any_kind(p, kpool_direct_page(p),
		      (struct kpool_free_call){ pool, size, cache, caller });
}

/* kpool_free(), in the name of @caller, and without its fast paths. */
void kpool_free_slow(const void *p, unsigned long caller)
{
	free_plain(p, kpool_direct_page(p), caller);
}

void kpool_free(const void *p)
{
	struct page *page = kpool_direct_page(p);

	if (unlikely(!push_small(p, page)) && !push_large(p, page))
		free_plain(p, page, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free);

bool kpool_owns(const void *p)
{
	struct kpool_block_info info;
	size_t size;

	return !ZERO_OR_NULL_PTR(p) && (kpool_lookup(p, &info) != KPOOL_ADDRESS_UNKNOWN ||
					!kpool_guard_find(p, NULL, &size, 0));
}
EXPORT_SYMBOL_GPL(kpool_owns);

void kpool_free_any(const void *p)
{
	if (push_small(p, kpool_direct_page(p)))
		return;
	if (kpool_owns(p))
		kpool_free_slow(p, _RET_IP_);
	else
		kvfree(p);
}
EXPORT_SYMBOL_GPL(kpool_free_any);

/*
 * Only inline code trusts the size. Where the kernel has checkers, this pushes @p
 * only if its page has the list for @size, so that a mistake is reported.
 */
void (kpool_free_sized)(struct kpool *pool, const void *p, size_t size)
{
	struct page *page = unlikely(pool->debug) ? NULL : kpool_direct_page(p);

	if (__KPOOL_CHECKED && page && kpool_page_is_small(page) &&
	    (!kpool_class_serves(pool, size, 0) ||
	     kpool_page_pcp(page) != __kpool_class_pcp(&pool->head, size)))
		page = NULL;
	if (unlikely(!push_small(p, page)) && !push_large(p, page))
		free_named(NULL, p, pool, size, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free_sized);

void kpool_cache_free(struct kpool_cache *cache, const void *p)
{
	struct page *page = kpool_direct_page(p);

	if (likely(kpool_page_is_local(page, cache->page_kinds) &&
		   kpool_page_pcp(page) == cache->head.pcp)) {
		kpool_object_freed(kpool_page_block(page)->bin->cache, p);
		if (likely(__kpool_pcp_push(cache->head.pcp, (void *)p + cache->head.entry_offset)))
			return;
	}
	free_named(cache, p, NULL, 0, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_cache_free);

void kpool_free_sensitive(const void *p)
{
	struct kpool_free_call call = { .caller = _RET_IP_, .wipe = true };
	struct kpool_block_info info;
	struct kpool_cache *typed;
	size_t from, size;

	if (!kpool_describe(p, &info)) {
		free_unknown(p, call);
		return;
	}
	/* A small object's first word gets the link, and in a double free has one. */
	from = info.flags & KPOOL_BLOCK_OBJECT ? 0 : sizeof(long);
	typed = kpool_owner_cache(&info);
	size = typed ? typed->size : info.capacity;
	if (typed && typed->head.entry_offset) {
		kpool_misuse(typed->pool, "%s: object %p of %s, freed by %pS", KPOOL_FAULT_WIPE, p,
			     typed->name, (void *)call.caller);
	} else if (size > from) {
		kpool_unpoison(p, size);
		memzero_explicit((void *)p + from, size - from);
	}
	kpool_free_slow(p, call.caller);
}
EXPORT_SYMBOL_GPL(kpool_free_sensitive);

/* The object that @head lies in. */
static const void *object_of(const void *head)
{
	struct kpool_block *block = kpool_small_block(head);
	const void *p = PTR_ALIGN_DOWN(head, 8);
	struct kpool_block_info info;

	if (block)
		return head - (unsigned int)(head - block->base) % block->bin->cache->stride;

	/* The lookup knows a large object only by its start, which is not far back. */
	for (; head - p < __KPOOL_RCU_OFFSET_MAX; p -= 8)
		if (kpool_lookup(p, &info) == KPOOL_ADDRESS_LARGE)
			return p;
	return head;	/* its header has been damaged since, and the free will report that */
}

static void free_object(struct kpool_deferred *head)
{
	const void *p = object_of(head);
	struct kpool_block_info info;
	struct kpool *pool = kpool_describe(p, &info) ? kpool_owner_pool(&info) : NULL;

	/* This object may be all that keeps a destroyed pool alive. */
	rcu_read_lock();
	kpool_free(p);
	if (pool)
		kpool_defer_done(pool, info.held, !(info.flags & KPOOL_BLOCK_OBJECT));
	rcu_read_unlock();
}

static void free_big_object(struct kpool_deferred *head)
{
	kpool_defer(head, free_object, KPOOL_NOW);
}

/* @head, the rcu_head in @p, becomes the deferred call. */
void __kpool_free_rcu(const void *p, void *head)
{
	struct kpool_free_call call = { .caller = _RET_IP_, .rcu = true };
	struct kpool_block_info info;

	BUILD_BUG_ON(sizeof(struct kpool_deferred) > sizeof(struct rcu_head));
	/* A guarded object waits by its record, so that a second free is noticed. */
	if (!kpool_describe(p, &info)) {
		free_unknown(p, call);
		return;
	}
	kpool_defer_begin(kpool_owner_pool(&info), info.held, !(info.flags & KPOOL_BLOCK_OBJECT));
	kpool_defer_rcu(head, info.held > KPOOL_RIPE_BYTES ? free_big_object : free_object,
			info.held);
}
EXPORT_SYMBOL_GPL(__kpool_free_rcu);
