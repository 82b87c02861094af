// SPDX-License-Identifier: GPL-2.0-only
/* Resizing an object, where it is or by moving it. */
#include "cache/bin.h"
#include "cache/idle.h"
#include "cache/typed.h"
#include "pool/route.h"

/* The object that is to be resized. */
struct kpool_old {
	struct kpool *pool;
	size_t capacity;
	size_t held;		/* what the pool is charged for as long as it lives */
	unsigned int flags;	/* of its block, if it is a large object */
	bool may_stay;		/* it has the room where it is, and is aligned well enough */
	bool should_stay;	/* and a new object would be no better */
	bool guarded;
	bool in_class;		/* it is in the class of the new size */
};

/*
 * Whether @req leaves so little of a large object's block spare that the object
 * is not worth moving. Each move thus saves a fixed share, which bounds the copying.
 */
static bool fills_block(const struct kpool_request *req, const struct kpool_block_info *info)
{
	size_t cost = kpool_raw_cost(req->size, req->align);

	/* Less than half, or an object at about a power of two could move at every step. */
	if (info->flags & KPOOL_BLOCK_GROWN)
		return req->size > info->held / 3;
	return cost + kpool_idle_spare(cost) >= info->held;
}

/* Find out what @p is. False, after a report, if it is not a live, untyped object of @pool. */
static bool examine(struct kpool *pool, void *p, const struct kpool_request *req,
		    struct kpool_old *old)
{
	/* A shrink is not refused for the sake of an alignment above this. */
	bool aligned = IS_ALIGNED((unsigned long)p, min_t(size_t, req->align, KPOOL_MAX_ALIGN));
	struct kpool_block_info info;
	struct kpool_cache *typed = NULL;
	int err = 0;

	switch (kpool_lookup(p, &info)) {
	case KPOOL_ADDRESS_SMALL:
		typed = kpool_if_typed(info.bin->cache);
		old->pool = info.bin->cache->pool;
		old->capacity = info.bin->cache->stride;
		old->held = kpool_block_cost(info.bin->cache->block_bytes);
		old->may_stay = !typed && req->size <= old->capacity && aligned;
		old->in_class = old->may_stay && kpool_class_size(req->size) == old->capacity;
		old->should_stay = old->in_class && !(req->gfp & __KPOOL_UNCACHED_GFP);
		break;
	case KPOOL_ADDRESS_LARGE:
		typed = kpool_large_cache(&info);
		old->pool = kpool_large_pool(&info);
		old->capacity = info.capacity;
		old->held = info.held;
		old->flags = info.flags;
		old->may_stay = req->size <= old->capacity && aligned;
		old->should_stay = old->may_stay && kpool_node_suits(req, p) &&
				   IS_ALIGNED((unsigned long)p, req->align) &&
				   (req->size > KPOOL_COSTLY || !is_vmalloc_addr(p)) &&
				   !kpool_class_serves(pool, req->size, req->gfp) &&
				   fills_block(req, &info);
		break;
	default:
		/* A guarded object moves whenever it can, which exposes stale pointers to it. */
		err = kpool_guard_find(p, &old->pool, &old->capacity, req->caller);
		old->held = kpool_guard_cost(old->capacity, 8);
		old->may_stay = req->size <= old->capacity && aligned;
		old->guarded = true;
	}

	if (err == -ENOENT)
		kpool_misuse(pool, "realloc of %p, which is no live object", p);
	else if (typed)
		kpool_misuse(pool, "realloc of a cache's object: %p of %s", p, typed->name);
	else if (!err && old->pool != pool)
		kpool_misuse(pool, "realloc in the wrong pool: object %p is of %s", p,
			     old->pool->account.name);
	return !err && !typed && old->pool == pool;
}

/* Clear what lies beyond @size. Whole pages remember that, so no step clears the same again. */
static void clear_spare(void *p, size_t size, const struct kpool_old *old)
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

static void *resize_in_place(void *p, const struct kpool_request *req, const struct kpool_old *old)
{
	if (old->guarded) {
		kpool_guard_resize(p, req->size, KPOOL_BLOCK_OBJECT, req->caller);
		return p;
	}
	if (!old->in_class)
		kpool_note_misplaced(old->pool, req->size);

	/* If it grows again, what it grows into must be clear. */
	kpool_unpoison(p, old->capacity);
	if (want_init_on_alloc(req->gfp) || want_init_on_free()) {
		clear_spare(p, req->size, old);
	} else {
		kpool_raw_use_all(p, old->flags);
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
	while (!p && req->refused && kpool_find_room(pool, req) && !(req->gfp & __GFP_NOFAIL))
		p = kpool_try_roomy_object(pool, req, room);
	req->gfp = gfp;
	req->retries.stage = 0;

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
	return p || !limit || !req->refused ? p : grow_at_limit(pool, req, room);
}

void *kpool_realloc(struct kpool *pool, void *p, size_t size, gfp_t gfp)
{
	unsigned long caller = _RET_IP_;
	struct kpool_request req = kpool_request(size, kpool_align_of(size), gfp, caller);
	struct kpool_old old = {};
	void *moved;

	kpool_might_alloc(gfp);
	if (ZERO_OR_NULL_PTR(p))
		return kpool_alloc_slow(pool, size, gfp, caller);
	if (!size) {
		kpool_free_slow(p, caller);
		return ZERO_SIZE_PTR;
	}

	if (!examine(pool, p, &req, &old)) {
		kpool_count_failure(pool, &req, true);
		return NULL;
	}
	/* An object that may stay cannot be refused, not even by injection. */
	if ((!old.may_stay || (gfp & GFP_ZONEMASK)) && !kpool_check_request(pool, &req))
		return NULL;
	if (old.should_stay)
		return resize_in_place(p, &req, &old);

	req.pinned = old.held;
	/* To save memory by moving is not worth a call to the handler, or a failure. */
	if (old.may_stay)
		moved = kpool_try_object(pool, &req);
	else
		moved = try_with_room(pool, &req, old.capacity) ?: kpool_get_object(pool, &req);
	if (!moved)
		return old.may_stay ? resize_in_place(p, &req, &old) : NULL;

	kpool_unpoison(p, old.capacity);
	memcpy(moved, p, min(size, old.capacity));
	kpool_free_slow(p, caller);
	return moved;
}
EXPORT_SYMBOL_GPL(kpool_realloc);
