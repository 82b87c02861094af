// SPDX-License-Identifier: GPL-2.0-only
/* kpool_owns() is exact, and kpool_free_any() gives each object back to whoever made it. */
#include <linux/sort.h>
#include <linux/vmalloc.h>

#include "objects.h"

/* What lies before an object that kpool keeps in kmalloc memory. */
#define HEADER		16
#define NEIGHBOURS	96

static void null_and_zero_size_are_nobodys(struct kunit *test)
{
	u64 strays = STAT(kpool_default, errors);

	KUNIT_EXPECT_FALSE(test, kpool_owns(NULL));
	KUNIT_EXPECT_FALSE(test, kpool_owns(ZERO_SIZE_PTR));
	kpool_free_any(NULL);
	kpool_free_any(ZERO_SIZE_PTR);
	EXPECT_STAT(test, kpool_default, errors, strays);
}

static void check_own(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	void *p = must_make(test, pool, kind);

	KUNIT_ASSERT_TRUE_MSG(test, kpool_owns(p), "%s", kind->name);
	move_to(nth_cpu(1));
	KUNIT_ASSERT_TRUE_MSG(test, kpool_owns(p), "%s", kind->name);
	kpool_free_any(p);
	move_to(nth_cpu(0));
	KUNIT_EXPECT_EQ_MSG(test, STAT(pool, objects), 0, "%s", kind->name);
}

static void every_kind_of_object_is_owned_and_freed(struct kunit *test)
{
	for_all_objects(test, check_own);
}

static void check_caches(struct kunit *test, struct kpool *pool)
{
	unsigned int i;

	for (i = 0; i < 2 * NR_CACHE_KINDS; i++) {
		struct kpool_cache *cache = new_cache(test, pool, MARK_SIZE, &cache_kinds[i / 2]);
		void *p = must_take(test, cache, i % 2 ? GFP_KERNEL_ACCOUNT : GFP_KERNEL);

		KUNIT_ASSERT_TRUE(test, kpool_owns(p));
		kpool_free_any(p);
		EXPECT_STAT(test, pool, objects, 0);
	}
}

static void object_of_every_kind_of_cache_is_owned_and_freed(struct kunit *test)
{
	in_both_pools(test, check_caches);
}

static void object_that_outlives_its_pool_is_still_owned(struct kunit *test)
{
	unsigned int debug, i;
	void *objects[NR_KINDS];

	for (debug = 0; debug < 2; debug++) {
		struct kpool_options options = { .flags = debug ? KPOOL_DEBUG : 0 };
		struct kpool *pool = kpool_create("kunit-outlived", &options);

		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pool);
		for (i = 0; i < NR_KINDS; i++)
			objects[i] = must_alloc(test, pool, kinds[i]);
		kpool_destroy(pool);
		for (i = 0; i < NR_KINDS; i++) {
			KUNIT_ASSERT_TRUE(test, kpool_owns(objects[i]));
			kpool_free_any(objects[i]);
		}
	}
}

/* A live object that has a header, and a copy of that. */
struct model {
	void *object;
	u8 header[HEADER];
};

static struct model new_model(struct kunit *test, struct kpool *pool)
{
	struct model model = { kpool_alloc(pool, 40, GFP_KERNEL_ACCOUNT) };
	unsigned int i;

	KUNIT_ASSERT_NOT_NULL(test, model.object);
	for (i = 0; i < HEADER; i++)
		model.header[i] = peek(opaque_ptr(model.object) - HEADER + i);
	return model;
}

/*
 * Copy the model's header to just before @p. Its seal is a hash of the object's
 * address XOR its first word, so with @reseal the copy's is as good as the model's.
 */
static void forge(void *p, const struct model *model, bool reseal)
{
	unsigned long *header = opaque_ptr(p - HEADER);

	memcpy(header, model->header, HEADER);
	if (reseal)
		*header ^= (unsigned long)model->object ^ (unsigned long)p;
}

static void fill_with_headers(void *p, size_t size, const struct model *model)
{
	size_t end;

	for (end = HEADER; end <= size; end += HEADER)
		forge(p + end, model, true);
}

/* A false claim is counted, and not acted on: it would free through a forged header. */
static bool claimed_at_free(void *p)
{
	bool claimed = kpool_owns(p);

	if (claimed)
		kvfree(p);
	else
		kpool_free_any(p);
	return claimed;
}

static int by_address(const void *a, const void *b)
{
	return *(void *const *)a < *(void *const *)b ? -1 : 1;
}

/* NEIGHBOURS objects of kmalloc's, in order of address. */
static void **kmalloc_neighbours(struct kunit *test, size_t size)
{
	void **objects = scratch(test, NEIGHBOURS * sizeof(*objects));
	unsigned int i;

	for (i = 0; i < NEIGHBOURS; i++) {
		objects[i] = kmalloc(size, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, objects[i]);
	}
	sort(objects, NEIGHBOURS, sizeof(*objects), by_address, NULL);
	return objects;
}

/* Whether the bytes where the @i-th would have a header all belong to those before it. */
static bool can_forge(void **objects, unsigned int i, size_t size)
{
	unsigned int before = DIV_ROUND_UP(HEADER, size);

	return i >= before && objects[i - before] + before * size == objects[i];
}

static void kmalloc_object_behind_a_forged_header_is_not_owned(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct model model = new_model(test, pool);
	u64 strays = STAT(kpool_default, errors);
	unsigned int forged = 0, claimed, i, reseal;
	size_t size = 0;

	while ((size = kmalloc_size_roundup(size + 1)) <= 4 * PAGE_SIZE) {
		void **objects = kmalloc_neighbours(test, size);

		for (i = 0; i < NEIGHBOURS; i++)
			fill_with_headers(objects[i], min_t(size_t, size, SZ_1K), &model);
		/* Last first, so that each is freed while its neighbour holds the forgery. */
		for (claimed = 0; i--;) {
			for (reseal = 0; reseal < 2 && can_forge(objects, i, size); reseal++) {
				forge(objects[i], &model, reseal);
				claimed += kpool_owns(objects[i]);
				forged++;
			}
			claimed += claimed_at_free(objects[i]);
		}
		KUNIT_EXPECT_EQ_MSG(test, claimed, 0, "%zu bytes", size);
	}
	EXPECT_STAT(test, kpool_default, errors, strays);
	EXPECT_STAT(test, pool, objects, 1);
	kpool_free(model.object);
	if (!forged)
		kunit_skip(test, "red zones keep kmalloc's objects apart");
}

/* This needs no neighbour, so it also runs where kmalloc has red zones. */
static void no_value_of_a_seal_makes_a_header_pass(struct kunit *test)
{
	struct model model = new_model(test, NEW_POOL(test));
	u16 *p = scratch(test, 64) + HEADER;
	unsigned int seal, claimed = 0;

	forge(p, &model, false);
	for (seal = 0; seal <= U16_MAX; seal++) {
		p[-1] = seal;
		claimed += kpool_owns(p);
	}
	KUNIT_EXPECT_EQ(test, claimed, 0);
	kpool_free(model.object);
}

static void large_kernel_object_full_of_headers_is_not_owned(struct kunit *test)
{
	static const size_t sizes[] = { 1, PAGE_SIZE, 2 * PAGE_SIZE + 1, 16 * PAGE_SIZE };
	struct model model = new_model(test, NEW_POOL(test));
	void *guarded = must_alloc(test, NEW_POOL(test, .flags = KPOOL_DEBUG), 40);
	u64 strays = STAT(kpool_default, errors);
	unsigned int i;

	for (i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		size_t size = sizes[i / 2];
		void *p = i % 2 ? vmalloc(size) : kmalloc(size, GFP_KERNEL);

		KUNIT_ASSERT_NOT_NULL(test, p);
		fill_with_headers(p, size, &model);
		KUNIT_EXPECT_FALSE_MSG(test, claimed_at_free(p), "%zu bytes", size);
		if (i % 2)
			KUNIT_EXPECT_NULL(test, vmalloc_to_page(p));
	}
	EXPECT_STAT(test, kpool_default, errors, strays);
	kpool_free(guarded);
	kpool_free(model.object);
}

static void check_reuse(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	unsigned int i, n = kind->size > SZ_512K ? 1 : 16;
	void *objects[16];

	for (i = 0; i < n; i++)
		objects[i] = must_make(test, pool, kind);
	kpool_free_bulk(n, objects);
	kpool_shrink(pool);
	for (i = 0; i < n; i++)
		objects[i] = kvmalloc(kind->size, GFP_KERNEL);
	for (i = 0; i < n; i++)
		KUNIT_EXPECT_FALSE_MSG(test, claimed_at_free(objects[i]), "%s", kind->name);
}

static void memory_that_went_back_to_the_kernel_is_not_owned(struct kunit *test)
{
	for_all_objects(test, check_reuse);
}

/* Accounted objects, each of which takes a slot in an index that starts with 1,024. */
struct crowd {
	struct kpool *pool;
	gfp_t gfp;
	unsigned int each;
	struct hoard hoards[RACERS];
};

static void gather(void *data, unsigned int id)
{
	struct crowd *crowd = data;
	struct hoard *hoard = &crowd->hoards[id];

	while (hoard->count < crowd->each) {
		void *object = kpool_alloc(crowd->pool, 24, crowd->gfp | __GFP_ACCOUNT);

		if (!object)
			break;
		hoard_push(hoard, object);
		cond_resched();
	}
}

/* The index never shrinks, so each case needs more objects than the one before to grow it. */
static void check_crowd(struct kunit *test, unsigned int n, gfp_t gfp, bool racing)
{
	struct crowd crowd = { .pool = NEW_POOL(test), .gfp = gfp, .each = n / RACERS };
	unsigned int id, owned = 0;
	void **object;

	if (racing)
		race(test, gather, &crowd);
	for (id = 0; id < RACERS; id++)
		gather(&crowd, id);
	EXPECT_STAT(test, crowd.pool, objects, n);
	KUNIT_EXPECT_LE(test, STAT(crowd.pool, bytes_held), n * 128);

	for (id = 0; id < RACERS; id++) {
		for (object = crowd.hoards[id].head; object; object = *object)
			owned += kpool_owns(object);
		hoard_free(&crowd.hoards[id], SIZE_MAX);
		cond_resched();
	}
	KUNIT_EXPECT_EQ(test, owned, n);
}

static void many_atomic_accounted_objects_are_all_owned(struct kunit *test)
{
	check_crowd(test, VOLUME(20000, 5000), GFP_ATOMIC, false);
}

static void many_accounted_objects_are_all_owned(struct kunit *test)
{
	check_crowd(test, VOLUME(40000, 10000), GFP_KERNEL, false);
}

static void many_accounted_objects_of_racing_threads_are_all_owned(struct kunit *test)
{
	check_crowd(test, VOLUME(160000, 20000), GFP_KERNEL, true);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(null_and_zero_size_are_nobodys),
	KUNIT_CASE(every_kind_of_object_is_owned_and_freed),
	KUNIT_CASE(object_of_every_kind_of_cache_is_owned_and_freed),
	KUNIT_CASE(object_that_outlives_its_pool_is_still_owned),
	KUNIT_CASE(kmalloc_object_behind_a_forged_header_is_not_owned),
	KUNIT_CASE(no_value_of_a_seal_makes_a_header_pass),
	KUNIT_CASE(large_kernel_object_full_of_headers_is_not_owned),
	KUNIT_CASE(memory_that_went_back_to_the_kernel_is_not_owned),
	KUNIT_CASE(many_atomic_accounted_objects_are_all_owned),
	KUNIT_CASE(many_accounted_objects_are_all_owned),
	KUNIT_CASE(many_accounted_objects_of_racing_threads_are_all_owned),
	{}
};

KPOOL_SUITE(owns);
