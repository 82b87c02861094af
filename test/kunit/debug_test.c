// SPDX-License-Identifier: GPL-2.0-only
/* Debug pools report each mistake once, say who made it, and carry on. */
#include "support.h"

#define NEW_DEBUG_POOL(test) NEW_POOL(test, .flags = KPOOL_DEBUG)

/* Reports name these two, so their calls must not be tail calls. */
static noinline void *careless_alloc(struct kpool *pool, size_t size)
{
	return opaque_ptr(kpool_alloc(pool, size, GFP_KERNEL));
}

static noinline void careless_free(void *p)
{
	kpool_free(p);
	barrier();
}

static void double_free_names_the_size_and_both_callers(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);
	void *p = careless_alloc(pool, 37), *other = must_alloc(test, pool, 37);

	careless_free(p);
	kpool_free(other);
	kpool_free(p);
	expect_misuse(test, pool,
		      "double free: 37-byte*allocated by careless_alloc*freed by careless_free");
	KUNIT_EXPECT_NULL(test, kpool_realloc(pool, p, 100, GFP_KERNEL));
	expect_misuse(test, pool, "realloc after free");
}

static void one_byte_too_far_names_the_size_and_both_callers(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);
	void *p = careless_alloc(pool, 37);

	flip(p + 37);
	careless_free(p);
	expect_misuse(test, pool, "overrun*37-byte*by careless_alloc*freed by careless_free");

	p = careless_alloc(pool, 64);
	flip(p - 1);
	careless_free(p);
	expect_misuse(test, pool, "underrun*64-byte*by careless_alloc*freed by careless_free");
}

static void check_edges(struct kunit *test, struct kpool *pool, size_t size)
{
	void *p = must_alloc(test, pool, size);

	flip(p + size);
	kpool_free_sized(pool, p, size);
	expect_errors(test, pool, 1);
	p = must_alloc(test, pool, size);
	flip(p - 1);
	kpool_free_bulk(1, &p);
	expect_errors(test, pool, 1);
}

static void one_byte_too_far_is_caught_at_any_size(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);
	size_t size;

	for (size = 1; size <= 40; size++)
		check_edges(test, pool, size);
	for (size = 64; size <= 4 * PAGE_SIZE; size *= 2) {
		check_edges(test, pool, size - 32);
		check_edges(test, pool, size - 1);
		check_edges(test, pool, size);
	}
	if (VMALLOC_BYTES <= SZ_64M)
		check_edges(test, pool, VMALLOC_BYTES);
}

static void wrong_size_is_reported_with_both_sizes(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);
	void *p;

	kpool_free_sized(pool, must_alloc(test, pool, 37), 38);
	expect_misuse(test, pool, "wrong size, 38: 37-byte");

	p = kpool_realloc(pool, must_alloc(test, pool, 37), 36, GFP_KERNEL);
	kpool_free_sized(pool, p, 37);
	expect_misuse(test, pool, "wrong size, 37: 36-byte");
}

static void wrong_pool_is_reported_if_either_is_a_debug_pool(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test), *other = NEW_DEBUG_POOL(test);
	struct kpool *ordinary = NEW_POOL(test);

	kpool_free(must_alloc(test, ordinary, 40));
	kpool_free_sized(other, must_alloc(test, pool, 40), 40);
	expect_misuse(test, pool, "wrong pool");
	kpool_free_sized(ordinary, must_alloc(test, pool, 40), 40);
	expect_misuse(test, pool, "wrong pool");
	kpool_free_sized(pool, must_alloc(test, ordinary, 40), 40);
	expect_misuse(test, pool, "wrong pool");
}

static void pointer_into_the_middle_frees_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		void *p = must_alloc(test, pool, kinds[i]);

		fill(p, kinds[i], i);
		kpool_free(p + 1);
		expect_misuse(test, pool, "into the middle");
		kpool_free(p + kinds[i] - 8);
		expect_misuse(test, pool, "into the middle");
		EXPECT_STAT(test, pool, objects, 1);
		KUNIT_EXPECT_TRUE(test, filled(p, kinds[i], i));
		kpool_free(p);
	}
}

static void write_after_free_is_reported_by_the_next_shrink(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		void *p = careless_alloc(pool, kinds[i]);

		careless_free(p);
		flip(p + kinds[i] - 1);
		kpool_shrink(pool);
		expect_misuse(test, pool,
			      "write after free*by careless_alloc*freed by careless_free");
	}
}

static void quarantine_is_bounded_and_checks_what_leaves_it(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);
	void *p = must_alloc(test, pool, 100);
	unsigned int i;

	kpool_free(p);
	flip(p);
	for (i = 0; i < 64; i++)
		kpool_free(must_alloc(test, pool, SZ_64K));
	expect_misuse(test, pool, "write after free");
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), SZ_2M);
}

static void quarantine_counts_against_the_limit_and_yields_to_it(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG, .limit = SZ_16K);
	unsigned int i;

	kpool_free(must_alloc(test, pool, 1000));
	KUNIT_EXPECT_GE(test, STAT(pool, bytes_held), 1000);
	for (i = 0; i < 100; i++)
		kpool_free(must_alloc(test, pool, 1000));
	KUNIT_EXPECT_LE(test, STAT(pool, bytes_peak), SZ_16K);
}

static void leaks_are_grouped_by_caller_at_destroy(struct kunit *test)
{
	struct kpool *pool = kpool_create("kunit-leaky",
					  &(struct kpool_options){ .flags = KPOOL_DEBUG });
	void *objects[4];

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	objects[0] = careless_alloc(pool, 10);
	objects[1] = must_alloc(test, pool, 500);
	objects[2] = careless_alloc(pool, 20);
	objects[3] = careless_alloc(pool, 30);
	kpool_free(careless_alloc(pool, 40));
	kpool_destroy(pool);

	KUNIT_EXPECT_EQ(test, logged(test, "kunit-leaky: leaked"), 2);
	KUNIT_EXPECT_EQ(test, logged(test, "leaked 60 bytes in 3 objects*careless_alloc"), 1);
	KUNIT_EXPECT_EQ(test, logged(test, "leaked 500 bytes in 1 object*must_alloc"), 1);
	kpool_free_bulk(ARRAY_SIZE(objects), objects);
}

static void arena_overrun_is_reported_at_rewind(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	struct kpool_arena_mark mark = kpool_arena_save(&arena);
	void *p = opaque_ptr(kpool_arena_alloc_bytes(&arena, 13, GFP_KERNEL));
	void *neighbour = memset(must_bump(test, &arena, 8), 1, 8);

	flip(p + 13);
	KUNIT_EXPECT_TRUE(test, all_bytes(neighbour, 1, 8));
	kpool_arena_rewind(&arena, mark);
	expect_misuse(test, pool, "overrun*13-byte");
}

static void rewound_memory_is_poisoned_and_checked(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	struct kpool_arena_mark mark = kpool_arena_save(&arena);
	void *p = memset(must_bump(test, &arena, 50), 1, 50);

	kpool_arena_rewind(&arena, mark);
	KUNIT_EXPECT_NE(test, peek(p + 49), 1);
	flip(p);
	kpool_shrink(pool);
	expect_misuse(test, pool, "write after free*50-byte");
}

static void arena_memory_cannot_be_freed_to_the_pool(struct kunit *test)
{
	struct kpool *pool = NEW_DEBUG_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);

	kpool_free(must_bump(test, &arena, 50));
	expect_misuse(test, pool, "arena memory");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(double_free_names_the_size_and_both_callers),
	KUNIT_CASE(one_byte_too_far_names_the_size_and_both_callers),
	KUNIT_CASE(one_byte_too_far_is_caught_at_any_size),
	KUNIT_CASE(wrong_size_is_reported_with_both_sizes),
	KUNIT_CASE(wrong_pool_is_reported_if_either_is_a_debug_pool),
	KUNIT_CASE(pointer_into_the_middle_frees_nothing),
	KUNIT_CASE(write_after_free_is_reported_by_the_next_shrink),
	KUNIT_CASE(quarantine_is_bounded_and_checks_what_leaves_it),
	KUNIT_CASE(quarantine_counts_against_the_limit_and_yields_to_it),
	KUNIT_CASE(leaks_are_grouped_by_caller_at_destroy),
	KUNIT_CASE(arena_overrun_is_reported_at_rewind),
	KUNIT_CASE(rewound_memory_is_poisoned_and_checked),
	KUNIT_CASE(arena_memory_cannot_be_freed_to_the_pool),
	{}
};

KPOOL_SUITE(debug);
