// SPDX-License-Identifier: GPL-2.0-only
/* A CPU that goes offline takes none of a pool's memory with it. */
#include <linux/cpu.h>
#include <linux/delay.h>

#include "support.h"

typedef void use_fn(struct kunit *test, struct kpool *pool);

/* Have @use leave memory cached on a CPU, and take that CPU offline. Returns the CPU. */
static unsigned int unplug_after(struct kunit *test, struct kpool *pool, use_fn *use)
{
	unsigned int cpu = nth_cpu(1);

	if (!IS_ENABLED(CONFIG_HOTPLUG_CPU) || num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs, and hotplug");

	move_to(cpu);
	use(test, pool);
	move_to(nth_cpu(0));
	KUNIT_ASSERT_GT(test, STAT(pool, bytes_held), 0);

	KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);
	return cpu;
}

static void check_unplug(struct kunit *test, use_fn *use)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int cpu = unplug_after(test, pool, use);

	kpool_shrink(pool);
	EXPECT_STAT(test, pool, blocks, 0);
	EXPECT_STAT(test, pool, bytes_held, 0);
	KUNIT_EXPECT_EQ(test, add_cpu(cpu), 0);
}

static void use_objects(struct kunit *test, struct kpool *pool)
{
	kpool_free(must_alloc(test, pool, 64));
}

static void offline_cpu_keeps_no_objects(struct kunit *test)
{
	check_unplug(test, use_objects);
}

static void use_an_arena(struct kunit *test, struct kpool *pool)
{
	KPOOL_SCOPED_ARENA(arena, pool);

	while (kpool_arena_usage(&arena) < 2 * PAGE_SIZE)
		must_bump(test, &arena, 100);
}

static void offline_cpu_keeps_no_arena_pages(struct kunit *test)
{
	check_unplug(test, use_an_arena);
}

static void offline_cpu_gives_its_objects_back_unasked(struct kunit *test)
{
	unsigned long deadline = jiffies + 30 * HZ;
	struct kpool *pool = NEW_POOL(test);
	unsigned int cpu = unplug_after(test, pool, use_objects);

	while (STAT(pool, bytes_held) && time_before(jiffies, deadline))
		msleep(100);
	EXPECT_STAT(test, pool, bytes_held, 0);
	KUNIT_EXPECT_EQ(test, add_cpu(cpu), 0);
}

static void limit_reaches_what_an_offline_cpu_has_cached(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 16 * PAGE_SIZE);
	unsigned int cpu = unplug_after(test, pool, use_objects);
	void *whole = kpool_alloc(pool, 16 * PAGE_SIZE, GFP_KERNEL);

	KUNIT_EXPECT_TRUE(test, !!whole);
	kpool_free(whole);
	KUNIT_EXPECT_EQ(test, add_cpu(cpu), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(offline_cpu_keeps_no_objects),
	KUNIT_CASE(offline_cpu_keeps_no_arena_pages),
	KUNIT_CASE(offline_cpu_gives_its_objects_back_unasked),
	KUNIT_CASE(limit_reaches_what_an_offline_cpu_has_cached),
	{}
};

KPOOL_SUITE(hotplug);
