// SPDX-License-Identifier: GPL-2.0-only
/* An arena's blocks: borrowing them from its pool, and giving them back clean. */
#include <linux/poison.h>

#include "arena/arena.h"
#include "debug/guard.h"
#include "pool/reclaim.h"
#include "cache/idle.h"

static void count(struct kpool_arena *arena, const struct kpool_label *label, long sign)
{
	size_t record = label->tag & KPOOL_TAG_GUARDED ? KPOOL_GUARD_BYTES : 0;

	kpool_arena_count(arena, sign, sign * (label->held + record));
}

static void *plain_block(struct kpool *pool, struct kpool_request *req, size_t room,
			 struct kpool_label *label)
{
	gfp_t gfp = req->gfp;
	void *block;

	label->held = PAGE_ALIGN(room);
	if ((label->tag & KPOOL_TAG_PAGES) || kpool_block_cost(room, req->align) == label->held) {
		/* Pages can be used again, and kmalloc memory cannot. */
		label->tag |= KPOOL_TAG_PAGES;
		if (!(gfp & (__GFP_ACCOUNT | __GFP_THISNODE))) {
			block = kpool_spare_get(pool, label);
			if (block)
				return block;
			/* Idle blocks that do not serve must not keep this one from being kept. */
			if (label->held <= READ_ONCE(pool->idle_max) &&
			    !kpool_spare_wanted(pool, label->held))
				kpool_release_idle(pool);
		}
	}

	/* The caller clears just what was asked for, as it must in a spare. */
	req->gfp &= ~__GFP_ZERO;
	block = kpool_block_alloc(pool, req, room, label);
	req->gfp = gfp;
	if (block)
		kpool_watch(pool);
	return block;
}

/*
 * Try once to add a block with @room bytes, and return the first of them. With
 * KPOOL_TAG_GUARDED they are an object for @req, cleared if it asks; otherwise
 * they are still poisoned.
 */
void *kpool_arena_add_block(struct kpool_arena *arena, struct kpool_request *req, size_t room,
			    unsigned int tag)
{
	struct kpool_label label = { .owner = arena->blocks, .tag = KPOOL_TAG_ARENA | tag };
	void *block, *p;

	if (tag & KPOOL_TAG_GUARDED) {
		p = kpool_guard_alloc(arena->pool, req, room, &label, &block);
	} else {
		p = plain_block(arena->pool, req, room, &label);
		block = p;
		if (p)
			kpool_shadow(p, label.capacity, KPOOL_SHADOW_BEYOND);
	}
	if (!p)
		return NULL;

	arena->blocks = block;
	count(arena, &label, 1);
	return p;
}

/* Make a block that is about to be kept as good as new. */
static __always_inline void scrub(const struct kpool_arena *arena, void *block, size_t capacity)
{
	if (kpool_arena_wipes()) {
		size_t used = block == (void *)arena->start ? arena->next - arena->start : capacity;

		kpool_unpoison(block, capacity);
		memset_l(block, 0, DIV_ROUND_UP(used, sizeof(long)));
	}
	kpool_shadow(block, capacity, KPOOL_SHADOW_FREED);
}

/* Offer a block to the next arena. */
static bool recycle(struct kpool_arena *arena, void *block, const struct kpool_label *label)
{
	if ((label->tag & (KPOOL_TAG_PAGES | KPOOL_TAG_NO_REUSE)) != KPOOL_TAG_PAGES ||
	    !kpool_spare_wanted(arena->pool, label->held))
		return false;
	scrub(arena, block, label->capacity);
	return kpool_spare_put(arena->pool, block, label);
}

/* Give back the newest block, of any kind. */
static noinline void drop_block(struct kpool_arena *arena, void *keep, unsigned long caller)
{
	void *block = arena->blocks;
	struct kpool_label label;

	if (unlikely(!kpool_block_read(block, &label))) {
		kpool_misuse(arena->pool, "arena block %p has lost its header to an underrun",
			     block);
		arena->blocks = keep;
		return;
	}
	arena->blocks = label.owner;
	count(arena, &label, -1);

	/* This block may be all that keeps a destroyed pool alive. */
	rcu_read_lock();
	if (unlikely(label.tag & KPOOL_TAG_GUARDED))
		kpool_guard_rewind(block, caller);
	else if (!recycle(arena, block, &label))
		kpool_block_free(arena->pool, block, &label);
	rcu_read_unlock();
}

/* Give back the newest block, if it is an ordinary page and this CPU's list has room. */
static __always_inline bool drop_page(struct kpool_arena *arena, struct kpool *pool, void *block)
{
	struct page *page = kpool_direct(block, kpool_span());
	void *previous;

	if (!page || kpool_page_mark(page) != KPOOL_PLAIN_MARK ||
	    page_private(page) != (PAGE_SIZE | KPOOL_TAG_ARENA | KPOOL_TAG_PAGES) ||
	    (kpool_arena_wipes() && !this_cpu_read(pool->cpus->spares.room)))
		return false;

	previous = kpool_page_owner(page);
	scrub(arena, block, PAGE_SIZE);
	/* Counted first: once it is on the list, a destroyed pool may go. */
	kpool_arena_count(arena, -1, -(long)PAGE_SIZE);
	if (unlikely(!kpool_spare_push(pool, page))) {
		kpool_arena_count(arena, 1, PAGE_SIZE);
		return false;
	}
	arena->blocks = previous;
	return true;
}

/* Give back the blocks that are newer than @keep. */
void kpool_arena_drop_blocks(struct kpool_arena *arena, void *keep, unsigned long caller)
{
	struct kpool *pool = arena->pool;

	while (arena->blocks != keep)
		if (unlikely(!drop_page(arena, pool, arena->blocks)))
			drop_block(arena, keep, caller);
}

/* The bytes from @from up to @to, in the buffer or a block that stays, are free again. */
void kpool_arena_take_back(struct kpool_arena *arena, unsigned long from, unsigned long to)
{
	/* The buffer's shadow is its owner's, who will use it again without telling us. */
	bool ours = !kpool_arena_in_buffer(arena, from);
	void *p = (void *)from;

	if (from >= to)
		return;

	if (ours)
		kpool_unpoison(p, to - from);
	if (kpool_arena_wipes())
		memset(p, 0, to - from);
	else if (!arena->limit)		/* a debug pool's */
		memset(p, POISON_FREE, to - from);
	if (ours) {
		kpool_shadow(p, ALIGN(to, 8) - from, KPOOL_SHADOW_FREED);
		kpool_unpoison(p, 0);
	}
}
