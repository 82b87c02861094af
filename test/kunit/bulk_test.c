// SPDX-License-Identifier: GPL-2.0-only
/* Many objects in one call. */
#include "support.h"

static void check_bulk(struct kunit *test, struct kpool *pool, size_t size, size_t n, void **out)
{
	size_t i;

	out[n] = out;
	KUNIT_ASSERT_TRUE(test, kpool_alloc_bulk(pool, size, GFP_KERNEL, n, out));
	KUNIT_EXPECT_PTR_EQ(test, out[n], (void *)out);
	EXPECT_STAT(test, pool, objects, n);

	for (i = 0; i < n; i++) {
		KUNIT_EXPECT_EQ(test, (unsigned long)out[i] % promised_alignment(size), 0);
		*(size_t *)memset(out[i], 0, size) = i;
	}
	for (i = 0; i < n; i++)
		KUNIT_EXPECT_EQ(test, *(size_t *)out[i], i);
	kpool_free_bulk(n, out);
	EXPECT_STAT(test, pool, objects, 0);
}

static void bulk_gives_exactly_n_distinct_objects(struct kunit *test)
{
	static const size_t counts[] = { 0, 1, 16, 16, 21, 100 };
	void **out = scratch(test, 3001 * sizeof(*out));
	struct kpool *pool = NEW_POOL(test);
	unsigned int i, k;

	for (k = 0; k < NR_KINDS; k++)
		for (i = 0; i < ARRAY_SIZE(counts); i++)
			check_bulk(test, pool, kinds[k], counts[i], out);
	check_bulk(test, pool, 64, 3000, out);
	check_bulk(test, pool, 64, 3000, out);
	check_bulk(test, NEW_POOL(test, .flags = KPOOL_DEBUG), 64, 20, out);
}

/* Each call would fit an empty pool, so it is refused only after it has taken some objects. */
static void refused_bulk_leaves_nothing_allocated(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 8 * PAGE_SIZE);
	void **out = scratch(test, 100 * sizeof(*out));
	void *pinned = must_alloc(test, pool, 4 * PAGE_SIZE);

	KUNIT_EXPECT_FALSE(test, kpool_alloc_bulk(pool, PAGE_SIZE / 16, GFP_KERNEL, 100, out));
	EXPECT_STAT(test, pool, objects, 1);
	KUNIT_EXPECT_FALSE(test, kpool_alloc_bulk(pool, 2 * PAGE_SIZE, GFP_KERNEL, 3, out));
	EXPECT_STAT(test, pool, objects, 1);
	EXPECT_STAT(test, pool, failures, 2);
	kpool_free(pinned);
	check_bulk(test, pool, 2 * PAGE_SIZE, 4, out);
}

static void bulk_treats_odd_sizes_as_a_single_call_does(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *out[2] = {};

	KUNIT_EXPECT_TRUE(test, kpool_alloc_bulk(pool, 0, GFP_KERNEL, 2, out));
	KUNIT_EXPECT_PTR_EQ(test, out[0], ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, out[1], ZERO_SIZE_PTR);
	KUNIT_EXPECT_FALSE(test, kpool_alloc_bulk(pool, SIZE_MAX, GFP_KERNEL, 2, out));
	EXPECT_STAT(test, pool, bytes_peak, 0);
}

static void bulk_free_sorts_out_pools_and_sizes(struct kunit *test)
{
	static const size_t sizes[] = { 0, 8, 8, 8, 16, 16, 512, 5000 };
	struct kpool *pools[] = {
		NEW_POOL(test), NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG)
	};
	void **objects = scratch(test, 300 * sizeof(*objects));
	struct rnd_state random;
	unsigned int i;

	prandom_seed_state(&random, 2);
	for (i = 0; i < 300; i++)
		if (below(&random, 20))
			objects[i] = must_alloc(test, pools[below(&random, 5) / 2],
						sizes[below(&random, ARRAY_SIZE(sizes))]);
	kpool_free_bulk(300, objects);
	for (i = 0; i < ARRAY_SIZE(pools); i++)
		EXPECT_STAT(test, pools[i], objects, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(bulk_gives_exactly_n_distinct_objects),
	KUNIT_CASE(refused_bulk_leaves_nothing_allocated),
	KUNIT_CASE(bulk_treats_odd_sizes_as_a_single_call_does),
	KUNIT_CASE(bulk_free_sorts_out_pools_and_sizes),
	{}
};

KPOOL_SUITE(bulk);
