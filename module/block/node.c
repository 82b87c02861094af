// SPDX-License-Identifier: GPL-2.0-only
/* Which node a CPU, and a task, take their memory from. */
#include <linux/memory.h>

#include "block/node.h"

DEFINE_PER_CPU(int, kpool_cpu_node);

/* A CPU's node may change at any time: its lists then hold some remote objects for a while. */
void kpool_node_update(unsigned int cpu)
{
	int node, own = cpu_to_node(cpu), best = first_memory_node;

	if (own != NUMA_NO_NODE)
		for_each_node_state(node, N_MEMORY)
			if (node == own || node_distance(own, node) < node_distance(own, best))
				best = node;
	WRITE_ONCE(per_cpu(kpool_cpu_node, cpu), best);
}

static int update_all(struct notifier_block *notifier, unsigned long action, void *arg)
{
	int cpu;

	for_each_possible_cpu(cpu)
		kpool_node_update(cpu);
	return NOTIFY_OK;
}

static struct notifier_block memory_notifier = { .notifier_call = update_all };

int kpool_node_init(void)
{
	update_all(NULL, 0, NULL);
	return register_memory_notifier(&memory_notifier);
}

void kpool_node_exit(void)
{
	unregister_memory_notifier(&memory_notifier);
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
