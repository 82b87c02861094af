// SPDX-License-Identifier: GPL-2.0-only
/* Blocks that large objects and arenas leave are used again, cleanly, and cost no memory. */
#include "support.h"

/* For a CPU's lists, at both ends; and for a node's, as an odd run and a whole one. */
static const size_t sizes[] = { PAGE_SIZE + 1, 8 * PAGE_SIZE, 9 * PAGE_SIZE, 32 * PAGE_SIZE };

static void *dirty_and_free(struct kunit *test, struct kpool *pool, size_t size)
{
	void *p = must_alloc(test, pool, size);

	memset(p, 0x5a, size);
	kpool_free(p);
	return opaque_ptr(p);
}

static void freed_block_serves_the_next_object_and_goes_at_a_shrink(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		void *first = dirty_and_free(test, pool, sizes[i]);

		EXPECT_STAT(test, pool, large_objects, 0);
		EXPECT_STAT(test, pool, blocks, 1);
		KUNIT_EXPECT_PTR_EQ(test, dirty_and_free(test, pool, sizes[i]), first);
		EXPECT_STAT(test, pool, bytes_held, PAGE_ALIGN(sizes[i]));
		kpool_shrink(pool);
		EXPECT_STAT(test, pool, bytes_held, 0);
	}
}

static void reused_block_is_cleared_for_gfp_zero(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		void *p, *first = dirty_and_free(test, pool, sizes[i]);

		p = kpool_zalloc(pool, sizes[i], GFP_KERNEL);
		KUNIT_ASSERT_PTR_EQ(test, p, first);
		KUNIT_EXPECT_TRUE(test, all_bytes(p, 0, sizes[i]));
		kpool_free(p);
	}
}

static void objects_bytes_do_not_reach_an_arena_that_must_be_clear(struct kunit *test)
{
	gfp_t gfp = want_init_on_alloc(0) || want_init_on_free() ? GFP_KERNEL :
								   GFP_KERNEL | __GFP_ZERO;
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		KPOOL_SCOPED_ARENA(arena, pool);
		void *p, *first = dirty_and_free(test, pool, sizes[i]);

		p = kpool_arena_alloc(&arena, sizes[i], gfp);
		KUNIT_EXPECT_PTR_EQ(test, p, first);
		KUNIT_EXPECT_TRUE(test, p && all_bytes(p, 0, sizes[i]));
	}
}

static void object_takes_a_block_of_at_most_a_quarter_more(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *first = dirty_and_free(test, pool, 30 * PAGE_SIZE);

	KUNIT_EXPECT_PTR_EQ(test, dirty_and_free(test, pool, 24 * PAGE_SIZE), first);
	KUNIT_EXPECT_PTR_NE(test, dirty_and_free(test, pool, 23 * PAGE_SIZE), first);
}

static void object_under_a_limit_takes_no_spare_pages(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 48 * PAGE_SIZE);
	void *p;

	dirty_and_free(test, pool, 30 * PAGE_SIZE);
	p = must_alloc(test, pool, 24 * PAGE_SIZE);
	dirty_and_free(test, pool, 24 * PAGE_SIZE);
	kpool_free(p);
}

static void object_grows_in_place_into_a_larger_block(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *p = must_alloc(test, pool, 30 * PAGE_SIZE), *grown;

	dirty_and_free(test, pool, 30 * PAGE_SIZE);
	kpool_free(p);
	p = must_alloc(test, pool, 25 * PAGE_SIZE);
	grown = kpool_realloc(pool, p, 25 * PAGE_SIZE + 64, GFP_KERNEL);
	KUNIT_EXPECT_PTR_EQ(test, grown, opaque_ptr(p));
	kpool_free(grown);
}

static void cgroups_block_is_not_kept(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		kpool_free(kpool_alloc(pool, sizes[i], GFP_KERNEL_ACCOUNT));
		EXPECT_STAT(test, pool, bytes_held, 0);
	}
	EXPECT_STAT(test, pool, failures, 0);
}

static void second_free_of_an_idle_block_is_reported_and_ignored(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		u64 strays = STAT(kpool_default, errors);

		kpool_free(dirty_and_free(test, pool, sizes[i]));
		EXPECT_STAT(test, kpool_default, errors, strays + 1);
	}
	EXPECT_STAT(test, pool, blocks, ARRAY_SIZE(sizes));
}

/* Nothing waits here for the pool's timer. */
static void idle_blocks_of_other_sizes_go_back_before_the_pool_grows(struct kunit *test)
{
	static const size_t phases[] = { 3 * PAGE_SIZE, 2048, 9 * PAGE_SIZE, 1024 };
	size_t total = 16 * SZ_1M, kept = SZ_8M + SZ_2M;
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(phases); i++) {
		KUNIT_EXPECT_EQ(test, hoard_add(&hoard, pool, phases[i], total / phases[i]),
				total / phases[i]);
		hoard_free(&hoard, SIZE_MAX);
	}
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), total + kept);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(freed_block_serves_the_next_object_and_goes_at_a_shrink),
	KUNIT_CASE(reused_block_is_cleared_for_gfp_zero),
	KUNIT_CASE(objects_bytes_do_not_reach_an_arena_that_must_be_clear),
	KUNIT_CASE(object_takes_a_block_of_at_most_a_quarter_more),
	KUNIT_CASE(object_under_a_limit_takes_no_spare_pages),
	KUNIT_CASE(object_grows_in_place_into_a_larger_block),
	KUNIT_CASE(cgroups_block_is_not_kept),
	KUNIT_CASE(second_free_of_an_idle_block_is_reported_and_ignored),
	KUNIT_CASE(idle_blocks_of_other_sizes_go_back_before_the_pool_grows),
	{}
};

KPOOL_SUITE(idle);
