// SPDX-License-Identifier: GPL-2.0-only
/* Giving memory back, on request and unasked. */
#include <linux/delay.h>

#include "support.h"

#define PEAK	VOLUME(100 * SZ_1M, 12 * SZ_1M)

static void shrink_reaches_every_cpu(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int cpu;
	size_t size;

	for_each_online_cpu(cpu) {
		move_to(cpu);
		for (size = 8; size <= 4096; size *= 2)
			kpool_free(must_alloc(test, pool, size));
		must_bump(test, &arena, 8);
		must_bump(test, &arena, 2 * PAGE_SIZE);
		kpool_arena_reset(&arena);
	}
	KUNIT_EXPECT_GT(test, STAT(pool, blocks), 0);
	kpool_shrink(pool);
	EXPECT_STAT(test, pool, blocks, 0);
	EXPECT_STAT(test, pool, bytes_held, 0);
}

static void shrink_keeps_just_the_blocks_with_live_objects(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};
	void *kept[3];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kept); i++) {
		kept[i] = must_alloc(test, pool, 512);
		fill(kept[i], 512, i);
		hoard_add(&hoard, pool, 512, 4 * PAGE_SIZE / 512);
	}
	hoard_free(&hoard, SIZE_MAX);
	kpool_shrink(pool);
	EXPECT_STAT(test, pool, blocks, ARRAY_SIZE(kept));

	for (i = 0; i < ARRAY_SIZE(kept); i++) {
		KUNIT_EXPECT_TRUE(test, filled(kept[i], 512, i));
		kpool_free(kept[i]);
	}
}

/* The pool may finish giving back in the background, so this waits, for far longer than that. */
static void expect_little_kept(struct kunit *test, struct kpool *pool)
{
	u64 allowed = (u64)SZ_2M * num_online_cpus();
	unsigned int tries;

	EXPECT_STAT(test, pool, objects, 0);
	for (tries = 0; tries < 200 && STAT(pool, bytes_held) > allowed; tries++)
		msleep(100);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_held), allowed);
}

static void peak_in_one_class_is_not_added_to_the_next(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	size_t first = VOLUME(128, 2048);
	struct hoard hoard = {};
	u64 peak;

	KUNIT_EXPECT_EQ(test, hoard_add(&hoard, pool, first, PEAK / first), PEAK / first);
	peak = STAT(pool, bytes_peak);
	hoard_free(&hoard, SIZE_MAX);
	expect_little_kept(test, pool);

	KUNIT_EXPECT_EQ(test, hoard_add(&hoard, pool, 1024, PEAK / 1024), PEAK / 1024);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), peak + (u64)SZ_2M * num_online_cpus());
	hoard_free(&hoard, SIZE_MAX);
}

/* In random order, each object that a CPU caches could pin a block of its own. */
static void pool_emptied_in_random_order_keeps_2m_a_cpu(struct kunit *test)
{
	size_t n = VOLUME(200000, 6000), i;
	struct kpool *pool = NEW_POOL(test);
	struct rnd_state random;
	void **objects = must_alloc(test, NEW_POOL(test), n * sizeof(*objects));

	prandom_seed_state(&random, 1);
	for (i = 0; i < n; i++)
		objects[i] = must_alloc(test, pool, 8 + below(&random, VOLUME(500, 4000)));
	for (i = n; i; i--) {
		size_t victim = below(&random, i);

		if (!(i % (n / 8)))
			move_to(nth_cpu(i / (n / 8)));
		kpool_free(objects[victim]);
		objects[victim] = objects[i - 1];
	}
	kpool_free(objects);
	expect_little_kept(test, pool);
}

/* The first CPU's list has grown long, and is then given one object from each block. */
static void blocks_pinned_by_cached_objects_go_back_unasked(struct kunit *test)
{
	size_t size = PAGE_SIZE / 16, n = 6 * SZ_1M / size, i;
	void **objects = must_alloc(test, NEW_POOL(test), n * sizeof(*objects));
	struct kpool *pool = NEW_POOL(test);

	move_to(nth_cpu(0));
	for (i = 0; i < n; i++)
		objects[i] = must_alloc(test, pool, size);
	move_to(nth_cpu(1));
	for (i = 0; i < n; i++)
		if (!PAGE_ALIGNED(objects[i]))
			kpool_free(objects[i]);
	move_to(nth_cpu(0));
	for (i = 0; i < n; i++)
		if (PAGE_ALIGNED(objects[i]))
			kpool_free(objects[i]);
	kpool_free(objects);
	expect_little_kept(test, pool);
}

static void pool_that_used_every_class_on_every_cpu_keeps_2m_a_cpu(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .max_small = SZ_128K);
	struct hoard hoard = {};
	unsigned int cpu;
	size_t size;

	for_each_online_cpu(cpu) {
		move_to(cpu);
		for (size = 8; size <= SZ_128K; size += max_t(size_t, 8, size / 8))
			hoard_add(&hoard, pool, size, 4);
		hoard_free(&hoard, SIZE_MAX);
	}
	expect_little_kept(test, pool);
}

static void pool_keeps_2m_a_cpu_of_a_destroyed_arena(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);

	while (kpool_arena_usage(&arena) < PEAK) {
		must_bump(test, &arena, PAGE_SIZE / 4);
		must_bump(test, &arena, 3 * PAGE_SIZE);
	}
	kpool_arena_destroy(&arena);
	expect_little_kept(test, pool);
}

static void freeing_on_another_cpu_stays_flat(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};
	unsigned int round;

	for (round = 0; round < VOLUME(200, 30); round++) {
		move_to(nth_cpu(0));
		hoard_add(&hoard, pool, 2048, 128);
		move_to(nth_cpu(1));
		hoard_free(&hoard, SIZE_MAX);
	}
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), SZ_2M);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(shrink_reaches_every_cpu),
	KUNIT_CASE(shrink_keeps_just_the_blocks_with_live_objects),
	KUNIT_CASE(peak_in_one_class_is_not_added_to_the_next),
	KUNIT_CASE(pool_emptied_in_random_order_keeps_2m_a_cpu),
	KUNIT_CASE(blocks_pinned_by_cached_objects_go_back_unasked),
	KUNIT_CASE(pool_that_used_every_class_on_every_cpu_keeps_2m_a_cpu),
	KUNIT_CASE(pool_keeps_2m_a_cpu_of_a_destroyed_arena),
	KUNIT_CASE(freeing_on_another_cpu_stays_flat),
	{}
};

KPOOL_SUITE(shrink);
