// SPDX-License-Identifier: GPL-2.0-only
/* A CPU that goes offline takes none of a pool's memory with it. */
#include <linux/cpu.h>

#include "support.h"

/* Have @use leave memory cached on a CPU, and shrink the pool while that CPU is offline. */
static void check_unplug(struct kunit *test, void (*use)(struct kunit *test, struct kpool *pool))
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int cpu = nth_cpu(1);

	if (!IS_ENABLED(CONFIG_HOTPLUG_CPU) || num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs, and hotplug");

	move_to(cpu);
	use(test, pool);
	move_to(nth_cpu(0));
	KUNIT_ASSERT_GT(test, STAT(pool, bytes_held), 0);

	KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);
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

static struct kunit_case cases[] = {
	KUNIT_CASE(offline_cpu_keeps_no_objects),
	KUNIT_CASE(offline_cpu_keeps_no_arena_pages),
	{}
};

KPOOL_SUITE(hotplug);
