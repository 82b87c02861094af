// SPDX-License-Identifier: GPL-2.0-only
/* The sequences of calls that press hardest on the bound on an arena's usage. */
#include "support.h"

#define GOAL	(5 * SZ_512K)
#define STEP	3000

/* False, with the case failed, if @arena holds too much for @bytes used and reserved. */
static bool within_bound(struct kunit *test, struct kpool_arena *arena, size_t bytes)
{
	size_t usage = kpool_arena_usage(arena), bound = 4 * bytes + PAGE_SIZE;

	KUNIT_EXPECT_LE_MSG(test, usage, bound, "for %zu bytes", bytes);
	return usage <= bound;
}

/* Grow @n allocations, one or two, by turns. Returns the size that they all reached. */
static size_t grow_by_turns(struct kunit *test, struct kpool *pool, unsigned int n, size_t goal,
			    gfp_t gfp)
{
	KPOOL_SCOPED_ARENA(arena, pool);
	void *p[2] = {};
	unsigned int i;
	size_t size;

	for (size = 0; size < goal; size += STEP) {
		for (i = 0; i < n; i++) {
			p[i] = kpool_arena_realloc(&arena, p[i], size, size + STEP, gfp);
			if (!p[i] || !within_bound(test, &arena, n * (size + STEP)))
				return size;
		}
		if (n == 1 && size >= PAGE_SIZE)
			KUNIT_EXPECT_LE(test, kpool_arena_usage(&arena), 4 * (size + STEP));
	}
	return size;
}

static void growth_that_cannot_sleep_holds_four_times_its_size_or_fails(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KUNIT_EXPECT_GT(test, grow_by_turns(test, pool, 1, GOAL, GFP_NOWAIT), 0);
	KUNIT_EXPECT_GT(test, grow_by_turns(test, pool, 2, GOAL, GFP_NOWAIT), 0);
	KUNIT_EXPECT_GT(test, grow_by_turns(test, pool, 1, 2 * GOAL, GFP_NOWAIT), 0);
	KUNIT_EXPECT_GT(test, grow_by_turns(test, pool, 1, 2 * GOAL, GFP_KERNEL | __GFP_THISNODE),
			0);
}

static void growth_that_can_sleep_stays_in_bounds_and_is_served(struct kunit *test)
{
	KUNIT_EXPECT_GE(test, grow_by_turns(test, NEW_POOL(test), 1, GOAL, GFP_KERNEL), GOAL);
}

static void growth_under_a_limit_stays_in_bounds_and_reaches_a_quarter_of_it(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	size_t limit;

	for (limit = 8 * PAGE_SIZE; limit <= 64 * PAGE_SIZE; limit += 7 * PAGE_SIZE) {
		KUNIT_ASSERT_EQ(test, kpool_set_limit(pool, limit), 0);
		KUNIT_EXPECT_GE(test, grow_by_turns(test, pool, 1, limit, GFP_KERNEL) + STEP,
				limit / 4);
	}
}

static void nofail_growth_past_a_limit_stays_in_bounds(struct kunit *test)
{
	gfp_t gfp = GFP_KERNEL | __GFP_NOFAIL;
	size_t goal = 32 * PAGE_SIZE;

	KUNIT_EXPECT_GE(test, grow_by_turns(test, NEW_FULL_POOL(test), 1, goal, gfp), goal);
}

static void nofail_does_without_spare_room_that_cannot_exist(struct kunit *test)
{
	gfp_t gfp = GFP_KERNEL | __GFP_THISNODE | __GFP_NOFAIL;
	size_t size = KMALLOC_MAX_SIZE / 2 + PAGE_SIZE;
	void *p;

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));

	if (KMALLOC_MAX_SIZE > SZ_4M)
		kunit_skip(test, "the largest run of pages is too large to count on");
	must_bump(test, &arena, 2 * PAGE_SIZE);
	p = must_bump(test, &arena, size);
	KUNIT_EXPECT_NOT_NULL(test, kpool_arena_realloc(&arena, p, size, size + 1, gfp));
}

static void sole_allocation_grows_once_with_no_spare_room(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test, .limit = 17 * PAGE_SIZE));
	size_t size = 8 * PAGE_SIZE;
	void *p = must_bump(test, &arena, size);

	KUNIT_EXPECT_NOT_NULL(test, kpool_arena_realloc(&arena, p, size, size + 1, GFP_KERNEL));
}

/* Reserve @size bytes, and @more each time, but use only one of them. */
static void reserve_and_use_a_byte(struct kunit *test, struct kpool *pool, size_t size, size_t more,
				   gfp_t gfp)
{
	KPOOL_SCOPED_ARENA(arena, pool);
	size_t used;

	for (used = 0; used < 200; used++, size += more) {
		KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, size, gfp), 0);
		if (!within_bound(test, &arena, used + size))
			return;
		KUNIT_ASSERT_NOT_NULL(test, kpool_arena_alloc_bytes(&arena, 1, GFP_NOWAIT));
	}
}

static void reservations_that_go_unused_stay_in_bounds(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	reserve_and_use_a_byte(test, pool, PAGE_SIZE, 0, GFP_KERNEL);
	reserve_and_use_a_byte(test, pool, 16 * PAGE_SIZE, 0, GFP_KERNEL);
	reserve_and_use_a_byte(test, pool, 1, PAGE_SIZE / 4, GFP_KERNEL);
	reserve_and_use_a_byte(test, pool, 8, 0, GFP_KERNEL | __GFP_THISNODE);
}

static void reservations_that_are_used_up_get_no_spare_room(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t size = 3 * PAGE_SIZE, used;

	for (used = size; used <= 5 * size; used += size) {
		KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, size, GFP_KERNEL), 0);
		must_bump(test, &arena, size);
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), used);
	}
}

static void small_requests_for_this_node_share_blocks(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t align, used;
	void *p;

	for (align = 1; align <= 128; align *= 128) {
		for (used = align; used <= 2 * PAGE_SIZE; used += align) {
			p = kpool_arena_alloc_aligned(&arena, 1, align,
						      GFP_KERNEL | __GFP_THISNODE);
			KUNIT_ASSERT_NOT_NULL(test, p);
			KUNIT_ASSERT_EQ(test, page_to_nid(virt_to_page(p)), numa_mem_id());
			if (!within_bound(test, &arena, used))
				break;
		}
		kpool_arena_reset(&arena);
	}
}

static void shrink_is_served_with_any_flags_at_the_limit(struct kunit *test)
{
	static const gfp_t flags[] = { GFP_NOWAIT, GFP_KERNEL | __GFP_THISNODE, GFP_HIGHUSER };

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test, .limit = 2 * PAGE_SIZE));
	size_t size = 2 * PAGE_SIZE, i;
	void *p = must_bump(test, &arena, size);

	for (i = 0; i < ARRAY_SIZE(flags); i++, size /= 2)
		KUNIT_EXPECT_PTR_EQ(test, kpool_arena_realloc(&arena, p, size, size / 2, flags[i]),
				    p);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(growth_that_cannot_sleep_holds_four_times_its_size_or_fails),
	KUNIT_CASE(growth_that_can_sleep_stays_in_bounds_and_is_served),
	KUNIT_CASE(growth_under_a_limit_stays_in_bounds_and_reaches_a_quarter_of_it),
	KUNIT_CASE(nofail_growth_past_a_limit_stays_in_bounds),
	KUNIT_CASE(nofail_does_without_spare_room_that_cannot_exist),
	KUNIT_CASE(sole_allocation_grows_once_with_no_spare_room),
	KUNIT_CASE(reservations_that_go_unused_stay_in_bounds),
	KUNIT_CASE(reservations_that_are_used_up_get_no_spare_room),
	KUNIT_CASE(small_requests_for_this_node_share_blocks),
	KUNIT_CASE(shrink_is_served_with_any_flags_at_the_limit),
	{}
};

KPOOL_SUITE(arena_bound);
