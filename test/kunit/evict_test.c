// SPDX-License-Identifier: GPL-2.0-only
/* How long a handler is called for, and which flags it is told. */
#include <linux/sched/mm.h>

#include "lru.h"
#include "objects.h"

static void check_small_entries(struct kunit *test, struct kpool *pool)
{
	struct lru *lru;

	KUNIT_ASSERT_EQ(test, kpool_set_limit(pool, SZ_256K), 0);
	lru = new_lru(test, pool, 32, SIZE_MAX);
	KUNIT_EXPECT_TRUE(test, lru_serves(lru, 1024, GFP_KERNEL));
	/* The oldest entries share a block, and one block is room enough. */
	KUNIT_EXPECT_LE(test, lru->evictions, 2 * PAGE_SIZE / 32);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), SZ_256K);
	lru_empty(lru);
}

static void small_entries_evicted_one_a_call_serve_a_larger_size(struct kunit *test)
{
	in_both_pools(test, check_small_entries);
}

static void eviction_ends_when_the_handler_returns_false(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LRU_LIMIT);
	void *pinned = must_alloc(test, pool, LRU_LIMIT / 2);
	struct lru *lru = new_lru(test, pool, 32, 200);

	KUNIT_EXPECT_FALSE(test, lru_serves(lru, LRU_LIMIT / 4 * 3, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, lru->calls, 200 + 1);
	lru_empty(lru);
	kpool_free(pinned);
}

/* The first call comes before the first round. */
static void eviction_ends_after_a_round_of_64_calls_that_frees_nothing(struct kunit *test)
{
	static const unsigned int quotas[] = { 0, 3, 100 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(quotas); i++) {
		struct lru *lru = new_full_lru(test, PAGE_SIZE / 16);

		lru->quota = quotas[i];
		KUNIT_EXPECT_FALSE(test, lru_serves(lru, LRU_LIMIT / 2, GFP_KERNEL));
		KUNIT_EXPECT_EQ(test, lru->calls, 1 + roundup(quotas[i], 64) + 64);
		lru_empty(lru);
	}
}

static void eviction_goes_on_after_63_calls_that_free_nothing(struct kunit *test)
{
	static const size_t sizes[] = { 1024, 4 * PAGE_SIZE };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct lru *lru = new_full_lru(test, sizes[i]);

		lru->period = 64;
		KUNIT_EXPECT_TRUE(test, lru_serves(lru, 3 * sizes[i] + PAGE_SIZE, GFP_KERNEL));
		KUNIT_EXPECT_GT(test, lru->evictions, 1);
		lru_empty(lru);
	}
}

static void atomic_caller_makes_at_most_64_calls(struct kunit *test)
{
	struct lru *lru = new_full_lru(test, PAGE_SIZE / 16);

	KUNIT_EXPECT_FALSE(test, lru_serves(lru, LRU_LIMIT / 4, GFP_ATOMIC));
	KUNIT_EXPECT_EQ(test, lru->calls, 64);
	lru_empty(lru);
}

static void nofail_caller_makes_at_most_64_calls_and_passes_the_limit(struct kunit *test)
{
	struct lru *lru = new_full_lru(test, PAGE_SIZE / 16);

	KUNIT_EXPECT_TRUE(test, lru_serves(lru, LRU_LIMIT / 4, GFP_KERNEL | __GFP_NOFAIL));
	KUNIT_EXPECT_EQ(test, lru->calls, 64);
	KUNIT_EXPECT_GT(test, STAT(lru->pool, bytes_peak), LRU_LIMIT);
	lru_empty(lru);
}

/* The size of the entries, of the request, and the most evictions that may be called for. */
static const struct {
	size_t entry, request;
	unsigned int enough;
} rcu_rows[] = {
	{ 4 * PAGE_SIZE, 4 * PAGE_SIZE, 1 },
	{ 4 * PAGE_SIZE, 8 * PAGE_SIZE, 2 },
	{ PAGE_SIZE / 16, PAGE_SIZE / 16, 2 * 16 },
	{ PAGE_SIZE / 16, PAGE_SIZE, 3 * 16 },
};

static void eviction_by_rcu_stops_in_time_and_a_sleeper_is_served(struct kunit *test)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(rcu_rows); i++) {
		struct lru *lru = new_full_lru(test, rcu_rows[i].entry);

		lru->by_rcu = true;
		KUNIT_EXPECT_TRUE_MSG(test, lru_serves(lru, rcu_rows[i].request, GFP_KERNEL),
				      "row %u", i);
		KUNIT_EXPECT_LE_MSG(test, lru->evictions, rcu_rows[i].enough, "row %u", i);
		lru_empty(lru);
	}
}

static void eviction_by_rcu_stops_in_time_and_an_atomic_caller_gets_null(struct kunit *test)
{
	unsigned int i, tries, served;

	for (i = 0; i < ARRAY_SIZE(rcu_rows); i++) {
		struct lru *lru = new_full_lru(test, rcu_rows[i].entry);

		/* No grace period can end, and the later tries find enough on its way already. */
		lru->by_rcu = true;
		rcu_read_lock();
		for (tries = 0, served = 0; tries < 10; tries++)
			served += lru_serves(lru, rcu_rows[i].request, GFP_ATOMIC);
		rcu_read_unlock();

		KUNIT_EXPECT_EQ_MSG(test, served, 0, "row %u", i);
		KUNIT_EXPECT_GT_MSG(test, lru->evictions, 0, "row %u", i);
		KUNIT_EXPECT_LE_MSG(test, lru->evictions, rcu_rows[i].enough, "row %u", i);
		lru_empty(lru);
	}
}

/* The flags that the handler is told of a request with GFP_KERNEL, within a scope. */
static gfp_t told_within(struct kunit *test, unsigned int (*save)(void),
			 void (*restore)(unsigned int flags))
{
	struct lru *lru = new_full_lru(test, 4 * PAGE_SIZE);
	unsigned int flags = save();
	bool served = lru_serves(lru, 4 * PAGE_SIZE, GFP_KERNEL);

	restore(flags);
	KUNIT_EXPECT_TRUE(test, served);
	KUNIT_EXPECT_EQ(test, lru->calls, 1);
	lru_empty(lru);
	return lru->gfp & GFP_KERNEL;
}

static void handler_is_told_of_a_nofs_scope(struct kunit *test)
{
	gfp_t told = told_within(test, memalloc_nofs_save, memalloc_nofs_restore);

	KUNIT_EXPECT_TRUE_MSG(test, told == GFP_NOFS, "%pGg", &told);
}

static void handler_is_told_of_a_noio_scope(struct kunit *test)
{
	gfp_t told = told_within(test, memalloc_noio_save, memalloc_noio_restore);

	KUNIT_EXPECT_TRUE_MSG(test, told == GFP_NOIO, "%pGg", &told);
}

static void handler_is_told_of_a_noreclaim_scope(struct kunit *test)
{
	gfp_t told = told_within(test, memalloc_noreclaim_save, memalloc_noreclaim_restore);

	KUNIT_EXPECT_TRUE_MSG(test, !(told & ~__GFP_KSWAPD_RECLAIM), "%pGg", &told);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(small_entries_evicted_one_a_call_serve_a_larger_size),
	KUNIT_CASE(eviction_ends_when_the_handler_returns_false),
	KUNIT_CASE(eviction_ends_after_a_round_of_64_calls_that_frees_nothing),
	KUNIT_CASE(eviction_goes_on_after_63_calls_that_free_nothing),
	KUNIT_CASE(atomic_caller_makes_at_most_64_calls),
	KUNIT_CASE(nofail_caller_makes_at_most_64_calls_and_passes_the_limit),
	KUNIT_CASE(eviction_by_rcu_stops_in_time_and_a_sleeper_is_served),
	KUNIT_CASE(eviction_by_rcu_stops_in_time_and_an_atomic_caller_gets_null),
	KUNIT_CASE(handler_is_told_of_a_nofs_scope),
	KUNIT_CASE(handler_is_told_of_a_noio_scope),
	KUNIT_CASE(handler_is_told_of_a_noreclaim_scope),
	{}
};

KPOOL_SUITE(evict);
