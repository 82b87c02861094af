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

/* Larger objects get fewer passes, since init_on_alloc clears every byte. */
static unsigned int passes(const struct bench *b)
{
	return max_t(unsigned int, b->ops / b->live / DIV_ROUND_UP(b->size, SZ_1K), 2);
}

static __always_inline unsigned long cell(struct bench *b, enum bench_peer peer)
{
	unsigned int i, count = passes(b), live = b->live;
	struct kpool *pool = b->pool;
	size_t size = b->size;

	bench_start(b);
	for (i = count; i; i--)
		bench_pass(b, pool, peer, size, live);
	/* Work that either allocator has left to a worker on this CPU is part of its cost. */
	cond_resched();
	bench_stop(b);
	return count * live;
}

/* Under init_on_alloc, no allocator can take less than it takes to clear the objects. */
static unsigned long cell_MEMSET(struct bench *b)
{
	void **slot, **end = b->objects + b->live;
	unsigned int i, count = passes(b);
	size_t size = b->size;

	if (!want_init_on_alloc(0))
		return 0;
	for (slot = b->objects; slot != end; slot++)
		*slot = bench_alloc(b, b->pool, KPOOL, size, GFP_KERNEL);
	bench_start(b);
	for (i = b->failed ? 0 : count; i; i--) {
		for (slot = b->objects; slot != end; slot++)
			memset(*slot, 0, size);
		barrier();
	}
	bench_stop(b);
	kpool_free_bulk(b->live, b->objects);
	return count * b->live;
}

BENCH_INSTANCE(cell, KPOOL)
BENCH_INSTANCE(cell, KMALLOC)

void bench_grid(struct bench *b)
{
	char name[32];
	const struct bench_case cases[] = {
		{ name, "KPOOL", cell_KPOOL },
		{ name, "KMALLOC", cell_KMALLOC },
		{ name, "MEMSET", cell_MEMSET },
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
