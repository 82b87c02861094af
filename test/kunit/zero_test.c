// SPDX-License-Identifier: GPL-2.0-only
/* Zeroing: __GFP_ZERO, init_on_alloc and init_on_free, on memory that has been dirtied. */
#include "support.h"

#define DIRT	0xa5

static void expect_clean_then_dirty(struct kunit *test, void *p, size_t size)
{
	KUNIT_ASSERT_NOT_NULL(test, p);
	KUNIT_EXPECT_TRUE_MSG(test, all_bytes(p, 0, size), "%zu bytes", size);
	memset(p, DIRT, size);
}

static void check_size(struct kunit *test, struct kpool *pool, size_t size, gfp_t gfp)
{
	void *objects[3];
	unsigned int i;

	/* The first pass of each kind dirties the memory that the next one gets. */
	for (i = 0; i < 2; i++) {
		objects[0] = kpool_alloc(pool, size, gfp);
		expect_clean_then_dirty(test, objects[0], size);
		kpool_free(objects[0]);
	}
	KUNIT_ASSERT_TRUE(test, kpool_alloc_bulk(pool, size, gfp, ARRAY_SIZE(objects), objects));
	for (i = 0; i < ARRAY_SIZE(objects); i++)
		expect_clean_then_dirty(test, objects[i], size);
	kpool_free_bulk(ARRAY_SIZE(objects), objects);
}

static void check_pool(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	struct hoard hoard = {};
	unsigned int i;
	size_t size;

	for (size = 1; size <= 300; size += VOLUME(1, 7))
		check_size(test, pool, size, gfp);
	for (; size < 5 * PAGE_SIZE; size += size / 3)
		check_size(test, pool, size, gfp);

	/* Objects that have been back to their blocks, and return with a refill. */
	hoard_add(&hoard, pool, 64, 1);
	for (i = 0; i < 2; i++) {
		check_size(test, pool, 64, gfp);
		kpool_shrink(pool);
	}
	hoard_free(&hoard, 1);
}

static void check_arena(struct kunit *test, struct kpool_arena *arena, gfp_t gfp)
{
	static const size_t sizes[] = { 3, 100, 900, PAGE_SIZE / 2, PAGE_SIZE, 3 * PAGE_SIZE, 5 };
	struct kpool_arena_mark mark;
	unsigned int round, i;
	void *p;

	for (round = 0; round < 6; round++) {
		expect_clean_then_dirty(test, kpool_arena_alloc_bytes(arena, 13, gfp), 13);
		mark = kpool_arena_save(arena);
		for (i = 0; i < 3 * ARRAY_SIZE(sizes); i++) {
			size_t size = sizes[(i + round) % ARRAY_SIZE(sizes)];

			p = kpool_arena_alloc_bytes(arena, size, gfp);
			expect_clean_then_dirty(test, p, size);
		}

		/* What a realloc gives back is handed out again too. */
		p = memset(must_bump(test, arena, 200), DIRT, 200);
		p = kpool_arena_realloc(arena, p, 200, 10, GFP_KERNEL);
		KUNIT_EXPECT_NOT_NULL(test, p);
		expect_clean_then_dirty(test, kpool_arena_alloc_bytes(arena, 150, gfp), 150);

		if (round % 3 < 2)
			kpool_arena_rewind(arena, mark);
		else
			kpool_arena_reset(arena);
	}
	kpool_arena_destroy(arena);
}

static void check_arenas(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	struct kpool_arena arena;

	kpool_arena_init(&arena, pool);
	check_arena(test, &arena, gfp);
	kpool_arena_init_buffer(&arena, pool, memset(scratch(test, 500), DIRT, 500), 500);
	check_arena(test, &arena, gfp);
}

static void gfp_zero_clears_recycled_objects(struct kunit *test)
{
	check_pool(test, NEW_POOL(test), GFP_KERNEL | __GFP_ZERO);
	check_pool(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL | __GFP_ZERO);
}

static void gfp_zero_clears_rewound_arena_memory(struct kunit *test)
{
	check_arenas(test, NEW_POOL(test), GFP_KERNEL | __GFP_ZERO);
	check_arenas(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL | __GFP_ZERO);
}

static void zalloc_clears(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int round;

	for (round = 0; round < 2; round++) {
		void *p = kpool_zalloc(pool, 100, GFP_KERNEL);

		expect_clean_then_dirty(test, p, 100);
		kpool_free(p);
		expect_clean_then_dirty(test, kpool_arena_zalloc(&arena, 100, GFP_KERNEL), 100);
		expect_clean_then_dirty(test, kpool_arena_zalloc(&arena, 100, GFP_KERNEL), 100);
		kpool_arena_reset(&arena);
	}
}

static void init_on_alloc_clears_recycled_objects(struct kunit *test)
{
	if (!want_init_on_alloc(0))
		kunit_skip(test, "needs init_on_alloc=1");
	check_pool(test, NEW_POOL(test), GFP_KERNEL);
	check_pool(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL);
}

static void init_on_alloc_clears_rewound_arena_memory(struct kunit *test)
{
	if (!want_init_on_alloc(0))
		kunit_skip(test, "needs init_on_alloc=1");
	check_arenas(test, NEW_POOL(test), GFP_KERNEL);
	check_arenas(test, NEW_POOL(test, .flags = KPOOL_DEBUG), GFP_KERNEL);
}

static bool was_wiped(const void *p, size_t size)
{
	while (size--)
		if (peek(p + size))
			return false;
	return true;
}

static void init_on_free_wipes_all_of_an_object_but_its_link(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	size_t size, way;

	if (!want_init_on_free())
		kunit_skip(test, "needs init_on_free=1");

	for (size = 16; size <= 2048; size += size / 2) {
		/* Its neighbour keeps the block in the pool. */
		void *neighbour = must_alloc(test, pool, size);

		for (way = 0; way < 4; way++) {
			void *p = memset(must_alloc(test, pool, size), DIRT, size);

			if (way == 0)
				kpool_free(p);
			else if (way == 1)
				kpool_free_sized(pool, p, size);
			else if (way == 2)
				kpool_free_bulk(1, &p);
			else
				kpool_free(kpool_realloc(pool, p, 2 * size, GFP_KERNEL));
			KUNIT_EXPECT_TRUE_MSG(test, was_wiped(p + sizeof(p), size - sizeof(p)),
					      "%zu bytes, way %zu", size, way);
		}
		kpool_free(neighbour);
	}
}

static void init_on_free_wipes_what_an_arena_gives_back(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	struct kpool_arena_mark mark;
	void *first, *second;

	if (!want_init_on_free())
		kunit_skip(test, "needs init_on_free=1");

	first = memset(must_bump(test, &arena, 100), DIRT, 100);
	mark = kpool_arena_save(&arena);
	second = memset(must_bump(test, &arena, 100), DIRT, 100);
	kpool_arena_rewind(&arena, mark);
	KUNIT_EXPECT_TRUE(test, was_wiped(second, 100));
	KUNIT_EXPECT_TRUE(test, all_bytes(first, DIRT, 100));

	/* The pool keeps the block, so it is safe to look at. */
	kpool_arena_reset(&arena);
	KUNIT_EXPECT_TRUE(test, was_wiped(first, 100));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(gfp_zero_clears_recycled_objects),
	KUNIT_CASE(gfp_zero_clears_rewound_arena_memory),
	KUNIT_CASE(zalloc_clears),
	KUNIT_CASE(init_on_alloc_clears_recycled_objects),
	KUNIT_CASE(init_on_alloc_clears_rewound_arena_memory),
	KUNIT_CASE(init_on_free_wipes_all_of_an_object_but_its_link),
	KUNIT_CASE(init_on_free_wipes_what_an_arena_gives_back),
	{}
};

KPOOL_SUITE(zero);
