// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work for which a pool is not warmed up: its first, and that which follows
 * work of other sizes. Each round has a new pool, whose creation and
 * destruction are not timed. An operation is one allocation and its free.
 */
#include "bench.h"

#define BENCH_FIRST_LIVE	10000
#define BENCH_EARLIER_LIVE	3000
#define BENCH_LATER_LIVE	100

static __always_inline unsigned long first(struct bench *b, enum bench_peer peer, size_t size)
{
	struct kpool *pool = bench_create_pool(b, NULL);

	if (!pool)
		return 0;
	bench_start(b);
	bench_pass(b, pool, peer, size, BENCH_FIRST_LIVE);
	/* kfree() has given its pages back by now, and the pool would leave that to its timer. */
	if (peer == KPOOL)
		kpool_shrink(pool);
	bench_stop(b);
	kpool_destroy(pool);
	return BENCH_FIRST_LIVE;
}

static __always_inline unsigned long first_2k(struct bench *b, enum bench_peer peer)
{
	return first(b, peer, SZ_2K);
}

static __always_inline unsigned long first_4k(struct bench *b, enum bench_peer peer)
{
	return first(b, peer, SZ_4K);
}

/* The time that the pool takes to adapt to the later size is part of the figure. */
static __always_inline unsigned long after_burst(struct bench *b, enum bench_peer peer)
{
	unsigned int i, passes = DIV_ROUND_UP(b->ops, BENCH_LATER_LIVE);
	struct kpool *pool = bench_create_pool(b, NULL);
	size_t size;

	if (!pool)
		return 0;
	for (size = 16; size <= SZ_2K; size += size / 4) {
		bench_pass(b, pool, peer, size, BENCH_EARLIER_LIVE);
		cond_resched();
	}

	bench_start(b);
	for (i = passes; i; i--)
		bench_pass(b, pool, peer, SZ_4K, BENCH_LATER_LIVE);
	bench_stop(b);
	kpool_destroy(pool);
	return passes * BENCH_LATER_LIVE;
}

/* Replace the oldest of @live objects with one of a random size from 32 to 512 KiB. */
static __always_inline unsigned long mixed(struct bench *b, enum bench_peer peer, unsigned int live)
{
	struct kpool *pool = bench_create_pool(b, NULL);
	unsigned int i, ops = min(b->ops, 1000U);

	if (!pool)
		return 0;
	memset(b->objects, 0, live * sizeof(*b->objects));
	bench_start(b);
	for (i = 0; i < ops + live; i++) {
		void **slot = &b->objects[i % live];
		size_t size = SZ_32K + b->draws[i % BENCH_DRAWS].wide * 120;

		bench_free(b, pool, peer, *slot, 0);
		*slot = i < ops ? bench_alloc(b, pool, peer, size, GFP_KERNEL) : NULL;
	}
	bench_stop(b);
	kpool_destroy(pool);
	return ops;
}

static __always_inline unsigned long mixed_8(struct bench *b, enum bench_peer peer)
{
	return mixed(b, peer, 8);
}

static __always_inline unsigned long mixed_100(struct bench *b, enum bench_peer peer)
{
	return mixed(b, peer, 100);
}

BENCH_INSTANCE(mixed_8, KPOOL)
BENCH_INSTANCE(mixed_8, KMALLOC)
BENCH_INSTANCE(mixed_100, KPOOL)
BENCH_INSTANCE(mixed_100, KMALLOC)
BENCH_INSTANCE(first_2k, KPOOL)
BENCH_INSTANCE(first_2k, KMALLOC)
BENCH_INSTANCE(first_4k, KPOOL)
BENCH_INSTANCE(first_4k, KMALLOC)
BENCH_INSTANCE(after_burst, KPOOL)
BENCH_INSTANCE(after_burst, KMALLOC)

const struct bench_case bench_shift_cases[] = {
	BENCH_CASE(first_2k, KPOOL),
	BENCH_CASE(first_2k, KMALLOC),
	BENCH_CASE(first_4k, KPOOL),
	BENCH_CASE(first_4k, KMALLOC),
	BENCH_CASE(after_burst, KPOOL),
	BENCH_CASE(after_burst, KMALLOC),
	BENCH_CASE(mixed_8, KPOOL),
	BENCH_CASE(mixed_8, KMALLOC),
	BENCH_CASE(mixed_100, KPOOL),
	BENCH_CASE(mixed_100, KMALLOC),
	{}
};
