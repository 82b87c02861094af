// SPDX-License-Identifier: GPL-2.0-only
/* What grows takes memory in larger pieces, unless a limit is in the way. */
#include "support.h"

#define OBJECT	SZ_2K

/* The mean size of the blocks that a new pool with @limit takes for @bytes of objects. */
static u64 mean_block(struct kunit *test, size_t limit, size_t bytes)
{
	struct kpool *pool = NEW_POOL(test, .limit = limit);
	struct hoard hoard = {};
	u64 mean;

	KUNIT_EXPECT_EQ(test, hoard_add(&hoard, pool, OBJECT, bytes / OBJECT), bytes / OBJECT);
	mean = div64_u64(STAT(pool, bytes_held), STAT(pool, blocks));
	KUNIT_EXPECT_EQ(test, STAT(pool, objects), bytes / OBJECT);
	hoard_free(&hoard, SIZE_MAX);
	return mean;
}

static void only_a_large_cache_with_no_limit_takes_wide_blocks(struct kunit *test)
{
	if (PAGE_SIZE / OBJECT >= 16)
		kunit_skip(test, "a page holds enough objects");
	KUNIT_EXPECT_GT(test, mean_block(test, 0, SZ_2M), 2 * PAGE_SIZE);
	KUNIT_EXPECT_LT(test, mean_block(test, 0, SZ_16K), 2 * PAGE_SIZE);
	KUNIT_EXPECT_LT(test, mean_block(test, SZ_1G, SZ_2M), 2 * PAGE_SIZE);
}

/* Grow an object by a little at a time to @to, and return it. */
static void *grow(struct kunit *test, struct kpool *pool, size_t to, unsigned int *moves)
{
	size_t size, step = PAGE_SIZE / 4 * 3;
	void *p = must_alloc(test, pool, step), *grown;

	fill(p, step, 3);
	for (size = 2 * step; size <= to; size += step) {
		grown = kpool_realloc(pool, p, size, GFP_KERNEL | __GFP_ZERO);
		KUNIT_ASSERT_NOT_NULL_MSG(test, grown, "%zu bytes", size);
		*moves += grown != p;
		p = grown;
		KUNIT_EXPECT_LE(test, STAT(pool, large_bytes), 2 * size);
	}
	KUNIT_EXPECT_TRUE(test, filled(p, step, 3));
	return p;
}

static void object_that_grows_by_small_steps_seldom_moves(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int moves = 0;
	void *p = grow(test, pool, 64 * PAGE_SIZE, &moves);

	KUNIT_EXPECT_LE(test, moves, 7);
	p = kpool_realloc(pool, p, 20 * PAGE_SIZE, GFP_KERNEL);
	KUNIT_EXPECT_LE(test, STAT(pool, large_bytes), 25 * PAGE_SIZE);
	kpool_free(p);
}

static void spare_room_does_not_crowd_a_limit(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 200 * PAGE_SIZE);
	unsigned int moves = 0;
	void *p = grow(test, pool, 36 * PAGE_SIZE, &moves);

	KUNIT_EXPECT_LE(test, STAT(pool, large_bytes), 45 * PAGE_SIZE);
	kpool_free(p);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_a_large_cache_with_no_limit_takes_wide_blocks),
	KUNIT_CASE(object_that_grows_by_small_steps_seldom_moves),
	KUNIT_CASE(spare_room_does_not_crowd_a_limit),
	{}
};

KPOOL_SUITE(growth);
