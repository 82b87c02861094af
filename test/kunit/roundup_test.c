// SPDX-License-Identifier: GPL-2.0-only
/* kpool_size_roundup() offers only bytes that cost nothing. */
#include "objects.h"

/* What an object of @size takes: its class's size, or all that its own block is charged. */
static u64 cost(struct kunit *test, struct kpool *pool, size_t size)
{
	struct kpool_stats before, after;
	u8 *p;

	kpool_get_stats(pool, &before);
	p = must_alloc(test, pool, size);
	p[size - 1] = 1;
	kpool_get_stats(pool, &after);
	kpool_free_sized(pool, p, size);
	if (!after.large_objects)
		return after.bytes_in_use;
	/* An idle block, which was charged already, has no header. */
	return after.bytes_held - before.bytes_held ?: after.large_bytes;
}

static void check_sizes(struct kunit *test, size_t max_small, size_t to)
{
	struct kpool *pool = NEW_POOL(test, .max_small = max_small);
	size_t size, rounded, last = 0;
	u64 rounded_cost = 0;

	for (size = 1; size <= to; size++) {
		if (size == (max_small ?: SZ_4K) + 1)
			kpool_shrink(pool);
		rounded = kpool_size_roundup(pool, size);
		KUNIT_ASSERT_GE(test, rounded, size);
		if (rounded == size)
			continue;
		if (rounded != last)
			rounded_cost = cost(test, pool, rounded);
		last = rounded;
		KUNIT_ASSERT_LE_MSG(test, rounded_cost, cost(test, pool, size), "%zu to %zu", size,
				    rounded);
		cond_resched();
	}
}

static void rounded_size_costs_no_more(struct kunit *test)
{
	check_sizes(test, 0, 3 * PAGE_SIZE);
}

static void rounded_size_costs_no_more_whatever_is_small(struct kunit *test)
{
	check_sizes(test, 8, VOLUME(SZ_4K, 600));
	check_sizes(test, 100, 300);
	check_sizes(test, 1000, 1100);
	check_sizes(test, SZ_128K, VOLUME(3 * SZ_4K, 0));
}

static void spare_bytes_are_offered(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	size_t size;

	for (size = 1; size <= SZ_4K; size += 37)
		KUNIT_EXPECT_EQ(test, kpool_size_roundup(pool, size), cost(test, pool, size));
	KUNIT_EXPECT_GT(test, kpool_size_roundup(pool, 5000), 8000);
	KUNIT_EXPECT_EQ(test, kpool_size_roundup(pool, 2 * PAGE_SIZE + 1), 3 * PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, kpool_size_roundup(pool, VMALLOC_BYTES - 1), VMALLOC_BYTES);
}

static void check_odd_sizes(struct kunit *test, struct kpool *pool)
{
	static const size_t sizes[] = { 0, INT_MAX, INT_MAX + 1UL, SIZE_MAX - 8, SIZE_MAX };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		KUNIT_EXPECT_EQ(test, kpool_size_roundup(pool, sizes[i]), sizes[i]);
	EXPECT_STAT(test, pool, failures, 0);
}

static void zero_and_impossible_sizes_stay_as_they_are(struct kunit *test)
{
	in_both_pools(test, check_odd_sizes);
}

static void debug_pool_offers_no_byte_of_a_red_zone(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	size_t size;

	for (size = 1; size <= 3 * PAGE_SIZE; size++)
		KUNIT_ASSERT_EQ(test, kpool_size_roundup(pool, size), size);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(rounded_size_costs_no_more),
	KUNIT_CASE(rounded_size_costs_no_more_whatever_is_small),
	KUNIT_CASE(spare_bytes_are_offered),
	KUNIT_CASE(zero_and_impossible_sizes_stay_as_they_are),
	KUNIT_CASE(debug_pool_offers_no_byte_of_a_red_zone),
	{}
};

KPOOL_SUITE(roundup);
