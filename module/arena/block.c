// SPDX-License-Identifier: GPL-2.0-only
/* An arena's blocks: borrowing them from its pool, and giving them back clean. */
#include <linux/poison.h>

#include "arena/arena.h"
#include "cache/idle.h"

static void count(struct kpool_arena *arena, const struct kpool_block_info *info, long sign)
{
	size_t record = info->flags & KPOOL_BLOCK_GUARDED ? KPOOL_GUARD_BYTES : 0;

	kpool_arena_count(arena, sign, sign * (info->held + record));
}

/* Try once to add a block with @room bytes. A KPOOL_BLOCK_SINGLE comes ready for @req to use. */
void *kpool_arena_add_block(struct kpool_arena *arena, struct kpool_request *req, size_t room,
			    unsigned int flags)
{
	struct kpool_block_info info = {
		.owner = arena->blocks,
		.flags = KPOOL_BLOCK_ARENA | flags,
	};
	void *block, *p = kpool_try_arena_block(arena->pool, req, room, &info, &block);

	if (!p)
		return NULL;
	arena->blocks = block;
	count(arena, &info, 1);
	if ((info.flags & (KPOOL_BLOCK_SINGLE | KPOOL_BLOCK_GUARDED)) != KPOOL_BLOCK_SINGLE)
		return p;
	return kpool_arena_hand_out(p, req->size, req->gfp);
}

/* Only the current block is known to be used just in part. */
static __always_inline unsigned int scrub(struct kpool_arena *arena, void *block, size_t bytes)
{
	return kpool_idle_scrub(block, bytes,
				block == (void *)arena->start ? arena->next - arena->start : 0);
}

/* Give back the newest block, of any kind. */
static noinline void drop_block(struct kpool_arena *arena, void *keep, unsigned long caller)
{
	struct kpool_free_call call = { .caller = caller, .arena = true };
	void *block = arena->blocks;
	struct kpool_block_info info;

	if (unlikely(kpool_lookup(block, &info) != KPOOL_ADDRESS_ARENA)) {
		kpool_misuse(arena->pool, "arena block %p has lost its header to an underrun",
			     block);
		arena->blocks = keep;
		return;
	}
	arena->blocks = info.owner;
	count(arena, &info, -1);

	if (kpool_idle_may_keep(info.flags)) {
		kpool_idle_put(arena->pool, block, info.held, scrub(arena, block, info.held));
		return;
	}
	debug_check_no_locks_freed(block, info.capacity);
	if (unlikely(info.flags & KPOOL_BLOCK_GUARDED))
		kpool_guard_free(block, call);
	else
		kpool_raw_free(arena->pool, block, &info);
}

/* Give back the blocks that are newer than @keep. Most are pages of a size that CPUs keep. */
void kpool_arena_drop_blocks(struct kpool_arena *arena, void *keep, unsigned long caller)
{
	struct kpool *pool = arena->pool;
	long blocks = 0, total = 0;
	size_t size;
	void *block;

	while ((block = arena->blocks) != keep) {
		struct page *page = kpool_direct_page(block);
		bool kept = kpool_idle_may_push(page, KPOOL_BLOCK_ARENA, KPOOL_BLOCK_SINGLE, &size);

		if (likely(kept)) {
			arena->blocks = kpool_page_owner(page);
			blocks++;
			total += size;
		}
		/* Count them together, but while a block still keeps a destroyed pool alive. */
		if (!kept || arena->blocks == keep) {
			kpool_arena_count(arena, -blocks, -total);
			blocks = 0;
			total = 0;
		}
		if (likely(kept))
			kpool_idle_push(pool, page, block, size, scrub(arena, block, size));
		else
			drop_block(arena, keep, caller);
	}
}

/* The bytes from @from up to @to, in the buffer or a block that stays, are free again. */
void kpool_arena_take_back(struct kpool_arena *arena, unsigned long from, unsigned long to)
{
	/* The buffer's shadow is its owner's, who will use it again without telling us. */
	bool ours = !kpool_arena_in_buffer(arena, from);
	void *p = (void *)from;

	if (from >= to)
		return;

	debug_check_no_locks_freed(p, to - from);
	if (ours)
		kpool_unpoison(p, to - from);
	if (want_init_on_alloc(0) || want_init_on_free())
		memset(p, 0, to - from);
	else if (!arena->fast_end)		/* a debug pool's arena */
		memset(p, POISON_FREE, to - from);
	if (ours) {
		kpool_poison_freed(p, ALIGN(to, 8) - from);
		kpool_unpoison(p, 0);
	}
}
