// SPDX-License-Identifier: GPL-2.0-only
/*
 * A full cache, in which every lookup misses. With kpool, the limit refuses the
 * new entry and the handler frees the oldest. With kmalloc, the cache counts its
 * entries and frees the oldest itself. An operation is one miss.
 */
#include "bench.h"

#define BENCH_ENTRY	256
#define BENCH_LIMIT	SZ_1M
#define BENCH_ENTRIES	(BENCH_LIMIT / BENCH_ENTRY)
#define BENCH_RING	(2 * BENCH_ENTRIES)

struct cache {
	struct kpool_oom_handler handler;
	void **ring;
	unsigned int oldest, next;	/* modulo BENCH_RING, indices into @ring */
};

static __always_inline void *take_oldest(struct cache *cache)
{
	return cache->ring[cache->oldest++ % BENCH_RING];
}

static bool free_oldest(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct cache *cache = container_of(handler, struct cache, handler);

	if (cache->oldest == cache->next)
		return false;
	kpool_free(take_oldest(cache));
	return true;
}

static __always_inline void miss(struct bench *b, struct kpool *pool, enum bench_peer peer,
				 struct cache *cache)
{
	void *entry;

	if (peer == KMALLOC && cache->next - cache->oldest == BENCH_ENTRIES)
		kfree(take_oldest(cache));
	entry = bench_alloc(b, pool, peer, BENCH_ENTRY, GFP_KERNEL);
	cache->ring[cache->next++ % BENCH_RING] = entry;
}

static __always_inline unsigned long evict(struct bench *b, enum bench_peer peer)
{
	struct kpool *pool = bench_create_pool(b, &(struct kpool_options){ .limit = BENCH_LIMIT });
	struct cache cache = { .handler.reclaim = free_oldest, .ring = b->objects };
	unsigned int i, ops = b->ops;

	BUILD_BUG_ON(BENCH_RING > BENCH_MAX_LIVE);
	if (!pool)
		return 0;
	kpool_set_oom_handler(pool, &cache.handler);
	for (i = 0; i < BENCH_RING; i++)
		miss(b, pool, peer, &cache);

	bench_start(b);
	for (i = ops; i; i--)
		miss(b, pool, peer, &cache);
	bench_stop(b);

	while (cache.oldest != cache.next)
		bench_free(b, pool, peer, take_oldest(&cache), BENCH_ENTRY);
	kpool_destroy(pool);
	return ops;
}

BENCH_INSTANCE(evict, KPOOL)
BENCH_INSTANCE(evict, KMALLOC)

const struct bench_case bench_evict_cases[] = {
	BENCH_CASE(evict, KPOOL),
	BENCH_CASE(evict, KMALLOC),
	{}
};
