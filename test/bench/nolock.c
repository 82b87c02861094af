// SPDX-License-Identifier: GPL-2.0-only
/*
 * The calls that take no lock, beside kmalloc_nolock() and objpool, on one CPU.
 * An operation is one allocation and its free.
 */
#include "bench.h"
#include "compat.h"

#define BENCH_STOCK	64
#define BENCH_BURST	16

/* @from is a cache or an objpool, as @peer takes. Each has it in a register. */
static __always_inline void *take(enum bench_peer peer, void *from)
{
	if (peer == KMALLOC_NOLOCK)
		return kmalloc_nolock(BENCH_SIZE, 0, NUMA_NO_NODE);
	if (peer == OBJPOOL)
		return objpool_pop(from);
	return kpool_cache_alloc_nolock(from);
}

static __always_inline void give(enum bench_peer peer, void *from, void *p)
{
	if (peer == KPOOL_NOLOCK)
		kpool_cache_free_nolock(from, p);
	else if (peer == KMALLOC_NOLOCK)
		kfree_nolock(p);
	else if (p)
		objpool_push(p, from);
}

/* Allocate @live objects and free them, over and over. */
static __always_inline unsigned long passes(struct bench *b, enum bench_peer peer, void *from,
					    unsigned int live)
{
	unsigned int i, rounds = DIV_ROUND_UP(b->ops, live);
	void **slot, **end = b->objects + live;
	void *p = take(peer, from);

	/* The kernel lacks this peer, or, as kmalloc_nolock() may, it cannot work here. */
	if (!p && peer != KPOOL_NOLOCK)
		return 0;
	give(peer, from, p);

	bench_start(b);
	for (i = rounds; i; i--) {
		if (live == 1) {
			give(peer, from, bench_touch(b, take(peer, from)));
			continue;
		}
		for (slot = b->objects; slot != end; slot++)
			*slot = bench_touch(b, take(peer, from));
		for (slot = b->objects; slot != end; slot++)
			give(peer, from, *slot);
	}
	bench_stop(b);
	return rounds * live;
}

static __always_inline unsigned long in_cache(struct bench *b, unsigned int live)
{
	const struct kpool_cache_options options = { .nolock_stock = BENCH_STOCK };
	struct kpool_cache *cache = kpool_cache_create(b->pool, "nolock", BENCH_SIZE, &options);
	unsigned long done;

	if (IS_ERR(cache)) {
		b->failed = true;
		return 0;
	}
	done = passes(b, KPOOL_NOLOCK, cache, live);
	kpool_cache_destroy(cache);
	return done;
}

static __always_inline unsigned long in_objpool(struct bench *b, unsigned int live)
{
	struct objpool_head pool;
	unsigned long done;

	if (objpool_init(&pool, BENCH_STOCK * num_possible_cpus(), BENCH_SIZE, GFP_KERNEL, NULL,
			 NULL, NULL)) {
		b->failed = true;
		return 0;
	}
	done = passes(b, OBJPOOL, &pool, live);
	objpool_fini(&pool);
	return done;
}

static __always_inline unsigned long in_peer(struct bench *b, enum bench_peer peer,
					     unsigned int live)
{
	if (peer == KMALLOC_NOLOCK)
		return passes(b, peer, NULL, live);
	return peer == OBJPOOL ? in_objpool(b, live) : in_cache(b, live);
}

static __always_inline unsigned long nolock_pair(struct bench *b, enum bench_peer peer)
{
	return in_peer(b, peer, 1);
}

static __always_inline unsigned long nolock_burst(struct bench *b, enum bench_peer peer)
{
	return in_peer(b, peer, BENCH_BURST);
}

BENCH_INSTANCE(nolock_pair, KPOOL_NOLOCK)
BENCH_INSTANCE(nolock_pair, KMALLOC_NOLOCK)
BENCH_INSTANCE(nolock_pair, OBJPOOL)
BENCH_INSTANCE(nolock_burst, KPOOL_NOLOCK)
BENCH_INSTANCE(nolock_burst, KMALLOC_NOLOCK)
BENCH_INSTANCE(nolock_burst, OBJPOOL)

const struct bench_case bench_nolock_cases[] = {
	BENCH_CASE(nolock_pair, KPOOL_NOLOCK),
	BENCH_CASE(nolock_pair, KMALLOC_NOLOCK),
	BENCH_CASE(nolock_pair, OBJPOOL),
	BENCH_CASE(nolock_burst, KPOOL_NOLOCK),
	BENCH_CASE(nolock_burst, KMALLOC_NOLOCK),
	BENCH_CASE(nolock_burst, OBJPOOL),
	{}
};
