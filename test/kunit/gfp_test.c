// SPDX-License-Identifier: GPL-2.0-only
/* Flags, and the contexts that may allocate and free. */
#include "../cgroup.h"
#include "support.h"

static void account_and_thisnode_bypass_every_cache(struct kunit *test)
{
	static const gfp_t flags[] = { __GFP_ACCOUNT, __GFP_THISNODE };
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;
	u64 held;

	kpool_free(must_alloc(test, pool, 64));
	held = STAT(pool, bytes_held);
	for (i = 0; i < ARRAY_SIZE(flags); i++) {
		void *p = kpool_alloc(pool, 64, GFP_KERNEL | flags[i]);

		EXPECT_STAT(test, pool, large_objects, 1);
		KUNIT_EXPECT_EQ(test, (unsigned long)opaque_ptr(p) % 64, 0);
		kpool_free(p);
		EXPECT_STAT(test, pool, bytes_held, held);
	}
}

/* Each way to allocate, with __GFP_ACCOUNT, leaves @pool with no block that has one object. */
static void check_account_is_cached(struct kunit *test, struct kpool *pool)
{
	struct kpool_cache *cache = kpool_cache_create(pool, "billed", 40, NULL);
	void *objects[6] = {};

	if (!IS_ENABLED(CONFIG_MEMCG))
		kunit_skip(test, "needs memory cgroups");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, cache);
	objects[0] = kpool_alloc(pool, 64, GFP_KERNEL_ACCOUNT);
	objects[1] = kpool_alloc(pool, opaque(1000), GFP_KERNEL_ACCOUNT);
	objects[2] = kpool_realloc(pool, must_alloc(test, pool, 8), 200, GFP_KERNEL_ACCOUNT);
	objects[3] = kpool_cache_alloc(cache, GFP_KERNEL_ACCOUNT);
	KUNIT_EXPECT_TRUE(test, kpool_alloc_bulk(pool, 24, GFP_KERNEL_ACCOUNT, 2, objects + 4));
	EXPECT_STAT(test, pool, objects, ARRAY_SIZE(objects));
	EXPECT_STAT(test, pool, large_objects, 0);
	kpool_free_bulk(ARRAY_SIZE(objects), objects);
}

static void account_changes_nothing_in_a_billed_pool(struct kunit *test)
{
	check_account_is_cached(test, NEW_POOL(test, .flags = KPOOL_ACCOUNT));
}

static void account_changes_nothing_for_a_task_in_the_root_cgroup(struct kunit *test)
{
	void **objects = scratch(test, 2500 * sizeof(*objects));
	struct kpool *pool = NEW_POOL(test, .limit = SZ_1M);

	bill_root_cgroup(false);
	check_account_is_cached(test, pool);
	/* These would not fit if each had a block of its own. */
	KUNIT_ASSERT_TRUE(test, kpool_alloc_bulk(pool, 256, GFP_KERNEL_ACCOUNT, 2500, objects));
	kpool_free_bulk(2500, objects);
}

static void zone_flags_are_misuse(struct kunit *test)
{
	static const gfp_t zones[] = { __GFP_DMA, __GFP_DMA32, __GFP_HIGHMEM, __GFP_MOVABLE };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(zones); i++) {
		struct kpool *pool = NEW_POOL(test);
		gfp_t gfp = GFP_KERNEL | zones[i];
		void *p = must_alloc(test, pool, 64), *out[2];

		KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 64, gfp));
		expect_misuse(test, pool, "DMA");
		KUNIT_EXPECT_NULL(test, kpool_alloc(pool, SZ_64K, gfp));
		KUNIT_EXPECT_NULL(test, kpool_realloc(pool, p, 60, gfp));
		KUNIT_EXPECT_FALSE(test, kpool_alloc_bulk(pool, 64, gfp, 2, out));
		expect_errors(test, pool, 3);
		forget_log(test);
		kpool_free(p);
	}
}

static void misuse_is_always_counted_but_logged_at_a_limited_rate(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < 200; i++)
		KUNIT_EXPECT_NULL(test, kpool_alloc(pool, 64, GFP_KERNEL | __GFP_DMA));
	expect_errors(test, pool, 200);
	KUNIT_EXPECT_GE(test, logged(test, "kpool: kunit*DMA"), 1);
	KUNIT_EXPECT_LT(test, logged(test, "kpool: kunit*DMA"), 200);
}

static void vmalloc_needs_blocking_and_any_node(struct kunit *test)
{
	static const gfp_t flags[] = { GFP_ATOMIC, GFP_NOWAIT, GFP_KERNEL | __GFP_THISNODE };
	struct kpool *pool = NEW_POOL(test);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(flags); i++)
		KUNIT_EXPECT_NULL(test, kpool_alloc(pool, VMALLOC_BYTES, flags[i] | __GFP_NOWARN));
	EXPECT_STAT(test, pool, failures, ARRAY_SIZE(flags));
	EXPECT_STAT(test, pool, bytes_peak, 0);
}

static void nowarn_keeps_a_failure_out_of_the_log(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);

	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, VMALLOC_BYTES, GFP_ATOMIC | __GFP_NOWARN));
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: kunit"), 0);
	KUNIT_EXPECT_NULL(test, kpool_alloc(pool, VMALLOC_BYTES, GFP_ATOMIC));
	KUNIT_EXPECT_EQ(test, logged(test, "kpool: kunit*no memory"), 1);
}

static void every_level_of_reclaim_is_served(struct kunit *test)
{
	static const gfp_t flags[] = {
		GFP_NOFS, GFP_NOIO, GFP_NOWAIT, GFP_ATOMIC, GFP_USER, GFP_KERNEL | __GFP_NORETRY,
		GFP_KERNEL | __GFP_RETRY_MAYFAIL, GFP_KERNEL | __GFP_NOFAIL,
		GFP_NOFS | __GFP_NOFAIL, GFP_KERNEL | __GFP_RECLAIMABLE,
		GFP_KERNEL | __GFP_COMP, GFP_ATOMIC | __GFP_MEMALLOC,
	};
	struct kpool *pool = NEW_POOL(test);
	unsigned int i, k;

	for (i = 0; i < ARRAY_SIZE(flags); i++) {
		for (k = 0; k < NR_KINDS; k++) {
			void *p = kpool_alloc(pool, kinds[k], flags[i]);

			KUNIT_ASSERT_NOT_NULL_MSG(test, p, "%zu bytes, %pGg", kinds[k], &flags[i]);
			memset(p, 1, kinds[k]);
			kpool_free(p);
		}
		kpool_shrink(pool);
	}
}

struct handover {
	struct kpool *pool;
	void *objects[NR_KINDS];
};

static void allocate_all(void *data)
{
	struct handover *handover = data;
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++)
		handover->objects[i] = kpool_alloc(handover->pool, kinds[i], GFP_ATOMIC);
}

static void free_all(void *data)
{
	struct handover *handover = data;
	unsigned int i;

	for (i = 0; i < NR_KINDS; i++)
		kpool_free(handover->objects[i]);
}

static void hand_over(struct kunit *test, struct kpool *pool)
{
	struct handover handover = { .pool = pool };
	enum context from, to;

	for (from = 0; from < NR_CONTEXTS; from++) {
		for (to = 0; to < NR_CONTEXTS; to++) {
			move_to(nth_cpu(0));
			run_in(from, allocate_all, &handover);
			EXPECT_STAT(test, pool, objects, NR_KINDS);
			move_to(nth_cpu(from + to));
			run_in(to, free_all, &handover);
			EXPECT_STAT(test, pool, objects, 0);
			kpool_shrink(pool);
		}
	}
}

static void any_context_frees_what_any_other_allocated(struct kunit *test)
{
	hand_over(test, NEW_POOL(test));
	hand_over(test, NEW_POOL(test, .flags = KPOOL_DEBUG));
}

static void free_one(void *object)
{
	kpool_free(object);
}

static void vmalloc_object_is_freed_in_any_context(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	enum context context;

	if (VMALLOC_BYTES > SZ_64M)
		kunit_skip(test, "the page allocator serves any size that is safe to try");
	for (context = 0; context < NR_CONTEXTS; context++) {
		run_in(context, free_one, must_alloc(test, pool, VMALLOC_BYTES));
		EXPECT_STAT(test, pool, bytes_held, 0);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(account_and_thisnode_bypass_every_cache),
	KUNIT_CASE(account_changes_nothing_in_a_billed_pool),
	KUNIT_CASE(account_changes_nothing_for_a_task_in_the_root_cgroup),
	KUNIT_CASE(zone_flags_are_misuse),
	KUNIT_CASE(misuse_is_always_counted_but_logged_at_a_limited_rate),
	KUNIT_CASE(vmalloc_needs_blocking_and_any_node),
	KUNIT_CASE(nowarn_keeps_a_failure_out_of_the_log),
	KUNIT_CASE(every_level_of_reclaim_is_served),
	KUNIT_CASE(any_context_frees_what_any_other_allocated),
	KUNIT_CASE(vmalloc_object_is_freed_in_any_context),
	{}
};

KPOOL_SUITE(gfp);
