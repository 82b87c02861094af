// SPDX-License-Identifier: GPL-2.0-only
/* Making a chosen allocation fail. */
#include "support.h"

#define NR_CALLS	9

/* Make each kind of allocation once, and return a bit for each that failed. */
static unsigned int failing_calls(struct kpool *pool)
{
	u8 buffer[64] __aligned(8);
	struct kpool_arena arena;
	void *objects[2], *p, *q;
	unsigned int failed;

	kpool_arena_init_buffer(&arena, pool, buffer, sizeof(buffer));
	objects[0] = kpool_alloc(pool, 8, GFP_KERNEL);
	objects[1] = kpool_zalloc(pool, 5000, GFP_ATOMIC);
	failed = (objects[0] ? 0 : BIT(0)) | (objects[1] ? 0 : BIT(1));
	p = kpool_realloc(pool, objects[0], 16, GFP_KERNEL);
	objects[0] = p ?: objects[0];
	failed |= p ? 0 : BIT(2);
	kpool_free_bulk(ARRAY_SIZE(objects), objects);

	q = kpool_arena_alloc(&arena, 8, GFP_KERNEL);
	failed |= q ? 0 : BIT(3);
	failed |= kpool_arena_realloc(&arena, q, q ? 8 : 0, 16, GFP_KERNEL) ? 0 : BIT(4);
	failed |= kpool_arena_strdup(&arena, "bumped", GFP_KERNEL) ? 0 : BIT(5);
	failed |= kpool_arena_asprintf(&arena, GFP_KERNEL, "%d", 1) ? 0 : BIT(6);
	failed |= kpool_arena_alloc(&arena, 500, GFP_KERNEL) ? 0 : BIT(7);
	failed |= kpool_arena_reserve(&arena, 500, GFP_KERNEL) ? BIT(8) : 0;
	kpool_arena_destroy(&arena);
	return failed;
}

struct counter {
	struct kpool_oom_handler handler;
	unsigned int calls;
};

static bool count_call(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	container_of(handler, struct counter, handler)->calls++;
	return true;
}

static void just_the_nth_fails_and_the_handler_is_not_called(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	struct counter *counter = scratch(test, sizeof(*counter));
	unsigned int n;

	counter->handler.reclaim = count_call;
	kpool_set_oom_handler(pool, &counter->handler);
	for (n = 1; n <= NR_CALLS; n++) {
		KUNIT_EXPECT_EQ(test, kpool_fail_nth(pool, n), 0);
		KUNIT_EXPECT_EQ(test, failing_calls(pool), BIT(n - 1));
		KUNIT_EXPECT_EQ(test, failing_calls(pool), 0);
	}
	EXPECT_STAT(test, pool, failures, NR_CALLS);
	KUNIT_EXPECT_EQ(test, counter->calls, 0);
}

static void failure_in_a_bulk_call_undoes_it(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	void *out[4];
	unsigned int n;

	for (n = 1; n <= ARRAY_SIZE(out); n++) {
		kpool_fail_nth(pool, n);
		KUNIT_EXPECT_FALSE(test, kpool_alloc_bulk(pool, 8, GFP_KERNEL, 4, out));
		EXPECT_STAT(test, pool, objects, 0);
	}
}

static void nofail_and_reserved_requests_are_not_counted(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);

	KPOOL_SCOPED_ARENA(arena, pool);
	void *p;

	KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, 16, GFP_KERNEL), 0);
	kpool_fail_nth(pool, 1);
	p = kpool_alloc(pool, 8, GFP_KERNEL | __GFP_NOFAIL);
	KUNIT_EXPECT_NOT_NULL(test, p);
	kpool_free(p);
	must_bump(test, &arena, 16);
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, 8, GFP_KERNEL));
}

static void rewind_ends_a_reservation(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);

	KPOOL_SCOPED_ARENA(arena, pool);

	KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, 16, GFP_KERNEL), 0);
	kpool_arena_rewind(&arena, kpool_arena_save(&arena));
	kpool_fail_nth(pool, 1);
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, 8, GFP_KERNEL));
}

static void zero_disarms_it(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);

	KUNIT_EXPECT_EQ(test, kpool_fail_nth(pool, 2), 0);
	KUNIT_EXPECT_EQ(test, kpool_fail_nth(pool, 0), 0);
	KUNIT_EXPECT_EQ(test, failing_calls(pool), 0);
}

static void ordinary_pool_refuses_it(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KUNIT_EXPECT_EQ(test, kpool_fail_nth(pool, 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, failing_calls(pool), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(just_the_nth_fails_and_the_handler_is_not_called),
	KUNIT_CASE(failure_in_a_bulk_call_undoes_it),
	KUNIT_CASE(nofail_and_reserved_requests_are_not_counted),
	KUNIT_CASE(rewind_ends_a_reservation),
	KUNIT_CASE(zero_disarms_it),
	KUNIT_CASE(ordinary_pool_refuses_it),
	{}
};

KPOOL_SUITE(fail_nth);
