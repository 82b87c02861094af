// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's mempool, drawing on a typed cache. */
#include <linux/mempool.h>

#include "caches.h"

#define RESERVE	4

static mempool_t *new_mempool(struct kunit *test, struct kpool_cache *cache, int min_nr)
{
	mempool_t *mempool = kpool_mempool_create(cache, min_nr);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mempool);
	return mempool;
}

static void reserve_is_objects_of_the_cache(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	mempool_t *mempool = new_mempool(test, new_cache(test, pool, 100, NULL), RESERVE);
	void *p;

	EXPECT_STAT(test, pool, objects, RESERVE);
	p = mempool_alloc(mempool, GFP_NOIO);
	EXPECT_STAT(test, pool, objects, RESERVE + 1);
	mempool_free(p, mempool);
	EXPECT_STAT(test, pool, objects, RESERVE);

	KUNIT_EXPECT_EQ(test, mempool_resize(mempool, 3 * RESERVE), 0);
	EXPECT_STAT(test, pool, objects, 3 * RESERVE);
	mempool_destroy(mempool);
	EXPECT_STAT(test, pool, objects, 0);
}

struct errand {
	mempool_t *mempool;
	const struct kpool_cache_options *options;
	unsigned int served, wrong;
};

static void use_up(void *data)
{
	struct errand *errand = data;
	void *objects[RESERVE + 1];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(objects); i++) {
		objects[i] = mempool_alloc(errand->mempool, GFP_ATOMIC);
		errand->served += !!objects[i];
		if (objects[i] && errand->options->ctor)
			errand->wrong += !filled(objects[i], MARK_SIZE, MARK_SEED);
	}
	for (i = 0; i < ARRAY_SIZE(objects); i++)
		mempool_free(objects[i], errand->mempool);
}

static void reserve_serves_every_context_when_the_pool_is_full(struct kunit *test)
{
	unsigned int kind;

	for (kind = 0; kind < NR_CACHE_KINDS; kind++) {
		struct errand errand = { .options = &cache_kinds[kind] };
		struct kpool *pool = NEW_POOL(test, .limit = 16 * PAGE_SIZE);
		struct kpool_cache *cache = new_cache(test, pool, PAGE_SIZE / 4, errand.options);
		enum context context;
		void *rest[64];
		size_t n;

		errand.mempool = new_mempool(test, cache, RESERVE);
		for (n = 0; n < ARRAY_SIZE(rest); n++)
			rest[n] = kpool_cache_alloc(cache, GFP_KERNEL | __GFP_NOWARN);
		for (context = 0; context < NR_CONTEXTS; context++)
			run_in(context, use_up, &errand);
		KUNIT_EXPECT_EQ(test, errand.served, NR_CONTEXTS * RESERVE);
		KUNIT_EXPECT_EQ(test, errand.wrong, 0);
		kpool_free_bulk(n, rest);
		mempool_destroy(errand.mempool);
	}
}

static void failed_create_gives_null_and_keeps_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	struct kpool_cache *cache = new_cache(test, pool, 100, NULL);
	unsigned int n;

	for (n = 1; n <= RESERVE; n++) {
		kpool_fail_nth(pool, n);
		KUNIT_EXPECT_NULL(test, kpool_mempool_create(cache, RESERVE));
		EXPECT_STAT(test, pool, objects, 0);
	}
	cache = new_cache(test, NEW_FULL_POOL(test), 100, NULL);
	KUNIT_EXPECT_NULL(test, kpool_mempool_create(cache, RESERVE));
}

struct queue {
	mempool_t *mempool;
	atomic_t served;
};

static void take_turns(void *data, unsigned int id)
{
	struct queue *queue = data;
	unsigned int round;

	for (round = 0; round < 50; round++) {
		void *p = mempool_alloc(queue->mempool, GFP_NOIO);

		atomic_add(!!p, &queue->served);
		cond_resched();
		mempool_free(p, queue->mempool);
	}
}

static void callers_that_may_sleep_share_one_object_and_never_fail(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	struct queue queue = { new_mempool(test, new_cache(test, pool, 100, NULL), 1) };

	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, STAT(pool, bytes_held)), 0);
	race(test, take_turns, &queue);
	KUNIT_EXPECT_EQ(test, atomic_read(&queue.served), 50 * RACERS);
	mempool_destroy(queue.mempool);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(reserve_is_objects_of_the_cache),
	KUNIT_CASE(reserve_serves_every_context_when_the_pool_is_full),
	KUNIT_CASE(failed_create_gives_null_and_keeps_nothing),
	KUNIT_CASE(callers_that_may_sleep_share_one_object_and_never_fail),
	{}
};

KPOOL_SUITE(mempool);
