/* SPDX-License-Identifier: GPL-2.0-only */
/* Objects in every kind of memory that an allocator has, made ready to be freed in one way. */
#ifndef KPOOL_TEST_BATCH_H
#define KPOOL_TEST_BATCH_H

#include "allocators.h"

/* Those from BY_FREE on each take their objects from a different source. */
enum free_way {
	BY_SIZED,
	BY_BULK,
	BY_SENSITIVE,
	BY_ANY,
	BY_RCU,
	BY_FREE,
	BY_CACHE,
	BY_TYPESAFE_CACHE,
	BY_ARENA,
	BY_SHARED_ARENA,
	NR_FREE_WAYS
};

extern const char *const free_way_names[NR_FREE_WAYS];

#define BATCH_MAX	128

struct batch {
	struct heap *heap;
	enum free_way way;
	unsigned int count;
	void *objects[BATCH_MAX];
	size_t sizes[BATCH_MAX];
	void *caches[BATCH_MAX];
	struct kpool_arena arena;
	struct kpool_shared_arena *shared;
};

/* Only a pool has arenas. */
static inline bool heap_has_way(const struct heap *heap, enum free_way way)
{
	return way < BY_ARENA || heap->pool;
}

enum shapes {
	ALL_SHAPES,
	NO_VMALLOC,	/* which is slow, and which only a pool gives */
	ONLY_PAGES,	/* whose allocation leaves a pool nothing cached, and so no timer */
};

/* Allocate a batch, or end the case. */
struct batch *new_batch(struct kunit *test, struct heap *heap, enum free_way way,
			enum shapes which);

/* Free a struct batch's objects in its way. This does nothing else, so it suits any context. */
void free_batch(void *data);

#endif /* KPOOL_TEST_BATCH_H */
