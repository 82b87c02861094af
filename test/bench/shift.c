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
	{}
};
