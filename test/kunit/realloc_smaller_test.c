// SPDX-License-Identifier: GPL-2.0-only
/* A realloc to a smaller size never fails, if the object has the alignment that the size needs. */
#include "objects.h"

#define SMALLEST	24

/* Leave @pool no room for another block. */
static void take_away_room(struct kunit *test, struct kpool *pool)
{
	kpool_shrink(pool);
	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, STAT(pool, bytes_held)), 0);
}

static void arm_a_failure(struct kunit *test, struct kpool *pool)
{
	KUNIT_EXPECT_EQ(test, kpool_fail_nth(pool, 1), 0);
}

/* Shrink each kind of object by a byte, and then to little. Both sizes need an alignment of 8. */
static void shrink_each_kind(struct kunit *test, unsigned int flags, gfp_t gfp,
			     void (*hinder)(struct kunit *test, struct kpool *pool))
{
	struct kpool *pool = NEW_POOL(test, .flags = flags);
	const struct object_kind *kind;

	for (kind = object_kinds; kind->name; kind++) {
		size_t sizes[] = { kind->size - 1, SMALLEST }, size = kind->size, i;
		void *p, *resized;

		if (kind->typed)
			continue;
		p = must_make(test, pool, kind);
		fill(p, SMALLEST, 7);
		for (i = 0; i < ARRAY_SIZE(sizes); i++) {
			hinder(test, pool);
			resized = kpool_realloc(pool, p, sizes[i], gfp);
			KUNIT_EXPECT_NOT_NULL_MSG(test, resized, "%s to %zu", kind->name, sizes[i]);
			if (resized) {
				p = resized;
				size = sizes[i];
			}
		}
		KUNIT_EXPECT_TRUE(test, filled(p, SMALLEST, 7));
		kpool_free_sized(pool, p, size);
		kpool_set_limit(pool, 0);
		if (flags & KPOOL_DEBUG)
			kpool_fail_nth(pool, 0);
	}
	EXPECT_STAT(test, pool, failures, 0);
}

static void it_succeeds_at_the_limit(struct kunit *test)
{
	shrink_each_kind(test, 0, GFP_KERNEL, take_away_room);
	shrink_each_kind(test, 0, GFP_ATOMIC, take_away_room);
}

static void it_succeeds_at_the_limit_with_account(struct kunit *test)
{
	shrink_each_kind(test, 0, GFP_KERNEL_ACCOUNT, take_away_room);
}

static void it_succeeds_at_the_limit_with_thisnode(struct kunit *test)
{
	shrink_each_kind(test, 0, GFP_KERNEL | __GFP_THISNODE, take_away_room);
}

static void it_succeeds_at_a_debug_pools_limit(struct kunit *test)
{
	shrink_each_kind(test, KPOOL_DEBUG, GFP_KERNEL, take_away_room);
}

static void it_succeeds_with_fail_nth_armed(struct kunit *test)
{
	shrink_each_kind(test, KPOOL_DEBUG, GFP_KERNEL, arm_a_failure);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(it_succeeds_at_the_limit),
	KUNIT_CASE(it_succeeds_at_the_limit_with_account),
	KUNIT_CASE(it_succeeds_at_the_limit_with_thisnode),
	KUNIT_CASE(it_succeeds_at_a_debug_pools_limit),
	KUNIT_CASE(it_succeeds_with_fail_nth_armed),
	{}
};

KPOOL_SUITE(realloc_smaller);
