// SPDX-License-Identifier: GPL-2.0-only
/* Resizing an object, within a level or from one to the other. */
#include "debug/guard.h"
#include "pool/large.h"
#include "pool/alloc.h"

struct kpool_old {
	struct kpool *pool;
	size_t capacity;
	bool may_stay;		/* it can serve the request where it is */
	bool should_stay;	/* and a new object would be no better */
};

/* Find out what @p is. False, after a report, if it is not a live object of @pool. */
static bool examine(struct kpool *pool, void *p, const struct kpool_request *req,
		    struct kpool_old *old)
{
	struct page *page = kpool_small_page(p);
	bool aligned = IS_ALIGNED((unsigned long)p, req->align);
	struct kpool_label label;
	int err = 0;

	if (page) {
		struct kpool_bin *bin = kpool_page_block(page)->bin;

		old->pool = bin->pool;
		old->capacity = kpool_classes[bin->class].size;
		old->may_stay = req->size <= old->capacity && aligned &&
				!(req->gfp & __KPOOL_UNCACHED_GFP);
		old->should_stay = old->may_stay && kpool_class_of(req->size) == bin->class;
	} else if (kpool_large_read(p, &label)) {
		old->pool = label.owner;
		old->capacity = label.capacity;
		old->may_stay = req->size <= old->capacity && aligned &&
				kpool_node_suits(p, req->gfp);
		old->should_stay = old->may_stay && !kpool_cacheable(pool, req->size, req->gfp) &&
				   kpool_block_cost(req->size, req->align) >= label.held;
	} else {
		/* A guarded object always moves, which exposes stale pointers to it. */
		err = kpool_guard_find(p, &old->pool, &old->capacity, req->caller);
	}

	if (err == -ENOENT)
		kpool_misuse(pool, "realloc of %p, which is no live object", p);
	else if (!err && old->pool != pool)
		kpool_misuse(pool, "realloc in the wrong pool: object %p is of %s", p,
			     old->pool->name);
	return !err && old->pool == pool;
}

static void *stay(void *p, const struct kpool_request *req, const struct kpool_old *old)
{
	/* The size no longer leads a sized free to this object's list. */
	if (!old->should_stay || !kpool_small_page(p))
		kpool_large_sized(old->pool, req->size);

	/* If it grows again, what it grows into must be clear. */
	kpool_unpoison(p, old->capacity);
	if (want_init_on_alloc(req->gfp) || want_init_on_free())
		memset(p + req->size, 0, old->capacity - req->size);
	kpool_expose(p, req->size, old->capacity);
	return p;
}

void *kpool_realloc(struct kpool *pool, void *p, size_t size, gfp_t gfp)
{
	struct kpool_request req = kpool_request(size, kpool_align_of(size), gfp, _RET_IP_);
	struct kpool_old old = {};
	void *moved;

	kpool_might_alloc(gfp);
	if (ZERO_OR_NULL_PTR(p))
		return kpool_alloc_slow(pool, size, gfp, _RET_IP_);
	if (!size) {
		kpool_free_slow(NULL, p, 0, _RET_IP_);
		return ZERO_SIZE_PTR;
	}

	if (!kpool_admit(pool, &req))
		return NULL;
	if (!examine(pool, p, &req, &old)) {
		kpool_failed(pool, &req, true);
		return NULL;
	}

	if (old.should_stay)
		return stay(p, &req, &old);

	/* To save memory by moving is not worth a call to the handler, or a failure. */
	moved = old.may_stay ? kpool_attempt(pool, &req) : kpool_serve(pool, &req);
	if (!moved)
		return old.may_stay ? stay(p, &req, &old) : NULL;

	kpool_unpoison(p, old.capacity);
	memcpy(moved, p, min(size, old.capacity));
	kpool_free_slow(NULL, p, 0, _RET_IP_);
	return moved;
}
EXPORT_SYMBOL_GPL(kpool_realloc);
