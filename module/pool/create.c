// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating and destroying pools.
 *
 * A pool that is destroyed with memory still live is retired: it loses its name
 * and keeps its structures, so that what is live can still be freed. Its timer
 * gives back what empties, and whoever uncharges its last byte has it released.
 */
#include <linux/device.h>

#include "cache/pcp.h"
#include "core/debugfs.h"
#include "pool/create.h"
#include "pool/reclaim.h"

static struct kpool default_pool;

struct kpool *const kpool_default = &default_pool;
EXPORT_SYMBOL_GPL(kpool_default);

static DEFINE_MUTEX(kpool_pools_lock);	/* for the three below */
static LIST_HEAD(kpool_pools);		/* those not yet destroyed */
static LIST_HEAD(retired);
static unsigned int nr_debug_pools;	/* on either list */

/* The pools whose destroy has not begun, by address. So a second destroy reads no freed pool. */
static DEFINE_XARRAY(handles);

/* While a debug pool exists, no pool takes a sized free on trust: the object may be guarded. */
static void update_care(struct kpool *pool)
{
	/* A debug pool's own lists have no room, so its sized frees are all checked anyway. */
	assign_bit(__KPOOL_CARE_DEBUG, &pool->head.careful, nr_debug_pools && !pool->debug);
}

static void count_debug_pools(int change)
{
	struct kpool *pool;

	nr_debug_pools += change;
	if (nr_debug_pools && nr_debug_pools != change)
		return;
	list_for_each_entry(pool, &kpool_pools, list)
		update_care(pool);
}

static void release_work_fn(struct work_struct *work)
{
	struct kpool *pool = container_of(to_rcu_work(work), struct kpool, release_work);
	int id;

	kpool_job_stop(&pool->release_job);
	kpool_job_stop(&pool->trim_job);
	for_each_possible_cpu(id)
		kpool_job_stop(&per_cpu_ptr(pool->cpus, id)->drain);
	/* A list may be open, although it is empty. */
	for_each_possible_cpu(id) {
		struct kpool_cpu *cpu = per_cpu_ptr(pool->cpus, id);

		kpool_pcp_spend(cpu, -atomic_read(&cpu->pcp_budget_used));
	}
	kpool_teardown(pool);
	if (pool != kpool_default)
		kfree(pool);
}

/* Free the structures of a retired pool. */
static void release(struct kpool *pool)
{
	lockdep_assert_held(&kpool_pools_lock);
	list_del(&pool->list);
	pool->released = true;
	if (pool->debug)
		count_debug_pools(-1);

	/* Whoever freed its last object may not have returned yet, and is within RCU. */
	INIT_RCU_WORK(&pool->release_work, release_work_fn);
	queue_rcu_work(kpool_release_wq, &pool->release_work);
}

static void release_if_empty(void *data)
{
	struct kpool *pool = data;

	guard(mutex)(&kpool_pools_lock);
	if (!pool->released && !kpool_held(pool))
		release(pool);
}

static int start(struct kpool *pool, const char *name, struct kpool_options options)
{
	int err;

	err = kpool_account_open(&pool->account, name, &kpool_pool_ops);
	if (err)
		return err;
	err = kpool_setup(pool, name, &options) ?: kpool_shrinker_add(pool) ?:
	      xa_insert(&handles, (unsigned long)pool, pool, GFP_KERNEL);
	if (err) {
		kpool_account_close(&pool->account);
		kpool_shrinker_remove(pool);
		kpool_teardown(pool);
		return err;
	}
	kpool_job_init(&pool->release_job, kpool_release_wq, release_if_empty, pool);
	kpool_debugfs_publish(&pool->account);

	guard(mutex)(&kpool_pools_lock);
	update_care(pool);
	list_add_tail(&pool->list, &kpool_pools);
	if (pool->debug)
		count_debug_pools(1);
	return 0;
}

static void report_live(struct kpool *pool)
{
	struct kpool_stats stats;

	kpool_get_stats(pool, &stats);
	if (stats.objects || stats.arena_blocks)
		pr_err("%s: destroyed with %llu objects (%llu bytes) and %llu arena blocks (%llu bytes) live\n",
		       pool->account.name, stats.objects, stats.bytes_in_use, stats.arena_blocks,
		       stats.arena_bytes);
	if (pool->debug)
		kpool_debug_report(pool);
}

static void stop(struct kpool *pool)
{
	kpool_account_close(&pool->account);
	kpool_shrinker_remove(pool);
	kpool_destroy_caches(pool);
	kpool_shrink_wholly(pool);
	report_live(pool);

	guard(mutex)(&kpool_pools_lock);
	list_move(&pool->list, &retired);
	WRITE_ONCE(pool->retired, true);
	/* Pairs with kpool_uncharge(): it sees the flag, or this sees the pool empty. */
	smp_mb();
	if (kpool_held(pool))
		kpool_schedule_trim(pool);
	else
		release(pool);
}

static bool arguments_valid(const char *name, const struct kpool_options *options)
{
	const char *fault = kpool_name_fault(name);

	if (fault)
		pr_err("cannot create a pool: the name \"%*pE\" %s\n",
		       kpool_name_length(name), name ?: "", fault);
	else if (options->max_small &&
		 (options->max_small < 8 || options->max_small > KPOOL_MAX_SMALL))
		pr_err("%s: cannot create it: max_small is %zu, and must be 0 or from 8 to %d\n",
		       name, options->max_small, KPOOL_MAX_SMALL);
	else if (options->flags & ~KPOOL_DEBUG)
		pr_err("%s: cannot create it: unknown flags %#lx\n", name,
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
	if (!arguments_valid(name, &chosen))
		return ERR_PTR(-EINVAL);
	if (!__kpool_map.end) {
		pr_err("%s: cannot create it before kpool_init() or after kpool_exit()\n",
		       name);
		return ERR_PTR(-EINVAL);
	}

	pool = kzalloc(sizeof(*pool), GFP_KERNEL);
	err = pool ? start(pool, name, chosen) : -ENOMEM;
	if (err) {
		pr_err("%s: cannot create it: no memory\n", name);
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
	if (!xa_erase(&handles, (unsigned long)pool)) {
		kpool_misuse(kpool_default, "pool %p is destroyed twice, or is no pool, in %pS",
			     pool, (void *)_RET_IP_);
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
		pr_err("%s: cannot tie it to its device: no memory\n", name);
		return ERR_PTR(-ENOMEM);
	}
	return pool;
}
EXPORT_SYMBOL_GPL(devm_kpool_create);

int kpool_pools_init(void)
{
	return start(kpool_default, "default", (struct kpool_options){});
}

/* Every consumer is gone by now, so any pool that is left is one that it forgot. */
void kpool_pools_exit(void)
{
	struct kpool *pool, *next;

	list_for_each_entry_safe(pool, next, &kpool_pools, list) {
		if (pool != kpool_default)
			pr_err("%s: was never destroyed\n", pool->account.name);
		xa_erase(&handles, (unsigned long)pool);
		stop(pool);
	}

	scoped_guard(mutex, &kpool_pools_lock) {
		list_for_each_entry_safe(pool, next, &retired, list) {
			kpool_shrink(pool);
			/* Something may still point to leaked memory, so it is not given back. */
			if (kpool_held(pool))
				pr_err("%s: %zu bytes are lost at unload\n", pool->account.name,
				       kpool_held(pool));
			release(pool);
		}
	}
	rcu_barrier();
	flush_workqueue(kpool_release_wq);
}
