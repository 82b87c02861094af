// SPDX-License-Identifier: GPL-2.0-only
/* Which node memory comes from, for a task that may not use its CPU's node, or has none. */
#include "conditions.h"

#include <linux/mempolicy.h>
#include <linux/sched/task.h>
#include <linux/vmalloc.h>

enum source { FROM_POOL, FROM_CACHE, FROM_ARENA };

static const struct sample {
	const char *name;
	enum source source;
	size_t size;
	unsigned int count;
} samples[] = {
	{ "small", FROM_POOL, 256, 4000 },
	{ "typed", FROM_CACHE, 200, 4000 },
	{ "kmalloc", FROM_POOL, 5000, 2000 },
	{ "pages", FROM_POOL, 4 * PAGE_SIZE, 100 },
	{ "vmalloc", FROM_POOL, KMALLOC_MAX_SIZE + PAGE_SIZE, 1 },
	{ "arena", FROM_ARENA, 256, 4000 },
	{ "arena run", FROM_ARENA, 4 * PAGE_SIZE, 100 },
	{}
};

static int node_of(const void *p)
{
	return page_to_nid(is_vmalloc_addr(p) ? vmalloc_to_page(p) : virt_to_page(p));
}

/* Allocate all of @sample, and return how many of its objects were on @node. */
static unsigned int place(const struct sample *sample, gfp_t gfp, int node)
{
	struct kpool_cache *cache = kpool_cache_create(pool, "placed", 200, NULL);

	KPOOL_SCOPED_ARENA(arena, pool);
	struct link *chain = NULL;
	unsigned int i, there = 0;
	void *p;

	if (!expect(!IS_ERR(cache)))
		return 0;
	for (i = 0; i < sample->count; i++) {
		if (sample->source == FROM_ARENA)
			p = kpool_arena_alloc(&arena, sample->size, gfp);
		else if (sample->source == FROM_CACHE)
			p = kpool_cache_alloc(cache, gfp);
		else
			p = kpool_alloc(pool, sample->size, gfp);
		if (!expect(p))
			break;
		there += node_of(p) == node;
		if (sample->source != FROM_ARENA)
			chain_add(&chain, p);
	}
	chain_free(&chain);
	kpool_cache_destroy(cache);
	return there;
}

/* As with kmalloc(), the first few objects may be ones that this CPU had cached. */
int expect_memory_on(unsigned long node)
{
	const struct sample *sample;

	for (sample = samples; sample->name; sample++) {
		unsigned int there;

		kpool_shrink(pool);
		there = place(sample, GFP_KERNEL, node);
		pr_info("%s: %u of %u on node %lu\n", sample->name, there, sample->count, node);
		expect(there >= sample->count - sample->count / 10);
	}
	expect_empty(pool);
	return verdict();
}

/* The guest has no program that calls set_mempolicy(), and a module cannot call it. */
int expect_memory_when_bound_to(unsigned long node)
{
#ifdef CONFIG_NUMA
	static struct mempolicy policy;
	int err;

	if (node >= MAX_NUMNODES || !node_state(node, N_MEMORY) || current->mempolicy)
		return -EINVAL;
	atomic_set(&policy.refcnt, 1);
	policy.mode = MPOL_BIND;
#ifdef __KPOOL_HAS_POLICY_HOME_NODE
	policy.home_node = NUMA_NO_NODE;
#endif
#ifdef __KPOOL_HAS_POLICY_NODES
	init_nodemask_of_node(&policy.nodes, node);
#else
	init_nodemask_of_node(&policy.v.nodes, node);
#endif

	task_lock(current);
	current->mempolicy = &policy;
	task_unlock(current);
	err = expect_memory_on(node);
	task_lock(current);
	current->mempolicy = NULL;
	task_unlock(current);
	return err;
#else
	return -EOPNOTSUPP;
#endif
}

int ask_for_this_node(unsigned long unused)
{
	const struct sample *sample;

	expect(!node_state(numa_node_id(), N_MEMORY));
	/* __GFP_THISNODE never gets vmalloc memory. */
	for (sample = samples; sample->name; sample++)
		if (sample->size <= KMALLOC_MAX_SIZE)
			place(sample, GFP_KERNEL | __GFP_THISNODE, NUMA_NO_NODE);
	expect_empty(pool);
	return verdict();
}
