// SPDX-License-Identifier: GPL-2.0-only
/* Allocating and freeing: the fast paths, and the choice of a level for everything else. */
#include "guard.h"
#include "large.h"
#include "pool.h"

DEFINE_STATIC_KEY_FALSE(kpool_debugging);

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
	struct kpool_request req = KPOOL_REQUEST(size, kpool_align_of(size), gfp, caller);

	if (!kpool_admit(pool, &req))
		return NULL;
	return size ? kpool_serve(pool, &req) : ZERO_SIZE_PTR;
}

void *kpool_alloc(struct kpool *pool, size_t size, gfp_t gfp)
{
	unsigned int class;
	void *object;

	kpool_might_alloc(gfp);
	if (likely(kpool_cacheable(pool, size, gfp))) {
		class = kpool_class_of(size);
		if (likely(kpool_cache_pop(pool->caches + class, &object)))
			return kpool_small_prepare(object, class, size, gfp);
	}
	return kpool_alloc_slow(pool, size, gfp, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_alloc);

/* A debug pool that is given an ordinary pool's object. */
static void check_owner(struct kpool *pool, struct kpool *owner, const void *p, size_t size,
			unsigned long caller)
{
	if (unlikely(pool && pool->debug))
		kpool_misuse(pool, "freed to the wrong pool: %zu-byte object %p of %s, freed by %pS",
			     size, p, owner->name, (void *)caller);
}

/* @pool and @size are what a sized free was told; an unsized one passes NULL. */
noinline void kpool_free_slow(struct kpool *pool, const void *p, size_t size, unsigned long caller)
{
	struct kpool_label label;
	void *object = (void *)p;
	struct page *page;

	if (ZERO_OR_NULL_PTR(p))
		return;

	page = kpool_small_page(p);
	if (page) {
		check_owner(pool, kpool_page_block(page)->bin->pool, p, size, caller);
		kpool_small_free(page, object);
	} else if (kpool_large_read(p, &label)) {
		check_owner(pool, label.owner, p, size, caller);
		kpool_large_free(object, &label);
	} else if (!kpool_guard_free(p, pool, size, caller)) {
		kpool_misuse(pool ?: kpool_default, "free of %p, which is no live object, by %pS",
			     p, (void *)caller);
	}
}

static __always_inline bool push(const void *p)
{
	struct page *page;

	if (unlikely(!kpool_pushable(p, &page)))
		return false;
	kpool_small_poison(page, (void *)p);
	return kpool_cache_push(kpool_page_cache(page), (void *)p);
}

void kpool_free(const void *p)
{
	if (unlikely(!push(p)))
		kpool_free_slow(NULL, p, 0, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free);

void kpool_free_sized(struct kpool *pool, const void *p, size_t size)
{
	if (unlikely(ZERO_OR_NULL_PTR(p)))
		return;

	if (!static_branch_unlikely(&kpool_debugging) &&
	    likely(size - 1 < READ_ONCE(pool->sized_max))) {
		unsigned int class = kpool_class_of(size);

		kpool_shadow(p, kpool_classes[class].size, KPOOL_SHADOW_FREED);
		if (likely(kpool_cache_push(pool->caches + class, (void *)p)))
			return;
	}
	kpool_free_slow(pool, p, size, _RET_IP_);
}
EXPORT_SYMBOL_GPL(kpool_free_sized);
