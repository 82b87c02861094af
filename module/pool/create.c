// SPDX-License-Identifier: GPL-2.0-only
/*
 * kpool: pools and arenas for kernel modules. This file creates and destroys
 * pools, and loads and unloads the module; docs/design.md describes the rest.
 *
 * A pool that is destroyed with memory still live is retired: it loses its name
 * and keeps its structures, so that what is live can still be freed. Each later
 * create or destroy releases the retired pools that have emptied.
 */
#include <linux/device.h>
#include <linux/module.h>

#include "debug/callsite.h"
#include "debug/debugfs.h"
#include "pool/hotplug.h"
#include "pool/name.h"
#include "pool/alloc.h"
#include "pool/reclaim.h"
#include "pool/setup.h"
#include "pool/shrinker.h"

static struct kpool default_pool;

struct kpool *const kpool_default = &default_pool;
EXPORT_SYMBOL_GPL(kpool_default);

static struct kpool_registry registry = {
	.lock = __MUTEX_INITIALIZER(registry.lock),
	.pools = LIST_HEAD_INIT(registry.pools),
};

static LIST_HEAD(retired);	/* @registry.lock */

static void release(struct work_struct *work)
{
	struct kpool *pool = container_of(to_rcu_work(work), struct kpool, release);

	kpool_teardown(pool);
	if (pool != kpool_default)
		kfree(pool);
}

static void forget(struct kpool *pool)
{
	list_del(&pool->list);
	kpool_hotplug_remove(pool);
	/* An arena that outlived the pool may have grown, and set these going again. */
	cancel_delayed_work_sync(&pool->trim);
	kpool_release_wait(pool);
	if (pool->debug)
		static_branch_dec(&__kpool_debugging);

	/* Whoever freed its last object may still be on the way out. */
	INIT_RCU_WORK(&pool->release, release);
	queue_rcu_work(kpool_wq, &pool->release);
}

static void reap(void)
{
	struct kpool *pool, *next;

	lockdep_assert_held(&registry.lock);
	list_for_each_entry_safe(pool, next, &retired, list) {
		if (kpool_held(pool))
			kpool_shrink(pool);
		if (!kpool_held(pool))
			forget(pool);
	}
}

static int start(struct kpool *pool, const char *name, struct kpool_options options)
{
	int err;

	guard(mutex)(&registry.lock);
	reap();

	kpool_name_claim(pool, name);
	if (kpool_name_debugged(name) || kpool_name_debugged(pool->name))
		options.flags |= KPOOL_DEBUG;
	err = kpool_setup(pool, &options);
	if (err)
		goto release_name;
	err = kpool_hotplug_add(pool);
	if (err)
		goto teardown;
	err = kpool_shrinker_add(pool);
	if (err)
		goto remove_hotplug;

	if (pool->debug)
		static_branch_inc(&__kpool_debugging);
	list_add_tail(&pool->list, &registry.pools);
	kpool_debugfs_add(pool);
	return 0;

remove_hotplug:
	kpool_hotplug_remove(pool);
teardown:
	kpool_teardown(pool);
release_name:
	kpool_name_release(pool);
	return err;
}

static void report_live(struct kpool *pool)
{
	struct kpool_caller *callers;
	struct kpool_stats stats;
	size_t i, count;

	kpool_get_stats(pool, &stats);
	if (!stats.objects && !stats.arena_blocks)
		return;
	pr_err("kpool: %s: destroyed with %llu objects (%llu bytes) and %llu arena blocks (%llu bytes) live\n",
	       pool->name, stats.objects, stats.bytes_in_use, stats.arena_blocks,
	       stats.arena_bytes);

	callers = pool->debug ? kpool_callers(pool->debug, &count) : NULL;
	for (i = 0; callers && i < count; i++)
		pr_err("kpool: %s: leaked %lu bytes in %lu objects, allocated by %s\n", pool->name,
		       callers[i].bytes, callers[i].objects, callers[i].name);
	kvfree(callers);
}

static void stop(struct kpool *pool)
{
	kpool_debugfs_remove(pool);
	kpool_shrinker_remove(pool);
	WRITE_ONCE(pool->idle_max, 0);
	kpool_shrink(pool);
	report_live(pool);

	guard(mutex)(&registry.lock);
	kpool_name_release(pool);
	list_move(&pool->list, &retired);
	reap();
}

static bool options_valid(const char *name, const struct kpool_options *options)
{
	if (options->max_small && (options->max_small < 8 || options->max_small > KPOOL_MAX_SMALL))
		pr_err("kpool: %s: cannot create it: max_small is %zu, and must be 0 or from 8 to %d\n",
		       name, options->max_small, KPOOL_MAX_SMALL);
	else if (options->flags & ~KPOOL_DEBUG)
		pr_err("kpool: %s: cannot create it: unknown flags %#lx\n", name,
		       options->flags & ~KPOOL_DEBUG);
	else
		return true;
	return false;
}

struct kpool *kpool_create(const char *name, const struct kpool_options *options)
{
	struct kpool_options chosen = options ? *options : (struct kpool_options){};
	struct kpool *pool;
	int err;

	might_sleep();
	if (!kpool_name_valid(name) || !options_valid(name, &chosen))
		return ERR_PTR(-EINVAL);

	pool = kzalloc(sizeof(*pool), GFP_KERNEL);
	err = pool ? start(pool, name, chosen) : -ENOMEM;
	if (err) {
		pr_err("kpool: %s: cannot create it: no memory\n", name);
		kfree(pool);
		return ERR_PTR(err);
	}
	return pool;
}
EXPORT_SYMBOL_GPL(kpool_create);

void kpool_destroy(struct kpool *pool)
{
	if (IS_ERR_OR_NULL(pool))
		return;
	if (pool == kpool_default) {
		kpool_misuse(pool, "the default pool is shared, and cannot be destroyed");
		return;
	}
	kpool_set_oom_handler(pool, NULL);
	stop(pool);
}
EXPORT_SYMBOL_GPL(kpool_destroy);

static void devm_destroy(void *pool)
{
	kpool_destroy(pool);
}

struct kpool *devm_kpool_create(struct device *dev, const char *name,
				const struct kpool_options *options)
{
	struct kpool *pool = kpool_create(name, options);

	if (!IS_ERR(pool) && devm_add_action_or_reset(dev, devm_destroy, pool)) {
		pr_err("kpool: %s: cannot tie it to its device: no memory\n", name);
		return ERR_PTR(-ENOMEM);
	}
	return pool;
}
EXPORT_SYMBOL_GPL(devm_kpool_create);

static int __init kpool_init(void)
{
	int err;

	kpool_class_init();
	err = kpool_map_init();
	if (err)
		return err;
	err = kpool_block_init();
	if (err)
		goto exit_map;
	err = kpool_hotplug_init();
	if (err)
		goto exit_block;
	kpool_debugfs_init(&registry);
	err = start(kpool_default, "default", (struct kpool_options){});
	if (err)
		goto exit_debugfs;
	return 0;

exit_debugfs:
	kpool_debugfs_exit();
	kpool_hotplug_exit();
exit_block:
	kpool_block_exit();
exit_map:
	kpool_map_exit();
	return err;
}
module_init(kpool_init);

/* Every consumer is gone by now, and any pool that is left was forgotten. */
static void __exit kpool_exit(void)
{
	struct kpool *pool, *next;

	list_for_each_entry_safe(pool, next, &registry.pools, list) {
		if (pool != kpool_default)
			pr_err("kpool: %s: was never destroyed\n", pool->name);
		stop(pool);
	}
	kpool_debugfs_exit();

	/* Something may still point to leaked memory, so it is not given back. */
	list_for_each_entry_safe(pool, next, &retired, list) {
		pr_err("kpool: %s: %zu bytes are lost at unload\n", pool->name, kpool_held(pool));
		forget(pool);
	}

	rcu_barrier();
	kpool_hotplug_exit();
	kpool_block_exit();
	kpool_map_exit();
}
module_exit(kpool_exit);

MODULE_DESCRIPTION("Pools and arenas for other modules to allocate from");
MODULE_LICENSE("GPL");
MODULE_VERSION(KPOOL_VERSION_STRING);
