// SPDX-License-Identifier: GPL-2.0-only
/* What <kpool/arena.h> gave in 1.0.0. The fields of its structures are private. */
#include <kpool/arena.h>

#include "interface.h"

EXPORTED(kpool_arena_init_buffer, void (struct kpool_arena *, struct kpool *, void *, size_t));
EXPORTED(kpool_arena_destroy, void (struct kpool_arena *));
EXPORTED(kpool_arena_realloc, void *(struct kpool_arena *, void *, size_t, size_t, gfp_t));
EXPORTED(kpool_arena_memdup, void *(struct kpool_arena *, const void *, size_t, gfp_t));
EXPORTED(kpool_arena_strdup, char *(struct kpool_arena *, const char *, gfp_t));
EXPORTED(kpool_arena_strndup, char *(struct kpool_arena *, const char *, size_t, gfp_t));
EXPORTED(kpool_arena_asprintf, char *(struct kpool_arena *, gfp_t, const char *, ...));
EXPORTED(kpool_arena_reserve, int (struct kpool_arena *, size_t, gfp_t));
EXPORTED(kpool_arena_save, struct kpool_arena_mark (struct kpool_arena *));
EXPORTED(kpool_arena_rewind, void (struct kpool_arena *, struct kpool_arena_mark));
EXPORTED(kpool_arena_reset, void (struct kpool_arena *));
EXPORTED(kpool_arena_add_action_or_reset,
	 int (struct kpool_arena *, void (*)(void *), void *, gfp_t));

void use_arena_h(struct kpool *pool)
{
	KPOOL_SCOPED_ARENA(scoped, pool);
	struct kpool_arena arena;
	u64 *p;

	WORKS(kpool_arena_alloc(&scoped, 8, GFP_KERNEL));

	kpool_arena_init(&arena, pool);
	WORKS(kpool_arena_usage(&arena) == 0);
	WORKS(kpool_arena_alloc_bytes(&arena, 3, GFP_KERNEL));
	WORKS(kpool_arena_alloc_array(&arena, 3, 8, GFP_KERNEL));
	p = kpool_arena_alloc_aligned(&arena, 8, 256, GFP_KERNEL);
	WORKS(p && (unsigned long)p % 256 == 0);
	p = kpool_arena_zalloc(&arena, sizeof(*p), GFP_KERNEL);
	WORKS(p && !*p);
	WORKS(kpool_arena_usage(&arena) > 0);
	kpool_arena_destroy(&arena);
}
