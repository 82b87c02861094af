// SPDX-License-Identifier: GPL-2.0-only
/* Going back: marks, reset and actions. */
#include "support.h"

/* Enough to leave the current block, and to add blocks of their own. */
static void grow(struct kunit *test, struct kpool_arena *arena)
{
	unsigned int i;

	for (i = 0; i < 6; i++)
		memset(must_bump(test, arena, PAGE_SIZE / 4), 0xff, PAGE_SIZE / 4);
	for (i = 0; i < NR_KINDS; i++)
		memset(must_bump(test, arena, kinds[i]), 0xff, kinds[i]);
}

static void nested_marks_each_free_just_what_came_after(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	struct kpool_arena_mark marks[4];
	void *before[4], *after[4];
	size_t usage[4];
	int i;

	for (i = 0; i < 4; i++) {
		before[i] = must_bump(test, &arena, 50);
		fill(before[i], 50, i);
		usage[i] = kpool_arena_usage(&arena);
		marks[i] = kpool_arena_save(&arena);
		after[i] = must_bump(test, &arena, 8);
		if (i != 1)
			grow(test, &arena);
	}
	for (i = 3; i >= 0; i--) {
		kpool_arena_rewind(&arena, marks[i]);
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), usage[i]);
		KUNIT_EXPECT_PTR_EQ(test, must_bump(test, &arena, 8), after[i]);
		grow(test, &arena);
		KUNIT_EXPECT_TRUE(test, filled(before[i], 50, i));
	}
}

static void mark_of_an_empty_arena_frees_everything_again_and_again(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	struct kpool_arena_mark mark = kpool_arena_save(&arena);
	unsigned int round;

	for (round = 0; round < 3; round++) {
		grow(test, &arena);
		kpool_arena_save(&arena);
		kpool_arena_rewind(&arena, mark);
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 0);
	}
}

static void endless_rounds_hold_no_more_than_the_first_few(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int round;
	u64 peak = 0;

	must_bump(test, &arena, 8);
	must_bump(test, &arena, PAGE_SIZE - 300);
	for (round = 0; round < VOLUME(1000000, 3000); round++) {
		struct kpool_arena_mark mark = kpool_arena_save(&arena);

		must_bump(test, &arena, 100 + round % 4 * 100);
		if (round % 8 == 1)
			must_bump(test, &arena, 2 * PAGE_SIZE);
		kpool_arena_rewind(&arena, mark);
		if (round == 8)
			peak = STAT(pool, bytes_peak);
		if (!(round % 1024))
			cond_resched();
	}
	EXPECT_STAT(test, pool, bytes_peak, peak);
}

/* A pool holds the same at the top and the bottom of a round only if no page came or went. */
static void steady_reset_loop_leaves_the_page_allocator_alone(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int round, i;
	u64 held = 0;

	for (round = 0; round < 20; round++) {
		for (i = 0; i < 10; i++)
			must_bump(test, &arena, PAGE_SIZE / 4);
		must_bump(test, &arena, 3 * PAGE_SIZE);
		held = held ?: STAT(pool, bytes_held);
		EXPECT_STAT(test, pool, bytes_held, held);
		kpool_arena_reset(&arena);
		EXPECT_STAT(test, pool, bytes_held, held);
		KUNIT_EXPECT_EQ(test, kpool_arena_usage(&arena), 0);
	}
}

static void expect_ignored(struct kunit *test, struct kpool *pool, struct kpool_arena *arena,
			   struct kpool_arena_mark mark, const char *cause)
{
	void *p = must_bump(test, arena, 200);
	size_t usage = kpool_arena_usage(arena);

	fill(p, 200, 1);
	kpool_arena_rewind(arena, mark);
	expect_misuse(test, pool, cause);
	KUNIT_EXPECT_EQ(test, kpool_arena_usage(arena), usage);
	KUNIT_EXPECT_PTR_EQ(test, must_bump(test, arena, 8), p + 200);
	KUNIT_EXPECT_TRUE(test, filled(p, 200, 1));
}

static void stale_and_foreign_marks_are_misuse_and_do_nothing(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct kpool_arena_mark outer, inner;

	KPOOL_SCOPED_ARENA(arena, pool);
	KPOOL_SCOPED_ARENA(other, pool);

	must_bump(test, &arena, 8);
	outer = kpool_arena_save(&arena);
	must_bump(test, &arena, 8);
	inner = kpool_arena_save(&arena);
	kpool_arena_rewind(&arena, outer);
	expect_ignored(test, pool, &arena, inner, "stale mark");
	expect_ignored(test, pool, &other, outer, "another arena");

	kpool_arena_reset(&arena);
	expect_ignored(test, pool, &arena, outer, "stale mark");
	outer = kpool_arena_save(&arena);
	kpool_arena_destroy(&arena);
	expect_ignored(test, pool, &arena, outer, "stale mark");
}

/* The digits of the actions that have run, in order. */
struct journal {
	char text[16];
	struct step {
		struct journal *journal;
		char digit;
	} steps[10];
};

static void note(void *data)
{
	struct step *step = data;
	char *text = step->journal->text;

	text[strlen(text)] = step->digit;
}

static int add_step(struct kpool_arena *arena, struct journal *journal, unsigned int n)
{
	journal->steps[n] = (struct step){ journal, '0' + n };
	return kpool_arena_add_action_or_reset(arena, note, &journal->steps[n], GFP_KERNEL);
}

static void actions_run_once_newest_first_when_they_are_passed(struct kunit *test)
{
	struct journal *journal = scratch(test, sizeof(*journal));

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	struct kpool_arena_mark mark;

	KUNIT_EXPECT_EQ(test, add_step(&arena, journal, 0) ?: add_step(&arena, journal, 1), 0);
	mark = kpool_arena_save(&arena);
	KUNIT_EXPECT_EQ(test, add_step(&arena, journal, 2), 0);
	grow(test, &arena);
	KUNIT_EXPECT_EQ(test, add_step(&arena, journal, 3), 0);
	KUNIT_EXPECT_STREQ(test, journal->text, "");

	kpool_arena_rewind(&arena, mark);
	kpool_arena_rewind(&arena, mark);
	KUNIT_EXPECT_STREQ(test, journal->text, "32");
	kpool_arena_reset(&arena);
	KUNIT_EXPECT_STREQ(test, journal->text, "3210");
	KUNIT_EXPECT_EQ(test, add_step(&arena, journal, 4), 0);
	kpool_arena_destroy(&arena);
	kpool_arena_destroy(&arena);
	KUNIT_EXPECT_STREQ(test, journal->text, "32104");
}

struct witness {
	struct kpool_arena *arena;
	void *p;
	size_t usage;
	bool whole;
};

static void look(void *data)
{
	struct witness *witness = data;

	witness->usage = kpool_arena_usage(witness->arena);
	witness->whole = filled(witness->p, 5000, 1);
}

static void actions_run_before_any_memory_goes(struct kunit *test)
{
	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	struct witness witness = { .arena = &arena };
	size_t usage;

	KUNIT_ASSERT_FALSE(test,
			   kpool_arena_add_action_or_reset(&arena, look, &witness, GFP_KERNEL));
	witness.p = must_bump(test, &arena, 5000);
	fill(witness.p, 5000, 1);
	usage = kpool_arena_usage(&arena);
	kpool_arena_destroy(&arena);
	KUNIT_EXPECT_EQ(test, witness.usage, usage);
	KUNIT_EXPECT_TRUE(test, witness.whole);
}

static void action_that_cannot_be_added_runs_at_once(struct kunit *test)
{
	struct journal *journal = scratch(test, sizeof(*journal));

	KPOOL_SCOPED_ARENA(arena, NEW_FULL_POOL(test));

	KUNIT_EXPECT_EQ(test, add_step(&arena, journal, 7), -ENOMEM);
	KUNIT_EXPECT_STREQ(test, journal->text, "7");
	kpool_arena_destroy(&arena);
	KUNIT_EXPECT_STREQ(test, journal->text, "7");
}

static int set_up_ten_steps(struct kpool *pool, struct journal *journal)
{
	KPOOL_SCOPED_ARENA(arena, pool);
	unsigned int n;

	for (n = 0; n < 10; n++)
		if (!kpool_arena_alloc(&arena, 100, GFP_KERNEL) || add_step(&arena, journal, n))
			return -ENOMEM;
	return 0;
}

static void failure_at_any_step_undoes_just_the_finished_ones(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .flags = KPOOL_DEBUG);
	static const char all[] = "9876543210";
	unsigned int nth;

	/* A step is finished once it has its memory, even if its action cannot be added. */
	for (nth = 1; nth <= 21; nth++) {
		struct journal *journal = scratch(test, sizeof(*journal));

		kpool_fail_nth(pool, nth);
		KUNIT_EXPECT_EQ(test, set_up_ten_steps(pool, journal), nth <= 20 ? -ENOMEM : 0);
		KUNIT_EXPECT_STREQ(test, journal->text, &all[10 - nth / 2]);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(nested_marks_each_free_just_what_came_after),
	KUNIT_CASE(mark_of_an_empty_arena_frees_everything_again_and_again),
	KUNIT_CASE(endless_rounds_hold_no_more_than_the_first_few),
	KUNIT_CASE(steady_reset_loop_leaves_the_page_allocator_alone),
	KUNIT_CASE(stale_and_foreign_marks_are_misuse_and_do_nothing),
	KUNIT_CASE(actions_run_once_newest_first_when_they_are_passed),
	KUNIT_CASE(actions_run_before_any_memory_goes),
	KUNIT_CASE(action_that_cannot_be_added_runs_at_once),
	KUNIT_CASE(failure_at_any_step_undoes_just_the_finished_ones),
	{}
};

KPOOL_SUITE(arena_mark);
