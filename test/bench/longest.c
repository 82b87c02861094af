// SPDX-License-Identifier: GPL-2.0-only
/*
 * The longest single free, for several sizes, over three orders of freeing.
 * Interrupts are off during each free, so that none is counted as part of it.
 */
#include "bench.h"

#define BENCH_MIXED	0	/* in place of a size: each object has one of 8 to 4096 bytes */
/* What an allocator caches may grow from one pass to the next. */
#define BENCH_PASSES	3

enum order { OLDEST_FIRST, NEWEST_FIRST, SHUFFLED, NR_ORDERS };

static const unsigned int sizes[] = {
	16, 200, 1100, SZ_4K, SZ_8K, 20000, 300000, 2000000, BENCH_MIXED
};

static void arrange(void **objects, unsigned int live, enum order order, struct rnd_state *random)
{
	unsigned int i, other;

	for (i = 0; order == NEWEST_FIRST && i < live / 2; i++)
		swap(objects[i], objects[live - 1 - i]);
	for (i = live; order == SHUFFLED && i > 1; i--) {
		other = prandom_u32_state(random) % i;
		swap(objects[i - 1], objects[other]);
	}
}

/* The figure includes one reading of the clock. */
static u64 time_free(struct bench *b, enum bench_peer peer, void *p)
{
	unsigned long flags;

	b->elapsed = 0;
	local_irq_save(flags);
	bench_start(b);
	bench_free(b, NULL, peer, p, 0);
	bench_stop(b);
	local_irq_restore(flags);
	return b->elapsed;
}

static u64 longest_in_order(struct bench *b, enum bench_peer peer, size_t size, enum order order)
{
	unsigned int live = min_t(size_t, BENCH_MAX_BYTES / (size ?: SZ_4K), BENCH_MAX_LIVE);
	struct kpool *pool = bench_create_pool(b, NULL);
	struct rnd_state random;
	unsigned int pass, i;
	u64 longest = 0;

	if (!pool)
		return 0;
	prandom_seed_state(&random, 1);
	for (pass = 0; pass < BENCH_PASSES; pass++) {
		for (i = 0; i < live; i++)
			b->objects[i] = bench_alloc(b, pool, peer,
						    size ?: b->draws[i % BENCH_DRAWS].wide,
						    GFP_KERNEL);
		arrange(b->objects, live, order, &random);
		for (i = 0; i < live; i++)
			longest = max(longest, time_free(b, peer, b->objects[i]));
		cond_resched();
	}
	kpool_destroy(pool);
	return longest;
}

static void report(struct bench *b, const char *workload, u64 ours, u64 theirs)
{
	if (b->failed)
		return;
	bench_report(workload, "KPOOL", ours, 1, "ns_at_most");
	bench_report(workload, "KMALLOC", theirs, 1, "ns_at_most");
}

void bench_longest_free(struct bench *b)
{
	u64 all_ours = 0, all_theirs = 0;
	enum order order;
	unsigned int i;
	char name[32];

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		u64 ours = 0, theirs = 0;

		for (order = 0; order < NR_ORDERS; order++) {
			ours = max(ours, longest_in_order(b, KPOOL, sizes[i], order));
			theirs = max(theirs, longest_in_order(b, KMALLOC, sizes[i], order));
		}
		snprintf(name, sizeof(name), "longest_free_%u", sizes[i]);
		report(b, sizes[i] == BENCH_MIXED ? "longest_free_mixed" : name, ours, theirs);
		all_ours = max(all_ours, ours);
		all_theirs = max(all_theirs, theirs);
	}
	report(b, "longest_free", all_ours, all_theirs);
}
