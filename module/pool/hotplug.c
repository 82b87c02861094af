// SPDX-License-Identifier: GPL-2.0-only
/* CPUs that come and go: taking back what an offline one had cached. */
#include <linux/cpuhotplug.h>

#include "cache/cache.h"
#include "cache/idle.h"
#include "cache/pcp.h"
#include "pool/create.h"
#include "pool/reclaim.h"

/* The kernel has few of these, so all pools share one. */
static enum cpuhp_state state;

/* A CPU that was plugged in later had no node until now. */
static int cpu_prepare(unsigned int cpu, struct hlist_node *node)
{
	if (node == &kpool_default->hotplug)
		kpool_node_update(cpu);
	return 0;
}

static int cpu_dead(unsigned int cpu, struct hlist_node *node)
{
	struct kpool *pool = hlist_entry(node, struct kpool, hotplug);
	struct kpool_cache *cache;

	guard(mutex)(&pool->flush_lock);
	kpool_for_each_cache(cache, pool)
		kpool_pcp_drain_dead(cache, cpu);
	kpool_idle_drain_dead(pool, cpu);
	kpool_free_all_idle(pool);
	return 0;
}

int kpool_hotplug_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "kpool:dead", cpu_prepare,
					  cpu_dead);

	if (ret < 0)
		return ret;
	state = ret;
	return 0;
}

void kpool_hotplug_exit(void)
{
	cpuhp_remove_multi_state(state);
}

int kpool_hotplug_add(struct kpool *pool)
{
	return cpuhp_state_add_instance_nocalls(state, &pool->hotplug);
}

void kpool_hotplug_remove(struct kpool *pool)
{
	cpuhp_state_remove_instance_nocalls(state, &pool->hotplug);
}
