// SPDX-License-Identifier: GPL-2.0-only
/* Memory comes from the caller's node. These assume that no node is nearly full. */
#include "support.h"

/* A CPU whose memory is not the present CPU's. */
static unsigned int remote_cpu(struct kunit *test)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		if (cpu_to_mem(cpu) != numa_mem_id())
			return cpu;
	kunit_skip(test, "needs two nodes");
	return 0;
}

/* Add @n objects to @hoard, and return how many of them are remote. */
static unsigned int add_remote(struct hoard *hoard, struct kpool *pool, size_t size, size_t n)
{
	unsigned int remote = 0;

	while (n-- && hoard_add(hoard, pool, size, 1))
		remote += !is_local(hoard->head);
	return remote;
}

static void each_cpu_gets_its_own_nodes_memory(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};
	unsigned int cpu, i;

	remote_cpu(test);
	for_each_online_cpu(cpu) {
		move_to(cpu);
		for (i = 0; i < NR_KINDS; i++) {
			void *p = kpool_alloc(pool, kinds[i], GFP_KERNEL | __GFP_THISNODE);

			KUNIT_EXPECT_TRUE(test, p && is_local(p));
			kpool_free(p);
		}
		KUNIT_EXPECT_EQ(test, add_remote(&hoard, pool, 200, 300), 0);
		KUNIT_EXPECT_EQ(test, add_remote(&hoard, pool, 2 * PAGE_SIZE, 5), 0);
	}
	hoard_free(&hoard, SIZE_MAX);
}

/* Half-empty slabs of another node, which kmalloc() would rather fill than take a new one. */
static void thisnode_passes_over_remote_slabs(struct kunit *test)
{
	struct kpool *pool = NEW_POOL(test, .max_small = 8);
	unsigned int cpu = remote_cpu(test), remote = 0, n = 4000, i;
	void **objects = scratch(test, n * sizeof(*objects));
	struct hoard hoard = {};

	for (i = 0; i < n; i++)
		objects[i] = must_alloc(test, pool, 200);
	move_to(cpu);
	for (i = 0; i < n; i += 2)
		kpool_free(objects[i]);
	for (i = 0; i < n; i += 2) {
		hoard_add(&hoard, pool, 200, 1);
		objects[i] = kpool_alloc(pool, 200, GFP_KERNEL | __GFP_THISNODE);
		remote += !objects[i] || !is_local(objects[i]);
	}
	KUNIT_EXPECT_EQ(test, remote, 0);
	kpool_free_bulk(n, objects);
	hoard_free(&hoard, SIZE_MAX);
}

static void thisnode_moves_a_remote_allocation_that_grows(struct kunit *test)
{
	unsigned int cpu = remote_cpu(test);
	gfp_t gfp = GFP_KERNEL | __GFP_THISNODE;
	size_t size = PAGE_SIZE + 8;

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));
	void *p = kpool_arena_alloc(&arena, size, gfp);

	KUNIT_ASSERT_NOT_NULL(test, p);
	KUNIT_EXPECT_PTR_EQ(test, kpool_arena_realloc(&arena, p, size, size + 8, gfp), p);
	move_to(cpu);
	p = kpool_arena_realloc(&arena, p, size + 8, size + 16, gfp);
	KUNIT_EXPECT_TRUE(test, p && is_local(p));
}

static void thisnode_moves_a_remote_object_that_would_fit(struct kunit *test)
{
	unsigned int cpu = remote_cpu(test);
	struct kpool *pool = NEW_POOL(test);
	void *p = must_alloc(test, pool, 2 * PAGE_SIZE);

	move_to(cpu);
	p = kpool_realloc(pool, p, 2 * PAGE_SIZE, GFP_KERNEL | __GFP_THISNODE);
	KUNIT_EXPECT_TRUE(test, p && is_local(p));
	kpool_free(p);
}

static void remote_free_leaves_later_allocations_local(struct kunit *test)
{
	unsigned int cpus[] = { nth_cpu(0), remote_cpu(test) }, round;
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};

	for (round = 0; round < 6; round++) {
		move_to(cpus[round % 2]);
		hoard_free(&hoard, SIZE_MAX);
		KUNIT_EXPECT_EQ(test, add_remote(&hoard, pool, 200, 500), 0);
	}
	hoard_free(&hoard, SIZE_MAX);
}

static void remote_sized_and_bulk_frees_do_not_stay_remote(struct kunit *test)
{
	unsigned int cpus[] = { nth_cpu(0), remote_cpu(test) }, round, i;
	void **objects = scratch(test, 100 * sizeof(*objects));
	struct kpool *pool = NEW_POOL(test);
	struct hoard hoard = {};

	for (round = 0; round < 2; round++) {
		move_to(cpus[0]);
		KUNIT_ASSERT_TRUE(test, kpool_alloc_bulk(pool, 200, GFP_KERNEL, 100, objects));
		move_to(cpus[1]);
		kpool_free(must_alloc(test, pool, 200));
		if (round)
			kpool_free_bulk(100, objects);
		else
			for (i = 0; i < 100; i++)
				kpool_free_sized(pool, objects[i], 200);
		KUNIT_EXPECT_EQ(test, add_remote(&hoard, pool, 200, 100), 0);
		hoard_free(&hoard, SIZE_MAX);
	}
}

static void arena_does_not_reuse_another_nodes_blocks(struct kunit *test)
{
	unsigned int cpus[] = { nth_cpu(0), remote_cpu(test) }, round, i;

	KPOOL_SCOPED_ARENA(arena, NEW_POOL(test));

	for (round = 0; round < 4; round++) {
		move_to(cpus[round % 2]);
		kpool_arena_reset(&arena);
		for (i = 0; i < 20; i++)
			KUNIT_EXPECT_TRUE(test, is_local(must_bump(test, &arena, PAGE_SIZE / 4)));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_cpu_gets_its_own_nodes_memory),
	KUNIT_CASE(thisnode_passes_over_remote_slabs),
	KUNIT_CASE(thisnode_moves_a_remote_allocation_that_grows),
	KUNIT_CASE(thisnode_moves_a_remote_object_that_would_fit),
	KUNIT_CASE(remote_free_leaves_later_allocations_local),
	KUNIT_CASE(remote_sized_and_bulk_frees_do_not_stay_remote),
	KUNIT_CASE(arena_does_not_reuse_another_nodes_blocks),
	{}
};

KPOOL_SUITE(numa);
