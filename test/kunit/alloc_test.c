// SPDX-License-Identifier: GPL-2.0-only
/* Allocating and freeing: small and large objects, classes, alignment and odd sizes. */
#include "support.h"

static void max_small_divides_small_from_large(struct kunit *test)
{
	static const size_t options[] = { 0, 8, 100, 256, 1000, 131072 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(options); i++) {
		struct kpool *pool = NEW_POOL(test, .max_small = options[i]);
		size_t max_small = options[i] ?: 4096;
		void *small, *large;

		small = must_alloc(test, pool, max_small);
		EXPECT_STAT(test, pool, large_objects, 0);
		large = must_alloc(test, pool, max_small + 1);
		EXPECT_STAT(test, pool, large_objects, 1);
		EXPECT_STAT(test, pool, objects, 2);

		memset(small, 1, max_small);
		memset(large, 2, max_small + 1);
		kpool_free_sized(pool, small, max_small);
		kpool_free_sized(pool, large, max_small + 1);
	}
}

static void classes_step_by_8_up_to_256(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	size_t size;

	for (size = 1; size <= 256; size++) {
		void *p = must_alloc(test, pool, size);

		EXPECT_STAT(test, pool, bytes_in_use, ALIGN(size, 8));
		kpool_free(p);
	}
}

static void larger_classes_waste_at_most_a_quarter(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .max_small = SZ_128K);
	size_t size, rounded;

	for (size = 257; size <= SZ_128K; size = rounded + 1) {
		void *p = must_alloc(test, pool, size);

		rounded = STAT(pool, bytes_in_use);
		kpool_free(p);
		KUNIT_ASSERT_GE(test, rounded, size);
		KUNIT_EXPECT_LE(test, rounded, size + size / 4);
	}
}

static void check_alignment(struct kunit *test, struct kpool *pool, size_t size)
{
	void *objects[3];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(objects); i++) {
		objects[i] = must_alloc(test, pool, size);
		KUNIT_EXPECT_EQ_MSG(test, (unsigned long)objects[i] % promised_alignment(size), 0,
				    "%zu bytes", size);
		memset(objects[i], i, size);
	}
	for (i = 0; i < ARRAY_SIZE(objects); i++) {
		KUNIT_EXPECT_TRUE_MSG(test, all_bytes(objects[i], i, size), "%zu bytes", size);
		kpool_free(objects[i]);
	}
}

static void objects_are_aligned_as_their_size_is(struct kunit *test)
{
	struct kpool *pools[] = {
		NEW_POOL(test), NEW_POOL(test, .max_small = 8), NEW_POOL(test, .flags = KPOOL_DEBUG)
	};
	unsigned int i;
	size_t size;

	for (i = 0; i < ARRAY_SIZE(pools); i++) {
		for (size = 4; size < 320; size += 4)
			check_alignment(test, pools[i], size);
		for (; size < 9000; size += VOLUME(8, 232))
			check_alignment(test, pools[i], size);
	}
}

static void tiny_objects_leave_their_neighbours_alone(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	u8 *objects[64];
	size_t size, i;

	for (size = 1; size < 8; size++) {
		for (i = 0; i < ARRAY_SIZE(objects); i++)
			objects[i] = memset(must_alloc(test, pool, size), i, size);
		for (i = 0; i < ARRAY_SIZE(objects); i += 2)
			kpool_free(objects[i]);
		for (i = 0; i < ARRAY_SIZE(objects); i += 2)
			objects[i] = memset(must_alloc(test, pool, size), i, size);
		for (i = 0; i < ARRAY_SIZE(objects); i++) {
			KUNIT_EXPECT_TRUE(test, all_bytes(objects[i], i, size));
			kpool_free(objects[i]);
		}
	}
}

static void freed_object_is_used_again(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;
	u64 held;

	kpool_free(must_alloc(test, pool, 56));
	held = STAT(pool, bytes_held);
	for (i = 0; i < 1000; i++) {
		kpool_free(must_alloc(test, pool, 56));
		kpool_free_sized(pool, must_alloc(test, pool, 56), 56);
	}
	EXPECT_STAT(test, pool, bytes_peak, held);
}

static void refill_takes_a_batch(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};
	u64 held;

	hoard_add(&hoard, pool, 1024, 1);
	held = STAT(pool, bytes_held);
	KUNIT_EXPECT_EQ(test, hoard_add(&hoard, pool, 1024, 19), 19);
	EXPECT_STAT(test, pool, bytes_held, held);
	hoard_free(&hoard, SIZE_MAX);
}

static void partial_refill_serves_the_request(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};
	u64 blocks, block_bytes;
	void *ballast;

	kpool_free(must_alloc(test, pool, 1024));
	blocks = STAT(pool, blocks);
	if (blocks < 3)
		kunit_skip(test, "a batch takes too few blocks of this page size");
	block_bytes = div64_u64(STAT(pool, bytes_held), blocks);
	kpool_shrink(pool);

	/* A low limit would make the batch itself smaller. */
	ballast = must_alloc(test, pool, SZ_8M);
	KUNIT_EXPECT_EQ(test, kpool_set_limit(pool, STAT(pool, bytes_held) + 2 * block_bytes), 0);
	KUNIT_EXPECT_EQ(test, hoard_add(&hoard, pool, 1024, 1), 1);
	EXPECT_STAT(test, pool, blocks, 1 + 2);
	EXPECT_STAT(test, pool, large_objects, 1);
	EXPECT_STAT(test, pool, failures, 0);

	hoard_add(&hoard, pool, 1024, 100);
	KUNIT_EXPECT_EQ(test, hoard.count, 2 * PAGE_SIZE / 1024);
	hoard_free(&hoard, SIZE_MAX);
	kpool_free(ballast);
}

static void size_zero_gives_zero_size_ptr(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KUNIT_EXPECT_PTR_EQ(test, kpool_alloc(pool, opaque(0), GFP_KERNEL), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, kpool_zalloc(pool, opaque(0), GFP_KERNEL), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, kpool_alloc_array(pool, opaque(0), 8, GFP_KERNEL), ZERO_SIZE_PTR);
	KUNIT_EXPECT_PTR_EQ(test, kpool_alloc_array(pool, 8, opaque(0), GFP_KERNEL), ZERO_SIZE_PTR);
	EXPECT_STAT(test, pool, bytes_peak, 0);
	EXPECT_STAT(test, pool, failures, 0);
}

static void every_free_accepts_null_and_zero_size_ptr(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	u64 errors = STAT(kpool_default, errors);
	void *nothing[] = { NULL, ZERO_SIZE_PTR };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(nothing); i++) {
		kpool_free(nothing[i]);
		kpool_free_sized(pool, nothing[i], 0);
		kpool_free_sized(pool, nothing[i], 64);
	}
	kpool_free_bulk(ARRAY_SIZE(nothing), nothing);
	EXPECT_STAT(test, kpool_default, errors, errors);
}

static void huge_sizes_give_null_at_once(struct kunit *test)
{
	struct kpool *pools[] = { NEW_POOL(test), NEW_POOL(test, .flags = KPOOL_DEBUG) };
	unsigned int i, k;

	for (i = 0; i < ARRAY_SIZE(pools); i++) {
		for (k = 0; k < 200; k++) {
			KUNIT_EXPECT_NULL(test, kpool_alloc(pools[i], opaque(SIZE_MAX - k),
							    GFP_KERNEL));
			KUNIT_EXPECT_NULL(test, kpool_zalloc(pools[i], opaque(INT_MAX + 1UL + k),
							     GFP_KERNEL | __GFP_NOFAIL));
		}
		EXPECT_STAT(test, pools[i], bytes_peak, 0);
		EXPECT_STAT(test, pools[i], failures, 400);
	}
}

static void overflowing_array_gives_null(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *p;

	/* These products wrap to 0 and to 16. */
	KUNIT_EXPECT_NULL(test, kpool_alloc_array(pool, opaque(SIZE_MAX / 2 + 1), 2, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test, kpool_alloc_array(pool, 16, opaque(SIZE_MAX / 16 + 2), GFP_KERNEL));

	p = kpool_alloc_array(pool, 10, 24, GFP_KERNEL);
	EXPECT_STAT(test, pool, bytes_in_use, 240);
	kpool_free(p);
}

static void object_beyond_the_page_allocator_comes_from_vmalloc(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	u8 *p;

	if (VMALLOC_BYTES > SZ_64M)
		kunit_skip(test, "the page allocator serves any size that is safe to try");
	p = must_alloc(test, pool, VMALLOC_BYTES);
	KUNIT_EXPECT_TRUE(test, is_vmalloc_addr(p));
	memset(p, 1, VMALLOC_BYTES);
	EXPECT_STAT(test, pool, bytes_held, VMALLOC_BYTES);
	kpool_free(p);
	EXPECT_STAT(test, pool, bytes_held, 0);
}

static void sized_free_takes_every_kind_of_object(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;
	void *small;

	for (i = 0; i < NR_KINDS; i++) {
		kpool_free_sized(pool, must_alloc(test, pool, kinds[i]), kinds[i]);
		EXPECT_STAT(test, pool, objects, 0);
	}

	/* An object of a small size with a block of its own, beside one that did not. */
	small = must_alloc(test, pool, 40);
	kpool_free_sized(pool, kpool_alloc(pool, 40, GFP_KERNEL_ACCOUNT), 40);
	EXPECT_STAT(test, pool, large_objects, 0);
	kpool_free_sized(pool, small, 40);
}

static void free_finds_the_pool_by_itself(struct kunit *test)
{
	struct kpool *one = NEW_POOL(test), *other = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++) {
		void *p = must_alloc(test, one, kinds[i]), *q = must_alloc(test, other, kinds[i]);

		kpool_free(p);
		EXPECT_STAT(test, one, objects, 0);
		EXPECT_STAT(test, other, objects, 1);
		kpool_free(q);
	}
}

static void statistics_follow_small_and_large_objects(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	void *large = must_alloc(test, pool, 3 * PAGE_SIZE - 100);
	struct kpool_stats stats;
	struct hoard hoard = {};

	EXPECT_STAT(test, pool, blocks, 1);
	EXPECT_STAT(test, pool, bytes_held, 3 * PAGE_SIZE);
	hoard_add(&hoard, pool, 20, 1000);

	kpool_get_stats(pool, &stats);
	KUNIT_EXPECT_EQ(test, stats.objects, 1001);
	KUNIT_EXPECT_EQ(test, stats.large_objects, 1);
	KUNIT_EXPECT_EQ(test, stats.large_bytes, 3 * PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, stats.bytes_in_use, 3 * PAGE_SIZE + 1000 * 24);
	KUNIT_EXPECT_GE(test, stats.bytes_held, stats.bytes_in_use);
	KUNIT_EXPECT_EQ(test, stats.bytes_peak, stats.bytes_held);

	hoard_free(&hoard, SIZE_MAX);
	kpool_free(large);
	kpool_shrink(pool);
	EXPECT_STAT(test, pool, bytes_peak, stats.bytes_peak);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(max_small_divides_small_from_large),
	KUNIT_CASE(classes_step_by_8_up_to_256),
	KUNIT_CASE(larger_classes_waste_at_most_a_quarter),
	KUNIT_CASE(objects_are_aligned_as_their_size_is),
	KUNIT_CASE(tiny_objects_leave_their_neighbours_alone),
	KUNIT_CASE(freed_object_is_used_again),
	KUNIT_CASE(refill_takes_a_batch),
	KUNIT_CASE(partial_refill_serves_the_request),
	KUNIT_CASE(size_zero_gives_zero_size_ptr),
	KUNIT_CASE(every_free_accepts_null_and_zero_size_ptr),
	KUNIT_CASE(huge_sizes_give_null_at_once),
	KUNIT_CASE(overflowing_array_gives_null),
	KUNIT_CASE(object_beyond_the_page_allocator_comes_from_vmalloc),
	KUNIT_CASE(sized_free_takes_every_kind_of_object),
	KUNIT_CASE(free_finds_the_pool_by_itself),
	KUNIT_CASE(statistics_follow_small_and_large_objects),
	{}
};

KPOOL_SUITE(alloc);
