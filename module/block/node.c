// SPDX-License-Identifier: GPL-2.0-only
/* Which node a CPU, and a task, take their memory from. */
#include "block/node.h"

DEFINE_PER_CPU(int, kpool_cpu_node);

/*
 * Each flush of a CPU's lists calls this, and so follows the hotplug of CPUs and memory.
 * Until then, and for a while afterwards, its lists may hold some remote objects.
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
