// SPDX-License-Identifier: GPL-2.0-only
/* The pool's workloads on one CPU. An operation is one allocation and its free. */
#include "bench.h"

#define BENCH_BULK	16

static __always_inline unsigned long pair(struct bench *b, enum bench_peer peer)
{
	return bench_pairs(b, peer, BENCH_SIZE, GFP_KERNEL, b->ops);
}

/* kpool takes this one from kmalloc, and the next two from the page allocator. */
static __always_inline unsigned long large_5000(struct bench *b, enum bench_peer peer)
{
	return bench_pairs(b, peer, 5000, GFP_KERNEL, b->ops / 32);
}

static __always_inline unsigned long large_8k(struct bench *b, enum bench_peer peer)
{
	return bench_pairs(b, peer, SZ_8K, GFP_KERNEL, b->ops / 32);
}

static __always_inline unsigned long large_32k(struct bench *b, enum bench_peer peer)
{
	return bench_pairs(b, peer, SZ_32K, GFP_KERNEL, b->ops / 128);
}

/* Allocate a thousand, then free them all. */
static __always_inline unsigned long burst(struct bench *b, enum bench_peer peer)
{
	unsigned int round, rounds = DIV_ROUND_UP(b->ops, BENCH_LIVE);
	void **slot, **end = b->objects + BENCH_LIVE;
	struct kpool *pool = b->pool;

	bench_start(b);
	for (round = 0; round < rounds; round++) {
		for (slot = b->objects; slot != end; slot++)
			*slot = bench_alloc(b, pool, peer, BENCH_SIZE, GFP_KERNEL);
		for (slot = b->objects; slot != end; slot++)
			bench_free(b, pool, peer, *slot, BENCH_SIZE);
	}
	bench_stop(b);
	return rounds * BENCH_LIVE;
}

/* Of a thousand live objects, replace a random one with one of a random size. */
static __always_inline unsigned long churn(struct bench *b, enum bench_peer peer, bool wide)
{
	unsigned int i, rounds = DIV_ROUND_UP(wide ? b->ops / 4 : b->ops, BENCH_DRAWS);
	const struct bench_draw *draw, *end = b->draws + BENCH_DRAWS;
	bool sized = peer == KPOOL_SIZED || peer == GEN_POOL;
	struct kpool *pool = b->pool;

	for (i = 0; i < BENCH_LIVE; i++) {
		b->sizes[i] = wide ? b->draws[i].wide : b->draws[i].small;
		b->objects[i] = bench_alloc(b, pool, peer, b->sizes[i], GFP_KERNEL);
	}

	bench_start(b);
	for (i = 0; i < rounds; i++) {
		for (draw = b->draws; draw != end; draw++) {
			size_t slot = draw->slot, size = wide ? draw->wide : draw->small;

			bench_free(b, pool, peer, b->objects[slot], b->sizes[slot]);
			b->objects[slot] = bench_alloc(b, pool, peer, size, GFP_KERNEL);
			if (sized)
				b->sizes[slot] = size;
		}
	}
	bench_stop(b);

	for (i = 0; i < BENCH_LIVE; i++)
		bench_free(b, pool, peer, b->objects[i], b->sizes[i]);
	return rounds * BENCH_DRAWS;
}

static __always_inline unsigned long churn_256(struct bench *b, enum bench_peer peer)
{
	return churn(b, peer, false);
}

static __always_inline unsigned long churn_4k(struct bench *b, enum bench_peer peer)
{
	return churn(b, peer, true);
}

static __always_inline unsigned long bulk(struct bench *b, enum bench_peer peer)
{
	unsigned int i, rounds = DIV_ROUND_UP(b->ops, BENCH_BULK);
	void **objects = b->objects;

	bench_start(b);
	for (i = 0; i < rounds; i++) {
		if (peer == KPOOL &&
		    kpool_alloc_bulk(b->pool, BENCH_SIZE, GFP_KERNEL, BENCH_BULK, objects))
			kpool_free_bulk(BENCH_BULK, objects);
		else if (peer == KMEM_CACHE &&
			 kmem_cache_alloc_bulk(b->cache, GFP_KERNEL, BENCH_BULK, objects))
			kmem_cache_free_bulk(b->cache, BENCH_BULK, objects);
		else
			b->failed = true;
	}
	bench_stop(b);
	return rounds * BENCH_BULK;
}

BENCH_INSTANCE(pair, KPOOL)
BENCH_INSTANCE(pair, KPOOL_VAR)
BENCH_INSTANCE(pair, KPOOL_SIZED)
BENCH_INSTANCE(pair, KPOOL_SIZED_VAR)
BENCH_INSTANCE(pair, KMALLOC)
BENCH_INSTANCE(pair, KMALLOC_VAR)
BENCH_INSTANCE(pair, KMEM_CACHE)
BENCH_INSTANCE(pair, MEMPOOL)
BENCH_INSTANCE(pair, GEN_POOL)
BENCH_INSTANCE(burst, KPOOL)
BENCH_INSTANCE(burst, KPOOL_VAR)
BENCH_INSTANCE(burst, KPOOL_SIZED)
BENCH_INSTANCE(burst, KMALLOC)
BENCH_INSTANCE(burst, KMALLOC_VAR)
BENCH_INSTANCE(burst, KMEM_CACHE)
BENCH_INSTANCE(burst, MEMPOOL)
BENCH_INSTANCE(burst, GEN_POOL)
BENCH_INSTANCE(churn_256, KPOOL)
BENCH_INSTANCE(churn_256, KPOOL_SIZED)
BENCH_INSTANCE(churn_256, KMALLOC)
BENCH_INSTANCE(churn_256, GEN_POOL)
BENCH_INSTANCE(churn_4k, KPOOL)
BENCH_INSTANCE(churn_4k, KPOOL_SIZED)
BENCH_INSTANCE(churn_4k, KMALLOC)
BENCH_INSTANCE(bulk, KPOOL)
BENCH_INSTANCE(bulk, KMEM_CACHE)
BENCH_INSTANCE(large_5000, KPOOL)
BENCH_INSTANCE(large_5000, KMALLOC)
BENCH_INSTANCE(large_5000, KMALLOC_VAR)
BENCH_INSTANCE(large_8k, KPOOL)
BENCH_INSTANCE(large_8k, KMALLOC)
BENCH_INSTANCE(large_8k, PAGES)
BENCH_INSTANCE(large_32k, KPOOL)
BENCH_INSTANCE(large_32k, KMALLOC)
BENCH_INSTANCE(large_32k, PAGES)

const struct bench_case bench_pool_cases[] = {
	BENCH_CASE(pair, KPOOL),
	BENCH_CASE(pair, KPOOL_VAR),
	BENCH_CASE(pair, KPOOL_SIZED),
	BENCH_CASE(pair, KPOOL_SIZED_VAR),
	BENCH_CASE(pair, SERVED),
	BENCH_CASE(pair, SERVED_VAR),
	BENCH_CASE(pair, KMALLOC),
	BENCH_CASE(pair, KMALLOC_VAR),
	BENCH_CASE(pair, KMEM_CACHE),
	BENCH_CASE(pair, MEMPOOL),
	BENCH_CASE(pair, GEN_POOL),
	BENCH_CASE(burst, KPOOL),
	BENCH_CASE(burst, KPOOL_VAR),
	BENCH_CASE(burst, KPOOL_SIZED),
	BENCH_CASE(burst, KMALLOC),
	BENCH_CASE(burst, KMALLOC_VAR),
	BENCH_CASE(burst, KMEM_CACHE),
	BENCH_CASE(burst, MEMPOOL),
	BENCH_CASE(burst, GEN_POOL),
	BENCH_CASE(churn_256, KPOOL),
	BENCH_CASE(churn_256, KPOOL_SIZED),
	BENCH_CASE(churn_256, KMALLOC),
	BENCH_CASE(churn_256, GEN_POOL),
	BENCH_CASE(churn_4k, KPOOL),
	BENCH_CASE(churn_4k, KPOOL_SIZED),
	BENCH_CASE(churn_4k, KMALLOC),
	BENCH_CASE(bulk, KPOOL),
	BENCH_CASE(bulk, KMEM_CACHE),
	BENCH_CASE(large_5000, KPOOL),
	BENCH_CASE(large_5000, KMALLOC),
	BENCH_CASE(large_5000, KMALLOC_VAR),
	BENCH_CASE(large_8k, KPOOL),
	BENCH_CASE(large_8k, KMALLOC),
	BENCH_CASE(large_8k, PAGES),
	BENCH_CASE(large_32k, KPOOL),
	BENCH_CASE(large_32k, KMALLOC),
	BENCH_CASE(large_32k, PAGES),
	{}
};
