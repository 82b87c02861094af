// SPDX-License-Identifier: GPL-2.0-only
/* Memory stays charged until the kernel has it back, as the machine's own count of pages shows. */
#include <linux/sched.h>

#include "support.h"

#define BYTES	(5 * SZ_1M)
#define LIMIT	SZ_8M
#define ROUNDS	VOLUME(40, 16)
/* For the page allocator's per-CPU lists, page tables, KASAN's shadow and other tasks. */
#define SLACK	SZ_16M

/* Allocate and free in a task that no worker can preempt. Returns the most bytes that were gone. */
static u64 lost_to_a_real_time_loop(struct kunit *test, struct kpool *pool)
{
	unsigned long before = global_zone_page_state(NR_FREE_PAGES), least = before;
	unsigned int round;

	sched_set_fifo(current);
	for (round = 0; round < ROUNDS; round++) {
		void *p = kpool_alloc(pool, BYTES, GFP_KERNEL);

		least = min(least, global_zone_page_state(NR_FREE_PAGES));
		kpool_free(p);
	}
	sched_set_normal(current, 0);
	EXPECT_STAT(test, pool, failures, 0);
	return (u64)(before - least) << PAGE_SHIFT;
}

static void real_time_loop_costs_the_machine_about_the_limit(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LIMIT);
	u64 lost = lost_to_a_real_time_loop(test, pool);

	KUNIT_EXPECT_LE(test, lost, LIMIT + SLACK);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), LIMIT);
}

static void real_time_loop_with_no_limit_does_not_pile_up_its_frees(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	u64 lost = lost_to_a_real_time_loop(test, pool);

	KUNIT_EXPECT_LE(test, lost, STAT(pool, bytes_peak) + SLACK);
	KUNIT_EXPECT_LE(test, lost, 4 * BYTES + SLACK);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(real_time_loop_costs_the_machine_about_the_limit),
	KUNIT_CASE(real_time_loop_with_no_limit_does_not_pile_up_its_frees),
	{}
};

KPOOL_SUITE(charge);
