// SPDX-License-Identifier: GPL-2.0-only
/* An arena's calls that copy: realloc, memdup and the strings. */
#include "support.h"

static void *resize(struct kunit *test, struct kpool_arena *arena, void *p, size_t from, size_t to)
{
	p = kpool_arena_realloc(arena, p, from, to, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, p);
	return p;
}

static void newest_allocation_is_resized_in_place(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *p = resize(test, &arena, NULL, 0, 10);

	fill(p, 10, 1);
	KUNIT_EXPECT_PTR_EQ(test, resize(test, &arena, p, 10, PAGE_SIZE), p);
	KUNIT_EXPECT_PTR_EQ(test, resize(test, &arena, p, PAGE_SIZE, 16), p);
	KUNIT_EXPECT_TRUE(test, filled(p, 10, 1));
	KUNIT_EXPECT_PTR_EQ(test, resize(test, &arena, p, 16, 0), ZERO_SIZE_PTR);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), PAGE_SIZE);
}

static void older_allocation_moves_and_spares_its_neighbour(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *p = must_bump(test, &arena, 16), *neighbour = must_bump(test, &arena, 13);

	fill(p, 16, 1);
	fill(neighbour, 13, 2);
	p = resize(test, &arena, p, 16, 17);
	KUNIT_EXPECT_EQ(test, (unsigned long)p % 8, 0);
	KUNIT_EXPECT_TRUE(test, filled(p, 16, 1));
	memset(p, 0, 17);
	KUNIT_EXPECT_TRUE(test, filled(neighbour, 13, 2));
}

static void failed_realloc_keeps_the_allocation(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test, .limit = PAGE_SIZE));
	void *p = must_bump(test, &arena, 104);

	fill(p, 104, 1);
	KUNIT_EXPECT_NULL(test, kpool_arena_realloc(&arena, p, 104, PAGE_SIZE + 1, GFP_KERNEL));
	KUNIT_EXPECT_TRUE(test, filled(p, 104, 1));
	KUNIT_EXPECT_PTR_EQ(test, must_bump(test, &arena, 8), p + 104);
}

static void growth_near_the_limit_takes_only_what_it_needs(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test, .limit = 4 * PAGE_SIZE));

	resize(test, &arena, must_bump(test, &arena, 8), 8, 3 * PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 4 * PAGE_SIZE);
}

static void growing_array_holds_and_copies_at_most_four_times_its_size(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t size, copied = 0;
	u32 *array = NULL, *old;

	for (size = 4; size <= 16 * PAGE_SIZE; size += 4) {
		old = array;
		array = resize(test, &arena, old, size - 4, size);
		array[size / 4 - 1] = size;
		copied += array == old ? 0 : size - 4;
		KUNIT_ASSERT_LE(test, kpool_arena_usage(&arena),
				max_t(size_t, 4 * size, PAGE_SIZE));
		KUNIT_ASSERT_LE(test, copied, 4 * size);
	}
	for (size = 4; size <= 16 * PAGE_SIZE; size += 4)
		KUNIT_ASSERT_EQ(test, array[size / 4 - 1], size);
}

static void array_that_grows_between_other_allocations_stays_in_proportion(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t size, copied = 0, others = 0;
	void *array = NULL, *old;

	for (size = 16; size <= 16 * PAGE_SIZE; size += 16) {
		old = array;
		array = resize(test, &arena, old, size - 16, size);
		copied += array == old ? 0 : size - 16;
		must_bump(test, &arena, 8);
		others += 8;
	}
	KUNIT_EXPECT_LE(test, kpool_arena_usage(&arena), 4 * size + others + PAGE_SIZE);
	KUNIT_EXPECT_LE(test, copied, 4 * size);
}

static void arrays_that_grow_by_turns_hold_a_few_blocks_each(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *arrays[5] = {};
	unsigned int i;
	size_t size;

	for (size = 8; size <= PAGE_SIZE / 4; size += 8) {
		for (i = 0; i < ARRAY_SIZE(arrays); i++) {
			arrays[i] = resize(test, &arena, arrays[i], size - 8, size);
			KUNIT_ASSERT_TRUE(test, filled(arrays[i], size - 8, i));
			fill(arrays[i], size, i);
			kpool_arena_rewind(&arena, kpool_arena_save(&arena));
		}
	}
	KUNIT_EXPECT_LE(test, kpool_arena_usage(&arena), ARRAY_SIZE(arrays) * 4 * PAGE_SIZE);
}

static void many_allocations_that_grow_once_share_blocks(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t size = PAGE_SIZE / 32, n = 300, i;
	void **objects = scratch(test, n * sizeof(*objects));

	for (i = 0; i < n; i++)
		objects[i] = must_bump(test, &arena, size);
	for (i = 0; i < n; i++)
		resize(test, &arena, objects[i], size, size + 8);
	KUNIT_EXPECT_LE(test, kpool_arena_usage(&arena), 4 * n * size);
}

static void array_that_grows_on_this_node_stays_in_proportion(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *array = NULL;
	size_t size;

	for (size = 8; size <= 2 * PAGE_SIZE; size += 8) {
		array = kpool_arena_realloc(&arena, array, size - 8, size,
					    GFP_KERNEL | __GFP_THISNODE);
		KUNIT_ASSERT_NOT_NULL(test, array);
		KUNIT_ASSERT_LE(test, kpool_arena_usage(&arena), 4 * size + PAGE_SIZE);
	}
}

static void gfp_zero_clears_what_an_allocation_grows_into(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t size, next, round;
	void *p;

	/* The second round gets the blocks that the first has dirtied. */
	for (round = 0; round < 2; round++) {
		for (p = NULL, size = 0; size < 6 * PAGE_SIZE; size = next) {
			next = size + size / 3 + 5;
			p = kpool_arena_realloc(&arena, p, size, next, GFP_KERNEL | __GFP_ZERO);
			KUNIT_ASSERT_NOT_NULL(test, p);
			KUNIT_EXPECT_TRUE(test, all_bytes(p, 0xa5, size));
			KUNIT_EXPECT_TRUE(test, all_bytes(p + size, 0, next - size));
			memset(p, 0xa5, next);
		}
		kpool_arena_reset(&arena);
	}
}

static void resize_after_a_mark_leaves_the_mark_valid(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	static const size_t sizes[] = { 8, 500, 2 * PAGE_SIZE };
	struct kpool_arena_mark mark;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		void *older = must_bump(test, &arena, 24), *p = must_bump(test, &arena, 64);

		fill(older, 24, i);
		mark = kpool_arena_save(&arena);
		memset(resize(test, &arena, p, 64, sizes[i]), 0xff, sizes[i]);
		kpool_arena_rewind(&arena, mark);
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), PAGE_SIZE);
		KUNIT_EXPECT_TRUE(test, filled(older, 24, i));
	}
}

static void memdup_copies_and_aligns(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *source = scratch(test, 5000), *copy;
	size_t size;

	fill(source, 5000, 1);
	for (size = 1; size <= 5000; size *= 5) {
		copy = opaque_ptr(kpool_arena_memdup(&arena, source, size, GFP_KERNEL));
		KUNIT_EXPECT_TRUE(test, copy && filled(copy, size, 1));
		KUNIT_EXPECT_EQ(test, (unsigned long)copy % 8, 0);
	}
	KUNIT_EXPECT_PTR_EQ(test, kpool_arena_memdup(&arena, NULL, opaque(0), GFP_KERNEL),
			    ZERO_SIZE_PTR);
}

static void strings_are_terminated_and_packed(struct kunit *test)
{
	static const char expected[] = "one\0\0tw\0three\0\0xxxx\0five:5\0";
	char *unterminated = memset(scratch(test, 4), 'x', 4), *first;

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));

	memset(must_bump(test, &arena, 100), 0xff, 100);
	kpool_arena_reset(&arena);

	first = kpool_arena_strdup(&arena, "one", GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, first);
	kpool_arena_strdup(&arena, "", GFP_KERNEL);
	kpool_arena_strndup(&arena, "two", 2, GFP_KERNEL);
	kpool_arena_strndup(&arena, "three", SIZE_MAX, GFP_KERNEL);
	kpool_arena_strndup(&arena, "none", 0, GFP_KERNEL);
	kpool_arena_strndup(&arena, unterminated, 4, GFP_KERNEL);
	KUNIT_EXPECT_STREQ(test, kpool_arena_asprintf(&arena, GFP_KERNEL, "%s:%d", "five", 5),
			   "five:5");
	kpool_arena_asprintf(&arena, GFP_KERNEL, "%s", "");
	KUNIT_EXPECT_EQ(test, memcmp(first, expected, sizeof(expected)), 0);
}

static void asprintf_takes_a_string_longer_than_a_block(struct kunit *test)
{
	char *word = memset(scratch(test, PAGE_SIZE + 1), 'w', PAGE_SIZE), *s;

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));

	must_bump(test, &arena, 8);
	s = kpool_arena_asprintf(&arena, GFP_KERNEL, "<%s>", word);
	KUNIT_ASSERT_NOT_NULL(test, s);
	KUNIT_EXPECT_TRUE(test, s[0] == '<' && all_bytes(s + 1, 'w', PAGE_SIZE));
	KUNIT_EXPECT_STREQ(test, s + 1 + PAGE_SIZE, ">");
}

static void copies_give_null_for_null_or_without_memory(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	KPOOL_SCOPED_ARENA(full, NEW_FULL_POOL(test));

	KUNIT_EXPECT_NULL(test, kpool_arena_strdup(&arena, NULL, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_arena_strndup(&arena, NULL, 5, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_arena_memdup(&full, "abc", 3, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_arena_strdup(&full, "abc", GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_arena_strndup(&full, "abc", 2, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_arena_asprintf(&full, GFP_KERNEL, "%d", 1));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(newest_allocation_is_resized_in_place),
	KUNIT_CASE(older_allocation_moves_and_spares_its_neighbour),
	KUNIT_CASE(failed_realloc_keeps_the_allocation),
	KUNIT_CASE(growth_near_the_limit_takes_only_what_it_needs),
	KUNIT_CASE(growing_array_holds_and_copies_at_most_four_times_its_size),
	KUNIT_CASE(array_that_grows_between_other_allocations_stays_in_proportion),
	KUNIT_CASE(arrays_that_grow_by_turns_hold_a_few_blocks_each),
	KUNIT_CASE(many_allocations_that_grow_once_share_blocks),
	KUNIT_CASE(array_that_grows_on_this_node_stays_in_proportion),
	KUNIT_CASE(gfp_zero_clears_what_an_allocation_grows_into),
	KUNIT_CASE(resize_after_a_mark_leaves_the_mark_valid),
	KUNIT_CASE(memdup_copies_and_aligns),
	KUNIT_CASE(strings_are_terminated_and_packed),
	KUNIT_CASE(asprintf_takes_a_string_longer_than_a_block),
	KUNIT_CASE(copies_give_null_for_null_or_without_memory),
	{}
};

KPOOL_SUITE(arena_copy);
