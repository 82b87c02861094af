/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a caller's memory comes from: the node of its CPU or its task, and its cgroup. */
#ifndef KPOOL_BLOCK_NODE_H
#define KPOOL_BLOCK_NODE_H

#include <linux/cpuset.h>
#include <linux/memcontrol.h>

#include "types.h"

DECLARE_PER_CPU(int, kpool_cpu_node);

void kpool_node_update(unsigned int cpu);
int kpool_placed_node(void);
bool kpool_task_is_unbilled(void);
u64 kpool_cgroup_max(struct mem_cgroup *memcg);

/* The nearest node that has memory. On x86, numa_mem_id() may name one that has none. */
static __always_inline int kpool_local_node(void)
{
	return IS_ENABLED(CONFIG_NUMA) ? raw_cpu_read(kpool_cpu_node) : 0;
}

/* Whether the caller's cpuset lets it have memory of @node. */
static inline bool kpool_node_allowed(int node)
{
	/* Read without the task's lock: a stale answer only misplaces some objects. */
	return !in_task() || data_race(node_isset(node, cpuset_current_mems_allowed));
}

/* Whether a cpuset or a memory policy may keep the caller off this CPU's node. */
static inline bool kpool_task_is_placed(void)
{
#ifdef CONFIG_NUMA
	return nr_node_ids > 1 && in_task() &&
	       (current->mempolicy || !kpool_node_allowed(kpool_local_node()));
#else
	return false;
#endif
}

#endif /* KPOOL_BLOCK_NODE_H */
