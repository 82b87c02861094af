// SPDX-License-Identifier: GPL-2.0-only
/*
 * Constructors. No case here looks at init_on_alloc or init_on_free, because
 * each must hold with and without them.
 */
#include "caches.h"

#define MANY	600

static void every_new_object_is_constructed(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, MARK_SIZE, .ctor = mark);
	unsigned int round, i, marks, wrong = 0;

	/* The second round gets memory that the first has spoiled and the kernel has had back. */
	for (round = 0; round < 2; round++) {
		void **objects;

		marks = marks_made();
		objects = must_take_many(test, cache, MANY);
		KUNIT_EXPECT_GE(test, marks_made() - marks, MANY);
		KUNIT_EXPECT_LE(test, marks_made() - marks, STAT(pool, bytes_held) / MARK_SIZE);
		for (i = 0; i < MANY; i++) {
			wrong += !filled(objects[i], MARK_SIZE, MARK_SEED);
			kpool_cache_free(cache, memset(objects[i], 0, MARK_SIZE));
		}
		kpool_shrink(pool);
	}
	KUNIT_EXPECT_EQ(test, wrong, 0);
}

static void leave_alone(void *object)
{
}

static void free_leaves_every_byte_alone(struct kunit *test)
{
	static const size_t sizes[] = { 1, 8, 13, 64, 1000, PAGE_SIZE, 3 * SZ_4K - 1 };
	struct kpool *pool = NEW_POOL(test);
	unsigned int i, way;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct kpool_cache *cache = NEW_CACHE(test, pool, sizes[i], .ctor = leave_alone);
		void *p = must_take(test, cache, GFP_KERNEL), *again;

		for (way = 0; way < NR_WAYS; way++) {
			fill(p, sizes[i], way + 1);
			free_by(way, cache, p);
			KUNIT_EXPECT_TRUE_MSG(test, still_filled(p, sizes[i], way + 1),
					      "%zu bytes, way %u", sizes[i], way);
			again = way % 2 ? kpool_cache_alloc(cache, GFP_KERNEL) :
					  (kpool_cache_alloc)(cache, GFP_KERNEL);
			KUNIT_ASSERT_PTR_EQ(test, again, p);
			KUNIT_EXPECT_TRUE_MSG(test, filled(again, sizes[i], way + 1),
					      "%zu bytes, way %u", sizes[i], way);
		}
		kpool_free(p);
	}
}

static void state_survives_a_trip_to_the_block_and_another_cpu(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, MARK_SIZE, .ctor = mark);
	void **objects = must_take_many(test, cache, MANY), **again;
	unsigned int i, j, reused = 0, wrong = 0;

	/* Those that stay keep the blocks in the cache. */
	for (i = 0; i < MANY; i++) {
		fill(objects[i], MARK_SIZE, i);
		if (i % 8 && i != MANY - 1)
			free_by(i, cache, objects[i]);
	}
	kpool_shrink(pool);
	move_to(nth_cpu(1));

	again = must_take_many(test, cache, MANY);
	for (i = 0; i < MANY; i++) {
		for (j = 0; j < MANY && objects[j] != again[i]; j++)
			;
		reused += j < MANY;
		wrong += !filled(again[i], MARK_SIZE, j < MANY ? j : MARK_SEED);
	}
	KUNIT_EXPECT_EQ(test, wrong, 0);
	/* A CPU on another node may prefer blocks of its own. */
	KUNIT_EXPECT_TRUE(test, reused || num_online_nodes() > 1);

	kpool_free_bulk(MANY, again);
	for (i = 0; i < MANY; i++)
		if (!(i % 8) || i == MANY - 1)
			kpool_free(objects[i]);
}

static void reuse_does_not_construct_again(struct kunit *test)
{
	struct kpool_cache *cache = NEW_CACHE(test, NEW_POOL(test), MARK_SIZE, .ctor = mark);
	unsigned int i, marks;

	kpool_free(must_take(test, cache, GFP_KERNEL));
	marks = marks_made();
	for (i = 0; i < 1000; i++)
		free_by(i, cache, must_take(test, cache, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, marks_made(), marks);
}

static void check_own_blocks(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	struct kpool_cache *cache = NEW_CACHE(test, pool, MARK_SIZE, .ctor = mark);
	unsigned int way;

	for (way = 0; way < NR_WAYS; way++) {
		unsigned int marks = marks_made();
		void *p = must_take(test, cache, gfp);

		KUNIT_EXPECT_TRUE(test, filled(p, MARK_SIZE, MARK_SEED));
		EXPECT_STAT(test, pool, large_objects, 1);
		free_by(way, cache, memset(p, 0, MARK_SIZE));
		KUNIT_EXPECT_EQ(test, marks_made(), marks + 1);
	}
}

static void object_with_a_block_of_its_own_is_constructed_each_time(struct kunit *test)
{
	check_own_blocks(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL);
	check_own_blocks(test, NEW_POOL(test), GFP_KERNEL_ACCOUNT);
	check_own_blocks(test, NEW_POOL(test), GFP_KERNEL | __GFP_THISNODE);
}

struct whereabouts {
	struct task_struct *task;
	unsigned int level;
	bool irqs_off;
};

static void note_whereabouts(void *object)
{
	*(struct whereabouts *)object = (struct whereabouts){
		.task = current,
		.level = interrupt_context_level(),
		.irqs_off = irqs_disabled(),
	};
}

struct errand {
	struct kpool_cache *cache;
	struct whereabouts caller, *object;
};

static void take_one(void *data)
{
	struct errand *errand = data;

	note_whereabouts(&errand->caller);
	errand->object = kpool_cache_alloc(errand->cache, GFP_ATOMIC);
}

static void constructor_runs_in_the_allocating_context(struct kunit *test)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	struct errand errand;
	unsigned int i;

	for (i = 0; i < 2 * NR_CONTEXTS; i++) {
		errand.cache = NEW_CACHE(test, pools[i / NR_CONTEXTS], sizeof(struct whereabouts),
					 .ctor = note_whereabouts);
		run_in(i % NR_CONTEXTS, take_one, &errand);
		KUNIT_ASSERT_NOT_NULL(test, errand.object);
		KUNIT_EXPECT_PTR_EQ(test, errand.object->task, errand.caller.task);
		KUNIT_EXPECT_EQ(test, errand.object->level, errand.caller.level);
		KUNIT_EXPECT_EQ(test, errand.object->irqs_off, errand.caller.irqs_off);
		kpool_free(errand.object);
	}
}

static void init_list(void *object)
{
	INIT_LIST_HEAD(object);
}

static void constructor_gets_the_address_that_the_caller_does(struct kunit *test)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	unsigned int i, j, wrong = 0;

	for (i = 0; i < 4; i++) {
		struct kpool_cache *cache = NEW_CACHE(test, pools[i / 2], sizeof(struct list_head),
						      .align = i % 2 * 256, .ctor = init_list);
		void **objects = must_take_many(test, cache, 100);

		for (j = 0; j < 100; j++)
			wrong += !list_empty_careful(objects[j]);
		kpool_free_bulk(100, objects);
	}
	KUNIT_EXPECT_EQ(test, wrong, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_new_object_is_constructed),
	KUNIT_CASE(free_leaves_every_byte_alone),
	KUNIT_CASE(state_survives_a_trip_to_the_block_and_another_cpu),
	KUNIT_CASE(reuse_does_not_construct_again),
	KUNIT_CASE(object_with_a_block_of_its_own_is_constructed_each_time),
	KUNIT_CASE(constructor_runs_in_the_allocating_context),
	KUNIT_CASE(constructor_gets_the_address_that_the_caller_does),
	{}
};

KPOOL_SUITE(cache_ctor);
