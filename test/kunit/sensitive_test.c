// SPDX-License-Identifier: GPL-2.0-only
/* kpool_free_sensitive() leaves nothing of an object in the memory that it had. */
#include <linux/highmem.h>

#include "objects.h"

#define SECRET	0xa7

/* Whether four bytes in a row are the secret's. Fewer may be part of a free list's link. */
static bool has_secret(const void *p, size_t size)
{
	unsigned int run = 0;

	while (size-- && run < 4)
		run = peek(p++) == SECRET ? run + 1 : 0;
	return run == 4;
}

/* Free @p, and look at what was its first @size bytes, by a mapping that outlasts the free. */
static bool leaves_secret(void *p, size_t size)
{
	struct page *ends[] = { page_of(p), page_of(p + size - 1) };
	size_t first = min_t(size_t, size, PAGE_SIZE - offset_in_page(p));
	bool mapped = is_vmalloc_addr(p), found;
	void *page;

	kpool_free_sensitive(p);
	if (!mapped)
		return has_secret(opaque_ptr(p), size);

	page = kmap_local_page(ends[0]);
	found = has_secret(page + offset_in_page(p), first);
	kunmap_local(page);
	page = kmap_local_page(ends[1]);
	found |= has_secret(page, offset_in_page(p + size - 1) + 1);
	kunmap_local(page);
	return found;
}

static void check_kind(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	void *p = memset(must_make(test, pool, kind), SECRET, kind->size);

	KUNIT_EXPECT_FALSE_MSG(test, leaves_secret(p, kind->size), "%s", kind->name);
	EXPECT_STAT(test, pool, objects, 0);
}

static void every_kind_of_object_is_cleared_and_freed(struct kunit *test)
{
	for_all_objects(test, check_kind);
}

static void bytes_that_a_realloc_cut_off_are_cleared_too(struct kunit *test)
{
	static const size_t sizes[] = { 1000, 5000, 5 * PAGE_SIZE - 24 };
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		void *p = memset(must_alloc(test, pool, sizes[i]), SECRET, sizes[i]);
		void *cut = kpool_realloc(pool, opaque_ptr(p), sizes[i] - 16, GFP_KERNEL);

		KUNIT_ASSERT_PTR_EQ(test, cut, p);
		KUNIT_EXPECT_FALSE_MSG(test, leaves_secret(p, sizes[i]), "%zu bytes", sizes[i]);
	}
}

static void check_neighbours(struct kunit *test, struct kpool *pool)
{
	void *objects[24];
	unsigned int i;
	size_t size;

	for (size = 1; size < 300; size += 23) {
		struct kpool_cache *cache = NEW_CACHE(test, pool, size);

		for (i = 0; i < ARRAY_SIZE(objects); i++) {
			gfp_t gfp = i % 12 < 6 ? GFP_KERNEL : GFP_KERNEL_ACCOUNT;

			objects[i] = i < 12 ? kpool_alloc(pool, size, gfp) :
					      kpool_cache_alloc(cache, gfp);
			KUNIT_ASSERT_NOT_NULL(test, objects[i]);
			fill(objects[i], size, 1);
		}
		for (i = 0; i < ARRAY_SIZE(objects); i += 2)
			kpool_free_sensitive(objects[i]);
		for (i = 1; i < ARRAY_SIZE(objects); i += 2) {
			KUNIT_EXPECT_TRUE_MSG(test, filled(objects[i], size, 1), "%zu bytes", size);
			kpool_free_sensitive(objects[i]);
		}
	}
}

static void neighbours_keep_their_bytes(struct kunit *test)
{
	in_both_pools(test, check_neighbours);
}

static void null_and_zero_size_are_ignored(struct kunit *test)
{
	u64 strays = STAT(kpool_default, errors);

	kpool_free_sensitive(NULL);
	kpool_free_sensitive(ZERO_SIZE_PTR);
	EXPECT_STAT(test, kpool_default, errors, strays);
}

static void check_kept(struct kunit *test, struct kpool *pool)
{
	unsigned int i;

	for (i = 2; i < 2 * NR_CACHE_KINDS; i++) {
		struct kpool_cache *cache = new_cache(test, pool, MARK_SIZE, &cache_kinds[i / 2]);
		void *p = must_take(test, cache, i % 2 ? GFP_KERNEL_ACCOUNT : GFP_KERNEL);
		bool kept = true;

		fill(p, MARK_SIZE, MARK_SEED);
		rcu_read_lock();
		kpool_free_sensitive(p);
		if (cache_kinds[i / 2].flags & KPOOL_TYPESAFE_BY_RCU)
			kept = filled(p, MARK_SIZE, MARK_SEED);
		rcu_read_unlock();
		KUNIT_EXPECT_TRUE(test, kept);
		expect_misuse(test, pool, "must keep its bytes");
		EXPECT_STAT(test, pool, objects, 0);

		p = must_take(test, cache, GFP_KERNEL);
		if (cache_kinds[i / 2].ctor)
			KUNIT_EXPECT_TRUE(test, filled(p, MARK_SIZE, MARK_SEED));
		kpool_free(p);
	}
}

static void object_that_must_keep_its_bytes_is_reported_and_only_freed(struct kunit *test)
{
	in_both_pools(test, check_kept);
}

static void kmalloc_memory_is_reported_and_left_alone(struct kunit *test)
{
	u64 strays = STAT(kpool_default, errors);
	void *p = scratch(test, 64);

	fill(p, 64, 1);
	kpool_free_sensitive(p);
	EXPECT_STAT(test, kpool_default, errors, strays + 1);
	KUNIT_EXPECT_TRUE(test, filled(p, 64, 1));
}

static void check_twice(struct kunit *test, struct kpool *pool)
{
	void *p = must_alloc(test, pool, 64);

	kpool_free_sensitive(p);
	kpool_free_sensitive(p);
	expect_misuse(test, pool, "double free");
}

static void immediate_double_free_is_reported_and_ignored(struct kunit *test)
{
	in_both_pools(test, check_twice);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_kind_of_object_is_cleared_and_freed),
	KUNIT_CASE(bytes_that_a_realloc_cut_off_are_cleared_too),
	KUNIT_CASE(neighbours_keep_their_bytes),
	KUNIT_CASE(null_and_zero_size_are_ignored),
	KUNIT_CASE(object_that_must_keep_its_bytes_is_reported_and_only_freed),
	KUNIT_CASE(kmalloc_memory_is_reported_and_left_alone),
	KUNIT_CASE(immediate_double_free_is_reported_and_ignored),
	{}
};

KPOOL_SUITE(sensitive);
