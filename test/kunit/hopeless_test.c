// SPDX-License-Identifier: GPL-2.0-only
/* A request that could never fit gets NULL at once: nothing is released, and nothing evicted. */
#include "caches.h"
#include "lru.h"

/* A pool with entries to evict and cached memory to release, and its figures at that point. */
struct scene {
	struct kpool *pool;
	struct lru *lru;
	struct kpool_stats before;
};

static struct scene set_scene(struct kunit *test, struct kpool *pool)
{
	struct scene scene = { .pool = pool, .lru = new_lru(test, pool, 256, 8) };

	kpool_free(must_alloc(test, pool, 64));
	kpool_get_stats(pool, &scene.before);
	return scene;
}

/* All that has changed is the count of failures. */
static void expect_untouched(struct kunit *test, struct scene *scene, unsigned int failures)
{
	KUNIT_EXPECT_EQ(test, scene->lru->calls, 0);
	EXPECT_STAT(test, scene->pool, bytes_held, scene->before.bytes_held);
	EXPECT_STAT(test, scene->pool, objects, scene->before.objects);
	EXPECT_STAT(test, scene->pool, failures, scene->before.failures + failures);
	lru_empty(scene->lru);
}

static void object_above_the_limit_costs_nothing(struct kunit *test)
{
	struct scene scene = set_scene(test, NEW_POOL(test, .limit = LRU_LIMIT));

	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, LRU_LIMIT + 1, GFP_KERNEL));
	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, LRU_LIMIT + 1, GFP_ATOMIC));
	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, 100 * LRU_LIMIT, GFP_KERNEL_ACCOUNT));
	expect_untouched(test, &scene, 3);
}

static void object_whose_pages_are_above_the_limit_costs_nothing(struct kunit *test)
{
	struct scene scene = set_scene(test, NEW_POOL(test, .limit = LRU_LIMIT + 100));

	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, LRU_LIMIT + 8, GFP_KERNEL));
	expect_untouched(test, &scene, 1);
}

static void object_of_just_the_limit_is_served(struct kunit *test)
{
	struct lru *lru = new_full_lru(test, PAGE_SIZE / 4);

	KUNIT_EXPECT_TRUE(test, lru_serves(lru, LRU_LIMIT, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, lru->oldest);
	lru_empty(lru);
}

static void typed_object_above_the_limit_costs_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = SZ_128K - SZ_4K);
	struct kpool_cache *cache = NEW_CACHE(test, pool, SZ_128K);
	struct scene scene = set_scene(test, pool);

	KUNIT_EXPECT_NULL(test, kpool_cache_alloc(cache, QUIET));
	expect_untouched(test, &scene, 1);
}

static void object_whose_red_zones_are_above_the_limit_costs_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LRU_LIMIT, .flags = KPOOL_DEBUG);
	struct scene scene = set_scene(test, pool);

	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, LRU_LIMIT + 1, GFP_KERNEL));
	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, LRU_LIMIT, GFP_KERNEL));
	expect_untouched(test, &scene, 2);
}

static void bulk_call_whose_total_is_above_the_limit_costs_nothing(struct kunit *test)
{
	struct scene scene = set_scene(test, NEW_POOL(test, .limit = LRU_LIMIT));
	size_t n = LRU_LIMIT / SZ_1K + 1;
	void **out = scratch(test, n * sizeof(*out));

	KUNIT_EXPECT_FALSE(test, kpool_alloc_bulk(scene.pool, SZ_1K, QUIET, n, out));
	KUNIT_EXPECT_FALSE(test, kpool_alloc_bulk(scene.pool, LRU_LIMIT / 2, QUIET, 3, out));
	/* These would just fit, but for their blocks' descriptors. */
	KUNIT_EXPECT_FALSE(test, kpool_alloc_bulk(scene.pool, SZ_1K, QUIET, n - 1, out));
	expect_untouched(test, &scene, 3);
}

static void realloc_whose_two_blocks_are_above_the_limit_costs_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LRU_LIMIT);
	void *old = must_alloc(test, pool, LRU_LIMIT / 2);
	struct scene scene = set_scene(test, pool);

	fill(old, PAGE_SIZE, 1);
	KUNIT_ASSERT_NULL(test, kpool_realloc(pool, old, LRU_LIMIT / 4 * 3, QUIET));
	expect_untouched(test, &scene, 1);
	KUNIT_EXPECT_TRUE(test, filled(old, PAGE_SIZE, 1));
	kpool_free(old);
}

static void arena_whose_usage_and_new_block_are_above_the_limit_costs_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = LRU_LIMIT);

	KPOOL_SCOPED_ARENA(arena, pool);
	struct scene scene;

	must_bump(test, &arena, LRU_LIMIT / 2);
	scene = set_scene(test, pool);
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, LRU_LIMIT / 4 * 3, QUIET));
	KUNIT_EXPECT_EQ(test, kpool_arena_reserve(&arena, LRU_LIMIT / 4 * 3, QUIET), -ENOMEM);
	expect_untouched(test, &scene, 2);
}

/* None of these flags can have vmalloc memory. */
static void size_that_the_flags_can_never_get_costs_nothing(struct kunit *test)
{
	struct scene scene = set_scene(test, NEW_POOL(test));

	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, VMALLOC_BYTES, GFP_ATOMIC));
	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, VMALLOC_BYTES, GFP_NOWAIT));
	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, VMALLOC_BYTES, GFP_KERNEL | __GFP_THISNODE));
	expect_untouched(test, &scene, 3);
}

static void size_above_the_machines_memory_costs_nothing(struct kunit *test)
{
	struct scene scene;

	if (totalram_pages() >= INT_MAX >> PAGE_SHIFT)
		kunit_skip(test, "the machine has room for any size");
	scene = set_scene(test, NEW_POOL(test));
	KUNIT_EXPECT_FALSE(test, lru_serves(scene.lru, INT_MAX, GFP_KERNEL));
	expect_untouched(test, &scene, 1);
}

static void nofail_request_above_the_limit_is_served(struct kunit *test)
{
	struct lru *lru = new_full_lru(test, 256);

	KUNIT_EXPECT_TRUE(test, lru_serves(lru, 2 * LRU_LIMIT, GFP_KERNEL | __GFP_NOFAIL));
	KUNIT_EXPECT_LE(test, lru->calls, 64);
	lru_empty(lru);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(object_above_the_limit_costs_nothing),
	KUNIT_CASE(object_whose_pages_are_above_the_limit_costs_nothing),
	KUNIT_CASE(object_of_just_the_limit_is_served),
	KUNIT_CASE(typed_object_above_the_limit_costs_nothing),
	KUNIT_CASE(object_whose_red_zones_are_above_the_limit_costs_nothing),
	KUNIT_CASE(bulk_call_whose_total_is_above_the_limit_costs_nothing),
	KUNIT_CASE(realloc_whose_two_blocks_are_above_the_limit_costs_nothing),
	KUNIT_CASE(arena_whose_usage_and_new_block_are_above_the_limit_costs_nothing),
	KUNIT_CASE(size_that_the_flags_can_never_get_costs_nothing),
	KUNIT_CASE(size_above_the_machines_memory_costs_nothing),
	KUNIT_CASE(nofail_request_above_the_limit_is_served),
	{}
};

KPOOL_SUITE(hopeless);
