// SPDX-License-Identifier: GPL-2.0-only
/* A pool's own structures, which it is not charged for: per-CPU, per-node and size classes. */
#include "cache/cache.h"
#include "cache/class.h"
#include "cache/pcp.h"
#include "pool/create.h"
#include "pool/reclaim.h"

/*
 * Inline code does not compare its size with max_small. So if that is below
 * __KPOOL_INLINE_MAX, it is given extra lists that stay empty and without room,
 * and always goes on to call the function.
 */
static int setup_cpus(struct kpool *pool, unsigned int nr_classes)
{
	unsigned int extra = pool->head.max_small < __KPOOL_INLINE_MAX ? __KPOOL_INLINE_MAX / 8 : 0;
	struct kpool_cpu *cpu = NULL;
	unsigned int i;
	int id;

	pool->cpus = __alloc_percpu(struct_size(cpu, class_pcp, nr_classes + extra),
				    __alignof__(*cpu));
	if (!pool->cpus)
		return -ENOMEM;
	pool->head.class_pcp = &pool->cpus->class_pcp[0];
	pool->head.inline_pcp = pool->head.class_pcp + (extra ? nr_classes : 0);
	for (i = 0; i < extra; i++)
		kpool_pcp_init(pool->head.inline_pcp + i);

	for_each_possible_cpu(id) {
		cpu = per_cpu_ptr(pool->cpus, id);
		kpool_job_init(&cpu->drain, kpool_percpu_wq, kpool_drain_job, pool);
		cpu->drain.cpu = id;
	}
	return 0;
}

static int setup_nodes(struct kpool *pool)
{
	int id, i;

	pool->nodes = kcalloc(nr_node_ids, sizeof(*pool->nodes), GFP_KERNEL);
	if (!pool->nodes)
		return -ENOMEM;
	for_each_node(id) {
		spin_lock_init(&pool->nodes[id].lock);
		for (i = 0; i < KPOOL_IDLE_LISTS; i++)
			INIT_LIST_HEAD(&pool->nodes[id].idle[i]);
	}
	return 0;
}

static int setup_classes(struct kpool *pool, unsigned int nr_classes)
{
	unsigned int i;

	for (i = 0; i < nr_classes; i++) {
		pool->classes[i] = kpool_cache_new(pool, kpool_class_sizes[i], 0,
						   pool->head.class_pcp + i);
		if (!pool->classes[i])
			return -ENOMEM;
		list_add_tail(&pool->classes[i]->list, &pool->caches);
		__kpool_cache_activate(pool->classes[i]);
	}
	return 0;
}

/* @pool is zeroed, but for its account, and @options are valid. A failure needs a teardown. */
int kpool_setup(struct kpool *pool, const char *name, const struct kpool_options *options)
{
	unsigned int nr_classes = 0;
	int err;

	pool->account.limit = options->limit;
	INIT_LIST_HEAD(&pool->caches);
	INIT_LIST_HEAD(&pool->leaked_caches);
	INIT_LIST_HEAD(&pool->stocks);
	raw_spin_lock_init(&pool->active_lock);
	mutex_init(&pool->flush_lock);

	err = kpool_debug_create(pool, name, options->flags & KPOOL_DEBUG);
	if (!pool->debug && !kpool_kasan_tags()) {
		pool->head.max_small = options->max_small ?: KPOOL_DEFAULT_MAX_SMALL;
		nr_classes = kpool_class_of(pool->head.max_small) + 1;
	}
	if (!pool->debug && (nr_node_ids > 1 || want_init_on_free() || __KPOOL_CHECKED))
		__set_bit(__KPOOL_CARE_KERNEL, &pool->head.careful);

	/* Once the pool has nodes, it has an SRCU structure too. */
	err = err ?: setup_cpus(pool, nr_classes) ?: setup_nodes(pool);
	if (err)
		return err;
	err = init_srcu_struct(&pool->handler_srcu);
	if (err) {
		kfree(pool->nodes);
		pool->nodes = NULL;
		return err;
	}
	/* The default pool takes no handler, and its key, being static, cannot be registered. */
	if (pool != kpool_default) {
		lockdep_register_key(&pool->handler_key);
		lockdep_set_class_and_name(&pool->handler_srcu, &pool->handler_key, "kpool_srcu");
	}
	return setup_classes(pool, nr_classes);
}

/* Free as much as kpool_setup() has made. */
void kpool_teardown(struct kpool *pool)
{
	struct kpool_cache *cache, *next;

	list_for_each_entry(cache, &pool->caches, list) {
		kpool_stock_quiesce(cache);
		kpool_stock_delete(cache);
	}
	if (pool->debug)
		kpool_debug_release(pool);
	list_for_each_entry_safe(cache, next, &pool->caches, list)
		kpool_cache_delete(cache);
	free_percpu(pool->cpus);
	if (!pool->nodes)
		return;
	kfree(pool->nodes);
	cleanup_srcu_struct(&pool->handler_srcu);
	if (pool != kpool_default)
		lockdep_unregister_key(&pool->handler_key);
}
