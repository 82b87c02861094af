// SPDX-License-Identifier: GPL-2.0-only
/* A free list's links are encoded with a secret, so no way of allocating may hand one out. */
#include "support.h"

#define SIZE	64
#define COUNT	100

/*
 * Free COUNT objects that hold only zeroes, and have @allocate get as many. Any other byte in one
 * that comes back is the pool's. A live object beside each keeps the blocks in the pool.
 */
static void check_way(struct kunit *test, bool (*allocate)(struct kpool *pool, void **out))
{
	void **freed = scratch(test, COUNT * sizeof(*freed));
	void **got = scratch(test, COUNT * sizeof(*got));
	unsigned int i, j, recycled = 0, dirty = 0;
	struct kpool *pool = NEW_POOL(test);
	struct hoard neighbours = {};

	if (want_init_on_alloc(GFP_KERNEL))
		kunit_skip(test, "needs init_on_alloc=0");

	for (i = 0; i < COUNT; i++) {
		freed[i] = memset(must_alloc(test, pool, SIZE), 0, SIZE);
		hoard_add(&neighbours, pool, SIZE, 1);
	}
	kpool_free_bulk(COUNT, freed);

	KUNIT_ASSERT_TRUE(test, allocate(pool, got));
	for (i = 0; i < COUNT; i++) {
		for (j = 0; j < COUNT; j++) {
			recycled += got[i] == freed[j];
			dirty += got[i] == freed[j] && !all_bytes(got[i], 0, SIZE);
		}
	}
	KUNIT_EXPECT_GT(test, recycled, 0);
	KUNIT_EXPECT_EQ(test, dirty, 0);
	kpool_free_bulk(COUNT, got);
	hoard_free(&neighbours, SIZE_MAX);
}

static bool by_function(struct kpool *pool, void **out)
{
	unsigned int i;

	for (i = 0; i < COUNT; i++) {
		out[i] = (kpool_alloc)(pool, SIZE, GFP_KERNEL);
		if (!out[i])
			return false;
	}
	return true;
}

static void alloc_leaves_no_link_in_an_object(struct kunit *test)
{
	check_way(test, by_function);
}

static bool by_inline_code(struct kpool *pool, void **out)
{
	unsigned int i;

	for (i = 0; i < COUNT; i++) {
		out[i] = kpool_alloc(pool, SIZE, GFP_KERNEL);
		if (!out[i])
			return false;
	}
	return true;
}

static void inline_alloc_leaves_no_link_in_an_object(struct kunit *test)
{
	need_inline_calls(test);
	check_way(test, by_inline_code);
}

static bool by_refills(struct kpool *pool, void **out)
{
	unsigned int i;

	for (i = 0; i < COUNT; i++) {
		kpool_shrink(pool);	/* empties this CPU's list */
		out[i] = (kpool_alloc)(pool, SIZE, GFP_KERNEL);
		if (!out[i])
			return false;
	}
	return true;
}

static void refill_leaves_no_link_in_an_object(struct kunit *test)
{
	check_way(test, by_refills);
}

/* In batches so small that this CPU's list serves most of them whole. */
static bool in_bulk(struct kpool *pool, void **out)
{
	unsigned int i;

	for (i = 0; i < COUNT; i += 4)
		if (!kpool_alloc_bulk(pool, SIZE, GFP_KERNEL, 4, out + i))
			return false;
	return true;
}

static bool in_bulk_with_refills(struct kpool *pool, void **out)
{
	kpool_shrink(pool);
	return kpool_alloc_bulk(pool, SIZE, GFP_KERNEL, COUNT, out);
}

static void bulk_alloc_leaves_no_link_in_an_object(struct kunit *test)
{
	check_way(test, in_bulk);
	check_way(test, in_bulk_with_refills);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(alloc_leaves_no_link_in_an_object),
	KUNIT_CASE(inline_alloc_leaves_no_link_in_an_object),
	KUNIT_CASE(refill_leaves_no_link_in_an_object),
	KUNIT_CASE(bulk_alloc_leaves_no_link_in_an_object),
	{}
};

KPOOL_SUITE(secret);
