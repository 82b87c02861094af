// SPDX-License-Identifier: GPL-2.0-only
/* Running out of memory: release, call the handler, retry. */
#include <linux/delay.h>

#include "support.h"

/* Frees @step objects of its hoard at each call. */
struct evictor {
	struct kpool_oom_handler handler;
	struct hoard hoard;
	size_t step;
	bool insists;	/* asks for a retry even with nothing to free */
	unsigned int calls;
	size_t size;
	gfp_t gfp;
	bool in_task;
};

static bool evict(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct evictor *evictor = container_of(handler, struct evictor, handler);
	bool retry = evictor->insists || evictor->hoard.count;

	/* The kernel complains here if the pool holds a spinlock. */
	might_sleep_if(gfpflags_allow_blocking(gfp));
	evictor->calls++;
	evictor->size = size;
	evictor->gfp = gfp;
	evictor->in_task = in_task();
	hoard_free(&evictor->hoard, evictor->step);
	return retry;
}

static struct evictor *new_evictor(struct kunit *test, struct kpool *pool)
{
	struct evictor *evictor = scratch(test, sizeof(*evictor));

	evictor->handler.reclaim = evict;
	KUNIT_EXPECT_NULL(test, kpool_set_oom_handler(pool, &evictor->handler));
	return evictor;
}

/* Fill @pool with objects of @size, for a new handler to evict. */
static struct evictor *fill_for_eviction(struct kunit *test, struct kpool *pool, size_t size,
					 size_t step)
{
	struct hoard hoard = {};
	struct evictor *evictor;

	hoard_add(&hoard, pool, size, SIZE_MAX);
	evictor = new_evictor(test, pool);
	evictor->hoard = hoard;
	evictor->step = step;
	return evictor;
}

/* A pool that refuses every request, but would not if *@filler were freed. */
static struct kpool *new_filled_pool(struct kunit *test, void **filler)
{
	struct kpool *pool = NEW_POOL(test, .limit = SZ_1M);

	*filler = must_alloc(test, pool, SZ_1M);
	return pool;
}

static void handler_hears_the_request_and_may_decline(struct kunit *test)
{
	void *filler;
	struct kpool *pool = new_filled_pool(test, &filler);
	struct evictor *evictor = new_evictor(test, pool);
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		KUNIT_EXPECT_NULL(test, kpool_alloc(pool, kinds[i], GFP_NOFS | __GFP_ZERO));
		KUNIT_EXPECT_EQ(test, evictor->calls, i + 1);
		KUNIT_EXPECT_EQ(test, evictor->size, kinds[i]);
		KUNIT_EXPECT_TRUE(test, evictor->gfp == (GFP_NOFS | __GFP_ZERO));
	}
	EXPECT_STAT(test, pool, failures, NR_KINDS);
	EXPECT_STAT(test, pool, bytes_held, SZ_1M);
	kpool_free(filler);
}

static void handler_that_frees_nothing_gets_one_call_and_one_round(struct kunit *test)
{
	void *filler;
	struct kpool *pool = new_filled_pool(test, &filler);
	struct evictor *evictor = new_evictor(test, pool);

	evictor->insists = true;
	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 64, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, evictor->calls, 1 + 64);
	EXPECT_STAT(test, pool, failures, 1);
	kpool_free(filler);
}

static void handler_is_not_called_for_an_impossible_size(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct evictor *evictor = new_evictor(test, pool);

	KPOOL_SCOPED_ARENA(arena, pool);

	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, opaque(INT_MAX + 1UL), GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_alloc_array(pool, opaque(SIZE_MAX / 2), 4, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, opaque(SIZE_MAX), GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, evictor->calls, 0);
}

static void one_evicted_object_makes_room_for_one(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = SZ_256K);
	struct evictor *evictor = fill_for_eviction(test, pool, 256, 1);
	struct hoard hoard = {};

	KUNIT_EXPECT_EQ(test, hoard_add(&hoard, pool, 256, 100), 100);
	KUNIT_EXPECT_LE(test, evictor->calls, 100);
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), SZ_256K);
	hoard_free(&hoard, SIZE_MAX);
	hoard_free(&evictor->hoard, SIZE_MAX);
}

static void eviction_serves_every_way_to_allocate(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 32 * PAGE_SIZE);
	struct evictor *evictor = fill_for_eviction(test, pool, PAGE_SIZE / 16, 4);

	KPOOL_SCOPED_ARENA(arena, pool);
	void *objects[4] = {};

	objects[0] = kpool_alloc(pool, 48, GFP_KERNEL);
	objects[1] = kpool_realloc(pool, must_alloc(test, pool, 48), 3 * PAGE_SIZE, GFP_KERNEL);
	KUNIT_EXPECT_TRUE(test, kpool_alloc_bulk(pool, 2 * PAGE_SIZE, GFP_KERNEL, 2, objects + 2));
	KUNIT_EXPECT_NOT_NULL(test, kpool_arena_alloc(&arena, 8, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, kpool_arena_reserve(&arena, 2 * PAGE_SIZE, GFP_KERNEL), 0);
	EXPECT_STAT(test, pool, objects, evictor->hoard.count + 4);
	/* Only the request that found the pool full while it was being filled. */
	EXPECT_STAT(test, pool, failures, 1);

	kpool_free_bulk(ARRAY_SIZE(objects), objects);
	hoard_free(&evictor->hoard, SIZE_MAX);
}

static void idle_memory_is_released_before_the_handler_is_called(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 16 * PAGE_SIZE);
	struct evictor *evictor = fill_for_eviction(test, pool, 512, 1);

	hoard_free(&evictor->hoard, SIZE_MAX);
	KUNIT_EXPECT_GT(test, STAT(pool, bytes_held), 0);
	kpool_free(must_alloc(test, pool, 16 * PAGE_SIZE));
	KUNIT_EXPECT_EQ(test, evictor->calls, 0);
}

static void atomic_refusal_asks_other_cpus_to_drain(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 4 * PAGE_SIZE);
	unsigned int tries;
	void *p = NULL;

	if (num_online_cpus() < 2)
		kunit_skip(test, "needs two CPUs");
	kpool_free(must_alloc(test, pool, 64));
	move_to(nth_cpu(1));
	/* This gives up before the pool's timer would drain that CPU. */
	for (tries = 0; tries < 80 && !p; tries++) {
		p = kpool_alloc(pool, 4 * PAGE_SIZE, GFP_NOWAIT);
		msleep(20);
	}
	KUNIT_EXPECT_NOT_NULL(test, p);
	kpool_free(p);
}

static void allocate_atomically(void *pool)
{
	kpool_free(kpool_alloc(pool, 256, GFP_ATOMIC));
}

static void handler_runs_in_the_callers_context(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 4 * PAGE_SIZE);
	struct evictor *evictor = fill_for_eviction(test, pool, 256, 1);

	run_in(IN_HARDIRQ, allocate_atomically, pool);
	KUNIT_EXPECT_EQ(test, evictor->calls, 1);
	KUNIT_EXPECT_FALSE(test, evictor->in_task);
	KUNIT_EXPECT_TRUE(test, evictor->gfp == GFP_ATOMIC);
	EXPECT_STAT(test, pool, failures, 1);
	hoard_free(&evictor->hoard, SIZE_MAX);
}

static void setter_returns_the_previous_handler(struct kunit *test)
{
	void *filler;
	struct kpool *pool = new_filled_pool(test, &filler);
	struct evictor *first = new_evictor(test, pool);
	struct evictor second = { .handler.reclaim = evict };

	KUNIT_EXPECT_PTR_EQ(test, kpool_set_oom_handler(pool, &second.handler), &first->handler);
	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 8, GFP_KERNEL));
	KUNIT_EXPECT_PTR_EQ(test, kpool_set_oom_handler(pool, NULL), &second.handler);
	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 8, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_set_oom_handler(pool, NULL));
	KUNIT_EXPECT_EQ(test, first->calls, 0);
	KUNIT_EXPECT_EQ(test, second.calls, 1);
	kpool_free(filler);
}

/* Racer 0 sleeps in the handler, while racer 1 does @meanwhile. */
struct sleeper {
	struct kpool_oom_handler handler;
	struct kpool *pool;
	void (*meanwhile)(struct sleeper *sleeper);
	struct completion entered, released;
	unsigned long patience;
	bool left, overlapped;
};

static bool sleep_in_handler(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	struct sleeper *sleeper = container_of(handler, struct sleeper, handler);

	if (gfp != GFP_KERNEL)
		return false;
	complete(&sleeper->entered);
	wait_for_completion_timeout(&sleeper->released, sleeper->patience);
	WRITE_ONCE(sleeper->left, true);
	return false;
}

static void play_part(void *data, unsigned int id)
{
	struct sleeper *sleeper = data;

	if (id == 0) {
		kpool_free(kpool_alloc(sleeper->pool, 64, GFP_KERNEL));
	} else if (id == 1) {
		wait_for_completion(&sleeper->entered);
		sleeper->meanwhile(sleeper);
		sleeper->overlapped = !READ_ONCE(sleeper->left);
		complete(&sleeper->released);
	}
}

/* Does @meanwhile return while a handler that sleeps for up to @patience is still running? */
static bool overlaps_handler(struct kunit *test, void (*meanwhile)(struct sleeper *sleeper),
			     unsigned long patience)
{
	struct sleeper *sleeper = scratch(test, sizeof(*sleeper));
	void *filler;

	sleeper->handler.reclaim = sleep_in_handler;
	sleeper->pool = new_filled_pool(test, &filler);
	sleeper->meanwhile = meanwhile;
	sleeper->patience = patience;
	init_completion(&sleeper->entered);
	init_completion(&sleeper->released);
	kpool_set_oom_handler(sleeper->pool, &sleeper->handler);
	race(test, play_part, sleeper);
	kpool_free(filler);
	return sleeper->overlapped;
}

static void remove_handler(struct sleeper *sleeper)
{
	kpool_set_oom_handler(sleeper->pool, NULL);
}

static void setter_waits_for_a_running_handler(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, overlaps_handler(test, remove_handler, HZ / 4));
}

static void ask_for_the_same_class(struct sleeper *sleeper)
{
	kpool_free(kpool_alloc(sleeper->pool, 64, GFP_NOFS));
	kpool_free(kpool_alloc(sleeper->pool, 64, GFP_ATOMIC));
}

static void nofs_and_atomic_callers_do_not_wait_for_a_sleeping_one(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, overlaps_handler(test, ask_for_the_same_class, 20 * HZ));
}

/* An arena may outlive its pool, and by then the handler's memory may be gone. */
static void destroyed_pool_calls_no_handler(struct kunit *test)
{
	struct kpool_options options = { .limit = 4 * PAGE_SIZE };
	struct kpool *pool = kpool_create("kunit-gone", &options);
	struct kpool_arena arena;
	struct evictor *evictor;
	void *filler;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	evictor = new_evictor(test, pool);
	kpool_arena_init(&arena, pool);
	must_bump(test, &arena, 8);
	filler = must_alloc(test, pool, 2 * PAGE_SIZE);
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, 2 * PAGE_SIZE, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, evictor->calls, 1);

	kpool_destroy(pool);
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, 2 * PAGE_SIZE, GFP_KERNEL));
	KUNIT_EXPECT_EQ(test, evictor->calls, 1);
	kpool_arena_destroy(&arena);
	kpool_free(filler);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(handler_hears_the_request_and_may_decline),
	KUNIT_CASE(handler_that_frees_nothing_gets_one_call_and_one_round),
	KUNIT_CASE(handler_is_not_called_for_an_impossible_size),
	KUNIT_CASE(one_evicted_object_makes_room_for_one),
	KUNIT_CASE(eviction_serves_every_way_to_allocate),
	KUNIT_CASE(idle_memory_is_released_before_the_handler_is_called),
	KUNIT_CASE(atomic_refusal_asks_other_cpus_to_drain),
	KUNIT_CASE(handler_runs_in_the_callers_context),
	KUNIT_CASE(setter_returns_the_previous_handler),
	KUNIT_CASE(setter_waits_for_a_running_handler),
	KUNIT_CASE(destroyed_pool_calls_no_handler),
	KUNIT_CASE(nofs_and_atomic_callers_do_not_wait_for_a_sleeping_one),
	{}
};

KPOOL_SUITE(oom);
