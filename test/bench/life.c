// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating a typed cache or a pool, using one object of it, and destroying it,
 * beside the same for a kmem_cache. Each cache has a constructor, or the kernel
 * would only merge it with another. The time includes whatever a destroy waits for.
 */
#include "bench.h"

#define BENCH_LIVES	10

static void construct(void *object)
{
}

static void live_once(struct bench *b, enum bench_peer peer)
{
	struct kpool_cache_options options = { .ctor = construct };
	struct kpool_cache *typed;
	struct kmem_cache *cache;
	struct kpool *pool;

	if (peer == KPOOL) {
		pool = bench_create_pool(b, NULL);
		if (pool)
			kpool_free(bench_touch(b, kpool_alloc(pool, BENCH_SIZE, GFP_KERNEL)));
		kpool_destroy(pool);
	} else if (peer == KPOOL_CACHE) {
		typed = kpool_cache_create(b->pool, "life", BENCH_SIZE, &options);
		kpool_free(bench_touch(b, IS_ERR(typed) ? NULL :
					  kpool_cache_alloc(typed, GFP_KERNEL)));
		kpool_cache_destroy(typed);
	} else {
		cache = kmem_cache_create("kpool_bench_life", BENCH_SIZE, 0, 0, construct);
		kfree(bench_touch(b, cache ? kmem_cache_alloc(cache, GFP_KERNEL) : NULL));
		kmem_cache_destroy(cache);
	}
}

static unsigned long life(struct bench *b, enum bench_peer peer)
{
	unsigned int i;

	bench_start(b);
	for (i = 0; i < BENCH_LIVES; i++)
		live_once(b, peer);
	bench_stop(b);
	return BENCH_LIVES;
}

BENCH_INSTANCE(life, KPOOL)
BENCH_INSTANCE(life, KPOOL_CACHE)
BENCH_INSTANCE(life, KMEM_CACHE)

const struct bench_case bench_life_cases[] = {
	BENCH_CASE(life, KPOOL),
	BENCH_CASE(life, KPOOL_CACHE),
	BENCH_CASE(life, KMEM_CACHE),
	{}
};
