// SPDX-License-Identifier: GPL-2.0-only
/*
 * Zeroing: __GFP_ZERO, init_on_alloc and init_on_free, on memory that has been dirtied.
 *
 * init_on_alloc hides a path that ignores __GFP_ZERO, so "make test" also boots without it for
 * this suite alone. Every path that allocates needs a case here.
 */
#include "objects.h"

#define DIRT	0xa5
#define ZEROED	(GFP_KERNEL | __GFP_ZERO)

/* Empty @pool, and dirty the pages that the kernel will hand out next: a guest's start as zero. */
static void start_cold(struct kpool *pool)
{
	struct page *pages[16];
	int order, i;

	kpool_shrink(pool);
	for (order = PAGE_ALLOC_COSTLY_ORDER; order >= 0; order--) {
		for (i = 0; i < ARRAY_SIZE(pages); i++)
			pages[i] = alloc_pages(QUIET, order);
		while (i--) {
			if (!pages[i])
				continue;
			memset(page_address(pages[i]), DIRT, PAGE_SIZE << order);
			__free_pages(pages[i], order);
		}
	}
}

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
	check_pool(test, NEW_POOL(test), ZEROED);
	check_pool(test, NEW_POOL(test, .flags = KPOOL_DEBUG), ZEROED);
}

static void gfp_zero_clears_rewound_arena_memory(struct kunit *test)
{
	check_arenas(test, NEW_POOL(test), ZEROED);
	check_arenas(test, NEW_POOL(test, .flags = KPOOL_DEBUG), ZEROED);
}

enum call { ALLOC, CALLOC, ON_NODE, BULK, REALLOC_NULL, REALLOC_MOVE, NR_CALLS };

static void *get_zeroed(struct kunit *test, struct kpool *pool, enum call call, size_t size,
			gfp_t gfp)
{
	void *p = NULL;

	switch (call) {
	case ALLOC:
		return kpool_alloc(pool, size, gfp | __GFP_ZERO);
	case CALLOC:
		return kpool_calloc(pool, size / 8, 8, gfp);
	case ON_NODE:
		gfp |= __GFP_THISNODE | __GFP_ZERO;
		return kpool_alloc_node(pool, size, gfp, numa_mem_id());
	case BULK:
		return kpool_alloc_bulk(pool, size, gfp | __GFP_ZERO, 1, &p) ? p : NULL;
	case REALLOC_MOVE:
		p = kpool_zalloc(pool, 8, gfp);
		KUNIT_ASSERT_NOT_NULL(test, p);
		fallthrough;
	default:
		return kpool_realloc(pool, p, size, gfp | __GFP_ZERO);
	}
}

/* Each call gets new memory from the kernel, and then the object that it has just dirtied. */
static void check_kind(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	struct kpool_cache *cache = kind->typed ? NEW_CACHE(test, pool, kind->size) : NULL;
	unsigned int call, calls = cache ? 2 : kind->size < SZ_1M ? NR_CALLS : 1, round;
	void *p;

	for (call = 0; call < calls; call++) {
		start_cold(pool);
		for (round = 0; round < 2; round++) {
			if (!cache)
				p = get_zeroed(test, pool, call, kind->size, kind->gfp);
			else if (call)
				p = kpool_cache_zalloc(cache, kind->gfp);
			else
				p = kpool_cache_alloc(cache, kind->gfp | __GFP_ZERO);
			KUNIT_ASSERT_NOT_NULL_MSG(test, p, "%s, call %u", kind->name, call);
			KUNIT_EXPECT_TRUE_MSG(test, all_bytes(p, 0, kind->size),
					      "%s, call %u, round %u", kind->name, call, round);
			kpool_free(memset(p, DIRT, kind->size));
		}
	}
}

static void gfp_zero_clears_every_kind_of_object_from_every_call(struct kunit *test)
{
	for_all_objects(test, check_kind);
}

/* More than a CPU's list holds, so that the call refills on its way. */
static void check_bulk(struct kunit *test, struct kpool *pool)
{
	const size_t n = 300, size = 200;
	void **objects = scratch(test, n * sizeof(*objects));
	unsigned int round, i;

	start_cold(pool);
	for (round = 0; round < 2; round++) {
		KUNIT_ASSERT_TRUE(test, kpool_alloc_bulk(pool, size, ZEROED, n, objects));
		for (i = 0; i < n; i++)
			expect_clean_then_dirty(test, objects[i], size);
		kpool_free_bulk(n, objects);
	}
}

static void gfp_zero_clears_a_bulk_that_needs_refills(struct kunit *test)
{
	in_both_pools(test, check_bulk);
}

/* Each step back leaves dirt in place, which the next step grows into. */
static const size_t steps[] = { 64, 57, 64, 320, 270, 320, 1100, 1200, 1150, 1300, 5000, 4500, 6000,
				9000, 8500, 10000, 30000, 29000, 31000 };

static void expect_step(struct kunit *test, void *p, size_t from, size_t to)
{
	KUNIT_ASSERT_NOT_NULL(test, p);
	if (to > from)
		expect_clean_then_dirty(test, p + from, to - from);
}

static void check_realloc(struct kunit *test, struct kpool *pool)
{
	unsigned int round, i;
	size_t size;
	void *p;

	start_cold(pool);
	for (round = 0; round < 2; round++) {
		for (p = NULL, size = 0, i = 0; i < ARRAY_SIZE(steps); size = steps[i++]) {
			p = kpool_realloc(pool, p, steps[i], ZEROED);
			expect_step(test, p, size, steps[i]);
		}
		kpool_free(p);
	}
}

static void gfp_zero_clears_what_a_realloc_adds(struct kunit *test)
{
	in_both_pools(test, check_realloc);
}

static void check_arena_realloc(struct kunit *test, struct kpool *pool)
{
	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int round, i;
	size_t size;
	void *p;

	/* Odd rounds allocate between the steps, and the last two have a reservation. */
	for (round = 0; round < 4; round++) {
		start_cold(pool);
		if (round >= 2)
			KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, SZ_32K, GFP_KERNEL), 0);
		for (p = NULL, size = 0, i = 0; i < ARRAY_SIZE(steps); size = steps[i++]) {
			p = kpool_arena_realloc(&arena, p, size, steps[i], ZEROED);
			expect_step(test, p, size, steps[i]);
			if (round % 2)
				must_bump(test, &arena, 8);
		}
		kpool_arena_reset(&arena);
	}
}

static void gfp_zero_clears_what_an_arena_realloc_adds(struct kunit *test)
{
	in_both_pools(test, check_arena_realloc);
}

static void check_side_blocks(struct kunit *test, struct kpool *pool)
{
	KPOOL_SCOPED_ARENA(arena, pool);
	const size_t size = PAGE_SIZE / 4 + 8;
	unsigned int round, i;
	void *p;

	start_cold(pool);
	for (round = 0; round < 2; round++) {
		/* Fill the current block, so that requests above a quarter go beside it. */
		for (i = 0; i < 4; i++)
			must_bump(test, &arena, PAGE_SIZE / 4 - 16);
		for (i = 0; i < 5; i++) {
			p = kpool_arena_alloc(&arena, size, ZEROED);
			expect_clean_then_dirty(test, p, size);
		}
		p = kpool_arena_realloc(&arena, p, size, size + 100, ZEROED);
		expect_step(test, p, size, size + 100);
		kpool_arena_destroy(&arena);
		kpool_arena_init(&arena, pool);
	}
}

static void gfp_zero_clears_a_side_block(struct kunit *test)
{
	in_both_pools(test, check_side_blocks);
}

static void check_reservation(struct kunit *test, struct kpool *pool)
{
	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int round, i;

	start_cold(pool);
	for (round = 0; round < 2; round++) {
		KUNIT_ASSERT_EQ(test, kpool_arena_reserve(&arena, 2 * PAGE_SIZE, GFP_KERNEL), 0);
		for (i = 0; i < 2 * PAGE_SIZE / 512; i++)
			expect_clean_then_dirty(test, kpool_arena_alloc(&arena, 512, ZEROED), 512);
		kpool_arena_reset(&arena);
	}
}

static void gfp_zero_clears_reserved_memory(struct kunit *test)
{
	in_both_pools(test, check_reservation);
}

/* The first request takes the slow path, and the second the fast one if it is small. */
static void check_shared(struct kunit *test, struct kpool *pool)
{
	static const size_t sizes[] = { 100, 3000, 5000, 2 * PAGE_SIZE };
	struct kpool_shared_arena *arena;
	unsigned int round, i;

	for (round = 0; round < 2 * ARRAY_SIZE(sizes); round++) {
		size_t size = sizes[round / 2];

		if (round % 2 == 0)
			start_cold(pool);
		arena = kpool_shared_arena_create(pool);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, arena);
		for (i = 0; i < 2; i++) {
			void *p = kpool_shared_arena_alloc(arena, size, ZEROED);

			expect_clean_then_dirty(test, p, size);
		}
		kpool_shared_arena_destroy(arena);
	}
}

static void gfp_zero_clears_shared_arena_memory(struct kunit *test)
{
	in_both_pools(test, check_shared);
	/* Under so tight a limit, all CPUs have one block in common. */
	check_shared(test, NEW_POOL(test, .limit = 7 * PAGE_SIZE));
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

	/* The pool keeps the block, so it is safe to look at. Its first word is now a link. */
	kpool_arena_reset(&arena);
	KUNIT_EXPECT_TRUE(test, was_wiped(first + sizeof(long), 100 - sizeof(long)));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(gfp_zero_clears_recycled_objects),
	KUNIT_CASE(gfp_zero_clears_rewound_arena_memory),
	KUNIT_CASE(gfp_zero_clears_every_kind_of_object_from_every_call),
	KUNIT_CASE(gfp_zero_clears_a_bulk_that_needs_refills),
	KUNIT_CASE(gfp_zero_clears_what_a_realloc_adds),
	KUNIT_CASE(gfp_zero_clears_what_an_arena_realloc_adds),
	KUNIT_CASE(gfp_zero_clears_a_side_block),
	KUNIT_CASE(gfp_zero_clears_reserved_memory),
	KUNIT_CASE(gfp_zero_clears_shared_arena_memory),
	KUNIT_CASE(zalloc_clears),
	KUNIT_CASE(init_on_alloc_clears_recycled_objects),
	KUNIT_CASE(init_on_alloc_clears_rewound_arena_memory),
	KUNIT_CASE(init_on_free_wipes_all_of_an_object_but_its_link),
	KUNIT_CASE(init_on_free_wipes_what_an_arena_gives_back),
	{}
};

KPOOL_SUITE(zero);
