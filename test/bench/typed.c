// SPDX-License-Identifier: GPL-2.0-only
/* Typed caches beside kmem_cache, on one CPU. An operation is one allocation and its free. */
#include "bench.h"

static void construct(void *object)
{
	memset(object, 0, BENCH_SIZE);
}

int bench_typed_create(struct bench *b)
{
	struct kpool_cache_options options = { .ctor = construct };

	b->typed = kpool_cache_create(b->pool, "typed", BENCH_SIZE, NULL);
	b->typed_ctor = kpool_cache_create(b->pool, "typed_ctor", BENCH_SIZE, &options);
	b->cache_ctor = kmem_cache_create("kpool_bench_ctor", BENCH_SIZE, 0, 0, construct);
	return IS_ERR(b->typed) || IS_ERR(b->typed_ctor) || !b->cache_ctor ? -ENOMEM : 0;
}

void bench_typed_destroy(struct bench *b)
{
	kmem_cache_destroy(b->cache_ctor);
	kpool_cache_destroy(b->typed_ctor);
	kpool_cache_destroy(b->typed);
}

/* @cache is of the kind that @peer takes. Both peers have it in a register. */
static __always_inline void *take(struct bench *b, enum bench_peer peer, void *cache)
{
	if (peer == KMEM_CACHE)
		return bench_touch(b, kmem_cache_alloc(cache, GFP_KERNEL));
	return bench_touch(b, kpool_cache_alloc(cache, GFP_KERNEL));
}

static __always_inline void give(enum bench_peer peer, void *cache, void *p)
{
	if (peer == KPOOL_CACHE)
		kpool_cache_free(cache, p);
	else if (p)
		kmem_cache_free(cache, p);
}

static __always_inline unsigned long pairs(struct bench *b, enum bench_peer peer, void *cache)
{
	unsigned int i, ops = b->ops;

	bench_start(b);
	for (i = ops; i; i--)
		give(peer, cache, take(b, peer, cache));
	bench_stop(b);
	return ops;
}

static __always_inline unsigned long typed(struct bench *b, enum bench_peer peer)
{
	return pairs(b, peer, peer == KMEM_CACHE ? (void *)b->cache : b->typed);
}

static __always_inline unsigned long typed_ctor(struct bench *b, enum bench_peer peer)
{
	return pairs(b, peer, peer == KMEM_CACHE ? (void *)b->cache_ctor : b->typed_ctor);
}

/* Allocate a thousand, then free them all. */
static __always_inline unsigned long typed_burst(struct bench *b, enum bench_peer peer)
{
	unsigned int round, rounds = DIV_ROUND_UP(b->ops, BENCH_LIVE);
	void *cache = peer == KMEM_CACHE ? (void *)b->cache : b->typed;
	void **slot, **end = b->objects + BENCH_LIVE;

	bench_start(b);
	for (round = 0; round < rounds; round++) {
		for (slot = b->objects; slot != end; slot++)
			*slot = take(b, peer, cache);
		for (slot = b->objects; slot != end; slot++)
			give(peer, cache, *slot);
	}
	bench_stop(b);
	return rounds * BENCH_LIVE;
}

BENCH_INSTANCE(typed, KPOOL_CACHE)
BENCH_INSTANCE(typed, KMEM_CACHE)
BENCH_INSTANCE(typed_ctor, KPOOL_CACHE)
BENCH_INSTANCE(typed_ctor, KMEM_CACHE)
BENCH_INSTANCE(typed_burst, KPOOL_CACHE)
BENCH_INSTANCE(typed_burst, KMEM_CACHE)

const struct bench_case bench_typed_cases[] = {
	BENCH_CASE(typed, KPOOL_CACHE),
	BENCH_CASE(typed, KMEM_CACHE),
	BENCH_CASE(typed_ctor, KPOOL_CACHE),
	BENCH_CASE(typed_ctor, KMEM_CACHE),
	BENCH_CASE(typed_burst, KPOOL_CACHE),
	BENCH_CASE(typed_burst, KMEM_CACHE),
	{}
};
