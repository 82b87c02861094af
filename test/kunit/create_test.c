// SPDX-License-Identifier: GPL-2.0-only
/* Creating and destroying pools, their names, and the default pool. */
#include <linux/delay.h>

#include "support.h"

static struct kpool *must_create(struct kunit *test, const char *name)
{
	struct kpool *pool = kpool_create(name, NULL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, pool, "%s", name);
	return pool;
}

/* A pool tells its name only in the log. */
static void expect_name(struct kunit *test, struct kpool *pool, const char *name)
{
	char line[100];

	forget_log(test);
	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 8, GFP_KERNEL | __GFP_DMA));
	snprintf(line, sizeof(line), "kpool: %s: ", name);
	KUNIT_EXPECT_EQ_MSG(test, logged(test, line), 1, "%s", name);
}

static void expect_refused(struct kunit *test, const char *name,
			   const struct kpool_options *options, const char *cause)
{
	struct kpool *pool;

	forget_log(test);
	pool = kpool_create(name, options);
	KUNIT_EXPECT_EQ_MSG(test, PTR_ERR_OR_ZERO(pool), -EINVAL, "%s", cause);
	KUNIT_EXPECT_EQ_MSG(test, logged(test, cause), 1, "%s", cause);
	kpool_destroy(pool);
}

static void bad_names_are_refused_with_the_cause(struct kunit *test)
{
	static const char * const unprintable[] = { "a b", "a/b", "a\n", "\ta", "a\x7f", "\xe9" };
	char *too_long = memset(scratch(test, 65), 'x', 64);
	unsigned int i;

	expect_refused(test, NULL, NULL, "kpool: *empty");
	expect_refused(test, "", NULL, "kpool: *empty");
	expect_refused(test, ".", NULL, "kpool: *directory");
	expect_refused(test, "..", NULL, "kpool: *directory");
	expect_refused(test, too_long, NULL, "kpool: *longer than 63");
	for (i = 0; i < ARRAY_SIZE(unprintable); i++)
		expect_refused(test, unprintable[i], NULL, "kpool: *printable");
}

static void bad_options_are_refused_with_the_cause(struct kunit *test)
{
	static const size_t sizes[] = { 1, 7, 131073, SIZE_MAX };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		expect_refused(test, "kunit", &(struct kpool_options){ .max_small = sizes[i] },
			       "kpool: kunit: *max_small");
	expect_refused(test, "kunit", &(struct kpool_options){ .flags = BIT(31) },
		       "kpool: kunit: *flags");
}

static void device_names_and_odd_ones_are_taken_as_they_are(struct kunit *test)
{
	static const char * const names[] = { "0000:00:1f.2", "nvme0n1", "~", "...", "%s%n" };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		struct kpool *pool = must_create(test, names[i]);

		expect_name(test, pool, names[i]);
		kpool_destroy(pool);
	}
}

static void name_is_copied(struct kunit *test)
{
	char name[] = "kunit-copied";
	struct kpool *pool = must_create(test, name);

	memzero_explicit(name, sizeof(name));
	expect_name(test, pool, "kunit-copied");
	kpool_destroy(pool);
}

static void name_in_use_gets_a_suffix_until_it_is_released(struct kunit *test)
{
	struct kpool *first = must_create(test, "kunit-eth");
	struct kpool *second = must_create(test, "kunit-eth");
	struct kpool *third = must_create(test, "kunit-eth");

	expect_name(test, second, "kunit-eth#2");
	expect_name(test, third, "kunit-eth#3");
	kpool_destroy(first);
	first = must_create(test, "kunit-eth");
	expect_name(test, first, "kunit-eth");

	kpool_destroy(first);
	kpool_destroy(second);
	kpool_destroy(third);
}

static void name_that_looks_like_a_suffix_is_never_given_twice(struct kunit *test)
{
	static const char * const names[][2] = {
		{ "kunit-q#3", "kunit-q#3" }, { "kunit-q", "kunit-q" }, { "kunit-q", "kunit-q#2" },
		{ "kunit-q", "kunit-q#4" }, { "kunit-q#2", "kunit-q#2#2" },
		{ "kunit-q#1", "kunit-q#1" }, { "kunit-q#02", "kunit-q#02" },
		{ "kunit-q#99999999999", "kunit-q#99999999999" }, { "kunit-q#", "kunit-q#" },
	};
	struct kpool *pools[ARRAY_SIZE(names)];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		pools[i] = must_create(test, names[i][0]);
		expect_name(test, pools[i], names[i][1]);
	}
	while (i--)
		kpool_destroy(pools[i]);
}

static void longest_name_still_takes_a_suffix(struct kunit *test)
{
	char *name = memset(scratch(test, 66), 'x', 63);
	struct kpool *first = must_create(test, name), *second = must_create(test, name);

	memcpy(name + 63, "#2", 2);
	expect_name(test, second, name);
	kpool_destroy(first);
	kpool_destroy(second);
}

static void many_pools_hold_a_batch_each(struct kunit *test)
{
	unsigned int n = VOLUME(200, 20), i;
	struct kpool **pools = scratch(test, n * sizeof(*pools));

	for (i = 0; i < n; i++) {
		pools[i] = must_create(test, "kunit-many");
		EXPECT_STAT(test, pools[i], bytes_held, 0);
		kpool_free(must_alloc(test, pools[i], 64));
		EXPECT_STAT(test, pools[i], blocks, 1);
	}
	for (i = 0; i < n; i++)
		kpool_destroy(pools[i]);
}

static void clean_destroy_logs_nothing(struct kunit *test)
{
	struct kpool *pool = must_create(test, "kunit-clean");

	kpool_free(must_alloc(test, pool, 64));
	kpool_destroy(pool);
	kpool_destroy(NULL);
	kpool_destroy(ERR_PTR(-ENOMEM));
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: "), 0);
}

static void live_memory_is_logged_and_outlives_its_pool(struct kunit *test)
{
	struct kpool *pool = must_create(test, "kunit-live");

	KPOOL_SCOPED_ARENA(arena, pool);
	void *objects[NR_KINDS], *bumped = must_bump(test, &arena, 100);
	unsigned int i;

	fill(bumped, 100, 9);
	for (i = 0; i < NR_KINDS; i++) {
		objects[i] = must_alloc(test, pool, kinds[i]);
		fill(objects[i], kinds[i], i);
	}
	kpool_destroy(pool);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: kunit-live: * 4 objects * 1 arena block"), 1);

	/* The name is free, and a pool that takes it shares nothing with the old one. */
	pool = must_create(test, "kunit-live");
	expect_name(test, pool, "kunit-live");
	rcu_barrier();

	for (i = 0; i < NR_KINDS; i++) {
		KUNIT_EXPECT_TRUE(test, filled(objects[i], kinds[i], i));
		move_to(nth_cpu(i));
		kpool_free(objects[i]);
	}
	KUNIT_EXPECT_TRUE(test, filled(bumped, 100, 9));
	kpool_arena_destroy(&arena);
	EXPECT_STAT(test, pool, bytes_peak, 0);
	kpool_destroy(pool);
}

/* The refusal has another CPU give back the last block, which has the pool released. */
static void destroyed_pool_outlasts_the_worker_that_empties_it(struct kunit *test)
{
	struct kpool_options options = { .limit = 16 * PAGE_SIZE };
	unsigned int round;

	for (round = 0; round < 10; round++) {
		struct kpool *pool = kpool_create("kunit-drained", &options);
		struct kpool_arena arena;
		void *object;

		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
		kpool_arena_init(&arena, pool);
		must_bump(test, &arena, 8);
		object = must_alloc(test, pool, 8);
		kpool_destroy(pool);

		move_to(nth_cpu(1));
		kpool_free(object);
		move_to(nth_cpu(0));
		KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, options.limit, GFP_KERNEL));
		kpool_arena_destroy(&arena);
		fsleep(1 << round);
		rcu_barrier();
	}
}

static bool never(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	return false;
}

static void default_pool_cannot_be_destroyed_or_changed(struct kunit *test)
{
	static struct kpool_oom_handler handler = { .reclaim = never };
	u64 errors = STAT(kpool_default, errors);

	kpool_destroy(kpool_default);
	KUNIT_EXPECT_NULL(test, kpool_set_oom_handler(kpool_default, &handler));
	KUNIT_EXPECT_NULL(test, kpool_set_oom_handler(kpool_default, NULL));
	KUNIT_EXPECT_EQ(test, kpool_set_limit(kpool_default, 1), -EINVAL);
	EXPECT_STAT(test, kpool_default, errors, errors + 4);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: default: *shared"), 4);

	kpool_free(must_alloc(test, kpool_default, 64));
	kpool_free(must_alloc(test, kpool_default, SZ_64K));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(bad_names_are_refused_with_the_cause),
	KUNIT_CASE(bad_options_are_refused_with_the_cause),
	KUNIT_CASE(device_names_and_odd_ones_are_taken_as_they_are),
	KUNIT_CASE(name_is_copied),
	KUNIT_CASE(name_in_use_gets_a_suffix_until_it_is_released),
	KUNIT_CASE(name_that_looks_like_a_suffix_is_never_given_twice),
	KUNIT_CASE(longest_name_still_takes_a_suffix),
	KUNIT_CASE(many_pools_hold_a_batch_each),
	KUNIT_CASE(clean_destroy_logs_nothing),
	KUNIT_CASE(live_memory_is_logged_and_outlives_its_pool),
	KUNIT_CASE(destroyed_pool_outlasts_the_worker_that_empties_it),
	KUNIT_CASE(default_pool_cannot_be_destroyed_or_changed),
	{}
};

KPOOL_SUITE(create);
