// SPDX-License-Identifier: GPL-2.0-only
/* The compiler knows the size of what each call returns, and so FORTIFY_SOURCE does. */
#include <kpool.h>
#include <linux/string.h>

/* run.sh sets this to 1. */
#ifndef EXCESS
#define EXCESS	0
#endif

#define KNOWS_SIZE(call) do {								\
	void *p = (call);								\
											\
	BUILD_BUG_ON_MSG(__builtin_object_size(p, 0) != 24, "size unknown: " #call);	\
	*out++ = p;									\
} while (0)

static void __used check_pool(struct kpool *pool, void *old, void **out)
{
	KNOWS_SIZE(kpool_alloc(pool, 24, GFP_KERNEL));
	KNOWS_SIZE(kpool_zalloc(pool, 24, GFP_KERNEL));
	KNOWS_SIZE(kpool_alloc_array(pool, 3, 8, GFP_KERNEL));
	KNOWS_SIZE(kpool_realloc(pool, old, 24, GFP_KERNEL));
}

#ifdef ARENA
static void __used check_arena(struct kpool_arena *arena, void *old, void **out)
{
	KNOWS_SIZE(kpool_arena_alloc(arena, 24, GFP_KERNEL));
	KNOWS_SIZE(kpool_arena_alloc_bytes(arena, 24, GFP_KERNEL));
	KNOWS_SIZE(kpool_arena_alloc_aligned(arena, 24, 64, GFP_KERNEL));
	KNOWS_SIZE(kpool_arena_zalloc(arena, 24, GFP_KERNEL));
	KNOWS_SIZE(kpool_arena_alloc_array(arena, 3, 8, GFP_KERNEL));
	KNOWS_SIZE(kpool_arena_realloc(arena, old, 8, 24, GFP_KERNEL));
	KNOWS_SIZE(kpool_arena_memdup(arena, old, 24, GFP_KERNEL));
}
#endif

static void * __used fill_object(struct kpool *pool)
{
	void *p = kpool_alloc(pool, 24, GFP_KERNEL);

	return p ? memset(p, 1, 24 + EXCESS) : NULL;
}
