// SPDX-License-Identifier: GPL-2.0-only
/* What an object costs, in instructions and in bytes, when many are live. */
#include "scale.h"

#include <linux/prandom.h>

#define SMALL_SIZE	40
#define LARGE_SIZE	(2 * PAGE_SIZE)
#define ACCOUNTED_GFP	(GFP_ATOMIC | __GFP_ACCOUNT | __GFP_NOWARN)
#define REPLACEMENTS	200000

enum { SMALL, TYPED, LARGE, GUARDED, ARENA, SHARED, ACCOUNTED, KMALLOC };

struct heap {
	unsigned int kind;
	struct kpool *pool;
	struct kpool_cache *cache;
	struct kpool_arena arena;
	struct kpool_shared_arena *shared;
};

static int heap_create(struct heap *heap, unsigned int kind)
{
	struct kpool_options options = { .flags = kind == GUARDED ? KPOOL_DEBUG : 0 };
	int err;

	*heap = (struct heap){ .kind = kind, .pool = kpool_create("live", &options) };
	if (IS_ERR(heap->pool))
		return PTR_ERR(heap->pool);
	kpool_arena_init(&heap->arena, heap->pool);
	if (kind == TYPED)
		heap->cache = kpool_cache_create(heap->pool, "typed", SMALL_SIZE, NULL);
	if (kind == SHARED)
		heap->shared = kpool_shared_arena_create(heap->pool);
	err = PTR_ERR_OR_ZERO(heap->cache) ?: PTR_ERR_OR_ZERO(heap->shared);
	if (err)
		kpool_destroy(heap->pool);
	return err;
}

static void *heap_alloc(struct heap *heap)
{
	switch (heap->kind) {
	case TYPED:
		return kpool_cache_alloc(heap->cache, GFP_KERNEL);
	case LARGE:
		return kpool_alloc(heap->pool, LARGE_SIZE, GFP_KERNEL);
	case ARENA:
		return kpool_arena_alloc(&heap->arena, SMALL_SIZE, GFP_KERNEL);
	case SHARED:
		return kpool_shared_arena_alloc(heap->shared, SMALL_SIZE, GFP_KERNEL);
	case ACCOUNTED:
		return kpool_alloc(heap->pool, SMALL_SIZE, ACCOUNTED_GFP);
	case KMALLOC:
		return kmalloc(SMALL_SIZE, ACCOUNTED_GFP);
	default:
		return kpool_alloc(heap->pool, SMALL_SIZE, GFP_KERNEL);
	}
}

/* The shrink makes a pool that could keep its blocks idle pay as one that could not. */
static void heap_empty(struct heap *heap, void **objects, unsigned long count)
{
	unsigned long i;

	switch (heap->kind) {
	case ARENA:
		kpool_arena_destroy(&heap->arena);
		break;
	case SHARED:
		kpool_shared_arena_destroy(heap->shared);
		break;
	case TYPED:
		for (i = 0; i < count; i++)
			kpool_cache_free(heap->cache, objects[i]);
		break;
	case KMALLOC:
		for (i = 0; i < count; i++)
			kfree(objects[i]);
		break;
	default:
		for (i = 0; i < count; i++)
			kpool_free(objects[i]);
	}
	kpool_shrink(heap->pool);
}

/* Allocate @count objects of one kind, and then free them all. */
static int measure_live(unsigned int kind, unsigned long count)
{
	void **objects = kvcalloc(count, sizeof(*objects), GFP_KERNEL);
	unsigned long live, deadline = deadline_in(3);
	struct meter allocs = {}, frees = {};
	struct heap heap;
	u64 bytes;
	int err;

	err = objects ? heap_create(&heap, kind) : -ENOMEM;
	if (err)
		goto free_array;

	meter_start(&allocs);
	for (live = 0; live < count && time_is_after_jiffies(deadline); live++) {
		objects[live] = heap_alloc(&heap);
		if (!objects[live]) {
			err = -ENOMEM;
			break;
		}
	}
	meter_stop(&allocs);
	bytes = kind == KMALLOC ? kmalloc_size_roundup(SMALL_SIZE) :
				  mean(stats_of(heap.pool).bytes_held, live);

	meter_start(&frees);
	heap_empty(&heap, objects, live);
	meter_stop(&frees);
	kpool_destroy(heap.pool);

	report("reached %lu alloc %llu free %llu bytes %llu", live, mean(allocs.all, live),
	       mean(frees.all, live), bytes);
	if (!err && live < count)
		err = -ETIME;
free_array:
	kvfree(objects);
	return err;
}

const struct subject live_subject = {
	"live", measure_live,
	{ "small", "typed", "large", "debug", "arena", "shared", "accounted", "kmalloc" }
};

/* Replace random objects among @live ones of 8 to 256 bytes. */
static int measure_churn(unsigned int variant, unsigned long live)
{
	void **objects = kvcalloc(live, sizeof(*objects), GFP_KERNEL);
	struct kpool *pool = kpool_create("churn", NULL);
	struct meter fill = {}, replace = {}, frees = {};
	struct kpool_stats stats = {};
	struct rnd_state random;
	unsigned long i;
	u64 asked = 0;

	if (!objects || IS_ERR(pool))
		goto out;
	prandom_seed_state(&random, 1);

	meter_start(&fill);
	for (i = 0; i < live; i++) {
		size_t size = 8 + prandom_u32_state(&random) % 249;

		objects[i] = kpool_alloc(pool, size, GFP_KERNEL);
		asked += size;
	}
	meter_stop(&fill);

	meter_start(&replace);
	for (i = 0; i < REPLACEMENTS; i++) {
		void **object = &objects[prandom_u32_state(&random) % live];

		kpool_free(*object);
		*object = kpool_alloc(pool, 8 + prandom_u32_state(&random) % 249, GFP_KERNEL);
	}
	meter_stop(&replace);
	stats = stats_of(pool);

	meter_start(&frees);
	for (i = 0; i < live; i++)
		kpool_free(objects[i]);
	kpool_shrink(pool);
	meter_stop(&frees);

	report("fill %llu replace %llu free %llu held %llu asked %llu", mean(fill.all, live),
	       mean(replace.all, REPLACEMENTS), mean(frees.all, live), stats.bytes_held, asked);
out:
	kpool_destroy(pool);
	kvfree(objects);
	return stats.objects == live ? 0 : -ENOMEM;
}

const struct subject churn_subject = { "churn", measure_churn, { "mixed" } };
