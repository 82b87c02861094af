// SPDX-License-Identifier: GPL-2.0-only
/* KPOOL_TYPESAFE_BY_RCU. Freed objects are read in the open, so KASAN must allow it too. */
#include <linux/delay.h>
#include <linux/kthread.h>

#include "caches.h"

#define SIZE		200
#define SEED		0x31
#define MANY		300
#define NEW_SAFE_CACHE(test, pool, size) NEW_CACHE(test, pool, size, .flags = KPOOL_TYPESAFE_BY_RCU)

/* How long a reader stays: while a case waits for it, or at most, if the case is to stop it. */
#define BRIEF_MS	100
#define LONGEST_MS	10000

/* A thread that stays in one read-side critical section, and keeps checking some objects. */
struct reader {
	struct task_struct *task;
	struct completion entered;
	void **objects;
	size_t n;
	unsigned int ms;
	bool left, misled;
};

static int read_objects(void *data)
{
	struct reader *reader = data;
	unsigned long end = jiffies + msecs_to_jiffies(reader->ms);
	bool last;
	size_t i;

	rcu_read_lock();
	complete(&reader->entered);
	do {
		last = kthread_should_stop() || time_after(jiffies, end);
		for (i = 0; i < reader->n; i++)
			reader->misled |= !filled(reader->objects[i], SIZE, SEED);
	} while (!last && !reader->misled);
	WRITE_ONCE(reader->left, true);
	rcu_read_unlock();
	return 0;
}

/* Fill @objects, and have a reader watch them. Make no assertion until stop_reader(). */
static struct reader *start_reader(struct kunit *test, void **objects, size_t n, unsigned int ms)
{
	struct reader *reader = scratch(test, sizeof(*reader));
	size_t i;

	for (i = 0; i < n; i++)
		fill(objects[i], SIZE, SEED);
	reader->objects = objects;
	reader->n = n;
	reader->ms = ms;
	init_completion(&reader->entered);
	reader->task = kthread_create(read_objects, reader, "kpool_test/reader");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, reader->task);
	get_task_struct(reader->task);
	kthread_bind(reader->task, nth_cpu(1));
	wake_up_process(reader->task);
	wait_for_completion(&reader->entered);
	return reader;
}

static void stop_reader(struct kunit *test, struct reader *reader)
{
	kthread_stop(reader->task);
	put_task_struct(reader->task);
	KUNIT_EXPECT_FALSE(test, reader->misled);
}

static void **take_with(struct kunit *test, struct kpool_cache *cache, size_t n, gfp_t gfp)
{
	void **objects = scratch(test, n * sizeof(*objects));

	while (n--)
		objects[n] = must_take(test, cache, gfp);
	return objects;
}

static void object_is_reused_at_once_with_its_bytes_left_alone(struct kunit *test)
{
	static const size_t sizes[] = { 1, 8, 13, 64, 1000, PAGE_SIZE, 3 * SZ_4K - 1 };
	struct kpool *pool = NEW_POOL(test);
	unsigned int i, way;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct kpool_cache *cache = NEW_SAFE_CACHE(test, pool, sizes[i]);
		void *p = must_take(test, cache, GFP_KERNEL), *again;
		bool kept;

		for (way = 0; way < NR_WAYS; way++) {
			fill(p, sizes[i], way + 1);
			rcu_read_lock();
			free_by(way, cache, p);
			kept = filled(p, sizes[i], way + 1);
			again = way % 2 ? kpool_cache_alloc(cache, GFP_ATOMIC) :
					  (kpool_cache_alloc)(cache, GFP_ATOMIC);
			kept &= filled(p, sizes[i], way + 1);
			rcu_read_unlock();
			KUNIT_ASSERT_PTR_EQ(test, again, p);
			KUNIT_EXPECT_TRUE_MSG(test, kept, "%zu bytes, way %u", sizes[i], way);
		}
		kpool_free(p);
	}
}

/* Free every object under a reader, and then have others press for the memory. */
static void check_held_back(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	struct kpool_cache *cache = NEW_SAFE_CACHE(test, pool, SIZE);
	struct kpool_cache *rival = NEW_SAFE_CACHE(test, pool, SIZE);
	void **objects = take_with(test, cache, MANY, gfp);
	void **others = scratch(test, MANY * sizeof(*others));
	u64 held, in_use = STAT(pool, bytes_in_use);
	struct reader *reader;
	unsigned int i;

	KUNIT_ASSERT_EQ(test, kpool_set_limit(pool, STAT(pool, bytes_held) + 4 * PAGE_SIZE), 0);
	reader = start_reader(test, objects, MANY, LONGEST_MS);
	for (i = 0; i < MANY; i++)
		free_by(i, cache, objects[i]);
	EXPECT_STAT(test, pool, objects, 0);

	for (i = 0; i < MANY; i++) {
		others[i] = i % 2 ? kpool_cache_alloc(rival, GFP_NOWAIT | __GFP_NOWARN) :
				    kpool_alloc(pool, SIZE, GFP_NOWAIT | __GFP_NOWARN);
		if (others[i])
			memset(others[i], 0, SIZE);
	}
	/* Time for any worker to give back what it should not. */
	msleep(20);
	held = STAT(pool, bytes_held) - STAT(pool, bytes_in_use);
	if (!READ_ONCE(reader->left))
		KUNIT_EXPECT_GE(test, held, in_use);
	stop_reader(test, reader);

	kpool_free_bulk(MANY, others);
	kpool_shrink(pool);
	EXPECT_STAT(test, pool, bytes_held, 0);
}

static void block_stays_whole_and_charged_under_a_reader(struct kunit *test)
{
	check_held_back(test, NEW_POOL(test), GFP_KERNEL);
}

static void own_block_stays_whole_and_charged_under_a_reader(struct kunit *test)
{
	check_held_back(test, NEW_POOL(test), GFP_KERNEL_ACCOUNT);
	check_held_back(test, NEW_POOL(test), GFP_KERNEL | __GFP_THISNODE);
}

static void debug_object_stays_whole_and_charged_under_a_reader(struct kunit *test)
{
	check_held_back(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL);
}

enum ending { SHRINK, DESTROY_CACHE, DESTROY_POOL };

static void check_wait(struct kunit *test, enum ending ending, unsigned int pool_flags, gfp_t gfp)
{
	struct kpool *pool = kpool_create("kunit-read",
					  &(struct kpool_options){ .flags = pool_flags });
	struct kpool_cache *cache;
	struct reader *reader;
	void **objects;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	cache = NEW_SAFE_CACHE(test, pool, SIZE);
	objects = take_with(test, cache, 40, gfp);
	reader = start_reader(test, objects, 40, BRIEF_MS);
	kpool_free_bulk(40, objects);
	if (ending == SHRINK)
		kpool_shrink(pool);
	else if (ending == DESTROY_CACHE)
		kpool_cache_destroy(cache);
	else
		kpool_destroy(pool);
	KUNIT_EXPECT_TRUE_MSG(test, READ_ONCE(reader->left), "flags %#x, %pGg", pool_flags, &gfp);

	/* A debug pool's quarantine is the pool's, and may outlast a cache. */
	if (ending == SHRINK || (ending == DESTROY_CACHE && !pool_flags))
		EXPECT_STAT(test, pool, bytes_held, 0);
	stop_reader(test, reader);
	if (ending != DESTROY_POOL)
		kpool_destroy(pool);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: "), 0);
}

static void check_waits(struct kunit *test, enum ending ending)
{
	check_wait(test, ending, 0, GFP_KERNEL);
	check_wait(test, ending, 0, GFP_KERNEL_ACCOUNT);
	check_wait(test, ending, KPOOL_DEBUG, GFP_KERNEL);
}

static void shrink_waits_for_a_reader(struct kunit *test)
{
	check_waits(test, SHRINK);
}

static void destroying_the_cache_waits_for_a_reader(struct kunit *test)
{
	check_waits(test, DESTROY_CACHE);
}

static void destroying_the_pool_waits_for_a_reader(struct kunit *test)
{
	check_waits(test, DESTROY_POOL);
}

static void objects_that_outlive_their_cache_are_still_type_safe(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_SAFE_CACHE(test, pool, SIZE);
	void **objects = must_take_many(test, cache, 40);
	struct reader *reader;

	kpool_cache_destroy(cache);
	reader = start_reader(test, objects, 40, BRIEF_MS);
	kpool_free_bulk(40, objects);
	kpool_shrink(pool);
	KUNIT_EXPECT_TRUE(test, READ_ONCE(reader->left));
	EXPECT_STAT(test, pool, bytes_held, 0);
	stop_reader(test, reader);
}

static void own_block_goes_back_unasked_after_a_grace_period(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int tries;

	kpool_free(must_take(test, NEW_SAFE_CACHE(test, pool, SIZE), GFP_KERNEL_ACCOUNT));
	for (tries = 0; tries < 200 && STAT(pool, bytes_held); tries++) {
		rcu_barrier();
		msleep(20);
	}
	EXPECT_STAT(test, pool, bytes_held, 0);
}

static void debug_pool_poisons_and_checks_after_a_grace_period(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	void *p = must_take(test, NEW_SAFE_CACHE(test, pool, SIZE), GFP_KERNEL);
	unsigned int tries;

	/* A reader may write too, as it does when it tries for a reference. */
	rcu_read_lock();
	kpool_free(p);
	fill(p, SIZE, SEED);
	rcu_read_unlock();

	/* The quarantine keeps the object, so it is safe to look at. */
	for (tries = 0; tries < 200 && still_filled(p, SIZE, SEED); tries++) {
		rcu_barrier();
		msleep(20);
	}
	KUNIT_ASSERT_FALSE(test, still_filled(p, SIZE, SEED));
	rcu_barrier();
	expect_errors(test, pool, 0);
	flip(p);
	kpool_shrink(pool);
	expect_misuse(test, pool, "write after free");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(object_is_reused_at_once_with_its_bytes_left_alone),
	KUNIT_CASE(block_stays_whole_and_charged_under_a_reader),
	KUNIT_CASE(own_block_stays_whole_and_charged_under_a_reader),
	KUNIT_CASE(debug_object_stays_whole_and_charged_under_a_reader),
	KUNIT_CASE(shrink_waits_for_a_reader),
	KUNIT_CASE(destroying_the_cache_waits_for_a_reader),
	KUNIT_CASE(destroying_the_pool_waits_for_a_reader),
	KUNIT_CASE(objects_that_outlive_their_cache_are_still_type_safe),
	KUNIT_CASE(own_block_goes_back_unasked_after_a_grace_period),
	KUNIT_CASE(debug_pool_poisons_and_checks_after_a_grace_period),
	{}
};

KPOOL_SUITE(cache_rcu);
