// SPDX-License-Identifier: GPL-2.0-only
/* Seeded random calls to an arena, some of which fail, checked against a record of its contents. */
#include "support.h"

#define PIECES		96
#define MARKS		6
#define ACTIONS		32
#define TEXT		40
#define BUFFER_BYTES	1001

/* Time is the count of steps. What is born after a mark dies with the rewind to it. */
struct piece {
	void *p;
	size_t size;		/* 0 if there is none */
	unsigned int born;
	u8 seed;
};

struct model {
	struct kunit *test;
	struct kpool *pool;
	struct kpool_arena arena;
	struct rnd_state random;
	unsigned int now, failures;
	size_t usage;		/* before this step */
	size_t reserved;	/* what is surely left of a reservation */
	bool promised;		/* this step's request fits in that */

	struct piece pieces[PIECES];
	struct {
		struct kpool_arena_mark mark;
		unsigned int born, nr_actions;
		size_t usage;
	} marks[MARKS];
	struct action {
		struct model *model;
	} actions[ACTIONS];
	unsigned int nr_marks, nr_actions;
};

static u32 roll(struct model *model, u32 bound)
{
	return below(&model->random, bound);
}

static size_t pick_size(struct model *model)
{
	static const u32 bounds[] = { 8, 30, 30, 100, 100, 300, PAGE_SIZE / 3 };
	u32 dice = roll(model, 30);

	return 1 + roll(model, dice < 28 ? bounds[dice % 7] : 3 * PAGE_SIZE);
}

static gfp_t pick_gfp(struct model *model)
{
	static const gfp_t flags[] = { __GFP_ZERO, __GFP_ZERO, __GFP_ACCOUNT, __GFP_THISNODE };
	u32 dice = roll(model, 20);

	return GFP_KERNEL | (dice < ARRAY_SIZE(flags) ? flags[dice] : 0);
}

static void announce(struct model *model, size_t size, size_t align)
{
	model->promised = size + align - 1 <= model->reserved;
	model->reserved = model->promised ? model->reserved - (size + align - 1) : 0;
}

/* Check the outcome of the request that was announced, and return it. */
static bool served(struct model *model, bool success)
{
	KUNIT_ASSERT_TRUE(model->test, success || !model->promised);
	if (!success || model->promised)
		KUNIT_ASSERT_EQ(model->test, kpool_arena_usage(&model->arena), model->usage);
	model->failures += !success;
	return success;
}

static void verify(struct model *model, const struct piece *piece)
{
	KUNIT_ASSERT_TRUE_MSG(model->test, filled(piece->p, piece->size, piece->seed),
			      "step %u, born at %u", model->now, piece->born);
}

static void adopt(struct model *model, struct piece *piece, void *p, size_t size)
{
	struct piece *other;

	for (other = model->pieces; other < model->pieces + PIECES; other++)
		if (other != piece && p < other->p + other->size && other->p < p + size)
			KUNIT_FAIL(model->test, "steps %u and %u overlap", other->born, model->now);
	*piece = (struct piece){ p, size, model->now, roll(model, 256) };
	fill(p, size, piece->seed);
}

static void allocate(struct model *model, struct piece *piece)
{
	struct kpool_arena *arena = &model->arena;
	size_t size = pick_size(model), align = 8;
	gfp_t gfp = pick_gfp(model);
	void *p;

	switch (roll(model, 5)) {
	case 0:
		p = kpool_arena_alloc(arena, size, gfp);
		break;
	case 1:
		p = kpool_arena_zalloc(arena, size, gfp);
		gfp |= __GFP_ZERO;
		break;
	case 2:
		p = kpool_arena_alloc_array(arena, 3, size / 3 + 1, gfp);
		size = 3 * (size / 3 + 1);
		break;
	case 3:
		align = 1 << roll(model, roll(model, 4) ? 7 : PAGE_SHIFT + 1);
		p = kpool_arena_alloc_aligned(arena, size, align, gfp);
		break;
	default:
		align = 1;
		p = kpool_arena_alloc_bytes(arena, size, gfp);
	}

	announce(model, size, align);
	if (!served(model, p))
		return;
	KUNIT_ASSERT_EQ(model->test, (unsigned long)p % align, 0);
	KUNIT_ASSERT_TRUE(model->test, !want_init_on_alloc(gfp) || all_bytes(p, 0, size));
	adopt(model, piece, p, size);
}

static void copy(struct model *model, struct piece *piece)
{
	static const char text[TEXT + 1] = "0123456789abcdefghijklmnopqrstuvwxyzABCD";
	size_t length = roll(model, TEXT + 1), way = roll(model, 4);
	struct kpool_arena *arena = &model->arena;
	const char *tail = text + TEXT - length;
	char *p;

	announce(model, length + 1, way ? 1 : 8);
	if (way == 0)
		p = kpool_arena_memdup(arena, tail, length + 1, GFP_KERNEL);
	else if (way == 1)
		p = kpool_arena_strdup(arena, tail, GFP_KERNEL);
	else if (way == 2)
		p = kpool_arena_strndup(arena, tail, TEXT, GFP_KERNEL);
	else
		p = kpool_arena_asprintf(arena, GFP_KERNEL, "%s", tail);
	if (!served(model, p))
		return;
	KUNIT_ASSERT_STREQ(model->test, p, tail);
	adopt(model, piece, p, length + 1);
}

static void resize(struct model *model, struct piece *piece)
{
	size_t size = roll(model, 3) ? piece->size + 1 + roll(model, 200) : pick_size(model);
	size_t kept = min(size, piece->size);
	gfp_t gfp = pick_gfp(model);
	void *p;

	announce(model, size, 8);
	p = kpool_arena_realloc(&model->arena, piece->p, piece->size, size, gfp);
	if (!served(model, p))
		return;
	KUNIT_ASSERT_TRUE(model->test, filled(p, kept, piece->seed));
	KUNIT_ASSERT_TRUE_MSG(model->test,
			      !want_init_on_alloc(gfp) || all_bytes(p + kept, 0, size - kept),
			      "step %u", model->now);
	adopt(model, piece, p, size);
}

static void reserve(struct model *model)
{
	size_t size = 2 * pick_size(model);

	if (served(model, !kpool_arena_reserve(&model->arena, size, GFP_KERNEL)))
		model->reserved = max(size, model->reserved);
}

static void act(void *data)
{
	struct action *action = data;
	struct model *model = action->model;

	KUNIT_EXPECT_EQ(model->test, action - model->actions, --model->nr_actions);
}

static void add_action(struct model *model)
{
	unsigned int before = model->nr_actions;
	int err;

	if (before == ACTIONS)
		return;
	model->actions[model->nr_actions++].model = model;
	announce(model, 3 * sizeof(void *), 8);
	err = kpool_arena_add_action_or_reset(&model->arena, act, &model->actions[before],
					      GFP_KERNEL);
	KUNIT_ASSERT_EQ(model->test, model->nr_actions, before + served(model, !err));
}

static void save(struct model *model)
{
	unsigned int n = model->nr_marks;

	if (n == MARKS)
		return;
	model->marks[n].mark = kpool_arena_save(&model->arena);
	model->marks[n].born = model->now;
	model->marks[n].nr_actions = model->nr_actions;
	model->marks[n].usage = model->usage;
	model->nr_marks++;
}

/* Rewind so that @n marks are left. With none left, that is a reset or a destroy. */
static void go_back(struct model *model, unsigned int n)
{
	typeof(model->marks[0]) origin = {}, *to = n ? &model->marks[n - 1] : &origin;
	struct piece *piece;

	for (piece = model->pieces; piece < model->pieces + PIECES; piece++) {
		if (piece->born > to->born) {
			verify(model, piece);
			*piece = (struct piece){};
		}
	}

	if (n)
		kpool_arena_rewind(&model->arena, to->mark);
	else if (roll(model, 2))
		kpool_arena_reset(&model->arena);
	else
		kpool_arena_destroy(&model->arena);
	model->nr_marks = n;
	model->reserved = 0;
	KUNIT_ASSERT_EQ(model->test, model->nr_actions, to->nr_actions);
	KUNIT_ASSERT_EQ(model->test, kpool_arena_usage(&model->arena), to->usage);
}

static void step(struct model *model, struct piece *piece)
{
	u32 dice = roll(model, 200);

	model->usage = kpool_arena_usage(&model->arena);
	model->promised = false;
	verify(model, piece);

	if (dice < 80)
		allocate(model, piece);
	else if (dice < 100)
		copy(model, piece);
	else if (dice < 150)
		resize(model, piece);
	else if (dice < 158)
		reserve(model);
	else if (dice < 168)
		add_action(model);
	else if (dice < 182)
		save(model);
	else if (dice < 193 && model->nr_marks)
		go_back(model, 1 + roll(model, model->nr_marks));
	else if (dice < 198)
		kpool_fail_nth(model->pool, 1 + roll(model, 5));
	else
		go_back(model, 0);
}

/* Returns how many calls failed. */
static unsigned int run(struct kunit *test, u64 seed, struct kpool *pool, void *buffer,
			unsigned int steps)
{
	struct model *model = scratch(test, sizeof(*model));
	struct piece *piece = model->pieces;

	model->test = test;
	model->pool = pool;
	prandom_seed_state(&model->random, seed);
	kpool_arena_init_buffer(&model->arena, pool, buffer, buffer ? BUFFER_BYTES : 0);

	for (model->now = 1; model->now <= steps; model->now++) {
		/* Staying with a piece makes it the newest when it is resized. */
		if (roll(model, 3))
			piece = &model->pieces[roll(model, PIECES)];
		step(model, piece);
		if (model->now % 128 == 0) {
			EXPECT_STAT(test, pool, arena_bytes, kpool_arena_usage(&model->arena));
			cond_resched();
		}
	}
	go_back(model, 0);
	return model->failures;
}

static void *odd_buffer(struct kunit *test)
{
	return scratch(test, BUFFER_BYTES + 3) + 3;
}

static void arena_follows_the_model(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, run(test, 1, NEW_POOL(test), NULL, VOLUME(60000, 4000)), 0);
}

static void arena_in_a_buffer_at_its_pools_limit_follows_the_model(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 8 * PAGE_SIZE);

	KUNIT_EXPECT_GT(test, run(test, 2, pool, odd_buffer(test), VOLUME(60000, 4000)), 0);
}

static void debug_arena_with_injected_failures_follows_the_model(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);

	KUNIT_EXPECT_GT(test, run(test, 3, pool, NULL, VOLUME(15000, 1000)), 0);
	KUNIT_EXPECT_GT(test, run(test, 4, pool, odd_buffer(test), VOLUME(15000, 1000)), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(arena_follows_the_model),
	KUNIT_CASE(arena_in_a_buffer_at_its_pools_limit_follows_the_model),
	KUNIT_CASE(debug_arena_with_injected_failures_follows_the_model),
	{}
};

KPOOL_SUITE(arena_model);
