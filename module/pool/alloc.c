// SPDX-License-Identifier: GPL-2.0-only
/* Allocating and freeing: the fast paths, and the choice of a level for everything else. */
#include "debug/guard.h"
#include "pool/large.h"
#include "pool/alloc.h"

struct static_key_false __kpool_debugging = STATIC_KEY_FALSE_INIT;
EXPORT_SYMBOL_GPL(__kpool_debugging);

/* Try once, with no reclaim of the pool's own. */
void *kpool_attempt(struct kpool *pool, struct kpool_request *req)
{
	void *object;

	if (unlikely(pool->debug)) {
		struct kpool_label label = { .owner = pool, .tag = KPOOL_TAG_OBJECT };
		void *block;

		return kpool_guard_alloc(pool, req, req->size, &label, &block);
	}

	/*
	 * Level one stands behind level two: it needs less than a block, and may
	 * use the reserves. At the limit, though, the caches are emptied first.
	 */
	if (kpool_cacheable(pool, req->size, req->gfp) && !(req->gfp & __GFP_NOFAIL)) {
		object = kpool_small_alloc(pool, req);
		if (object || (req->over_limit && !req->round))
			return object;
	}
	return kpool_large_alloc(pool, req);
}

void *kpool_serve(struct kpool *pool, struct kpool_request *req)
{
	void *object;

	do
		object = kpool_attempt(pool, req);
	while (unlikely(!object) && kpool_retry(pool, req));
	return object;
}

noinline void *kpool_alloc_slow(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	struct kpool_request req = kpool_request(size, kpool_align_of(size), gfp, caller);

	if (!kpool_admit(pool, &req))
		return NULL;
	return size ? kpool_serve(pool, &req) : ZERO_SIZE_PTR;
}

/* For a size of 0, or above max_small. */
static noinline void *alloc_large(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	void *object = NULL;

	if (likely(size - 1 < INT_MAX && !(gfp & GFP_ZONEMASK) && !pool->debug))
		object = kpool_large_try(pool, size, gfp);
	return object ?: kpool_alloc_slow(pool, size, gfp, caller);
}

/* The fast path again, for when the object must be cleared, or the flags are otherwise odd. */
static noinline void *alloc_cleared(struct kpool *pool, size_t size, gfp_t gfp,
				    unsigned long caller)
{
	void *object;

	if (unlikely(size - 1 >= pool->max_small))
		return alloc_large(pool, size, gfp, caller);
	if (unlikely(gfp & __KPOOL_UNCACHED_GFP))
		return kpool_alloc_slow(pool, size, gfp, caller);

	object = __kpool_cache_pop(kpool_cache_of(pool, size));
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, caller);
	return kpool_small_prepare(object, size, true);
}

void *(kpool_alloc)(struct kpool *pool, size_t size, gfp_t gfp)
{
	void *object;

	kpool_might_alloc(gfp);
	if (want_init_on_alloc(0) || unlikely(gfp & (__GFP_ZERO | __KPOOL_UNCACHED_GFP)))
		return alloc_cleared(pool, size, gfp, _RET_IP_);
	if (unlikely(size - 1 >= pool->max_small))
		return alloc_large(pool, size, gfp, _RET_IP_);

	object = __kpool_cache_pop(kpool_cache_of(pool, size));
	if (unlikely(!object))
		return kpool_alloc_slow(pool, size, gfp, _RET_IP_);
	return kpool_small_prepare(object, size, false);
}
EXPORT_SYMBOL_GPL(kpool_alloc);

void *__kpool_bounded(void *object, size_t size)
{
	return object;
}
EXPORT_SYMBOL_GPL(__kpool_bounded);

/* Report a sized free that names a debug pool, if @p is an ordinary pool's. */
static noinline void check_owner(struct kpool *pool, const void *p, size_t size,
				 unsigned long caller)
{
	struct page *page = kpool_small_page(p);
	struct kpool_label label;
	struct kpool *owner;

	if (page)
		owner = kpool_page_block(page)->bin->pool;
	else if (kpool_large_read(p, &label))
		owner = label.owner;
	else
		return;
	kpool_misuse(pool, "freed to the wrong pool: %zu-byte object %p of %s, freed by %pS", size,
		     p, owner->name, (void *)caller);
}

/* @pool and @size are what a sized free was told; an unsized one passes NULL. */
noinline void kpool_free_slow(struct kpool *pool, const void *p, size_t size, unsigned long caller)
{
	struct page *page;

	if (ZERO_OR_NULL_PTR(p))
		return;
	if (unlikely(pool && pool->debug))
		check_owner(pool, p, size, caller);

	page = kpool_small_page(p);
	if (page)
		kpool_small_free(page, (void *)p);
	else if (!kpool_large_free((void *)p) && !kpool_guard_free(p, pool, size, caller))
		kpool_misuse(pool ?: kpool_default, "free of %p, which is no live object, by %pS",
			     p, (void *)caller);
}

static __always_inline bool push(struct page *page, const void *p)
{
	kpool_small_poison(page, (void *)p);
	return __kpool_cache_push(kpool_page_cache(page), (void *)p);
}

/* The fast path again, for a machine with several nodes, and a sized free that must look. */
static noinline void free_checked(struct kpool *pool, const void *p, size_t size,
				  unsigned long caller)
{
	struct page *page = kpool_local_page(p);

	if (!page || want_init_on_free() || (pool && pool->debug) || !push(page, p))
		kpool_free_slow(pool, p, size, caller);
}

void kpool_free(const void *p)
{
	struct page *page = kpool_pushable(p);

	if (unlikely(!page || !push(page, p)))
		free_checked(NULL, p, 0, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free);

void (kpool_free_sized)(struct kpool *pool, const void *p, size_t size)
{
	if (unlikely(ZERO_OR_NULL_PTR(p)))
		return;

	if (!static_branch_unlikely(&__kpool_debugging) &&
	    likely(size - 1 < data_race(pool->sized_max))) {	/* see kpool_large_sized() */
		kpool_shadow(p, kpool_classes[kpool_class_of(size)].size, KPOOL_SHADOW_FREED);
		if (likely(__kpool_cache_push(kpool_cache_of(pool, size), (void *)p)))
			return;
	}
	free_checked(pool, p, size, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free_sized);
