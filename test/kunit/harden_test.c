// SPDX-License-Identifier: GPL-2.0-only
/* What an ordinary pool notices and contains. */
#include "support.h"

#define SIZE	64
#define MANY	200

static void write_word(void *p, void *word)
{
	unsigned int i;

	for (i = 0; i < sizeof(word); i++)
		poke(p + i, ((u8 *)&word)[i]);
}

static void *read_word(const void *p)
{
	unsigned int i;
	void *word;

	for (i = 0; i < sizeof(word); i++)
		((u8 *)&word)[i] = peek(p + i);
	return word;
}

/* The pool still serves, never the same object twice, and never @forbidden. */
static void expect_sound(struct kunit *test, struct kpool *pool, void *forbidden)
{
	unsigned int **objects = scratch(test, MANY * sizeof(*objects));
	unsigned int i;

	for (i = 0; i < MANY; i++) {
		objects[i] = must_alloc(test, pool, SIZE);
		KUNIT_ASSERT_PTR_NE(test, (void *)objects[i], forbidden);
		objects[i][2] = i;
	}
	for (i = 0; i < MANY; i++) {
		KUNIT_EXPECT_EQ(test, objects[i][2], i);
		kpool_free(objects[i]);
	}
}

static void link_is_not_a_plain_pointer(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *first = must_alloc(test, pool, SIZE), *second = must_alloc(test, pool, SIZE);
	void *link;

	kpool_free(first);
	kpool_free(second);
	link = read_word(second);
	KUNIT_EXPECT_PTR_NE(test, link, first);

	/* Nor does its next owner get to see it. */
	KUNIT_EXPECT_PTR_EQ(test, must_alloc(test, pool, SIZE), second);
	KUNIT_EXPECT_PTR_NE(test, read_word(second), link);
	kpool_free(second);
}

static void free_twice(struct kunit *test, unsigned int way)
{
	struct kpool *pool = NEW_POOL(test);
	void *p = must_alloc(test, pool, SIZE), *both[] = { p, p };

	if (way == 0) {
		kpool_free(p);
		kpool_free(p);
	} else if (way == 1) {
		kpool_free_sized(pool, p, SIZE);
		kpool_free_sized(pool, p, SIZE);
	} else {
		kpool_free_bulk(2, both);
	}
	expect_misuse(test, pool, "double free");
	expect_sound(test, pool, NULL);
}

static void immediate_double_free_is_reported_and_ignored(struct kunit *test)
{
	unsigned int way;

	for (way = 0; way < 3; way++)
		free_twice(test, way);
}

static void realloc_of_kmalloc_memory_is_reported_and_refused(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *p = scratch(test, SIZE);

	fill(p, SIZE, 1);
	KUNIT_EXPECT_NULL(test, kpool_realloc(pool, p + 16, 2 * SIZE, GFP_KERNEL));
	expect_misuse(test, pool, "no live object");
	KUNIT_EXPECT_TRUE(test, filled(p, SIZE, 1));
}

/* A large object that is too small for pages, so that kmalloc holds it, behind a header. */
static void *alloc_with_header(struct kunit *test, struct kpool *pool)
{
	void *p = must_alloc(test, pool, 3 * SIZE);

	KUNIT_ASSERT_TRUE(test, PageSlab(virt_to_head_page(p)));
	return p;
}

static void free_of_an_object_with_a_damaged_header_is_reported_and_ignored(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .max_small = SIZE);
	u64 strays = STAT(kpool_default, errors);
	void *p = alloc_with_header(test, pool);

	flip(p - 1);
	kpool_free(p);
	KUNIT_ASSERT_EQ(test, STAT(pool, large_objects), 1);
	EXPECT_STAT(test, kpool_default, errors, strays + 1);

	forget_log(test);
	kpool_free_sized(pool, p, 3 * SIZE);
	KUNIT_ASSERT_EQ(test, STAT(pool, large_objects), 1);
	expect_misuse(test, pool, "no live object");

	flip(p - 1);
	kpool_free(p);
}

static void freed_object_leaves_no_valid_header(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .max_small = SIZE);
	void *p = alloc_with_header(test, pool);

	kpool_free(p);
	KUNIT_EXPECT_NULL(test, kpool_realloc(pool, p, 3 * SIZE, GFP_KERNEL));
	expect_misuse(test, pool, "no live object");
}

static void free_of_the_middle_of_a_run_of_pages_is_reported_and_ignored(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *p = must_alloc(test, pool, 4 * PAGE_SIZE);

	kpool_free_sized(pool, p + SIZE, 4 * PAGE_SIZE);
	KUNIT_ASSERT_EQ(test, STAT(pool, large_objects), 1);
	expect_misuse(test, pool, "no live object");
	kpool_free(p);
}

/* Counted twice, the object would make its block look empty while its neighbour is live. */
static void double_free_across_a_shrink_is_reported_and_frees_no_block(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *neighbour = must_alloc(test, pool, SIZE), *p = must_alloc(test, pool, SIZE);
	unsigned int i;

	kpool_shrink(pool);
	for (i = 0; i < 2; i++) {
		kpool_free(p);
		kpool_shrink(pool);
	}
	KUNIT_ASSERT_EQ(test, STAT(pool, blocks), 1);
	expect_misuse(test, pool, "freed twice");
	kpool_free(neighbour);
}

/*
 * A pool abandons what lies behind a corrupt link, so each of these loses a
 * block for good, and does not come from the fixture.
 */
static void corrupt_link(struct kunit *test, bool drain_before, bool drain_after)
{
	struct kpool *pool = kpool_create("kunit-corrupt", NULL);
	void *bystander, *p;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
	bystander = must_alloc(test, pool, SIZE);
	fill(bystander, SIZE, 1);
	p = must_alloc(test, pool, SIZE);
	kpool_free(p);
	if (drain_before)
		kpool_shrink(pool);
	write_word(p, bystander);

	if (drain_after)
		kpool_shrink(pool);
	expect_sound(test, pool, bystander);
	KUNIT_EXPECT_TRUE(test, filled(bystander, SIZE, 1));
	EXPECT_STAT(test, pool, errors, 1);
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: kunit-corrupt: corrupt"), 1);
	kpool_free(bystander);
	kpool_destroy(pool);
}

static void corrupt_link_is_contained_at_allocation(struct kunit *test)
{
	corrupt_link(test, false, false);
}

static void corrupt_link_is_contained_at_shrink(struct kunit *test)
{
	corrupt_link(test, false, true);
}

static void corrupt_link_in_a_block_is_contained_at_refill(struct kunit *test)
{
	corrupt_link(test, true, false);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(link_is_not_a_plain_pointer),
	KUNIT_CASE(immediate_double_free_is_reported_and_ignored),
	KUNIT_CASE(realloc_of_kmalloc_memory_is_reported_and_refused),
	KUNIT_CASE(free_of_an_object_with_a_damaged_header_is_reported_and_ignored),
	KUNIT_CASE(freed_object_leaves_no_valid_header),
	KUNIT_CASE(free_of_the_middle_of_a_run_of_pages_is_reported_and_ignored),
	KUNIT_CASE(double_free_across_a_shrink_is_reported_and_frees_no_block),
	KUNIT_CASE(corrupt_link_is_contained_at_allocation),
	KUNIT_CASE(corrupt_link_is_contained_at_shrink),
	KUNIT_CASE(corrupt_link_in_a_block_is_contained_at_refill),
	{}
};

KPOOL_SUITE(harden);
