/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that the allocator knows of the checker. A debug pool's objects are guarded:
 * each has red zones and a record. The files of check/ define these.
 */
#ifndef KPOOL_CHECK_HOOKS_H
#define KPOOL_CHECK_HOOKS_H

#include "block/raw.h"

/* The least that lies on each side of a guarded object, and what fills it. */
#define KPOOL_RED_ZONE		16
#define KPOOL_RED		0xcc
/* What the record of a guarded block is charged, on top of the block. */
#define KPOOL_GUARD_BYTES	128

/* What a guarded block with room for @size bytes is charged, with its record. */
static inline size_t kpool_guard_cost(size_t size, size_t align)
{
	size += max_t(size_t, KPOOL_RED_ZONE, align) + KPOOL_RED_ZONE;
	return kpool_raw_cost(size, align) + KPOOL_GUARD_BYTES;
}

/* What a call that frees an object said about it. */
struct kpool_free_call {
	struct kpool *pool;		/* kpool_free_sized()'s, or NULL */
	size_t size;			/* kpool_free_sized()'s */
	struct kpool_cache *cache;	/* kpool_cache_free()'s, or NULL */
	unsigned long caller;
	bool wipe;			/* it is kpool_free_sensitive() */
	bool rcu;			/* it is kpool_free_rcu() */
	bool arena;			/* it gives an arena's block, and not an object */
};

/* Log a caller's mistake, and make it a finding. The macro takes a pool in place of its account. */
__printf(2, 3) __cold void kpool_misuse(struct kpool_account *account, const char *fmt, ...);
#define kpool_misuse(owner, ...) kpool_misuse(&(owner)->account, __VA_ARGS__)

int kpool_debug_create(struct kpool *pool, const char *name, bool asked);
void kpool_debug_report(struct kpool *pool, const struct kpool_stats *stats);
void kpool_debug_release(struct kpool *pool);
bool kpool_debug_should_fail(struct kpool *pool, const struct kpool_request *req);

void *kpool_guard_alloc(struct kpool *pool, struct kpool_request *req, size_t room,
			struct kpool_block_info *info, void **block);
bool kpool_guard_free(const void *p, struct kpool_free_call call);
int kpool_guard_find(const void *p, struct kpool **pool, size_t *size, unsigned long caller);
bool kpool_guard_resize(const void *p, size_t size, unsigned int kind, unsigned long caller);
void kpool_guard_flush(struct kpool *pool, size_t keep);

#endif /* KPOOL_CHECK_HOOKS_H */
