// SPDX-License-Identifier: GPL-2.0-only
/* A caller that may sleep gets what other CPUs cache, and does not wait for them for ever. */
#include <linux/delay.h>

#include "caches.h"
#include "lru.h"

#define TRIALS		VOLUME(20, 5)
/* Far longer than the pool waits, and short of an RCU stall. Only a failing run takes this long. */
#define PATIENCE	(15 * HZ)

static struct kpool *new_shared_pool(struct kunit *test)
{
	if (num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs");
	return NEW_POOL(test, .limit = LRU_LIMIT);
}

/* Have the second CPU use one object of each size, until it caches over half of the limit. */
static void cache_on_second_cpu(struct kunit *test, struct kpool *pool)
{
	size_t size;

	kpool_shrink(pool);
	move_to(nth_cpu(1));
	for (size = 8; size <= SZ_4K && STAT(pool, bytes_held) <= LRU_LIMIT / 2; size += 8)
		kpool_free(must_alloc(test, pool, size));
	move_to(nth_cpu(0));
	KUNIT_EXPECT_GT(test, STAT(pool, bytes_held), LRU_LIMIT / 2);
}

static void sleeper_gets_what_another_cpu_caches(struct kunit *test)
{
	struct kpool *pool = new_shared_pool(test);
	unsigned int trial;

	for (trial = 0; trial < TRIALS; trial++) {
		cache_on_second_cpu(test, pool);
		kpool_free(kpool_alloc(pool, LRU_LIMIT / 2, trial % 2 ? GFP_KERNEL : GFP_NOIO));
	}
	EXPECT_STAT(test, pool, failures, 0);
}

static void cpu_keeps_no_more_idle_blocks_than_its_budget(struct kunit *test)
{
	struct kpool *pool = new_shared_pool(test);
	void *objects[7];
	unsigned int i;

	move_to(nth_cpu(1));
	for (i = 0; i < ARRAY_SIZE(objects); i++)
		objects[i] = must_alloc(test, pool, (i + 2) * PAGE_SIZE);
	for (i = 0; i < ARRAY_SIZE(objects); i++)
		kpool_free(objects[i]);
	/* A caller that cannot sleep gets nothing that is on another CPU's lists. */
	move_to(nth_cpu(0));
	for (i = 0; i < ARRAY_SIZE(objects); i++)
		objects[i] = kpool_alloc(pool, LRU_LIMIT / 8, GFP_NOWAIT);
	EXPECT_STAT(test, pool, failures, 0);
	for (i = 0; i < ARRAY_SIZE(objects); i++)
		kpool_free(objects[i]);
}

static void what_another_cpu_caches_comes_before_eviction(struct kunit *test)
{
	struct lru *lru = new_lru(test, new_shared_pool(test), 256, 8);
	unsigned int trial;

	for (trial = 0; trial < TRIALS; trial++) {
		cache_on_second_cpu(test, lru->pool);
		KUNIT_EXPECT_TRUE(test, lru_serves(lru, LRU_LIMIT / 2, GFP_KERNEL));
	}
	KUNIT_EXPECT_EQ(test, lru->calls, 0);
	lru_empty(lru);
}

static void sleeper_gets_another_cpus_typed_objects_and_arena_pages(struct kunit *test)
{
	struct kpool *pool = new_shared_pool(test);
	struct kpool_cache *cache = NEW_CACHE(test, pool, 52);

	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int trial;

	for (trial = 0; trial < TRIALS; trial++) {
		move_to(nth_cpu(1));
		kpool_free(must_take(test, cache, GFP_KERNEL));
		must_bump(test, &arena, 8);
		kpool_arena_destroy(&arena);
		kpool_arena_init(&arena, pool);
		move_to(nth_cpu(0));
		kpool_free(kpool_alloc(pool, LRU_LIMIT, GFP_KERNEL));
	}
	EXPECT_STAT(test, pool, failures, 0);
}

/* Racer 0 allocates, while racer 1 keeps its CPU from scheduling, and so holds up RCU too. */
struct standoff {
	struct lru *lru;
	bool spinning, answered, gave_up;
};

static void play_part(void *data, unsigned int id)
{
	struct standoff *standoff = data;
	unsigned long deadline = jiffies + PATIENCE;

	if (id == 0) {
		while (!READ_ONCE(standoff->spinning))
			usleep_range(1000, 2000);
		lru_serves(standoff->lru, LRU_LIMIT / 2, GFP_KERNEL);
		WRITE_ONCE(standoff->answered, true);
	} else if (id == 1) {
		preempt_disable();
		WRITE_ONCE(standoff->spinning, true);
		while (!READ_ONCE(standoff->answered) && time_before(jiffies, deadline))
			cpu_relax();
		standoff->gave_up = !READ_ONCE(standoff->answered);
		preempt_enable();
	}
}

static void expect_an_answer(struct kunit *test, struct lru *lru)
{
	struct standoff standoff = { .lru = lru };

	race(test, play_part, &standoff);
	KUNIT_EXPECT_FALSE(test, standoff.gave_up);
	lru_empty(lru);
}

/* The bound is for the whole request, however often its handler is called. */
static void wait_for_a_cpu_that_never_schedules_is_bounded(struct kunit *test)
{
	struct lru *lru = new_lru(test, new_shared_pool(test), 256, 100);

	cache_on_second_cpu(test, lru->pool);
	expect_an_answer(test, lru);
}

static void wait_for_a_grace_period_that_never_ends_is_bounded(struct kunit *test)
{
	struct lru *lru = new_lru(test, new_shared_pool(test), PAGE_SIZE / 4, SIZE_MAX);

	lru->by_rcu = true;
	expect_an_answer(test, lru);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(sleeper_gets_what_another_cpu_caches),
	KUNIT_CASE(cpu_keeps_no_more_idle_blocks_than_its_budget),
	KUNIT_CASE(what_another_cpu_caches_comes_before_eviction),
	KUNIT_CASE(sleeper_gets_another_cpus_typed_objects_and_arena_pages),
	KUNIT_CASE(wait_for_a_cpu_that_never_schedules_is_bounded),
	KUNIT_CASE(wait_for_a_grace_period_that_never_ends_is_bounded),
	{}
};

KPOOL_SUITE(drain);
