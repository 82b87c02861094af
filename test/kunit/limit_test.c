// SPDX-License-Identifier: GPL-2.0-only
/* Limits. */
#include "support.h"

#define LIMIT	SZ_256K

static void most_of_a_small_limit_is_usable(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LIMIT);
	struct hoard hoard = {};

	hoard_add(&hoard, pool, 48, SIZE_MAX);
	kunit_info(test, "%zu%% of the limit is in objects\n", hoard.count * 48 * 100 / LIMIT);
	KUNIT_EXPECT_GE(test, hoard.count * 48, LIMIT / 100 * 85);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), LIMIT);
	hoard_free(&hoard, SIZE_MAX);
}

static void what_one_class_frees_serves_another(struct kunit *test)
{
	static const size_t sizes[] = { 128, 1024, 200, PAGE_SIZE, 2 * PAGE_SIZE, 256 };
	struct kpool *pool = NEW_POOL(test, .limit = 64 * PAGE_SIZE);
	struct hoard hoard = {};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		hoard_add(&hoard, pool, sizes[i], SIZE_MAX);
		KUNIT_EXPECT_GE_MSG(test, hoard.count * sizes[i], 56 * PAGE_SIZE, "%zu", sizes[i]);
		hoard_free(&hoard, SIZE_MAX);
	}
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), 64 * PAGE_SIZE);
}

static void refusals_charge_nothing_and_touch_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 16 * PAGE_SIZE);
	void *live = must_alloc(test, pool, 15 * PAGE_SIZE);
	unsigned int i, refused = 0;

	fill(live, 15 * PAGE_SIZE, 1);
	for (i = 0; i < 10000; i++)
		refused += !kpool_alloc(pool, PAGE_SIZE + 1 + i, GFP_KERNEL);
	KUNIT_EXPECT_EQ(test, refused, 10000);
	EXPECT_STAT(test, pool, failures, 10000);
	EXPECT_STAT(test, pool, bytes_held, 15 * PAGE_SIZE);
	KUNIT_EXPECT_TRUE(test, filled(live, 15 * PAGE_SIZE, 1));

	kpool_free(must_alloc(test, pool, 64));
	kpool_free(live);
}

static void only_nofail_passes_the_limit(struct kunit *test)
{
	struct kpool *pool = NEW_FULL_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		void *p = kpool_alloc(pool, kinds[i], GFP_KERNEL | __GFP_NOFAIL);

		KUNIT_EXPECT_NOT_NULL(test, p);
		KUNIT_EXPECT_GE(test, STAT(pool, bytes_held), kinds[i]);
		KUNIT_EXPECT_NULL(test, kpool_alloc(pool, kinds[i], GFP_ATOMIC | __GFP_MEMALLOC));
		kpool_free_sized(pool, p, kinds[i]);
		EXPECT_STAT(test, pool, bytes_held, 0);

		KUNIT_EXPECT_NOT_NULL(test, kpool_arena_alloc(&arena, kinds[i],
							      GFP_KERNEL | __GFP_NOFAIL));
		kpool_arena_reset(&arena);
		kpool_shrink(pool);
	}
}

static void lowering_below_what_is_live_is_refused(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 8 * PAGE_SIZE);
	void *p = must_alloc(test, pool, 4 * PAGE_SIZE);

	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, 4 * PAGE_SIZE - 1), -EBUSY);

	/* The old limit stands. */
	kpool_free(must_alloc(test, pool, 4 * PAGE_SIZE));
	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 5 * PAGE_SIZE, GFP_KERNEL));

	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, 4 * PAGE_SIZE), 0);
	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 8, GFP_KERNEL));
	kpool_free(p);
}

static void lowering_shrinks_the_pool_first(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};

	hoard_add(&hoard, pool, 1024, 200);
	move_to(nth_cpu(1));
	hoard_free(&hoard, SIZE_MAX);
	KUNIT_EXPECT_GT(test, STAT(pool, bytes_held), 1024);
	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, 1024), 0);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_held), 1024);
}

static void limit_can_be_raised_and_removed(struct kunit *test)
{
	struct kpool *pool = NEW_FULL_POOL(test);

	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, SZ_64K, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, SZ_64K), 0);
	kpool_free(must_alloc(test, pool, SZ_64K));
	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, SIZE_MAX), 0);
	kpool_free(must_alloc(test, pool, SZ_128K));
	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, 0), 0);
	kpool_free(must_alloc(test, pool, SZ_1M));
}

static void fill_and_empty(void *pool, unsigned int id)
{
	struct hoard hoard = {};
	unsigned int round;

	for (round = 0; round < VOLUME(2000, 30); round++) {
		hoard_add(&hoard, pool, (PAGE_SIZE / 8) << ((round + id) % 6), SIZE_MAX);
		hoard_free(&hoard, SIZE_MAX);
	}
}

static void racing_cpus_never_pass_the_limit(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 10 * PAGE_SIZE);

	race(test, fill_and_empty, pool);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), 10 * PAGE_SIZE);
	KUNIT_EXPECT_GE(test, STAT(pool, bytes_peak), 8 * PAGE_SIZE);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(most_of_a_small_limit_is_usable),
	KUNIT_CASE(what_one_class_frees_serves_another),
	KUNIT_CASE(refusals_charge_nothing_and_touch_nothing),
	KUNIT_CASE(only_nofail_passes_the_limit),
	KUNIT_CASE(lowering_below_what_is_live_is_refused),
	KUNIT_CASE(lowering_shrinks_the_pool_first),
	KUNIT_CASE(limit_can_be_raised_and_removed),
	KUNIT_CASE(racing_cpus_never_pass_the_limit),
	{}
};

KPOOL_SUITE(limit);
