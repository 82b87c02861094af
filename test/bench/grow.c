// SPDX-License-Identifier: GPL-2.0-only
/* A buffer that grows by small steps, and is then freed. An operation is one step. */
#include "bench.h"

#define BENCH_STEP	3000
#define BENCH_STEPS	(SZ_2M / BENCH_STEP)

static __always_inline unsigned long grow(struct bench *b, enum bench_peer peer)
{
	struct kpool *pool = b->pool;
	u8 *buffer = NULL, *grown;
	size_t size;

	bench_start(b);
	for (size = BENCH_STEP; size <= BENCH_STEPS * BENCH_STEP; size += BENCH_STEP) {
		if (peer == KMALLOC)
			grown = krealloc(buffer, size, GFP_KERNEL);
		else
			grown = kpool_realloc(pool, buffer, size, GFP_KERNEL);
		if (!bench_touch(b, grown ? grown + size - 1 : NULL))
			break;
		buffer = grown;
	}
	bench_free(b, pool, peer, buffer, 0);
	bench_stop(b);
	return BENCH_STEPS;
}

BENCH_INSTANCE(grow, KPOOL)
BENCH_INSTANCE(grow, KMALLOC)

const struct bench_case bench_grow_cases[] = {
	BENCH_CASE(grow, KPOOL),
	BENCH_CASE(grow, KMALLOC),
	{}
};
