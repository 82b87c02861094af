// SPDX-License-Identifier: GPL-2.0-only
/* Resizing a pool's objects. */
#include "support.h"

static const size_t sizes[] = { 1, 24, 64, 65, 200, 320, 4096, 4104, 6016, 20000, 65536 };

static void realloc_of_nothing_allocates(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *p = kpool_realloc(pool, NULL, 40, GFP_KERNEL);
	void *q = kpool_realloc(pool, ZERO_SIZE_PTR, 40, GFP_KERNEL);

	EXPECT_STAT(test, pool, bytes_in_use, 80);
	kpool_free(p);
	kpool_free(q);
}

static void realloc_to_zero_frees(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		void *p = must_alloc(test, pool, kinds[i]);

		p = kpool_realloc(pool, p, opaque(0), GFP_KERNEL);
		KUNIT_EXPECT_PTR_EQ(test, p, ZERO_SIZE_PTR);
		EXPECT_STAT(test, pool, objects, 0);
	}
	KUNIT_EXPECT_PTR_EQ(test, kpool_realloc(pool, NULL, opaque(0), GFP_KERNEL), ZERO_SIZE_PTR);
}

static void check_resize(struct kunit *test, struct kpool *pool, size_t from, size_t to)
{
	void *p = must_alloc(test, pool, from);

	fill(p, from, to);
	p = kpool_realloc(pool, p, to, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, p);
	KUNIT_EXPECT_TRUE_MSG(test, filled(p, min(from, to), to), "%zu to %zu", from, to);
	KUNIT_EXPECT_EQ_MSG(test, (unsigned long)p % promised_alignment(to), 0, "from %zu", from);
	memset(p, 1, to);
	kpool_free_sized(pool, p, to);
	EXPECT_STAT(test, pool, objects, 0);
}

static void realloc_keeps_contents_and_alignment_between_any_sizes(struct kunit *test)
{
	struct kpool *pools[] = {
		NEW_POOL(test),
		NEW_POOL(test, .max_small = 100),
		NEW_POOL(test, .flags = KPOOL_DEBUG),
	};
	unsigned int i, from, to;

	for (i = 0; i < ARRAY_SIZE(pools); i++)
		for (from = 0; from < ARRAY_SIZE(sizes); from++)
			for (to = 0; to < ARRAY_SIZE(sizes); to++)
				check_resize(test, pools[i], sizes[from], sizes[to]);
}

static void realloc_moves_into_and_out_of_vmalloc(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	if (VMALLOC_BYTES > SZ_64M)
		kunit_skip(test, "the page allocator serves any size that is safe to try");
	check_resize(test, pool, 100, VMALLOC_BYTES);
	check_resize(test, pool, VMALLOC_BYTES, 100);
}

static void failed_realloc_keeps_the_object(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = SZ_1M);
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		void *p = must_alloc(test, pool, kinds[i]);

		fill(p, kinds[i], i);
		KUNIT_EXPECT_NULL(test, kpool_realloc(pool, p, SZ_2M, GFP_KERNEL));
		KUNIT_EXPECT_NULL(test, kpool_realloc(pool, p, opaque(SIZE_MAX - i), GFP_KERNEL));
		KUNIT_EXPECT_TRUE(test, filled(p, kinds[i], i));
		EXPECT_STAT(test, pool, objects, 1);
		kpool_free_sized(pool, p, kinds[i]);
	}
	EXPECT_STAT(test, pool, failures, 2 * NR_KINDS);
}

static void object_shrinks_in_a_full_pool_and_takes_a_sized_free(struct kunit *test)
{
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		struct kpool *pool = NEW_POOL(test);
		void *p = must_alloc(test, pool, kinds[i]);

		fill(p, kinds[i], i);
		kpool_shrink(pool);
		KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, STAT(pool, bytes_held)), 0);
		p = kpool_realloc(pool, p, 8, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, p);
		KUNIT_EXPECT_TRUE(test, filled(p, 8, i));
		kpool_free_sized(pool, p, 8);
	}
}

static void local_object_shrinks_on_this_node_in_a_full_pool(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .limit = 2 * PAGE_SIZE);
	gfp_t gfp = GFP_KERNEL | __GFP_THISNODE;
	void *p = kpool_alloc(pool, 2 * PAGE_SIZE, gfp), *shrunk;

	KUNIT_ASSERT_NOT_NULL(test, p);
	shrunk = kpool_realloc(pool, p, PAGE_SIZE, gfp);
	KUNIT_EXPECT_PTR_EQ(test, shrunk, p);
	kpool_free(shrunk ?: p);
}

static void gfp_zero_clears_what_an_object_grows_into(struct kunit *test)
{
	static const size_t steps[] = { 60, 57, 64, 300, 270, 320, 5000, 4500, 6000, 30000, 9, 90 };
	struct kpool *pool = NEW_POOL(test);
	size_t size = 0, i;
	void *p = NULL;

	for (i = 0; i < 2 * ARRAY_SIZE(steps); i++) {
		size_t next = steps[i % ARRAY_SIZE(steps)];

		p = kpool_realloc(pool, p, next, GFP_KERNEL | __GFP_ZERO);
		KUNIT_ASSERT_NOT_NULL(test, p);
		if (next > size)
			KUNIT_EXPECT_TRUE_MSG(test, all_bytes(p + size, 0, next - size),
					      "%zu to %zu", size, next);
		size = next;
		memset(p, 0xa5, size);
	}
	kpool_free(p);
}

static void realloc_in_the_wrong_pool_is_misuse(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test), *other = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		void *p = must_alloc(test, pool, kinds[i]);

		KUNIT_EXPECT_NULL(test, kpool_realloc(other, p, 100, GFP_KERNEL));
		expect_misuse(test, other, "wrong pool");
		kpool_free(p);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(realloc_of_nothing_allocates),
	KUNIT_CASE(realloc_to_zero_frees),
	KUNIT_CASE(realloc_keeps_contents_and_alignment_between_any_sizes),
	KUNIT_CASE(realloc_moves_into_and_out_of_vmalloc),
	KUNIT_CASE(failed_realloc_keeps_the_object),
	KUNIT_CASE(object_shrinks_in_a_full_pool_and_takes_a_sized_free),
	KUNIT_CASE(local_object_shrinks_on_this_node_in_a_full_pool),
	KUNIT_CASE(gfp_zero_clears_what_an_object_grows_into),
	KUNIT_CASE(realloc_in_the_wrong_pool_is_misuse),
	{}
};

KPOOL_SUITE(realloc);
