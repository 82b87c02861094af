// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating, configuring and destroying pools.
 *
 * A pool that is destroyed with memory still live is retired: it loses its name
 * and keeps its structures, so that what is live can still be freed. Its timer
 * gives back what empties, and whoever uncharges its last byte has it released.
 */
#include <linux/device.h>

#include "cache/cache.h"
#include "cache/class.h"
#include "cache/pcp.h"
#include "check/hooks.h"
#include "pool/pool.h"
#include "reclaim/reclaim.h"

static struct kpool default_pool;

struct kpool *const kpool_default = &default_pool;
EXPORT_SYMBOL_GPL(kpool_default);

DEFINE_MUTEX(kpool_pools_lock);	/* for the list, and each pool's @retired */
LIST_HEAD(kpool_pools);

/* The pools whose destroy has not begun, by address. So a second destroy reads no freed pool. */
static DEFINE_XARRAY(handles);

/* Give @pool a cache that is always active. Returns it, or NULL. */
static struct kpool_cache *add_cache(struct kpool *pool, unsigned int stride,
				     struct __kpool_pcp __percpu *pcp)
{
	struct kpool_cache *cache = kpool_cache_new(pool, stride, 0, pcp);

	if (cache) {
		list_add_tail(&cache->list, &pool->caches);
		__kpool_cache_activate(cache);
	}
	return cache;
}

/* Make the pool's per-CPU lists and caches, which it is not charged for. */
static int add_caches(struct kpool *pool, size_t max_small)
{
	unsigned int i, nr_classes = max_small ? kpool_class_of(max_small) + 1 : 0;
	/*
	 * Inline code does not compare its size with max_small. So if that is below
	 * __KPOOL_INLINE_MAX, it is given extra lists that stay empty and without room,
	 * and always goes on to call the function.
	 */
	unsigned int extra = max_small < __KPOOL_INLINE_MAX ? __KPOOL_INLINE_MAX / 8 : 0;
	struct kpool_cpu *cpu = NULL;

	pool->cpus = __alloc_percpu(struct_size(cpu, class_pcp, nr_classes + extra),
				    __alignof__(*cpu));
	if (!pool->cpus)
		return -ENOMEM;
	pool->head.max_small = max_small;
	pool->head.class_pcp = &pool->cpus->class_pcp[0];
	pool->head.inline_pcp = pool->head.class_pcp + (extra ? nr_classes : 0);
	for (i = 0; i < extra; i++)
		kpool_pcp_init(pool->head.inline_pcp + i);

	for (i = 0; i < nr_classes; i++) {
		pool->classes[i] = add_cache(pool, kpool_class_sizes[i], pool->head.class_pcp + i);
		if (!pool->classes[i])
			return -ENOMEM;
	}
	/* A flush begins with the cache that was added last, and so with the largest blocks. */
	for (i = 0; i < KPOOL_IDLE_CACHES; i++) {
		pool->idle[i] = add_cache(pool, (i + 1) * PAGE_SIZE, &pool->cpus->idle_pcp[i]);
		if (!pool->idle[i])
			return -ENOMEM;
		pool->idle[i]->raw = true;
		/* Only a block's last user knows how much of it to wipe. */
		pool->idle[i]->wipe_on_free = false;
	}
	return 0;
}

/* Free as much as start() has made. */
static void teardown(struct kpool *pool)
{
	struct kpool_cache *cache, *next;

	list_for_each_entry_safe(cache, next, &pool->caches, list) {
		kpool_stock_delete(cache);
		kpool_cache_delete(cache);
	}
	if (pool->debug)
		kpool_debug_release(pool);
	free_percpu(pool->cpus);
	mem_cgroup_put(pool->memcg);
	cleanup_srcu_struct(&pool->handler_srcu);
	if (pool != kpool_default)
		lockdep_unregister_key(&pool->handler_key);
}

static void release_work_fn(struct work_struct *work)
{
	struct kpool *pool = container_of(to_rcu_work(work), struct kpool, release_work);
	int cpu;

	kpool_job_stop(&pool->release_job);
	kpool_job_stop(&pool->flush_job);
	/* A list may be open, although it is empty. */
	for_each_possible_cpu(cpu)
		atomic_long_sub(atomic_read(&per_cpu_ptr(pool->cpus, cpu)->pcp_budget_used),
				&kpool_pcp_total);
	teardown(pool);
	if (pool != kpool_default)
		kvfree(pool);
}

/* Free the structures of a retired pool. */
static void release(struct kpool *pool)
{
	lockdep_assert_held(&kpool_pools_lock);
	list_del_init(&pool->list);

	/* Whoever freed its last object may not have returned yet, and is within RCU. */
	INIT_RCU_WORK(&pool->release_work, release_work_fn);
	queue_rcu_work(kpool_release_wq, &pool->release_work);
}

static void release_if_empty(void *data)
{
	struct kpool *pool = data;

	guard(mutex)(&kpool_pools_lock);
	if (!list_empty(&pool->list) && !kpool_held(pool))
		release(pool);
}

/* @pool is zeroed, and the other arguments are valid. */
static int start(struct kpool *pool, const char *name, struct kpool_options options)
{
	int err = init_srcu_struct(&pool->handler_srcu);

	if (err)
		return err;
	/* The default pool takes no handler, and its key, being static, cannot be registered. */
	if (pool != kpool_default) {
		lockdep_register_key(&pool->handler_key);
		lockdep_set_class_and_name(&pool->handler_srcu, &pool->handler_key, "kpool_srcu");
	}
	pool->account.limit = options.limit;
	pool->memcg = options.flags & KPOOL_ACCOUNT ? get_mem_cgroup_from_mm(current->mm) : NULL;
	pool->head.uncached_gfp = __KPOOL_UNCACHED_GFP & ~(pool->memcg ? __GFP_ACCOUNT : 0);
	INIT_LIST_HEAD(&pool->caches);
	INIT_LIST_HEAD(&pool->leaked_caches);
	raw_spin_lock_init(&pool->active_lock);
	mutex_init(&pool->flush_lock);
	kpool_job_init(&pool->release_job, kpool_release_wq, release_if_empty, pool);

	err = kpool_account_open(&pool->account, name, &kpool_pool_ops);
	if (err)
		goto teardown;
	scoped_guard(mutex, &kpool_pools_lock)
		list_add_tail(&pool->list, &kpool_pools);
	err = kpool_debug_create(pool, name, options.flags & KPOOL_DEBUG) ?:
	      add_caches(pool, pool->debug || kpool_kasan_tags() ? 0 :
			       options.max_small ?: KPOOL_DEFAULT_MAX_SMALL) ?:
	      xa_insert(&handles, (unsigned long)pool, pool, GFP_KERNEL) ?:
	      kpool_shrinker_add(pool);
	if (err)
		goto close;
	if (!pool->debug && (nr_node_ids > 1 || want_init_on_free()))
		set_bit(__KPOOL_CARE_OWN, &pool->head.careful);
	kpool_debugfs_publish(&pool->account);
	return 0;

close:
	scoped_guard(mutex, &kpool_pools_lock)
		list_del(&pool->list);
	xa_erase(&handles, (unsigned long)pool);
	kpool_account_close(&pool->account);
teardown:
	teardown(pool);
	return err;
}

static void report_live(struct kpool *pool)
{
	struct kpool_stats stats;

	kpool_get_stats(pool, &stats);
	if (!stats.objects && !stats.arena_blocks)
		return;
	pr_err("%s: destroyed with %llu objects (%llu bytes) and %llu arena blocks (%llu bytes) live\n",
	       pool->account.name, stats.objects, stats.bytes_in_use, stats.arena_blocks,
	       stats.arena_bytes);
	kpool_debug_report(pool, &stats);
}

static void stop(struct kpool *pool)
{
	kpool_account_close(&pool->account);
	kpool_shrinker_delete(pool->shrinker);
	kpool_destroy_caches(pool);
	kpool_shrink(pool);
	report_live(pool);

	guard(mutex)(&kpool_pools_lock);
	WRITE_ONCE(pool->retired, true);
	/* Pairs with kpool_uncharge(): it sees the flag, or this sees the pool empty. */
	smp_mb();
	if (kpool_held(pool))
		kpool_start_timer(pool, KPOOL_LATER);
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
	else if (options->flags & ~(KPOOL_DEBUG | KPOOL_ACCOUNT))
		pr_err("%s: cannot create it: unknown flags %#lx\n", name,
		       options->flags & ~(KPOOL_DEBUG | KPOOL_ACCOUNT));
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
	if (!__kpool_mem.end) {
		pr_err("%s: cannot create it before kpool_init() or after kpool_exit()\n",
		       name);
		return ERR_PTR(-EINVAL);
	}

	/* On Linux 5.10, its srcu_struct has room for NR_CPUS, and can be over 32 KiB. */
	pool = kvzalloc(sizeof(*pool), GFP_KERNEL);
	err = pool ? start(pool, name, chosen) : -ENOMEM;
	if (err) {
		pr_err("%s: cannot create it: no memory\n", name);
		kvfree(pool);
		return ERR_PTR(err);
	}
	return pool;
}
EXPORT_SYMBOL_GPL(kpool_create);

struct kpool_oom_handler *kpool_set_oom_handler(struct kpool *pool,
						struct kpool_oom_handler *handler)
{
	struct kpool_oom_handler *old;

	if (pool == kpool_default) {
		kpool_misuse(pool, "the default pool is shared, and takes no handler");
		return NULL;
	}
	if (handler && !handler->reclaim) {
		kpool_misuse(pool, "a handler needs a reclaim function");
		return NULL;
	}

	old = (void __force *)xchg(&pool->handler, RCU_INITIALIZER(handler));
	if (old)
		synchronize_srcu(&pool->handler_srcu);
	return old;
}
EXPORT_SYMBOL_GPL(kpool_set_oom_handler);

int kpool_set_limit(struct kpool *pool, size_t limit)
{
	if (pool == kpool_default) {
		kpool_misuse(pool, "the default pool is shared, and only debugfs sets its limit");
		return -EINVAL;
	}
	return kpool_account_set_limit(&pool->account, limit);
}
EXPORT_SYMBOL_GPL(kpool_set_limit);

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
	unsigned long index;

	xa_for_each(&handles, index, pool) {
		if (pool != kpool_default)
			pr_err("%s: was never destroyed\n", pool->account.name);
		xa_erase(&handles, index);
		stop(pool);
	}

	scoped_guard(mutex, &kpool_pools_lock) {
		list_for_each_entry_safe(pool, next, &kpool_pools, list) {
			while (!kpool_flush(pool, KPOOL_FLUSH_ALL, NULL, SIZE_MAX))
				schedule_timeout_uninterruptible(1);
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
