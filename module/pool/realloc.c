// SPDX-License-Identifier: GPL-2.0-only
/* Resizing an object, where it is or by moving it. */
#include "cache/bin.h"
#include "cache/idle.h"
#include "cache/cache.h"
#include "pool/pool.h"
#include "pool/route.h"

/* Find out what @p is. False, after a report, if it is not a live, untyped object of @pool. */
static bool examine(struct kpool *pool, void *p, unsigned long caller, struct kpool_block_info *old)
{
	struct kpool *owner = NULL;
	size_t size = 0;
	int err = 0;

	if (!kpool_describe(p, old)) {
		err = kpool_guard_find(p, &owner, &size, caller);
		*old = (struct kpool_block_info){ owner, kpool_guard_cost(size, 8), size,
						  KPOOL_BLOCK_GUARDED };
	}
	if (err == -ENOENT)
		kpool_misuse(pool, "realloc of %p, which is no live object", p);
	else if (kpool_owner_cache(old))
		kpool_misuse(pool, "realloc of a cache's object: %p of %s", p,
			     kpool_owner_cache(old)->name);
	else if (!err && old->owner != pool)
		kpool_misuse(pool, "realloc in the wrong pool: object %p is of %s", p,
			     kpool_owner_pool(old)->account.name);
	return !err && old->owner == pool;
}

static bool is_in_class(const struct kpool_block_info *old, size_t size)
{
	return !old->flags && kpool_class_size(size) == old->capacity;
}

/* @p has the room for @req where it is. Whether a new object would be no better. */
static bool should_stay(void *p, struct kpool_request *req, const struct kpool_block_info *old)
{
	size_t cost = kpool_raw_cost(req->size, req->align);

	/* A guarded object moves whenever it can, which exposes stale pointers to it. */
	if (!(old->flags & KPOOL_BLOCK_OBJECT))
		return kpool_class_serves(old->owner, 1, req->gfp) && is_in_class(old, req->size);
	if (!kpool_node_suits(req, p) || !IS_ALIGNED((unsigned long)p, req->align) ||
	    (req->size <= KPOOL_COSTLY && is_vmalloc_addr(p)) ||
	    kpool_class_serves(old->owner, req->size, req->gfp))
		return false;
	/*
	 * Each move must save a fixed share of the block, which bounds the copying. After a
	 * growth that is more than half, or an object near a power of two could move at every step.
	 */
	if (old->flags & KPOOL_BLOCK_GROWN)
		return req->size > old->held / 3;
	return cost + kpool_idle_spare(cost) >= old->held;
}

/* Clear what lies beyond @size. Whole pages remember that, so no step clears the same again. */
static void clear_spare(void *p, size_t size, const struct kpool_block_info *old)
{
	struct page *page = old->flags & KPOOL_BLOCK_PAGES ? kpool_raw_page(p) : NULL;
	size_t used = old->flags & KPOOL_BLOCK_RESIZED ? kpool_page_index(page) : old->capacity;

	if (used > size)
		memset(p + size, 0, used - size);
	if (page) {
		kpool_page_index(page) = size;
		set_page_private(page, page_private(page) | KPOOL_BLOCK_RESIZED);
	}
}

static void *resize_in_place(void *p, const struct kpool_request *req,
			     const struct kpool_block_info *old)
{
	if (old->flags & KPOOL_BLOCK_GUARDED) {
		kpool_guard_resize(p, req->size, KPOOL_BLOCK_OBJECT, req->caller);
		return p;
	}
	if (!is_in_class(old, req->size))
		kpool_note_misplaced(old->owner, req->size);

	/* If it grows again, what it grows into must be clear. */
	kpool_unpoison(p, old->capacity);
	if (want_init_on_alloc(req->gfp) || want_init_on_free()) {
		clear_spare(p, req->size, old);
	} else {
		/* Any byte may be written from now on. */
		if (old->flags & KPOOL_BLOCK_RESIZED)
			kpool_raw_page(p)->private &= ~KPOOL_BLOCK_RESIZED;
		kpool_mark_uninit(p + req->size, old->capacity - req->size);
	}
	kpool_unpoison_only(p, req->size, old->capacity);
	return p;
}

/* Make room under the limit for @room bytes, as for any request; or else take what it has left. */
static void *grow_at_limit(struct kpool *pool, struct kpool_request *req, size_t room)
{
	gfp_t gfp = req->gfp;
	void *p = NULL;
	long left;

	/* Spare room is no reason to pass the limit. */
	while (!p && req->at_limit && kpool_find_room(pool, req) && !(req->gfp & __GFP_NOFAIL))
		p = kpool_try_roomy_object(pool, req, room);
	req->gfp = gfp;
	req->stage = KPOOL_STAGE_LOCAL;

	left = (kpool_limit(pool) - kpool_held(pool)) & PAGE_MASK;
	if (!p && left >= (long)req->size)
		p = kpool_try_roomy_object(pool, req, min_t(size_t, room, left));
	return p;
}

/*
 * An object that grows by a small step will likely grow again, so it gets spare
 * room, or every page of growth would copy it all. That is a power of two, as from
 * krealloc(); but at most a quarter more under a limit, or of vmalloc memory.
 * Returns NULL if the step is not small, or the kernel has no such room at hand.
 */
static void *try_with_room(struct kpool *pool, struct kpool_request *req, size_t old_capacity)
{
	size_t size = req->size, room = size + size / 4, limit = kpool_limit(pool);
	void *p;

	if (size <= max(PAGE_SIZE, pool->head.max_small) || size / 2 >= old_capacity || pool->debug)
		return NULL;
	if (size <= PAGE_SIZE << KPOOL_MAX_ORDER)
		room = min_t(size_t, roundup_pow_of_two(size), limit ? room : SIZE_MAX);
	if (limit)
		room = min_t(size_t, room, (limit - min(limit, req->pinned)) & PAGE_MASK);
	if (room < size || room > INT_MAX)
		return NULL;

	p = kpool_try_roomy_object(pool, req, room);
	return p || !limit || !req->at_limit ? p : grow_at_limit(pool, req, room);
}

void *kpool_realloc(struct kpool *pool, void *p, size_t size, gfp_t gfp)
{
	unsigned long caller = _RET_IP_;
	struct kpool_request req = kpool_request(size, kpool_align_of(size), gfp, caller);
	struct kpool_block_info old;
	bool may_stay;
	void *moved;

	kpool_might_alloc(gfp);
	if (ZERO_OR_NULL_PTR(p))
		return kpool_alloc_slow(pool, size, gfp, caller);
	if (!size) {
		kpool_free_slow(p, caller);
		return ZERO_SIZE_PTR;
	}

	if (!examine(pool, p, caller, &old)) {
		kpool_count_failure(pool, &req);
		return NULL;
	}
	/* A shrink is not refused for the sake of an alignment above KPOOL_MAX_ALIGN. */
	may_stay = size <= old.capacity &&
		   IS_ALIGNED((unsigned long)p, min_t(size_t, req.align, KPOOL_MAX_ALIGN));
	/* An object that may stay cannot be refused, not even by injection. */
	if ((!may_stay || (gfp & GFP_ZONEMASK)) && !kpool_check_request(pool, &req))
		return NULL;
	if (may_stay && should_stay(p, &req, &old))
		return resize_in_place(p, &req, &old);

	req.pinned = old.flags ? old.held : kpool_block_cost(kpool_small_block(p)->bytes);
	/* To save memory by moving is not worth a call to the handler, or a failure. */
	if (may_stay)
		moved = kpool_try_object(pool, &req);
	else
		moved = try_with_room(pool, &req, old.capacity) ?: kpool_get_object(pool, &req);
	if (!moved)
		return may_stay ? resize_in_place(p, &req, &old) : NULL;

	kpool_unpoison(p, old.capacity);
	memcpy(moved, p, min_t(size_t, size, old.capacity));
	kpool_free_slow(p, caller);
	return moved;
}
EXPORT_SYMBOL_GPL(kpool_realloc);
