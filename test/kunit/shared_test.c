// SPDX-License-Identifier: GPL-2.0-only
/* An arena that CPUs share. */
#include "support.h"

#define BLOCK	PAGE_ALIGN(SZ_32K)

static struct kpool_shared_arena *new_arena(struct kunit *test, struct kpool *pool)
{
	struct kpool_shared_arena *arena = kpool_shared_arena_create(pool);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, arena);
	return arena;
}

static void *must_share(struct kunit *test, struct kpool_shared_arena *arena, size_t size,
			gfp_t gfp)
{
	void *p = kpool_shared_arena_alloc(arena, size, gfp);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, p);
	KUNIT_EXPECT_TRUE(test, IS_ALIGNED((unsigned long)p, 8));
	return p;
}

static void only_a_cpu_that_allocates_costs_a_block(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_shared_arena *arena = new_arena(test, pool);
	unsigned int cpu, n = 0;

	EXPECT_STAT(test, pool, bytes_held, 0);
	for_each_online_cpu(cpu) {
		move_to(cpu);
		must_share(test, arena, 1, GFP_KERNEL);
		must_share(test, arena, 100, GFP_KERNEL);
		KUNIT_EXPECT_EQ(test, kpool_shared_arena_usage(arena), ++n * BLOCK);
	}
	EXPECT_STAT(test, pool, arena_blocks, n);
	EXPECT_STAT(test, pool, arena_bytes, n * BLOCK);
	kpool_shared_arena_destroy(arena);
}

/* Objects of @size, in @blocks' worth, cost at most @percent of that and one block. */
static void expect_usage(struct kunit *test, size_t size, size_t blocks, size_t percent)
{
	struct kpool_shared_arena *arena = new_arena(test, NEW_POOL(test));
	size_t asked;

	for (asked = 0; asked < blocks * BLOCK; asked += size)
		must_share(test, arena, size, GFP_KERNEL);
	KUNIT_EXPECT_LE(test, kpool_shared_arena_usage(arena), asked / 100 * percent + BLOCK);
	kpool_shared_arena_destroy(arena);
}

static void small_objects_waste_under_7_percent(struct kunit *test)
{
	static const size_t sizes[] = { 8, 104, 1368, 1936, 2048 };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		expect_usage(test, sizes[i], i ? 40 : 3, 107);
}

static void objects_of_up_to_4_kib_share_blocks(struct kunit *test)
{
	expect_usage(test, 2056, 40, 107);
	expect_usage(test, 2984, 40, 110);
	expect_usage(test, 3648, 40, 113);
	expect_usage(test, 4096, 40, 101);
}

static void fill_with_every_kind(struct kunit *test, struct kpool *pool, gfp_t gfp)
{
	static const size_t sizes[] = { 1, 4097, 7, 3000, 4096, 5000, 40000, 9, VMALLOC_BYTES };
	struct kpool_shared_arena *arena = new_arena(test, pool);
	void *p[ARRAY_SIZE(sizes)];
	size_t i, size;

	for (i = 0; i < ARRAY_SIZE(sizes) - !!(gfp & __GFP_THISNODE); i++) {
		p[i] = must_share(test, arena, sizes[i], gfp);
		size = min_t(size_t, sizes[i], 40000);
		if (want_init_on_alloc(gfp))
			KUNIT_EXPECT_TRUE(test, all_bytes(p[i], 0, size));
		fill(p[i], size, i);
	}
	while (i--)
		KUNIT_EXPECT_TRUE(test, filled(p[i], min_t(size_t, sizes[i], 40000), i));
	EXPECT_STAT(test, pool, arena_bytes, kpool_shared_arena_usage(arena));
	kpool_shared_arena_destroy(arena);
	EXPECT_STAT(test, pool, arena_blocks, 0);
}

static void every_size_and_flag_is_served_and_given_back(struct kunit *test)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(pools); i++) {
		fill_with_every_kind(test, pools[i], GFP_KERNEL);
		fill_with_every_kind(test, pools[i], GFP_KERNEL | __GFP_ZERO);
		fill_with_every_kind(test, pools[i], GFP_KERNEL_ACCOUNT | __GFP_THISNODE);
	}
}

static void odd_arguments_follow_the_pools_rules(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_shared_arena *arena = new_arena(test, pool);
	gfp_t gfp = GFP_KERNEL | __GFP_NOWARN;

	must_share(test, arena, 8, gfp);
	KUNIT_EXPECT_PTR_EQ(test, kpool_shared_arena_alloc(arena, 0, gfp), ZERO_SIZE_PTR);
	KUNIT_EXPECT_NULL(test, kpool_shared_arena_alloc(arena, opaque(SIZE_MAX), gfp));
	KUNIT_EXPECT_NULL(test, kpool_shared_arena_alloc(arena, 8, gfp | __GFP_DMA));
	expect_errors(test, pool, 1);
	EXPECT_STAT(test, pool, failures, 2);
	kpool_shared_arena_destroy(arena);

	KUNIT_EXPECT_EQ(test, PTR_ERR(kpool_shared_arena_create(NULL)), -EINVAL);
	kpool_shared_arena_destroy(NULL);
	kpool_shared_arena_destroy(ERR_PTR(-ENOMEM));
}

static void small_limit_is_used_up_page_by_page(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = BLOCK + 3 * PAGE_SIZE);
	struct kpool_shared_arena *arena = new_arena(test, pool);
	size_t got = 0;

	while (got < SZ_1M && kpool_shared_arena_alloc(arena, 64, GFP_KERNEL))
		got += 64;
	KUNIT_EXPECT_EQ(test, got, BLOCK + 3 * PAGE_SIZE);
	EXPECT_STAT(test, pool, failures, 1);
	kpool_shared_arena_destroy(arena);
}

/* With four CPUs and 4 KiB pages, the second limit is 64 KiB. */
static void every_cpu_is_served_under_a_small_limit(struct kunit *test)
{
	const size_t limits[] = { PAGE_SIZE, 4 * PAGE_SIZE * num_online_cpus(), 16 * BLOCK };
	unsigned int i, cpu;

	for (i = 0; i < ARRAY_SIZE(limits); i++) {
		struct kpool *pool = NEW_POOL(test, .limit = limits[i]);
		struct kpool_shared_arena *arena = new_arena(test, pool);
		size_t got = 0;

		for_each_online_cpu(cpu) {
			void *p;

			move_to(cpu);
			p = kpool_shared_arena_alloc(arena, 8, GFP_KERNEL);
			KUNIT_EXPECT_NOT_NULL_MSG(test, p, "CPU %u, limit %zu", cpu, limits[i]);
		}
		/* What the other CPUs have left is at most an eighth. */
		while (kpool_shared_arena_alloc(arena, 64, GFP_KERNEL))
			got += 64;
		KUNIT_EXPECT_GE(test, got, limits[i] / 8 * 7);
		kpool_shared_arena_destroy(arena);
	}
}

static void above_a_quarter_of_a_block_leaves_it_in_use(struct kunit *test)
{
	struct kpool_shared_arena *arena = new_arena(test, NEW_POOL(test, .limit = 7 * PAGE_SIZE));
	unsigned int i;
	void *last;

	for (i = 0; i < 3 * PAGE_SIZE / 4 / 64; i++)
		last = must_share(test, arena, 64, GFP_KERNEL);
	must_share(test, arena, PAGE_SIZE / 4 + 8, GFP_KERNEL);
	KUNIT_EXPECT_PTR_EQ(test, must_share(test, arena, 8, GFP_KERNEL), last - 8);
	kpool_shared_arena_destroy(arena);
}

struct piece {
	struct piece *before;
	u16 size;
	u8 bytes[];
};

struct filler {
	struct kpool_shared_arena *arena;
	struct rnd_state random;
	struct piece *newest;
	size_t asked;
};

static void add_pieces(void *data)
{
	struct filler *filler = data;
	unsigned int i;

	for (i = 0; i < 20; i++) {
		size_t size = below(&filler->random, 300), all = sizeof(struct piece) + size;
		struct piece *piece = kpool_shared_arena_alloc(filler->arena, all, GFP_ATOMIC);

		if (!piece)
			return;
		*piece = (struct piece){ filler->newest, size };
		fill(piece->bytes, size, size);
		filler->newest = piece;
		filler->asked += ALIGN(all, 8);
	}
}

static void fill_in_every_context(void *data, unsigned int id)
{
	struct filler *fillers = data;
	unsigned int round;

	/* run_in() has one timer, so only the first racer uses interrupts. */
	for (round = 0; round < VOLUME(200, 40); round++)
		run_in(id ? IN_TASK : round % NR_CONTEXTS, add_pieces, fillers + id);
}

static void cpus_and_interrupts_get_memory_that_is_theirs_alone(struct kunit *test)
{
	struct filler *fillers = scratch(test, RACERS * sizeof(*fillers));
	struct kpool *pool = NEW_POOL(test);
	struct kpool_shared_arena *arena = new_arena(test, pool);
	size_t id, asked = 0, intact = 0;
	struct piece *piece;

	for (id = 0; id < RACERS; id++) {
		fillers[id] = (struct filler){ .arena = arena };
		prandom_seed_state(&fillers[id].random, id);
	}
	race(test, fill_in_every_context, fillers);

	for (id = 0; id < RACERS; id++) {
		asked += fillers[id].asked;
		for (piece = fillers[id].newest; piece; piece = piece->before)
			intact += filled(piece->bytes, piece->size, piece->size);
	}
	KUNIT_EXPECT_EQ(test, intact, RACERS * VOLUME(200, 40) * 20);
	KUNIT_EXPECT_LE(test, kpool_shared_arena_usage(arena),
			asked / 100 * 107 + num_online_cpus() * BLOCK);
	kpool_shared_arena_destroy(arena);
}

struct common_race {
	struct kpool_shared_arena *arena;
	unsigned int each;
	u64 **words;
};

static void take_words(void *data, unsigned int id)
{
	struct common_race *common = data;
	unsigned int i;

	for (i = id * common->each; i < (id + 1) * common->each; i++) {
		common->words[i] = kpool_shared_arena_alloc(common->arena, 8, GFP_KERNEL);
		if (common->words[i])
			*common->words[i] = i;
	}
}

static void cpus_that_share_one_block_fill_the_limit_and_never_overlap(struct kunit *test)
{
	const size_t limit = 4 * PAGE_SIZE;
	struct kpool *pool = NEW_POOL(test, .limit = limit);
	struct common_race common = { .each = limit / 8 / RACERS };
	unsigned int round, i, right;

	common.words = scratch(test, limit / 8 * sizeof(*common.words));
	for (round = 0; round < VOLUME(20, 5); round++) {
		common.arena = new_arena(test, pool);
		race(test, take_words, &common);
		for (i = 0, right = 0; i < limit / 8; i++)
			right += common.words[i] && *common.words[i] == i;
		KUNIT_EXPECT_EQ(test, right, limit / 8);
		kpool_shared_arena_destroy(common.arena);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_a_cpu_that_allocates_costs_a_block),
	KUNIT_CASE(small_objects_waste_under_7_percent),
	KUNIT_CASE(objects_of_up_to_4_kib_share_blocks),
	KUNIT_CASE(every_size_and_flag_is_served_and_given_back),
	KUNIT_CASE(odd_arguments_follow_the_pools_rules),
	KUNIT_CASE(small_limit_is_used_up_page_by_page),
	KUNIT_CASE(every_cpu_is_served_under_a_small_limit),
	KUNIT_CASE(above_a_quarter_of_a_block_leaves_it_in_use),
	KUNIT_CASE(cpus_and_interrupts_get_memory_that_is_theirs_alone),
	KUNIT_CASE(cpus_that_share_one_block_fill_the_limit_and_never_overlap),
	{}
};

KPOOL_SUITE(shared);
