// SPDX-License-Identifier: GPL-2.0-only
/* A pool's own structures: fixed, per-CPU and per-node. None of them is charged to it. */
#include "cache/bin.h"
#include "debug/callsite.h"
#include "pool/reclaim.h"
#include "pool/setup.h"

/* Releasing idle blocks may happen in an interrupt, so their number must stop growing. */
#define KPOOL_IDLE_SHARES	16U

static int setup_cpus(struct kpool *pool)
{
	unsigned int class;
	int id;

	pool->cpus = __alloc_percpu(struct_size((struct kpool_cpu *)NULL, caches, pool->nr_classes),
				    __alignof__(struct kpool_cpu));
	if (!pool->cpus)
		return -ENOMEM;
	pool->caches = &pool->cpus->caches[0];
	pool->lists.alloc = pool->max_small >= __KPOOL_INLINE_MAX ? pool->caches : kpool_closed;
	pool->lists.free = pool->sized_max >= __KPOOL_INLINE_MAX ? pool->caches : kpool_closed;

	for_each_possible_cpu(id) {
		struct kpool_cpu *cpu = per_cpu_ptr(pool->cpus, id);

		cpu->pool = pool;
		INIT_WORK(&cpu->drain, kpool_drain_work);
		for (class = 0; class < pool->nr_classes; class++) {
			cpu->caches[class].head = __kpool_map.end;
			cpu->caches[class].remote = __kpool_map.end;
		}
	}
	return 0;
}

static void free_nodes(struct kpool *pool)
{
	int id;

	for_each_node(id)
		kfree(pool->nodes[id]);
	kfree(pool->nodes);
}

static int setup_nodes(struct kpool *pool)
{
	struct kpool_node *node;
	unsigned int class;
	int id;

	pool->nodes = kcalloc(nr_node_ids, sizeof(*pool->nodes), GFP_KERNEL);
	if (!pool->nodes)
		return -ENOMEM;

	for_each_node(id) {
		node = kzalloc_node(struct_size(node, bins, pool->nr_classes), GFP_KERNEL,
				    node_state(id, N_MEMORY) ? id : NUMA_NO_NODE);
		if (!node) {
			free_nodes(pool);
			return -ENOMEM;
		}
		pool->nodes[id] = node;
		spin_lock_init(&node->lock);
		INIT_LIST_HEAD(&node->spare_pages);
		INIT_LIST_HEAD(&node->spare_runs);
		for (class = 0; class < pool->nr_classes; class++)
			kpool_bin_init(pool, id, class);
	}
	return 0;
}

static int setup_debug(struct kpool *pool)
{
	struct kpool_debug *debug = kzalloc(sizeof(*debug), GFP_KERNEL);

	if (!debug)
		return -ENOMEM;
	spin_lock_init(&debug->lock);
	INIT_LIST_HEAD(&debug->quarantine);
	hash_init(debug->sites);
	pool->debug = debug;
	return 0;
}

/* @pool is zeroed, but for its name, and @options are valid. */
int kpool_setup(struct kpool *pool, const struct kpool_options *options)
{
	bool debug = options->flags & KPOOL_DEBUG;
	int err;

	if (!debug && !KPOOL_TAGGED_KASAN) {
		pool->max_small = options->max_small ?: KPOOL_DEFAULT_MAX_SMALL;
		pool->nr_classes = kpool_class_of(pool->max_small) + 1;
		pool->sized_max = __kpool_map.fast_span ? pool->max_small : 0;
	}
	pool->limit = options->limit;
	pool->idle_max = KPOOL_CPU_BUDGET * min(num_online_cpus() + 1, KPOOL_IDLE_SHARES);
	mutex_init(&pool->limit_lock);
	mutex_init(&pool->drain_lock);
	ratelimit_default_init(&pool->misuse_rate);

	err = init_srcu_struct(&pool->handler_srcu);
	if (err)
		return err;
	err = setup_cpus(pool);
	if (err)
		goto cleanup_srcu;
	err = setup_nodes(pool);
	if (err)
		goto free_cpus;
	err = debug ? setup_debug(pool) : 0;
	if (err)
		goto free_nodes;
	return 0;

free_nodes:
	free_nodes(pool);
free_cpus:
	free_percpu(pool->cpus);
cleanup_srcu:
	cleanup_srcu_struct(&pool->handler_srcu);
	return err;
}

void kpool_teardown(struct kpool *pool)
{
	if (pool->debug) {
		kpool_sites_free(pool->debug);
		kfree(pool->debug);
	}
	free_nodes(pool);
	free_percpu(pool->cpus);
	cleanup_srcu_struct(&pool->handler_srcu);
}
