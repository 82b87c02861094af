// SPDX-License-Identifier: GPL-2.0-only
/* What a pool keeps once it is empty: at once, and after five seconds left alone. */
#include <linux/delay.h>

#include "bench.h"

#define BENCH_IDLE_US	(5 * USEC_PER_SEC)
/* A working set that comes back gives a pool the most reason to keep it. */
#define BENCH_PASSES	4

static const unsigned int sizes[] = { 16, 200, 1100, SZ_4K, 5000, 20000, 300000, SZ_512K };

static void report(struct bench *b, struct kpool *pool, const char *workload)
{
	struct kpool_stats stats;

	kpool_get_stats(pool, &stats);
	if (!b->failed)
		bench_report(workload, "KPOOL", stats.bytes_held, SZ_1K, "KiB");
}

void bench_idle(struct bench *b)
{
	struct kpool *pool = bench_create_pool(b, NULL);
	unsigned int i, pass, live;

	if (!pool)
		return;
	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		live = min_t(unsigned int, BENCH_MAX_BYTES / sizes[i], BENCH_MAX_LIVE);
		for (pass = 0; pass < BENCH_PASSES; pass++) {
			bench_pass(b, pool, KPOOL, sizes[i], live);
			cond_resched();
		}
	}
	report(b, pool, "kept_at_once");
	/* msleep() could oversleep by an eighth. */
	usleep_range(BENCH_IDLE_US, BENCH_IDLE_US + USEC_PER_MSEC);
	report(b, pool, "kept_after_5s");
	kpool_destroy(pool);
}
