// SPDX-License-Identifier: GPL-2.0-only
/* Allocating from an arena: bumping, blocks, the caller's buffer and usage. */
#include "support.h"

#define QUARTER	(PAGE_SIZE / 4)

static void *packed(struct kpool_arena *arena, size_t size)
{
	return opaque_ptr(kpool_arena_alloc_bytes(arena, size, GFP_KERNEL));
}

static void *aligned(struct kpool_arena *arena, size_t size, size_t align)
{
	return opaque_ptr(kpool_arena_alloc_aligned(arena, size, align, GFP_KERNEL));
}

static void unused_arenas_cost_nothing(struct kunit *test)
{
	struct kpool_arena *arenas = must_alloc(test, NEW_POOL(test), 10000 * sizeof(*arenas));
	struct kpool *pool = NEW_POOL(test);
	size_t usage = 0, i;

	for (i = 0; i < 10000; i++) {
		kpool_arena_init(&arenas[i], pool);
		usage += kpool_arena_usage(&arenas[i]);
	}
	KUNIT_EXPECT_EQ(test, usage, 0);
	for (i = 0; i < 10000; i++)
		kpool_arena_destroy(&arenas[i]);
	EXPECT_STAT(test, pool, bytes_peak, 0);
	kpool_free(arenas);
}

static void bytes_are_packed_and_the_rest_aligned_to_8(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *first = must_bump(test, &arena, 1);

	KUNIT_EXPECT_EQ(test, (unsigned long)first % 8, 0);
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 2), first + 1);
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 7), first + 3);
	KUNIT_EXPECT_PTR_EQ(test, must_bump(test, &arena, 3), first + 16);
	KUNIT_EXPECT_PTR_EQ(test, kpool_arena_alloc_array(&arena, 3, 5, GFP_KERNEL), first + 24);
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 1), first + 39);
}

static void block_is_used_to_its_last_byte(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *first = must_bump(test, &arena, 1);

	/* However large, what fits is bumped. */
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, PAGE_SIZE - 2), first + 1);
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 1), first + PAGE_SIZE - 1);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), PAGE_SIZE);
	KUNIT_EXPECT_NOT_NULL(test, packed(&arena, 1));
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 2 * PAGE_SIZE);
}

static void above_a_quarter_of_a_block_leaves_the_current_one_in_use(struct kunit *test)
{
	static const size_t sizes[] = {
		QUARTER + 1, 2 * QUARTER - 48, 2 * QUARTER + 1, 5 * QUARTER
	};
	const size_t used = 3 * QUARTER;
	unsigned int i, j;

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));

	/* From the second round on, the pool has idle blocks, which take another path. */
	for (i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		void *first = must_bump(test, &arena, 8);

		must_bump(test, &arena, used - 8);
		for (j = 0; j < 5; j++) {
			memset(must_bump(test, &arena, sizes[i / 2]), 1, sizes[i / 2]);
			KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 1), first + used + j);
		}
		kpool_arena_reset(&arena);
	}
}

static void a_quarter_of_a_block_starts_a_new_one(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *p;

	must_bump(test, &arena, 8);
	must_bump(test, &arena, 3 * QUARTER);
	p = must_bump(test, &arena, QUARTER);
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 1), p + QUARTER);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 2 * PAGE_SIZE);
}

static void requests_above_a_quarter_share_a_block_and_rewind(struct kunit *test)
{
	const size_t size = QUARTER + 8;
	struct kpool_arena_mark mark;
	unsigned int i;
	void *side;

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));

	must_bump(test, &arena, 8);
	must_bump(test, &arena, 3 * QUARTER);
	side = must_bump(test, &arena, size);
	fill(side, size, 1);
	mark = kpool_arena_save(&arena);

	/* Each round ends further on: in the same block, and then in later ones. */
	for (i = 0; i < 6; i++) {
		void *p = kpool_arena_zalloc(&arena, size, GFP_KERNEL);
		unsigned int more;

		KUNIT_ASSERT_PTR_EQ(test, p, side + size);
		KUNIT_EXPECT_TRUE(test, all_bytes(p, 0, size));
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 2 * PAGE_SIZE);
		memset(p, 2, size);
		for (more = 0; more < i; more++)
			memset(must_bump(test, &arena, size), 3, size);
		kpool_arena_rewind(&arena, mark);
	}
	KUNIT_EXPECT_PTR_EQ(test, kpool_arena_realloc(&arena, side, size, 2 * size, GFP_KERNEL),
			    side);
	KUNIT_EXPECT_TRUE(test, filled(side, size, 1));
}

static void any_alignment_up_to_a_page_is_met_inside_a_block(struct kunit *test)
{
	static const size_t sizes[] = { 1, QUARTER, QUARTER + 1, PAGE_SIZE + 1 };

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	size_t align, i;

	for (align = 1; align <= PAGE_SIZE; align *= 2) {
		for (i = 0; i < ARRAY_SIZE(sizes); i++) {
			void *p;

			/* Leave less of the block than most alignments. */
			must_bump(test, &arena, 8);
			must_bump(test, &arena, PAGE_SIZE - 8 - 37);
			p = aligned(&arena, sizes[i], align);
			KUNIT_ASSERT_NOT_NULL(test, p);
			KUNIT_EXPECT_EQ_MSG(test, (unsigned long)p % align, 0, "%zu", sizes[i]);
			if (sizes[i] <= QUARTER)
				KUNIT_EXPECT_LE(test, offset_in_page(p) + sizes[i], PAGE_SIZE);
			memset(p, 1, sizes[i]);
			kpool_arena_reset(&arena);
		}
	}
}

static void other_alignments_and_zone_flags_are_misuse(struct kunit *test)
{
	static const size_t aligns[] = { 0, 3, 24, 2 * PAGE_SIZE, SIZE_MAX };
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	void *first = must_bump(test, &arena, 1);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(aligns); i++) {
		KUNIT_EXPECT_NULL(test, aligned(&arena, 8, aligns[i]));
		expect_misuse(test, pool, "alignment");
	}
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, 8, GFP_KERNEL | __GFP_DMA));
	KUNIT_EXPECT_NULL(test, kpool_arena_realloc(&arena, first, 1, 8, GFP_HIGHUSER));
	KUNIT_EXPECT_EQ(test, kpool_arena_reserve(&arena, 8, GFP_KERNEL | __GFP_MOVABLE), -EINVAL);
	expect_errors(test, pool, 3);
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 1), first + 1);
}

static void size_zero_gives_zero_size_ptr(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *first;

	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 0), ZERO_SIZE_PTR);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 0);
	first = must_bump(test, &arena, 1);
	KUNIT_EXPECT_PTR_EQ(test, must_bump(test, &arena, 0), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 1), first + 1);
}

static void huge_sizes_give_null_and_change_nothing(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *first = must_bump(test, &arena, 101);
	size_t k;

	for (k = 0; k <= 2 * PAGE_SIZE; k += k < 200 ? 1 : k / 4) {
		size_t size = opaque(SIZE_MAX - k);

		KUNIT_EXPECT_NULL(test, packed(&arena, size));
		KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, size, GFP_KERNEL));
		KUNIT_EXPECT_NULL(test, aligned(&arena, size, PAGE_SIZE));
		KUNIT_EXPECT_NULL(test, kpool_arena_realloc(&arena, first, 101, size, GFP_KERNEL));
		KUNIT_EXPECT_NULL(test, kpool_arena_memdup(&arena, first, size, GFP_KERNEL));
		KUNIT_EXPECT_EQ(test, kpool_arena_reserve(&arena, size, GFP_KERNEL), -ENOMEM);
	}
	KUNIT_EXPECT_NULL(test, packed(&arena, opaque(INT_MAX + 1UL)));
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc_array(&arena, opaque(SIZE_MAX / 16 + 2), 16,
							GFP_KERNEL));
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 1), first + 101);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), PAGE_SIZE);
}

static void refusal_at_the_pools_limit_changes_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = PAGE_SIZE);

	KPOOL_SCOPED_ARENA(arena, pool);
	void *first = must_bump(test, &arena, 8);

	must_bump(test, &arena, PAGE_SIZE - 19);
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, 9, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_arena_alloc(&arena, PAGE_SIZE, GFP_KERNEL));
	EXPECT_STAT(test, pool, failures, 2);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), PAGE_SIZE);
	KUNIT_EXPECT_PTR_EQ(test, packed(&arena, 11), first + PAGE_SIZE - 11);
}

static void usage_is_what_the_pool_counts(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	size_t asked = 0, size;

	for (size = 10; size < 20 * PAGE_SIZE; size *= 3) {
		must_bump(test, &arena, size);
		asked += size;
		KUNIT_EXPECT_GE(test, kpool_arena_usage(&arena), asked);
		EXPECT_STAT(test, pool, arena_bytes, kpool_arena_usage(&arena));
		EXPECT_STAT(test, pool, bytes_held, kpool_arena_usage(&arena));
		EXPECT_STAT(test, pool, blocks, STAT(pool, arena_blocks));
	}
	EXPECT_STAT(test, pool, objects, 0);
}

static void destroyed_arena_is_as_new(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int round, i;

	{
		KPOOL_SCOPED_ARENA(arena, pool);

		for (round = 0; round < 2; round++) {
			kpool_arena_destroy(&arena);
			KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 0);
			EXPECT_STAT(test, pool, arena_blocks, 0);
			for (i = 0; i < NR_KINDS; i++)
				memset(must_bump(test, &arena, kinds[i]), 1, kinds[i]);
		}
	}
	/* Leaving the scope destroyed it too. */
	EXPECT_STAT(test, pool, arena_blocks, 0);
}

static void destroy_arena(void *arena)
{
	kpool_arena_destroy(arena);
}

static void arena_is_destroyed_in_any_context(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	enum context context;
	unsigned int i;

	for (context = 0; context < NR_CONTEXTS; context++) {
		for (i = 0; i < NR_KINDS; i++)
			must_bump(test, &arena, kinds[i]);
		if (VMALLOC_BYTES <= SZ_64M)
			must_bump(test, &arena, VMALLOC_BYTES);
		move_to(nth_cpu(context));
		run_in(context, destroy_arena, &arena);
		EXPECT_STAT(test, pool, arena_blocks, 0);
	}
}

static void accounted_blocks_are_not_kept_for_others(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);

	must_bump(test, &arena, 8);
	kpool_arena_reset(&arena);
	EXPECT_STAT(test, pool, blocks, 1);
	KUNIT_EXPECT_NOT_NULL(test, kpool_arena_alloc(&arena, 8, GFP_KERNEL_ACCOUNT));
	EXPECT_STAT(test, pool, blocks, 2);
	kpool_arena_reset(&arena);
	EXPECT_STAT(test, pool, blocks, 1);
}

static void check_buffer(struct kunit *test, struct kpool *pool, u8 *memory, size_t at, size_t size)
{
	u8 *buffer = memset(memory, 0x5a, 256) + at, *p;
	struct kpool_arena arena;
	unsigned int round;

	kpool_arena_init_buffer(&arena, pool, buffer, size);
	for (round = 0; round < 2; round++) {
		KUNIT_ASSERT_PTR_EQ(test, packed(&arena, size), (void *)buffer);
		memset(buffer, 0xff, size);
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 0);
		EXPECT_STAT(test, pool, arena_blocks, 0);

		p = packed(&arena, 1);
		KUNIT_EXPECT_TRUE(test, p && (p < memory || p >= memory + 256));
		KUNIT_EXPECT_TRUE(test, all_bytes(buffer, 0xff, size));
		kpool_arena_reset(&arena);
	}

	p = must_bump(test, &arena, 8);
	KUNIT_EXPECT_EQ(test, (unsigned long)p % 8, 0);
	KUNIT_EXPECT_EQ(test, p == memory + ALIGN(at, 8), ALIGN(at, 8) + 8 <= at + size);
	kpool_arena_destroy(&arena);
	KUNIT_EXPECT_TRUE(test, all_bytes(memory, 0x5a, at));
	KUNIT_EXPECT_TRUE(test, all_bytes(buffer + size, 0x5a, 256 - at - size));
}

static void buffer_of_any_size_and_alignment_is_served_whole(struct kunit *test)
{
	static const size_t sizes[] = { 1, 7, 8, 13, 200 };
	struct kpool *pool = NEW_POOL(test);
	u8 *memory = scratch(test, 256);
	size_t at, i;

	for (at = 8; at < 16; at++)
		for (i = 0; i < ARRAY_SIZE(sizes); i++)
			check_buffer(test, pool, memory, at, sizes[i]);
}

static void empty_buffer_is_no_buffer(struct kunit *test)
{
	struct kpool_arena arena;

	kpool_arena_init_buffer(&arena, NEW_POOL(test), NULL, 0);
	must_bump(test, &arena, 1);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), PAGE_SIZE);
	kpool_arena_destroy(&arena);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(unused_arenas_cost_nothing),
	KUNIT_CASE(bytes_are_packed_and_the_rest_aligned_to_8),
	KUNIT_CASE(block_is_used_to_its_last_byte),
	KUNIT_CASE(above_a_quarter_of_a_block_leaves_the_current_one_in_use),
	KUNIT_CASE(a_quarter_of_a_block_starts_a_new_one),
	KUNIT_CASE(requests_above_a_quarter_share_a_block_and_rewind),
	KUNIT_CASE(any_alignment_up_to_a_page_is_met_inside_a_block),
	KUNIT_CASE(other_alignments_and_zone_flags_are_misuse),
	KUNIT_CASE(size_zero_gives_zero_size_ptr),
	KUNIT_CASE(huge_sizes_give_null_and_change_nothing),
	KUNIT_CASE(refusal_at_the_pools_limit_changes_nothing),
	KUNIT_CASE(usage_is_what_the_pool_counts),
	KUNIT_CASE(destroyed_arena_is_as_new),
	KUNIT_CASE(arena_is_destroyed_in_any_context),
	KUNIT_CASE(accounted_blocks_are_not_kept_for_others),
	KUNIT_CASE(buffer_of_any_size_and_alignment_is_served_whole),
	KUNIT_CASE(empty_buffer_is_no_buffer),
	{}
};

KPOOL_SUITE(arena);
