// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded random calls to an arena, some of which fail. Each is checked against a
 * record of the arena's contents, and against the bound in <kpool/arena.h>.
 */
#include "support.h"

#define PIECES		96
#define MARKS		6
#define ACTIONS		32
#define TEXT		40
#define BUFFER_BYTES	1001
#define MAX_BYTES	(16 * PAGE_SIZE)

/* Time is the count of steps. What is born after a mark dies with the rewind to it. */
struct piece {
	void *p;
	size_t size;		/* 0 if there is none */
	unsigned int born;
	u8 seed;
};

/* The terms of the bound. */
struct tally {
	size_t used, open;
};

enum call { ALLOCATE, COPY, RESIZE, RESERVE, ACT, SAVE, REWIND, INJECT, RESET, NR_CALLS };

/*
 * An even mix of calls uses so much that it hides any waste. So each life of the
 * arena, from one reset to the next, has a habit that it repeats.
 */
struct habit {
	u8 weights[NR_CALLS];
	size_t sizes[NR_CALLS];		/* or 0 for any; a resize adds its size */
	gfp_t gfp;			/* or 0 for any */
	unsigned int pieces;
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
	gfp_t gfp;		/* this step's */
	bool debug, limited;
	bool unshared;		/* this step's request cannot share memory */
	struct tally tally;
	struct piece *newest;
	struct habit habit;

	struct piece pieces[PIECES];
	struct {
		struct kpool_arena_mark mark;
		unsigned int born, nr_actions;
		size_t usage;
		struct tally tally;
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

static size_t any_size(struct model *model)
{
	static const u32 bounds[] = { 8, 30, 30, 100, 100, 300, PAGE_SIZE / 3 };
	static const u8 quarters[] = { 1, 1, 2, 3, 4, 4, 8, 12, 16 };
	static const s8 offsets[] = { -17, -16, -15, -8, -1, 0, 0, 1, 1, 8 };
	size_t rest = model->arena.end - model->arena.next, edge;
	u32 dice = roll(model, 36);

	if (dice < 30)
		return 1 + roll(model, dice < 28 ? bounds[dice % 7] : 3 * PAGE_SIZE);

	/* Around the end of the current block, or where the kind or size of a block changes. */
	edge = quarters[roll(model, ARRAY_SIZE(quarters))] * (PAGE_SIZE / 4);
	if (dice < 32 && rest > 17 && rest <= MAX_BYTES)
		edge = rest;
	return edge + offsets[roll(model, ARRAY_SIZE(offsets))];
}

static size_t pick_size(struct model *model, enum call call)
{
	return model->habit.sizes[call] ?: any_size(model);
}

static gfp_t any_gfp(struct model *model)
{
	static const gfp_t contexts[] = {
		GFP_KERNEL, GFP_KERNEL, GFP_NOFS, GFP_NOIO, GFP_NOWAIT, GFP_ATOMIC,
	};
	static const gfp_t modifiers[] = {
		__GFP_ZERO, __GFP_ZERO, __GFP_THISNODE, __GFP_THISNODE, __GFP_ACCOUNT,
		__GFP_NORETRY, __GFP_RETRY_MAYFAIL, __GFP_NOFAIL, __GFP_MEMALLOC, __GFP_NOMEMALLOC,
		__GFP_HARDWALL, __GFP_RECLAIMABLE, __GFP_COMP, __GFP_NOWARN,
	};
	gfp_t gfp = contexts[roll(model, ARRAY_SIZE(contexts))];

	while (roll(model, 2))
		gfp |= modifiers[roll(model, ARRAY_SIZE(modifiers))];
	if (!gfpflags_allow_blocking(gfp) || (gfp & (__GFP_NORETRY | __GFP_RETRY_MAYFAIL)))
		gfp &= ~__GFP_NOFAIL;
	return gfp;
}

/* The flags for this step's request, which resizes @old if there is one. */
static gfp_t pick_gfp(struct model *model, const void *old)
{
	const void *block = (void *)model->arena.start;

	model->gfp = model->habit.gfp ?: any_gfp(model);
	model->unshared = model->debug ||
			  ((model->gfp & __GFP_THISNODE) &&
			   ((block && !is_local(block)) || (old && !is_local(old))));
	return model->gfp;
}

static void pick_habit(struct model *model)
{
	static const u8 even[NR_CALLS] = { 80, 20, 50, 8, 10, 14, 11, 5, 2 };
	struct habit *habit = &model->habit;
	enum call call;

	*habit = (struct habit){ .pieces = PIECES };
	memcpy(habit->weights, even, sizeof(even));
	if (!roll(model, 3))
		return;

	for (call = 0; call < RESET; call++) {
		if (roll(model, 2))
			habit->weights[call] = call == ALLOCATE;
		else if (call == RESERVE)
			habit->weights[call] = 50;
		if (roll(model, 3))
			habit->sizes[call] = roll(model, 3) ? any_size(model) : 1;
	}
	habit->weights[RESET] = 1;
	habit->gfp = roll(model, 2) ? any_gfp(model) : 0;
	habit->pieces = 1 << roll(model, 4);
}

static enum call pick_call(struct model *model)
{
	const u8 *weights = model->habit.weights;
	enum call call;
	u32 dice = 0;

	for (call = 0; call < NR_CALLS; call++)
		dice += weights[call];
	dice = roll(model, dice);
	for (call = 0; dice >= weights[call]; call++)
		dice -= weights[call];
	return call;
}

/* Count @bytes at @p as used. A reservation shrinks if @p is in the current block. */
static void use(struct model *model, const void *p, size_t bytes)
{
	const struct kpool_arena *arena = &model->arena;
	struct tally *tally = &model->tally;

	tally->used += model->unshared ? max_t(size_t, bytes, PAGE_SIZE) : bytes;
	if ((unsigned long)p - arena->start < arena->end - arena->start)
		tally->open -= min(tally->open, bytes);
}

static void check_bound(struct model *model)
{
	const struct tally *tally = &model->tally;
	size_t usage = kpool_arena_usage(&model->arena);

	if (usage <= 4 * (tally->used + tally->open) + PAGE_SIZE)
		return;
	kpool_arena_destroy(&model->arena);
	KUNIT_ASSERT_TRUE_MSG(model->test, false, "step %u holds %zu for %zu used and %zu reserved",
			      model->now, usage, tally->used, tally->open);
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
	KUNIT_ASSERT_TRUE(model->test, success || !(model->gfp & __GFP_NOFAIL));
	if (!success && !model->debug && !model->limited)
		KUNIT_ASSERT_TRUE(model->test, !gfpflags_allow_blocking(model->gfp) ||
				  (model->gfp & (__GFP_NORETRY | __GFP_THISNODE)));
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
	size_t size = pick_size(model, ALLOCATE), align = 8;
	gfp_t gfp = pick_gfp(model, NULL);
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
	use(model, p, size + align - 1);
	model->newest = piece;
	adopt(model, piece, p, size);
}

static void copy(struct model *model, struct piece *piece)
{
	static const char text[TEXT + 1] = "0123456789abcdefghijklmnopqrstuvwxyzABCD";
	size_t length = roll(model, TEXT + 1), way = roll(model, 4);
	struct kpool_arena *arena = &model->arena;
	const char *tail = text + TEXT - length;
	gfp_t gfp = pick_gfp(model, NULL);
	char *p;

	announce(model, length + 1, way ? 1 : 8);
	if (way == 0)
		p = kpool_arena_memdup(arena, tail, length + 1, gfp);
	else if (way == 1)
		p = kpool_arena_strdup(arena, tail, gfp);
	else if (way == 2)
		p = kpool_arena_strndup(arena, tail, TEXT, gfp);
	else
		p = kpool_arena_asprintf(arena, gfp, "%s", tail);
	if (!served(model, p))
		return;
	KUNIT_ASSERT_STREQ(model->test, p, tail);
	use(model, p, length + (way ? 1 : 8));
	model->newest = piece;
	adopt(model, piece, p, length + 1);
}

static void shrink(struct model *model, struct piece *piece, size_t size, gfp_t gfp)
{
	void *p = kpool_arena_realloc(&model->arena, piece->p, piece->size, size, gfp);

	KUNIT_ASSERT_PTR_EQ(model->test, p, size ? piece->p : ZERO_SIZE_PTR);
	KUNIT_ASSERT_EQ(model->test, kpool_arena_usage(&model->arena), model->usage);
	*piece = (struct piece){ size ? p : NULL, size, model->now, piece->seed };
	verify(model, piece);
}

static void grow(struct model *model, struct piece *piece, size_t size, gfp_t gfp)
{
	size_t kept = piece->size;
	void *p;

	announce(model, size, 8);
	p = kpool_arena_realloc(&model->arena, piece->p, kept, size, gfp);
	if (!served(model, p))
		return;
	KUNIT_ASSERT_TRUE(model->test, filled(p, kept, piece->seed));
	KUNIT_ASSERT_TRUE_MSG(model->test,
			      !want_init_on_alloc(gfp) || all_bytes(p + kept, 0, size - kept),
			      "step %u", model->now);

	if (kept && !model->unshared && (p == piece->p || piece == model->newest))
		use(model, p, size - kept);
	else
		use(model, p, size + 7);
	if (p != piece->p)
		model->newest = piece;
	adopt(model, piece, p, size);
}

static void resize(struct model *model, struct piece *piece)
{
	size_t size = piece->size + pick_size(model, RESIZE);
	gfp_t gfp = pick_gfp(model, piece->p);

	if (size > MAX_BYTES || !roll(model, model->habit.sizes[RESIZE] ? 30 : 3))
		size = roll(model, 8) ? any_size(model) : 0;
	if (size > piece->size)
		grow(model, piece, size, gfp);
	else
		shrink(model, piece, size, gfp);
}

static void reserve(struct model *model)
{
	size_t size = pick_size(model, RESERVE) << roll(model, 2);
	gfp_t gfp = pick_gfp(model, NULL);

	if (!served(model, !kpool_arena_reserve(&model->arena, size, gfp)))
		return;
	model->reserved = max(size, model->reserved);
	model->tally.open = max(size, model->tally.open);
	model->newest = NULL;
	if (model->unshared)
		use(model, NULL, model->tally.open);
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
					      pick_gfp(model, NULL));
	KUNIT_ASSERT_EQ(model->test, model->nr_actions, before + served(model, !err));
	if (err)
		return;
	use(model, model->arena.actions, 3 * sizeof(void *) + 7);
	model->newest = NULL;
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
	model->marks[n].tally = model->tally;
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
	model->tally = to->tally;
	KUNIT_ASSERT_EQ(model->test, model->nr_actions, to->nr_actions);
	KUNIT_ASSERT_EQ(model->test, kpool_arena_usage(&model->arena), to->usage);
}

static void step(struct model *model, struct piece *piece)
{
	model->usage = kpool_arena_usage(&model->arena);
	model->promised = false;
	verify(model, piece);

	switch (pick_call(model)) {
	case ALLOCATE:
		allocate(model, piece);
		break;
	case COPY:
		copy(model, piece);
		break;
	case RESIZE:
		resize(model, piece);
		break;
	case RESERVE:
		reserve(model);
		break;
	case ACT:
		add_action(model);
		break;
	case SAVE:
		save(model);
		break;
	case REWIND:
		if (model->nr_marks)
			go_back(model, 1 + roll(model, model->nr_marks));
		break;
	case INJECT:
		kpool_fail_nth(model->pool, 1 + roll(model, 5));
		break;
	default:
		go_back(model, 0);
		pick_habit(model);
	}
	check_bound(model);
}

/* Returns how many calls failed. */
static unsigned int run(struct kunit *test, u64 seed, struct kpool_options options, void *buffer,
			unsigned int steps)
{
	struct model *model = scratch(test, sizeof(*model));
	struct kpool *pool = new_pool(test, &options);
	struct piece *piece = model->pieces;

	model->test = test;
	model->pool = pool;
	model->debug = options.flags & KPOOL_DEBUG;
	model->limited = options.limit;
	prandom_seed_state(&model->random, seed);
	kpool_arena_init_buffer(&model->arena, pool, buffer, buffer ? BUFFER_BYTES : 0);
	pick_habit(model);

	for (model->now = 1; model->now <= steps; model->now++) {
		/* Staying with a piece makes it the newest when it is resized. */
		if (roll(model, 3))
			piece = &model->pieces[roll(model, model->habit.pieces)];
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

/* A step's cost grows with the size of a page. */
#define STEPS	(VOLUME(60000, 6000) / (PAGE_SHIFT == 12 ? 1 : 4))

static void arena_follows_the_model(struct kunit *test)
{
	run(test, 1, (struct kpool_options){}, NULL, STEPS);
}

static void arena_in_a_buffer_at_its_pools_limit_follows_the_model(struct kunit *test)
{
	struct kpool_options options = { .limit = 8 * PAGE_SIZE };

	KUNIT_EXPECT_GT(test, run(test, 2, options, odd_buffer(test), STEPS), 0);
}

static void arena_under_a_wide_limit_follows_the_model(struct kunit *test)
{
	struct kpool_options options = { .limit = 40 * PAGE_SIZE };

	run(test, 5, options, NULL, STEPS);
}

static void debug_arena_with_injected_failures_follows_the_model(struct kunit *test)
{
	struct kpool_options options = { .flags = KPOOL_DEBUG };

	KUNIT_EXPECT_GT(test, run(test, 3, options, NULL, STEPS / 4), 0);
	KUNIT_EXPECT_GT(test, run(test, 4, options, odd_buffer(test), STEPS / 4), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(arena_follows_the_model),
	KUNIT_CASE(arena_in_a_buffer_at_its_pools_limit_follows_the_model),
	KUNIT_CASE(arena_under_a_wide_limit_follows_the_model),
	KUNIT_CASE(debug_arena_with_injected_failures_follows_the_model),
	{}
};

KPOOL_SUITE(arena_model);
