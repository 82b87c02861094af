// SPDX-License-Identifier: GPL-2.0-only
/*
 * The grid: sizes by numbers of live objects. Each cell, "grid_SIZExLIVE",
 * allocates them all and frees them all, again and again, in a pool of its own.
 * An operation is one allocation and its free.
 */
#include "bench.h"

static const unsigned int sizes[] = {
	16, 40, 64, 200, 512, 1100, SZ_2K, 3000, SZ_4K, 5000, SZ_8K, 20000, SZ_64K, 300000, SZ_512K
};

static const unsigned int lives[] = { 1, 100, 3000, BENCH_MAX_LIVE };

static __always_inline unsigned long cell(struct bench *b, enum bench_peer peer)
{
	unsigned int i, passes, live = b->live;
	struct kpool *pool = b->pool;
	size_t size = b->size;

	/* Larger objects get fewer passes, since init_on_alloc clears every byte. */
	passes = max_t(unsigned int, b->ops / live / DIV_ROUND_UP(size, SZ_1K), 2);

	bench_start(b);
	for (i = passes; i; i--)
		bench_pass(b, pool, peer, size, live);
	/* Work that either allocator has left to a worker on this CPU is part of its cost. */
	cond_resched();
	bench_stop(b);
	return passes * live;
}

BENCH_INSTANCE(cell, KPOOL)
BENCH_INSTANCE(cell, KMALLOC)

void bench_grid(struct bench *b)
{
	char name[32];
	const struct bench_case cases[] = {
		{ name, "KPOOL", cell_KPOOL },
		{ name, "KMALLOC", cell_KMALLOC },
		{}
	};
	unsigned int i, j;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (j = 0; j < ARRAY_SIZE(lives) && lives[j] <= BENCH_MAX_BYTES / sizes[i]; j++) {
			b->size = sizes[i];
			b->live = lives[j];
			snprintf(name, sizeof(name), "grid_%zux%u", b->size, b->live);
			if (bench_wanted(name))
				bench_time_in_new_pool(b, cases);
		}
	}
}
