/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For a task in the root cgroup, kpool ignores __GFP_ACCOUNT, as nobody would be billed.
 * The tests run there, and so name that cgroup as the one to bill.
 */
#ifndef KPOOL_TEST_CGROUP_H
#define KPOOL_TEST_CGROUP_H

#include <linux/memcontrol.h>

/* While this is @on, the caller's accounted requests go as they do in any other cgroup. */
static inline void bill_root_cgroup(bool on)
{
#ifdef CONFIG_MEMCG
	struct mem_cgroup *memcg;

	rcu_read_lock();
	memcg = mem_cgroup_from_task(current);
	current->active_memcg = on && !parent_mem_cgroup(memcg) ? memcg : NULL;
	rcu_read_unlock();
#endif
}

#endif /* KPOOL_TEST_CGROUP_H */
