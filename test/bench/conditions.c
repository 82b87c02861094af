// SPDX-License-Identifier: GPL-2.0-only
/*
 * An allocation and its free, in conditions that could close the fast path. Each
 * has a new pool, and "pair_plain" is the same code in none of the conditions.
 */
#include <linux/cpumask.h>
#include <linux/nodemask.h>
#include <linux/topology.h>
#include <linux/workqueue.h>

#include "bench.h"

static __always_inline unsigned long pair(struct bench *b, enum bench_peer peer)
{
	return bench_pairs(b, peer, BENCH_SIZE, GFP_KERNEL, b->ops);
}

BENCH_INSTANCE(pair, KPOOL)
BENCH_INSTANCE(pair, KPOOL_VAR)
BENCH_INSTANCE(pair, KPOOL_SIZED)
BENCH_INSTANCE(pair, KPOOL_SIZED_VAR)
BENCH_INSTANCE(pair, KMALLOC)
BENCH_INSTANCE(pair, KMALLOC_VAR)

struct condition {
	const char *name;
	struct bench *b;
	bool misplaced;		/* one small object has a block of its own */
	bool debug;		/* a debug pool exists, with one live object */
};

static long time_pairs(void *data)
{
	const struct condition *c = data;
	const struct bench_case cases[] = {
		{ c->name, "KPOOL", pair_KPOOL },
		{ c->name, "KPOOL_VAR", pair_KPOOL_VAR },
		{ c->name, "KPOOL_SIZED", pair_KPOOL_SIZED },
		{ c->name, "KPOOL_SIZED_VAR", pair_KPOOL_SIZED_VAR },
		/* A debug pool's probe slows kfree(), which would flatter kpool: stop here. */
		{ c->name, "KMALLOC", c->debug ? NULL : pair_KMALLOC },
		{ c->name, "KMALLOC_VAR", pair_KMALLOC_VAR },
		{}
	};
	struct kpool *shared = c->b->pool, *debug = NULL;
	struct bench *b = c->b;
	void *object = NULL;

	b->pool = bench_create_pool(b, NULL);
	if (c->debug)
		debug = bench_create_pool(b, &(struct kpool_options){ .flags = KPOOL_DEBUG });
	if (!b->failed) {
		if (c->misplaced)
			object = bench_alloc(b, b->pool, KPOOL, BENCH_SIZE,
					     GFP_KERNEL | __GFP_THISNODE);
		else if (c->debug)
			object = bench_alloc(b, debug, KPOOL, BENCH_SIZE, GFP_KERNEL);
		bench_time(b, cases);
		kpool_free(object);
	}
	kpool_destroy(debug);
	kpool_destroy(b->pool);
	b->pool = shared;
	return 0;
}

/* A negative @cpu means that this machine does not have the condition. */
static void time_on(struct bench *b, int cpu, struct condition *c)
{
	c->b = b;
	if (cpu >= 0 && bench_wanted(c->name))
		work_on_cpu(cpu, time_pairs, c);
}

/* A CPU that is not on the first CPU's node, and whose node has memory, or has none; or -1. */
static int cpu_elsewhere(bool with_memory)
{
	int cpu, home = cpu_to_node(cpumask_first(cpu_online_mask));

	for_each_online_cpu(cpu)
		if (cpu_to_node(cpu) != home &&
		    node_state(cpu_to_node(cpu), N_MEMORY) == with_memory)
			return cpu;
	return -1;
}

void bench_conditions(struct bench *b)
{
	int first = cpumask_first(cpu_online_mask);

	time_on(b, first, &(struct condition){ .name = "pair_plain" });
	time_on(b, cpu_elsewhere(true), &(struct condition){ .name = "pair_node" });
	time_on(b, cpu_elsewhere(false), &(struct condition){ .name = "pair_memoryless" });
	time_on(b, first, &(struct condition){ .name = "pair_misplaced", .misplaced = true });
	time_on(b, first, &(struct condition){ .name = "pair_debug", .debug = true });
}
