// SPDX-License-Identifier: GPL-2.0-only
/* kpool_alloc_node(). These assume that no node is nearly full. */
#include "objects.h"

static int remote_node(struct kunit *test)
{
	int node;

	for_each_node_state(node, N_MEMORY)
		if (node != numa_mem_id())
			return node;
	kunit_skip(test, "needs two nodes");
	return NUMA_NO_NODE;
}

static int node_of(const void *p)
{
	return p ? page_to_nid(page_of(p)) : NUMA_NO_NODE;
}

static void check_on(struct kunit *test, struct kpool *pool, const struct object_kind *kind,
		     gfp_t gfp, int node)
{
	void *p = kpool_alloc_node(pool, kind->size, kind->gfp | gfp | __GFP_ZERO, node);

	KUNIT_ASSERT_NOT_NULL_MSG(test, p, "%s", kind->name);
	if (node != NUMA_NO_NODE) {
		KUNIT_EXPECT_EQ_MSG(test, node_of(p), node, "%s", kind->name);
		KUNIT_EXPECT_EQ_MSG(test, node_of(p + kind->size - 1), node, "%s", kind->name);
	}
	KUNIT_EXPECT_TRUE(test, IS_ALIGNED((unsigned long)p, promised_alignment(kind->size)));
	KUNIT_EXPECT_TRUE_MSG(test, all_bytes(p, 0, kind->size), "%s", kind->name);
	kpool_free_sized(pool, memset(p, 0xff, kind->size), kind->size);
}

static void check_preferred(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	int node;

	if (kind->typed)
		return;
	check_on(test, pool, kind, 0, NUMA_NO_NODE);
	for_each_node_state(node, N_MEMORY)
		check_on(test, pool, kind, 0, node);
}

static void every_kind_of_object_comes_from_the_node_preferred(struct kunit *test)
{
	for_all_objects(test, check_preferred);
}

static void check_required(struct kunit *test, struct kpool *pool, const struct object_kind *kind)
{
	int node;

	/* __GFP_THISNODE never gets vmalloc memory. */
	if (kind->typed || kind->size > KMALLOC_MAX_SIZE)
		return;
	check_on(test, pool, kind, __GFP_THISNODE, NUMA_NO_NODE);
	for_each_node_state(node, N_MEMORY)
		check_on(test, pool, kind, __GFP_THISNODE, node);
}

static void every_kind_of_object_comes_from_the_node_required(struct kunit *test)
{
	for_all_objects(test, check_required);
}

static void remote_objects_share_blocks_and_leave_local_ones_local(struct kunit *test)
{
	int remote = remote_node(test), local = numa_mem_id();
	unsigned int n = 1000, misplaced = 0, round, i;
	void **objects = scratch(test, n * sizeof(*objects));
	struct kpool *pool = NEW_POOL(test);

	for (round = 0; round < 3; round++) {
		for (i = 0; i < n; i += 2) {
			objects[i] = kpool_alloc_node(pool, 64, GFP_KERNEL, remote);
			objects[i + 1] = round % 2 ? kpool_alloc(pool, 64, GFP_KERNEL) :
						     kpool_alloc_node(pool, 64, GFP_KERNEL, local);
			misplaced += node_of(objects[i]) != remote;
			misplaced += node_of(objects[i + 1]) != local;
		}
		EXPECT_STAT(test, pool, objects, n);
		EXPECT_STAT(test, pool, large_objects, 0);
		KUNIT_EXPECT_LE(test, STAT(pool, blocks), n / 16);
		for (i = 0; i < n; i++)
			kpool_free_sized(pool, objects[i], 64);
	}
	KUNIT_EXPECT_EQ(test, misplaced, 0);
}

struct request {
	struct kpool *pool;
	int node;
	void *p;
};

static void ask(void *data)
{
	struct request *request = data;

	request->p = kpool_alloc_node(request->pool, 64, GFP_ATOMIC, request->node);
}

static void check_contexts(struct kunit *test, struct kpool *pool)
{
	struct request request = { .pool = pool, .node = remote_node(test) };
	enum context context;

	for (context = 0; context < NR_CONTEXTS; context++) {
		run_in(context, ask, &request);
		KUNIT_EXPECT_EQ(test, node_of(request.p), request.node);
		kpool_free(request.p);
		kpool_shrink(pool);
	}
}

static void remote_node_serves_every_context(struct kunit *test)
{
	in_both_pools(test, check_contexts);
}

static void check_bad_nodes(struct kunit *test, struct kpool *pool)
{
	const int nodes[] = { -2, nr_node_ids, MAX_NUMNODES, INT_MAX, INT_MIN };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(nodes); i++) {
		KUNIT_EXPECT_NULL(test, kpool_alloc_node(pool, 64, GFP_KERNEL, nodes[i]));
		expect_misuse(test, pool, "no node");
	}
	EXPECT_STAT(test, pool, failures, ARRAY_SIZE(nodes));
}

static void node_that_cannot_exist_is_reported_and_refused(struct kunit *test)
{
	in_both_pools(test, check_bad_nodes);
}

static void odd_sizes_the_limit_and_fail_nth_apply_on_every_node(struct kunit *test)
{
	struct kpool *debug = NEW_POOL(test, .flags = KPOOL_DEBUG), *full = NEW_FULL_POOL(test);
	unsigned int asked = 0, i;
	int node;

	for_each_node_state(node, N_MEMORY) {
		for (i = 0; i < 2; i++, asked++) {
			gfp_t gfp = i ? QUIET | __GFP_THISNODE : QUIET;
			void *p;

			KUNIT_EXPECT_PTR_EQ(test, kpool_alloc_node(full, opaque(0), gfp, node),
					    ZERO_SIZE_PTR);
			KUNIT_EXPECT_NULL(test, kpool_alloc_node(full, 64, gfp, node));
			KUNIT_EXPECT_NULL(test, kpool_alloc_node(full, 5000, gfp, node));
			p = kpool_alloc_node(debug, opaque(SIZE_MAX), gfp, node);
			KUNIT_EXPECT_NULL(test, p);

			kpool_fail_nth(debug, 2);
			p = kpool_alloc_node(debug, 64, gfp, node);
			KUNIT_EXPECT_NOT_NULL(test, p);
			KUNIT_EXPECT_NULL(test, kpool_alloc_node(debug, 64, gfp, node));
			kpool_free(p);
		}
	}
	EXPECT_STAT(test, full, failures, 2 * asked);
	EXPECT_STAT(test, debug, failures, 2 * asked);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_kind_of_object_comes_from_the_node_preferred),
	KUNIT_CASE(every_kind_of_object_comes_from_the_node_required),
	KUNIT_CASE(remote_objects_share_blocks_and_leave_local_ones_local),
	KUNIT_CASE(remote_node_serves_every_context),
	KUNIT_CASE(node_that_cannot_exist_is_reported_and_refused),
	KUNIT_CASE(odd_sizes_the_limit_and_fail_nth_apply_on_every_node),
	{}
};

KPOOL_SUITE(node);
