// SPDX-License-Identifier: GPL-2.0-only
/*
 * Allocating from an arena, wherever the inline bump will not do.
 *
 * On a debug pool the inline bump is off, and each allocation is a guarded
 * block. Only the buffer and a reservation, which must take no lock, are bumped.
 *
 * The bound on usage in <kpool/arena.h> rests on two rules. An allocation leaves
 * the rest of a block unused only if it is larger than that rest. And a growth or
 * a reservation that leaves bytes behind takes a block of twice as many, or
 * fails, so all that it has ever left behind sums to less than its last block.
 */
#include "arena/arena.h"
#include "cache/idle.h"

/* The largest allocation that replaces the current block, and so may leave as much of it unused. */
#define KPOOL_ARENA_QUARTER	(PAGE_SIZE / 4)
/* The largest allocation that shares a side block. */
#define KPOOL_ARENA_HALF	(PAGE_SIZE / 2)

static __always_inline void make_current(struct kpool_arena *arena, void *start, size_t size)
{
	arena->start = (unsigned long)start;
	arena->next = arena->start;
	arena->marked = arena->start;
	arena->end = arena->start + size;
	arena->fast_end = arena->pool->debug ? 0 : arena->end;
}

void kpool_arena_init_buffer(struct kpool_arena *arena, struct kpool *pool, void *buffer,
			     size_t size)
{
	kpool_arena_init(arena, pool);
	if (ZERO_OR_NULL_PTR(buffer) || !size)
		return;

	arena->buffer = buffer;
	arena->buffer_size = size;
	make_current(arena, buffer, size);
	if (want_init_on_alloc(0))
		memset(buffer, 0, size);
}
EXPORT_SYMBOL_GPL(kpool_arena_init_buffer);

/* Let the caller use @size bytes at @p, which is not guarded. */
static void *hand_out(struct kpool_arena *arena, void *p, size_t size, gfp_t gfp)
{
	return kpool_arena_in_buffer(arena, (unsigned long)p) ? kpool_arena_zero(p, size, gfp) :
								kpool_arena_hand_out(p, size, gfp);
}

/* Take @size bytes at @p, which is at or just past the next free byte, if they end by @bound. */
static void *bump(struct kpool_arena *arena, unsigned long p, size_t size, unsigned long bound,
		  gfp_t gfp)
{
	if (p < arena->next || p >= bound || size > bound - p || !size)
		return NULL;
	arena->next = p + size;
	return hand_out(arena, (void *)p, size, gfp);
}

/* How far @req may bump. */
static unsigned long bump_bound(const struct kpool_arena *arena, const struct kpool_request *req)
{
	if (!kpool_node_suits(req, (void *)arena->start))
		return arena->reserved;
	if (arena->fast_end || kpool_arena_in_buffer(arena, arena->start))
		return arena->end;
	return arena->reserved;
}

static size_t reserved_left(const struct kpool_arena *arena)
{
	return arena->reserved > arena->next ? arena->reserved - arena->next : 0;
}

/* The bytes that a new current block would leave held and unused. The buffer is not held. */
static size_t unused(const struct kpool_arena *arena)
{
	return kpool_arena_in_buffer(arena, arena->start) ? 0 : arena->end - arena->next;
}

/* Add a block with @room bytes, or count @req's failure. */
static void *get_block(struct kpool_arena *arena, struct kpool_request *req, size_t room,
		       unsigned int flags)
{
	void *p;

	req->pinned = arena->usage;
	do
		p = kpool_arena_add_block(arena, req, room, flags);
	while (unlikely(!p) && kpool_retry(arena->pool, req));
	return p;
}

/* Whether @size bytes that do not fit must leave the current block, if there is one, in use. */
static __always_inline bool leaves_current(const struct kpool_arena *arena, size_t size)
{
	return size > (arena->start ? KPOOL_ARENA_QUARTER : KPOOL_ARENA_HALF);
}

/* Take @size bytes at @p, which is at or just past the side block's next free byte, if they fit. */
static __always_inline void *bump_side(struct kpool_arena *arena, unsigned long p, size_t size)
{
	if (size > PAGE_ALIGN(arena->side) - p)
		return NULL;
	arena->side = p + size;
	return (void *)p;
}

/* Whether @req, which the current block cannot serve, can share no other block either. */
static bool needs_own_block(const struct kpool_arena *arena, const struct kpool_request *req)
{
	if (req->size > KPOOL_ARENA_HALF || arena->pool->debug ||
	    reserved_left(arena) > KPOOL_ARENA_HALF)
		return true;
	if (leaves_current(arena, req->size))
		return req->gfp & __GFP_THISNODE;
	return !kpool_node_suits(req, (void *)arena->start) && unused(arena) > KPOOL_ARENA_QUARTER;
}

/* The new page at @block begins with an allocation of @size. Have the next ones use its rest. */
static __always_inline void use_page(struct kpool_arena *arena, void *block, size_t size)
{
	if (leaves_current(arena, size)) {
		arena->side = (unsigned long)block + size;
	} else {
		make_current(arena, block, PAGE_SIZE);
		arena->next += size;
	}
}

/* Serve a checked request. */
static void *serve(struct kpool_arena *arena, struct kpool_request *req)
{
	bool aside = leaves_current(arena, req->size);
	size_t left = reserved_left(arena);
	void *p;

	p = bump(arena, ALIGN(arena->next, req->align), req->size, bump_bound(arena, req),
		 req->gfp);
	if (p)
		return p;
	if (needs_own_block(arena, req))
		return get_block(arena, req, req->size, KPOOL_BLOCK_SINGLE);

	p = aside ? bump_side(arena, ALIGN(arena->side, req->align), req->size) : NULL;
	if (!p) {
		p = get_block(arena, req, PAGE_SIZE, KPOOL_BLOCK_PAGES);
		if (!p)
			return NULL;
		use_page(arena, p, req->size);
	}
	/* What is left of a reservation moves to the new block, with room to align it. */
	if (!aside)
		arena->reserved = left ? ALIGN(arena->next, 8) + left : 0;
	return hand_out(arena, p, req->size, req->gfp);
}

noinline void *kpool_arena_alloc_for(struct kpool_arena *arena, size_t size, size_t align,
				     gfp_t gfp, unsigned long caller)
{
	struct kpool_request req = kpool_request(size, align, gfp, caller);
	void *p;

	kpool_might_alloc(gfp);
	if (unlikely(!is_power_of_2(align) || align > PAGE_SIZE)) {
		kpool_misuse(arena->pool, "arena alignment %zu is not a power of two up to %lu",
			     align, PAGE_SIZE);
		kpool_count_failure(arena->pool, &req);
		return NULL;
	}

	/* A reserved request cannot fail, not even by injection. */
	if (arena->reserved && !(gfp & GFP_ZONEMASK)) {
		p = bump(arena, ALIGN(arena->next, align), size, arena->reserved, gfp);
		if (p)
			return p;
	}

	if (!kpool_check_request(arena->pool, &req))
		return NULL;
	return size ? serve(arena, &req) : ZERO_SIZE_PTR;
}

void *__kpool_arena_slow(struct kpool_arena *arena, size_t size, size_t align, gfp_t gfp)
{
	unsigned int flags = KPOOL_BLOCK_ARENA | (size > KPOOL_ARENA_HALF ? KPOOL_BLOCK_SINGLE : 0);
	size_t bytes = PAGE_ALIGN(size);
	void *block;

	/* The usual reason to be here: the block is full, and this CPU has an idle one. */
	if (__KPOOL_CHECKED || size - 1 >= KPOOL_IDLE_PCP_MAX || (align != 8 && align != 1) ||
	    (gfp & arena->pool->head.uncached_gfp) || arena->reserved ||
	    ALIGN(arena->next, align) + size <= arena->end)
		return kpool_arena_alloc_for(arena, size, align, gfp, _RET_IP_);

	if (size > KPOOL_ARENA_QUARTER && size <= KPOOL_ARENA_HALF) {
		block = bump_side(arena, ALIGN(arena->side, align), size);
		if (block)
			return kpool_arena_zero(block, size, gfp);
	}
	block = arena->pool->debug ? NULL :
		kpool_idle_pop(arena->pool, bytes, arena->blocks, flags);
	if (unlikely(!block))
		return kpool_arena_alloc_for(arena, size, align, gfp, _RET_IP_);

	arena->blocks = block;
	if (size <= KPOOL_ARENA_HALF)
		use_page(arena, block, size);
	kpool_arena_count(arena, 1, bytes);
	return kpool_arena_zero(block, size, gfp);
}
EXPORT_SYMBOL_GPL(__kpool_arena_slow);

/* The room for @req, which leaves @behind bytes unused. */
static size_t doubled(const struct kpool_request *req, size_t behind)
{
	size_t most = INT_MAX;

	/* If those were enough, they are on the wrong node, and spare room would not help. */
	if (behind >= req->size)
		return req->size;

	/* __GFP_NOFAIL must not be refused for spare room that only vmalloc could give. */
	if (kpool_gfp_must_not_fail(req->caller_gfp) && (req->gfp & __GFP_THISNODE))
		most = PAGE_SIZE << KPOOL_MAX_ORDER;
	return max(req->size, min(2 * behind, most));
}

int kpool_arena_reserve(struct kpool_arena *arena, size_t size, gfp_t gfp)
{
	struct kpool_request req = kpool_request(size, 8, gfp, _RET_IP_);
	void *block;

	kpool_might_alloc(gfp);
	if (!kpool_check_request(arena->pool, &req))
		return gfp & GFP_ZONEMASK ? -EINVAL : -ENOMEM;
	if (!size)
		return 0;

	/* An earlier reservation still holds. */
	req.size = max(size, reserved_left(arena));
	if (req.size > arena->end - arena->next || !kpool_node_suits(&req, (void *)arena->start)) {
		size_t room = doubled(&req, unused(arena));

		block = get_block(arena, &req, room, KPOOL_BLOCK_PAGES);
		if (!block)
			return -ENOMEM;
		make_current(arena, block, PAGE_ALIGN(room));
	}
	arena->reserved = arena->next + req.size;
	return 0;
}
EXPORT_SYMBOL_GPL(kpool_arena_reserve);

/* The capacity of the block that @p has to itself, or 0 if it has none that is safe to look at. */
static size_t own_capacity(struct kpool_arena *arena, void *p)
{
	struct kpool_block_info info;

	if (arena->pool->debug || kpool_arena_in_buffer(arena, (unsigned long)p) ||
	    (p != arena->blocks && offset_in_page(p)) ||
	    kpool_lookup(p, &info) != KPOOL_ADDRESS_ARENA)
		return 0;
	return info.flags & KPOOL_BLOCK_SINGLE ? info.capacity : 0;
}

/* The buffer may be a guarded object too, but it is not this arena's to resize. */
static bool resize_guarded(struct kpool_arena *arena, void *p, size_t size, unsigned long caller)
{
	return arena->pool->debug && !kpool_arena_in_buffer(arena, (unsigned long)p) &&
	       kpool_guard_resize(p, size, KPOOL_BLOCK_ARENA, caller);
}

static bool is_newest(const struct kpool_arena *arena, void *p, size_t size)
{
	return (unsigned long)p >= arena->start && (unsigned long)p + size == arena->next;
}

static void shrink(struct kpool_arena *arena, void *p, size_t old_size, size_t size,
		   unsigned long caller)
{
	unsigned long end = (unsigned long)p + size;

	if (is_newest(arena, p, old_size)) {
		end = max(end, arena->marked);
		kpool_arena_take_back(arena, end, arena->next);
		arena->next = end;
	} else if (own_capacity(arena, p)) {
		kpool_arena_take_back(arena, end, (unsigned long)p + old_size);
	} else if (size && !arena->reserved) {
		/* This takes a lock, which the holder of a reservation may be unable to. */
		resize_guarded(arena, p, size, caller);
	}
}

static bool grow_in_place(struct kpool_arena *arena, void *p, size_t old_size,
			  struct kpool_request *req)
{
	size_t more = req->size - old_size;

	if (is_newest(arena, p, old_size))
		return bump(arena, arena->next, more, bump_bound(arena, req), req->gfp);
	if (!kpool_node_suits(req, p))
		return false;
	if (resize_guarded(arena, p, req->size, req->caller)) {
		if (want_init_on_alloc(req->gfp))
			memset(p + old_size, 0, more);
		return true;
	}
	if ((unsigned long)p + old_size == arena->side ? !bump_side(arena, arena->side, more) :
							 req->size > own_capacity(arena, p))
		return false;
	hand_out(arena, p + old_size, more, req->gfp);
	return true;
}

/* The room for the block that @p moves to, when it grows as @req asks. */
static size_t growth_room(struct kpool_arena *arena, const struct kpool_request *req, void *p,
			  size_t old_size)
{
	size_t size = req->size, behind, room;

	/* If this block is as large as all the others together, it needs no spare room. */
	if (arena->usage <= PAGE_ALIGN(size) && !arena->pool->debug)
		return size;

	if (is_newest(arena, p, old_size))
		behind = old_size + unused(arena);
	else
		behind = own_capacity(arena, p) ?: old_size;
	room = doubled(req, behind);
	return room > PAGE_SIZE ? max(ALIGN_DOWN(room, PAGE_SIZE), size) : room;
}

/*
 * Find a new place for @old. Above a page, it gets its spare room or fails: a
 * block that only just fits would be left behind at the very next step.
 *
 * A page is too much for a small allocation that grows once, but one that grows
 * in small steps would fill many pages with its old copies. So a small one gets
 * a page of its own, if that is easily had, each time that such copies add up to one.
 */
static void *serve_growing(struct kpool_arena *arena, struct kpool_request *req, void *old,
			   size_t old_size)
{
	const unsigned int flags = KPOOL_BLOCK_SINGLE | KPOOL_BLOCK_PAGES;
	bool large = req->size > KPOOL_ARENA_QUARTER || arena->pool->debug;
	bool small_step = !large && req->size - old_size <= old_size / 8;
	void *p;

	p = bump(arena, ALIGN(arena->next, 8), req->size, bump_bound(arena, req), req->gfp);
	if (!p && (large || (small_step && arena->copy_waste >= PAGE_SIZE))) {
		size_t room = growth_room(arena, req, old, old_size);
		struct kpool_request easy = *req;

		if (req->size > PAGE_SIZE)
			return get_block(arena, req, room, flags);

		easy.gfp = kpool_gfp_noretry(easy.gfp);
		p = kpool_arena_add_block(arena, &easy, room, flags);
		if (p && small_step)
			arena->copy_waste = 0;
	}
	p = p ?: serve(arena, req);
	if (p && small_step)
		arena->copy_waste += old_size;
	return p;
}

/* Serve a growth from the reservation, with no lock, if it fits there. */
static void *grow_reserved(struct kpool_arena *arena, void *p, size_t old_size, size_t size,
			   gfp_t gfp)
{
	if (is_newest(arena, p, old_size))
		return bump(arena, arena->next, size - old_size, arena->reserved, gfp) ? p : NULL;
	return bump(arena, ALIGN(arena->next, 8), size, arena->reserved, gfp);
}

void *kpool_arena_realloc(struct kpool_arena *arena, void *p, size_t old_size, size_t size,
			  gfp_t gfp)
{
	struct kpool_request req = kpool_request(size, 8, gfp, _RET_IP_);
	void *grown = NULL;

	if (ZERO_OR_NULL_PTR(p) || !old_size || (size > old_size && (gfp & GFP_ZONEMASK)))
		return kpool_arena_alloc_for(arena, size, 8, gfp, _RET_IP_);

	kpool_might_alloc(gfp);
	if (size <= old_size) {
		shrink(arena, p, old_size, size, _RET_IP_);
		return size ? p : ZERO_SIZE_PTR;
	}

	if (arena->reserved)
		grown = grow_reserved(arena, p, old_size, size, gfp);
	if (!grown && kpool_check_request(arena->pool, &req))
		grown = grow_in_place(arena, p, old_size, &req) ?
			p : serve_growing(arena, &req, p, old_size);
	if (grown && grown != p)
		memcpy(grown, p, old_size);
	return grown;
}
EXPORT_SYMBOL_GPL(kpool_arena_realloc);
