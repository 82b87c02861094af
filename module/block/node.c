// SPDX-License-Identifier: GPL-2.0-only
/* Where a caller's memory comes from: the node of its CPU or its task, and its cgroup. */
#include "block/node.h"

DEFINE_PER_CPU(int, kpool_cpu_node);

/*
 * Find @cpu's nearest node with memory. A flush of all CPUs' lists calls this, and so follows
 * hotplug. Until that flush, and for a while afterwards, @cpu's lists may hold remote objects.
 */
void kpool_node_update(unsigned int cpu)
{
	int node, own = cpu_to_node(cpu), best = first_memory_node;

	if (own != NUMA_NO_NODE)
		for_each_node_state(node, N_MEMORY)
			if (node == own || node_distance(own, node) < node_distance(own, best))
				best = node;
	WRITE_ONCE(per_cpu(kpool_cpu_node, cpu), best);
}

/* Modules cannot ask what a policy and a cpuset come to, but can see where a page comes from. */
int kpool_placed_node(void)
{
	struct page *page = alloc_page(__GFP_HARDWALL | __GFP_NOWARN | __GFP_NOMEMALLOC);
	int node = kpool_local_node();

	if (page) {
		node = page_to_nid(page);
		__free_page(page);
	} else if (!kpool_node_allowed(node)) {
		for_each_node_state(node, N_MEMORY)
			if (kpool_node_allowed(node))
				return node;
		node = kpool_local_node();
	}
	return node;
}

/* Whether the kernel would bill nobody for __GFP_ACCOUNT, as the caller is in the root cgroup. */
bool kpool_task_is_unbilled(void)
{
	bool root = false;
#ifdef CONFIG_MEMCG
	rcu_read_lock();
	root = in_task() && !current->active_memcg &&
	       (mem_cgroup_disabled() || !parent_mem_cgroup(mem_cgroup_from_task(current)));
	rcu_read_unlock();
#endif
	return root;
}

/* The lowest limit of @memcg and those above it. NULL stands for the cgroup of the caller. */
u64 kpool_cgroup_max(struct mem_cgroup *memcg)
{
	unsigned long pages = PAGE_COUNTER_MAX;
#ifdef CONFIG_MEMCG
	rcu_read_lock();
	if (!memcg && in_task() && !mem_cgroup_disabled())
		memcg = current->active_memcg ?: mem_cgroup_from_task(current);
	for (; memcg; memcg = parent_mem_cgroup(memcg))
		if (mem_cgroup_online(memcg))
			pages = min(pages, READ_ONCE(memcg->memory.max));
	rcu_read_unlock();
#endif
	return (u64)pages * PAGE_SIZE;
}
