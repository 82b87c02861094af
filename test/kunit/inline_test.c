// SPDX-License-Identifier: GPL-2.0-only
/* Calls with a constant size and constant flags, which may be served inline, keep every rule. */
#include "support.h"

/* Alternate between the inline calls and the functions, which must agree on the class. */
static __always_inline void check_size(struct kunit *test, struct kpool *pool, const size_t size)
{
	void *first = memset(must_alloc(test, pool, size), 0xa5, size), *p;
	u64 in_use = STAT(pool, bytes_in_use);

	kpool_free_sized(pool, first, size);
	p = opaque_ptr(kpool_zalloc(pool, size, GFP_KERNEL));
	KUNIT_EXPECT_TRUE(test, p == first && all_bytes(p, 0, size));
	EXPECT_STAT(test, pool, bytes_in_use, in_use);

	kpool_free(memset(p, 0xa5, size));
	p = opaque_ptr(kpool_alloc(pool, size, GFP_KERNEL));
	KUNIT_EXPECT_TRUE(test, p == first && (!want_init_on_alloc(0) || all_bytes(p, 0, size)));
	kpool_free(p);
}

static void constant_sizes_share_the_lists_and_are_cleared(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	need_inline_calls(test);
	check_size(test, pool, 1);
	check_size(test, pool, 9);
	check_size(test, pool, 128);
	check_size(test, pool, 129);
}

/* An inline allocation ignores max_small. With that at 0, the function would avoid the class. */
static void constant_size_is_served_from_its_class_without_a_call(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct __kpool_head *head = (struct __kpool_head *)pool;
	size_t max_small = head->max_small;
	void *first, *p;

	need_inline_calls(test);
	first = must_alloc(test, pool, 64);
	EXPECT_STAT(test, pool, large_objects, 0);
	kpool_free(first);

	WRITE_ONCE(head->max_small, 0);
	p = opaque_ptr(kpool_alloc(pool, 64, GFP_KERNEL));
	WRITE_ONCE(head->max_small, max_small);
	KUNIT_EXPECT_PTR_EQ(test, p, first);
	kpool_free(p);
}

static void constant_size_above_max_small_is_large(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .max_small = 60);
	void *p;

	need_inline_calls(test);
	kpool_free(must_alloc(test, pool, 60));
	p = kpool_alloc(pool, 64, GFP_KERNEL);
	EXPECT_STAT(test, pool, large_objects, 1);
	kpool_free_sized(pool, p, 64);
	EXPECT_STAT(test, pool, large_objects, 0);
}

static void constant_flags_that_no_cache_can_meet_are_honoured(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *p;

	need_inline_calls(test);
	kpool_free(must_alloc(test, pool, 64));
	p = kpool_alloc(pool, 64, GFP_KERNEL_ACCOUNT);
	EXPECT_STAT(test, pool, large_objects, 1);
	kpool_free_sized(pool, p, 64);
	EXPECT_STAT(test, pool, large_objects, 0);

	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 64, GFP_KERNEL | __GFP_DMA32));
	expect_misuse(test, pool, "DMA32");
}

static void arguments_are_evaluated_once(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	u8 seen[6] = {};
	void *p;

	need_inline_calls(test);
	p = kpool_alloc((seen[0]++, pool), (seen[1]++, 64), (seen[2]++, GFP_KERNEL));
	kpool_free_sized((seen[3]++, pool), (seen[4]++, p), (seen[5]++, 64));
	KUNIT_EXPECT_TRUE(test, all_bytes(seen, 1, sizeof(seen)));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(constant_sizes_share_the_lists_and_are_cleared),
	KUNIT_CASE(constant_size_is_served_from_its_class_without_a_call),
	KUNIT_CASE(constant_size_above_max_small_is_large),
	KUNIT_CASE(constant_flags_that_no_cache_can_meet_are_honoured),
	KUNIT_CASE(arguments_are_evaluated_once),
	{}
};

KPOOL_SUITE(inline);
