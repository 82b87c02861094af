// SPDX-License-Identifier: GPL-2.0-only
/* Misuse of typed caches is reported, and does no damage. */
#include "caches.h"

/* Each gets a new pool, so that no limit on the rate of reports hides one. */
static void in_each_kind_of_pool(struct kunit *test,
				 void (*misuse)(struct kunit *test, struct kpool *pool, gfp_t gfp))
{
	misuse(test, NEW_POOL(test), GFP_KERNEL);
	misuse(test, NEW_POOL(test), GFP_KERNEL_ACCOUNT);
	misuse(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL);
}

static void ask_for_zeroes(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	struct kpool_cache *cache = NEW_CACHE(test, pool, MARK_SIZE, .ctor = mark);
	void *p;

	/* An inline call then finds an object at hand. */
	kpool_free(must_take(test, cache, gfp));
	KUNIT_EXPECT_NULL(test, kpool_cache_zalloc(cache, GFP_KERNEL));
	expect_misuse(test, pool, "constructor");
	KUNIT_EXPECT_NULL(test, kpool_cache_alloc(cache, GFP_KERNEL | __GFP_ZERO));
	expect_misuse(test, pool, "constructor");
	KUNIT_EXPECT_NULL(test, (kpool_cache_alloc)(cache, gfp | __GFP_ZERO));
	expect_misuse(test, pool, "constructor");

	p = must_take(test, cache, gfp);
	KUNIT_EXPECT_TRUE(test, filled(p, MARK_SIZE, MARK_SEED));
	kpool_free(p);
}

static void zeroing_with_a_constructor_gives_null(struct kunit *test)
{
	in_each_kind_of_pool(test, ask_for_zeroes);
}

static void ask_for_dma(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	struct kpool_cache *cache = new_cache(test, pool, 64, NULL);

	kpool_free(must_take(test, cache, gfp));
	KUNIT_EXPECT_NULL(test, kpool_cache_alloc(cache, GFP_KERNEL | __GFP_DMA32));
	expect_misuse(test, pool, "DMA32");
	KUNIT_EXPECT_NULL(test, (kpool_cache_alloc)(cache, gfp | __GFP_DMA32));
	expect_misuse(test, pool, "DMA32");
}

static void flags_that_no_pool_takes_give_null(struct kunit *test)
{
	in_each_kind_of_pool(test, ask_for_dma);
}

static void resize(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	static const size_t sizes[] = { 8, 64, 5000 };
	void *p = must_take(test, new_cache(test, pool, 64, NULL), gfp);
	unsigned int i;

	fill(p, 64, 1);
	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		KUNIT_ASSERT_NULL(test, kpool_realloc(pool, opaque_ptr(p), sizes[i], GFP_KERNEL));
		expect_misuse(test, pool, "realloc");
		KUNIT_EXPECT_TRUE(test, filled(p, 64, 1));
		EXPECT_STAT(test, pool, objects, 1);
	}
	kpool_free(p);
}

static void realloc_gives_null_and_keeps_the_object(struct kunit *test)
{
	in_each_kind_of_pool(test, resize);
}

static void free_to_the_wrong_cache(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	struct kpool_cache *right = new_cache(test, pool, MARK_SIZE, NULL);
	struct kpool_cache *wrong = NEW_CACHE(test, pool, MARK_SIZE, .ctor = mark);
	unsigned int way;
	void *p;

	kpool_free(must_take(test, wrong, GFP_KERNEL));
	for (way = 0; way < 4; way++) {
		p = way < 2 ? must_take(test, right, gfp) : kpool_alloc(pool, MARK_SIZE, gfp);
		KUNIT_ASSERT_NOT_NULL(test, p);
		free_by(way % 2, wrong, memset(p, 0, MARK_SIZE));
		expect_misuse(test, pool, "cache");
		EXPECT_STAT(test, pool, objects, 0);

		p = must_take(test, wrong, GFP_KERNEL);
		KUNIT_EXPECT_TRUE(test, filled(p, MARK_SIZE, MARK_SEED));
		kpool_free(p);
	}
}

static void object_freed_to_the_wrong_cache_goes_to_its_own(struct kunit *test)
{
	in_each_kind_of_pool(test, free_to_the_wrong_cache);
}

static void free_by_size(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	kpool_free_sized(pool, must_take(test, new_cache(test, pool, 64, NULL), gfp), 64);
	expect_misuse(test, pool, "cache");
	EXPECT_STAT(test, pool, objects, 0);
}

static void sized_free_is_reported_where_it_looks_the_address_up(struct kunit *test)
{
	if (SHADOWED_KERNEL || IS_ENABLED(CONFIG_LOCKDEP))
		in_each_kind_of_pool(test, free_by_size);
	else
		free_by_size(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL);
}

static void debug_pool_reports_overruns_and_double_frees(struct kunit *test)
{
	unsigned int kind;

	for (kind = 0; kind < NR_CACHE_KINDS; kind++) {
		struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
		struct kpool_cache *cache = new_cache(test, pool, 61, &cache_kinds[kind]);
		void *p = must_take(test, cache, GFP_KERNEL);

		kpool_cache_free(cache, p);
		kpool_cache_free(cache, p);
		expect_misuse(test, pool, "double free: 61-byte");

		p = must_take(test, cache, GFP_KERNEL);
		flip(p + 61);
		kpool_cache_free(cache, p);
		expect_misuse(test, pool, "overrun*61-byte");
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(zeroing_with_a_constructor_gives_null),
	KUNIT_CASE(flags_that_no_pool_takes_give_null),
	KUNIT_CASE(realloc_gives_null_and_keeps_the_object),
	KUNIT_CASE(object_freed_to_the_wrong_cache_goes_to_its_own),
	KUNIT_CASE(sized_free_is_reported_where_it_looks_the_address_up),
	KUNIT_CASE(debug_pool_reports_overruns_and_double_frees),
	{}
};

KPOOL_SUITE(cache_misuse);
