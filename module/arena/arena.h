/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the arena's files share.
 *
 * An arena's blocks form one chain, newest first, through the owner in each
 * block's info. So a page has no header, and all of it can be allocated.
 *
 * Under init_on_alloc the inline bump clears nothing. Instead, every byte that
 * an arena could hand out is already zero: new and reused blocks come cleared,
 * and the arena clears what it takes back.
 */
#ifndef KPOOL_ARENA_ARENA_H
#define KPOOL_ARENA_ARENA_H

#include "block/raw.h"
#include "pool/route.h"

static inline bool kpool_arena_in_buffer(const struct kpool_arena *arena, unsigned long p)
{
	return p - (unsigned long)arena->buffer < arena->buffer_size;
}

static __always_inline void *kpool_arena_zero(void *p, size_t size, gfp_t gfp)
{
	return (gfp & __GFP_ZERO) && !want_init_on_alloc(0) ? memset(p, 0, size) : p;
}

/* Make @size bytes at @p, in a block that is not guarded, ready for a caller. Returns @p. */
static __always_inline void *kpool_arena_hand_out(void *p, size_t size, gfp_t gfp)
{
	kpool_unpoison(p, size);
	if (IS_ENABLED(CONFIG_KMSAN) && want_init_on_alloc(0))
		kpool_mark_init(p, size);
	else
		kpool_mark_uninit(p, size);
	return kpool_arena_zero(p, size, gfp);
}

static __always_inline void kpool_arena_count(struct kpool_arena *arena, long blocks, long bytes)
{
	kpool_count(arena->pool, KPOOL_ARENA_BLOCKS, blocks);
	kpool_count(arena->pool, KPOOL_ARENA_BYTES, bytes);
	WRITE_ONCE(arena->usage, arena->usage + bytes);
}

void *kpool_arena_add_block(struct kpool_arena *arena, struct kpool_request *req, size_t room,
			    unsigned int flags);
void kpool_arena_drop_blocks(struct kpool_arena *arena, void *keep, unsigned long caller);
void kpool_arena_take_back(struct kpool_arena *arena, unsigned long from, unsigned long to);
void *kpool_arena_alloc_for(struct kpool_arena *arena, size_t size, size_t align, gfp_t gfp,
			    unsigned long caller);

#endif /* KPOOL_ARENA_ARENA_H */
