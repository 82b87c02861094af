// SPDX-License-Identifier: GPL-2.0-only
/* Objects in every kind of memory that an allocator has, made ready to be freed in one way. */
#include "batch.h"

const char *const free_way_names[NR_FREE_WAYS] = {
	[BY_SIZED] = "sized free",
	[BY_BULK] = "bulk free",
	[BY_SENSITIVE] = "sensitive free",
	[BY_ANY] = "free of any",
	[BY_RCU] = "free by RCU",
	[BY_FREE] = "plain free",
	[BY_CACHE] = "cache",
	[BY_TYPESAFE_CACHE] = "type-safe cache",
	[BY_ARENA] = "arena",
	[BY_SHARED_ARENA] = "shared arena",
};

static const struct shape {
	size_t size;
	unsigned int count;
	gfp_t gfp;
	bool cached;	/* it is for caches too */
} shapes[] = {
	{ 40, 16, GFP_KERNEL, true },
	/* Enough to fill blocks of several pages, and to overflow a CPU's list. */
	{ 3000, 64, GFP_KERNEL, true },
	{ 5000, 2, GFP_KERNEL },
	{ 4 * PAGE_SIZE, 2, GFP_KERNEL },
	{ 5 * PAGE_SIZE - 24, 2, GFP_KERNEL },
	{ 32 * PAGE_SIZE, 1, GFP_KERNEL },
	{ 40, 2, GFP_KERNEL_ACCOUNT, true },
	{ 2 * PAGE_SIZE, 1, GFP_KERNEL_ACCOUNT },
	/* With 64 KiB pages, this would be more than half of a guest's memory. */
	{ VMALLOC_BYTES, VMALLOC_BYTES <= SZ_16M, GFP_KERNEL },
};

static bool is_cached(enum free_way way)
{
	return way == BY_CACHE || way == BY_TYPESAFE_CACHE;
}

static void add_object(struct kunit *test, struct batch *batch, const struct shape *shape)
{
	enum cache_kind kind = batch->way == BY_CACHE ? PLAIN_CACHE : TYPESAFE_CACHE;
	struct heap *heap = batch->heap;
	unsigned int i = batch->count;
	void *p;

	KUNIT_ASSERT_LT(test, i, BATCH_MAX);
	if (is_cached(batch->way)) {
		batch->caches[i] = heap_cache(test, heap, shape->size, kind);
		p = heap->ops->cache_alloc(batch->caches[i], shape->gfp);
	} else if (batch->way == BY_ARENA) {
		p = kpool_arena_alloc(&batch->arena, shape->size, shape->gfp);
	} else if (batch->way == BY_SHARED_ARENA) {
		p = kpool_shared_arena_alloc(batch->shared, shape->size, shape->gfp);
	} else {
		p = heap->ops->alloc(heap->pool, shape->size, shape->gfp);
	}
	KUNIT_ASSERT_NOT_NULL_MSG(test, p, "%s, %zu bytes", heap->ops->name, shape->size);
	batch->objects[i] = p;
	batch->sizes[i] = shape->size;
	batch->count++;
}

struct batch *new_batch(struct kunit *test, struct heap *heap, enum free_way way,
			enum shapes which)
{
	struct batch *batch = scratch(test, sizeof(*batch));
	const struct shape *shape;
	unsigned int i;

	batch->heap = heap;
	batch->way = way;
	if (way == BY_ARENA)
		kpool_arena_init(&batch->arena, heap->pool);
	if (way == BY_SHARED_ARENA) {
		batch->shared = kpool_shared_arena_create(heap->pool);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, batch->shared);
	}

	for (shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++) {
		if (is_cached(way) && !shape->cached)
			continue;
		if (shape->size == VMALLOC_BYTES && (which != ALL_SHAPES || !heap->pool))
			continue;
		if (which == ONLY_PAGES && shape->size < 4 * PAGE_SIZE)
			continue;
		/* In a debug pool each object has its own block, so more would show nothing new. */
		for (i = 0; i < shape->count && (i < 2 || !heap->ops->debug); i++)
			add_object(test, batch, shape);
	}
	return batch;
}

static void free_object(struct batch *batch, unsigned int i)
{
	const struct allocator *ops = batch->heap->ops;
	void *p = batch->objects[i];

	if (batch->way == BY_SIZED)
		ops->free_sized(batch->heap->pool, p, batch->sizes[i]);
	else if (batch->way == BY_SENSITIVE)
		ops->free_sensitive(p);
	else if (batch->way == BY_ANY)
		ops->free_any(p);
	else if (batch->way == BY_RCU)
		ops->free_rcu(p);
	else if (is_cached(batch->way))
		ops->cache_free(batch->caches[i], p);
	else
		ops->free(p);
}

void free_batch(void *data)
{
	struct batch *batch = data;
	unsigned int i;

	if (batch->way == BY_BULK)
		batch->heap->ops->free_bulk(batch->count, batch->objects);
	else if (batch->way == BY_ARENA)
		kpool_arena_destroy(&batch->arena);
	else if (batch->way == BY_SHARED_ARENA)
		kpool_shared_arena_destroy(batch->shared);
	else
		for (i = 0; i < batch->count; i++)
			free_object(batch, i);
}
