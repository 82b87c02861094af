// SPDX-License-Identifier: GPL-2.0-only
/* Creating and destroying typed caches, and their names. */
#include <linux/delay.h>

#include "caches.h"

static void expect_refused(struct kunit *test, const char *name, size_t size,
			   const struct kpool_cache_options *options, const char *cause)
{
	/* A pool of its own, so that no limit on the rate of reports hides the line. */
	struct kpool *pool = kpool_create("kunit-refuses", NULL);
	struct kpool_cache *cache;
	char line[100];

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	forget_log(test);
	cache = kpool_cache_create(pool, name, size, options);
	KUNIT_EXPECT_EQ_MSG(test, PTR_ERR_OR_ZERO(cache), -EINVAL, "%s", cause);
	snprintf(line, sizeof(line), "kpool: kunit-refuses: cannot create *cache*: *%s", cause);
	KUNIT_EXPECT_EQ_MSG(test, logged(test, line), 1, "%s", cause);
	kpool_cache_destroy(cache);
	kpool_destroy(pool);
}

static void bad_sizes_are_refused_with_the_cause(struct kunit *test)
{
	static const size_t sizes[] = { 0, SZ_128K + 1, INT_MAX, SIZE_MAX / 2 + 9, SIZE_MAX };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		expect_refused(test, "thing", sizes[i], NULL, "size");
}

static void bad_options_are_refused_with_the_cause(struct kunit *test)
{
	static const size_t aligns[] = {
		3, 24, PAGE_SIZE - 1, 2 * PAGE_SIZE, SIZE_MAX / 2 + 1, SIZE_MAX
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(aligns); i++)
		expect_refused(test, "thing", 64,
			       &(struct kpool_cache_options){ .align = aligns[i] }, "alignment");
	expect_refused(test, "thing", 64, &(struct kpool_cache_options){ .flags = BIT(31) },
		       "flags");
	expect_refused(test, "thing", 64, &(struct kpool_cache_options){ .flags = ~0U }, "flags");
}

static void bad_names_are_refused_with_the_cause(struct kunit *test)
{
	static const char * const names[] = { NULL, "", ".", "..", "a b", "a/b", "a\n", "\xe9" };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		expect_refused(test, names[i], 64, NULL, "name");
	expect_refused(test, memset(scratch(test, 65), 'x', 64), 64, NULL, "name");
}

static struct kpool_cache *named(struct kunit *test, struct kpool *pool, const char *name)
{
	struct kpool_cache *cache = kpool_cache_create(pool, name, 64, NULL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, cache, "%s", name);
	return cache;
}

/* A cache tells its name in the log when it is destroyed with an object live. */
static void destroy_expecting_name(struct kunit *test, struct kpool_cache *cache, const char *name)
{
	void *p = must_take(test, cache, GFP_KERNEL);
	char line[120];

	forget_log(test);
	kpool_cache_destroy(cache);
	snprintf(line, sizeof(line), ": cache %s destroyed with 1 object", name);
	KUNIT_EXPECT_EQ_MSG(test, logged(test, line), 1, "%s", name);
	kpool_free(p);
}

static void name_and_options_are_copied(struct kunit *test)
{
	struct kpool_cache_options options = { .ctor = mark };
	char name[] = "%s%n:0.1";
	struct kpool_cache *cache = kpool_cache_create(NEW_POOL(test), name, MARK_SIZE, &options);
	void *p;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, cache);
	memzero_explicit(name, sizeof(name));
	memzero_explicit(&options, sizeof(options));
	p = must_take(test, cache, GFP_KERNEL);
	KUNIT_EXPECT_TRUE(test, filled(p, MARK_SIZE, MARK_SEED));
	kpool_cache_free(cache, p);
	destroy_expecting_name(test, cache, "%s%n:0.1");
}

static void name_in_use_in_the_pool_gets_a_suffix_until_it_is_released(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *first = named(test, pool, "inode");
	struct kpool_cache *second = named(test, pool, "inode");

	destroy_expecting_name(test, named(test, pool, "inode"), "inode#3");
	destroy_expecting_name(test, named(test, NEW_POOL(test), "inode"), "inode");
	destroy_expecting_name(test, first, "inode");
	destroy_expecting_name(test, named(test, pool, "inode"), "inode");
	destroy_expecting_name(test, second, "inode#2");
}

static void longest_name_still_takes_a_suffix(struct kunit *test)
{
	char *name = memset(scratch(test, 66), 'x', 63);
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *second;

	named(test, pool, name);
	second = named(test, pool, name);
	memcpy(name + 63, "#2", 2);
	destroy_expecting_name(test, second, name);
}

static void clean_destroy_logs_nothing_and_gives_every_block_back(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int kind, cpu;

	for (kind = 0; kind < NR_CACHE_KINDS; kind++) {
		struct kpool_cache *cache = new_cache(test, pool, MARK_SIZE, &cache_kinds[kind]);

		EXPECT_STAT(test, pool, bytes_held, 0);
		for (cpu = 0; cpu < 2; cpu++) {
			move_to(nth_cpu(cpu));
			kpool_free_bulk(300, must_take_many(test, cache, 300));
		}
		kpool_cache_destroy(cache);
		EXPECT_STAT(test, pool, bytes_held, 0);
	}
	kpool_cache_destroy(NULL);
	kpool_cache_destroy(ERR_PTR(-ENOMEM));
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: "), 0);
}

static void destroy_leaves_the_neighbours_their_memory(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *neighbour = new_cache(test, pool, 64, NULL), *cache;
	unsigned int tries = 3;
	u64 held;

	/* The pool's timer may fire during one try, and leaves three seconds for the next. */
	do {
		kpool_free_bulk(300, must_take_many(test, neighbour, 300));
		kpool_free(must_alloc(test, pool, 40));
		held = STAT(pool, bytes_held);
		cache = new_cache(test, pool, 64, NULL);
		kpool_free_bulk(300, must_take_many(test, cache, 300));
		kpool_cache_destroy(cache);
	} while (STAT(pool, bytes_held) != held && --tries);
	KUNIT_EXPECT_GT(test, tries, 0);
}

static void destroy_cache(void *cache)
{
	kpool_cache_destroy(cache);
}

static void destroy_waits_for_no_grace_period_of_its_own_or_a_neighbours(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, MARK_SIZE, .ctor = mark);
	struct { struct rcu_head rcu; } *other = must_alloc(test, pool, sizeof(*other));
	unsigned int cpu;

	for (cpu = 0; cpu < 2; cpu++) {
		move_to(nth_cpu(cpu));
		kpool_free_bulk(300, must_take_many(test, cache, 300));
	}
	kpool_free_rcu(other, rcu);
	KUNIT_EXPECT_TRUE(test, run_during_a_reader(test, destroy_cache, cache));
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: "), 0);
}

/* KASAN would report a read of the cache, which has been freed by the second destroy. */
static void second_destroy_is_reported_and_reads_nothing(struct kunit *test)
{
	struct kpool *pool = kpool_create("kunit-twice", NULL);
	u64 errors = STAT(kpool_default, errors);
	struct kpool_cache *alone, *with_pool;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	alone = new_cache(test, pool, 64, NULL);
	with_pool = new_cache(test, pool, 64, NULL);
	kpool_cache_destroy(alone);
	kpool_destroy(pool);
	rcu_barrier();
	msleep(300);

	kpool_cache_destroy(alone);
	kpool_cache_destroy(with_pool);
	EXPECT_STAT(test, kpool_default, errors, errors + 2);
}

enum { CACHE_GOES = 1, POOL_GOES = 2 };

static void outlive(struct kunit *test, unsigned int pool_flags, unsigned int kind, int goes)
{
	struct kpool *pool = kpool_create("kunit-live",
					  &(struct kpool_options){ .flags = pool_flags });
	void *objects[2 * NR_WAYS];
	struct kpool_cache *cache;
	unsigned int i, marks;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	cache = new_cache(test, pool, MARK_SIZE, &cache_kinds[kind]);
	for (i = 0; i < ARRAY_SIZE(objects); i++) {
		objects[i] = must_take(test, cache, i % 3 ? GFP_KERNEL : GFP_KERNEL_ACCOUNT);
		fill(objects[i], MARK_SIZE, i);
	}

	forget_log(test);
	if (goes & CACHE_GOES) {
		kpool_cache_destroy(cache);
		kpool_shrink(pool);
		EXPECT_STAT(test, pool, objects, ARRAY_SIZE(objects));
	}
	if (goes & POOL_GOES)
		kpool_destroy(pool);
	KUNIT_EXPECT_EQ_MSG(test, logged(test, "kunit-live: cache thing destroyed with 8 objects"),
			    1, "kind %u, order %d", kind, goes);

	marks = marks_made();
	for (i = 0; i < ARRAY_SIZE(objects); i++) {
		KUNIT_EXPECT_TRUE(test, filled(objects[i], MARK_SIZE, i));
		move_to(nth_cpu(i / NR_WAYS));
		free_by(i + kind, cache, objects[i]);
	}
	if (!(goes & POOL_GOES)) {
		kpool_shrink(pool);
		EXPECT_STAT(test, pool, objects, 0);
		EXPECT_STAT(test, pool, bytes_held, 0);
		EXPECT_STAT(test, pool, errors, 0);
		kpool_destroy(pool);
	}
	KUNIT_EXPECT_EQ(test, marks_made(), marks);
}

static void outlive_in_every_kind(struct kunit *test, int goes)
{
	unsigned int kind;

	for (kind = 0; kind < NR_CACHE_KINDS; kind++) {
		outlive(test, 0, kind, goes);
		outlive(test, KPOOL_DEBUG, kind, goes);
	}
}

static void live_objects_are_logged_and_outlive_their_cache(struct kunit *test)
{
	outlive_in_every_kind(test, CACHE_GOES);
}

static void live_objects_are_logged_and_outlive_their_pool(struct kunit *test)
{
	outlive_in_every_kind(test, POOL_GOES);
}

static void live_objects_outlive_their_cache_and_then_their_pool(struct kunit *test)
{
	outlive_in_every_kind(test, CACHE_GOES | POOL_GOES);
}

/* Whatever this leaves behind, the leak scan finds. */
static void destroying_a_pool_destroys_its_caches_in_silence(struct kunit *test)
{
	struct kpool *pool = kpool_create("kunit-parent", NULL);
	struct kpool_cache *caches[NR_CACHE_KINDS + 1];
	unsigned int i;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	for (i = 0; i < ARRAY_SIZE(caches); i++) {
		caches[i] = new_cache(test, pool, MARK_SIZE, &cache_kinds[i % NR_CACHE_KINDS]);
		kpool_free_bulk(100, must_take_many(test, caches[i], 100));
		kpool_free(must_take(test, caches[i], GFP_KERNEL_ACCOUNT));
	}
	kpool_cache_destroy(caches[0]);
	kpool_destroy(pool);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: "), 0);
}

static void default_pool_takes_caches(struct kunit *test)
{
	u64 objects = STAT(kpool_default, objects);
	struct kpool_cache *cache = new_cache(test, kpool_default, 64, NULL);
	void *p = must_take(test, cache, GFP_KERNEL);

	EXPECT_STAT(test, kpool_default, objects, objects + 1);
	kpool_cache_free(cache, p);
	kpool_cache_destroy(cache);
}

static void come_and_go(void *pool, unsigned int id)
{
	struct kpool_cache *cache;
	unsigned int round;

	for (round = 0; round < VOLUME(20, 6); round++) {
		cache = kpool_cache_create(pool, "racer", MARK_SIZE + 8 * id,
					   &cache_kinds[(id + round) % NR_CACHE_KINDS]);
		if (!IS_ERR(cache))
			kpool_cache_free(cache, kpool_cache_alloc(cache, GFP_KERNEL));
		if (round % RACERS == id)
			kpool_shrink(pool);
		kpool_cache_destroy(cache);
	}
}

static void caches_come_and_go_on_racing_cpus(struct kunit *test)
{
	race(test, come_and_go, NEW_POOL(test));
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: "), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(bad_sizes_are_refused_with_the_cause),
	KUNIT_CASE(bad_options_are_refused_with_the_cause),
	KUNIT_CASE(bad_names_are_refused_with_the_cause),
	KUNIT_CASE(name_and_options_are_copied),
	KUNIT_CASE(name_in_use_in_the_pool_gets_a_suffix_until_it_is_released),
	KUNIT_CASE(longest_name_still_takes_a_suffix),
	KUNIT_CASE(clean_destroy_logs_nothing_and_gives_every_block_back),
	KUNIT_CASE(destroy_leaves_the_neighbours_their_memory),
	KUNIT_CASE(destroy_waits_for_no_grace_period_of_its_own_or_a_neighbours),
	KUNIT_CASE(second_destroy_is_reported_and_reads_nothing),
	KUNIT_CASE(live_objects_are_logged_and_outlive_their_cache),
	KUNIT_CASE(live_objects_are_logged_and_outlive_their_pool),
	KUNIT_CASE(live_objects_outlive_their_cache_and_then_their_pool),
	KUNIT_CASE(destroying_a_pool_destroys_its_caches_in_silence),
	KUNIT_CASE(default_pool_takes_caches),
	KUNIT_CASE(caches_come_and_go_on_racing_cpus),
	{}
};

KPOOL_SUITE(cache_create);
