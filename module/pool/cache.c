// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating and destroying typed caches, and mempools on top of them.
 *
 * A cache that is destroyed with objects still live loses its name and its
 * constructor, and stays on its pool's list, so that they can be freed and its
 * blocks reclaimed. Each later destroy in that pool looks at two such caches, in
 * turn, and frees them if they have emptied.
 */
#include "cache/pcp.h"
#include "cache/cache.h"
#include "pool/pool.h"
#include "reclaim/reclaim.h"

/* The caches whose destroy has not begun, by address. So a second destroy reads no freed cache. */
static DEFINE_XARRAY(handles);

static bool arguments_valid(struct kpool *pool, const char *name, size_t size,
			    const struct kpool_cache_options *options)
{
	const char *fault = kpool_name_fault(name);

	if (fault)
		pr_err("%s: cannot create cache: the name \"%*pE\" %s\n", pool->account.name,
		       kpool_name_length(name), name ?: "", fault);
	else if (!size || size > KPOOL_MAX_SMALL)
		pr_err("%s: cannot create cache %s: the size is %zu, and must be from 1 to %d\n",
		       pool->account.name, name, size, KPOOL_MAX_SMALL);
	else if (options->align && (!is_power_of_2(options->align) || options->align > PAGE_SIZE))
		pr_err("%s: cannot create cache %s: the alignment is %zu, and must be 0 or a power of two up to %lu\n",
		       pool->account.name, name, options->align, PAGE_SIZE);
	else if (options->flags & ~KPOOL_TYPESAFE_BY_RCU)
		pr_err("%s: cannot create cache %s: unknown flags %#lx\n", pool->account.name, name,
		       options->flags & ~KPOOL_TYPESAFE_BY_RCU);
	else if (options->nolock_stock > KPOOL_MAX_STOCK)
		pr_err("%s: cannot create cache %s: nolock_stock is %u, and must be at most %d\n",
		       pool->account.name, name, options->nolock_stock, KPOOL_MAX_STOCK);
	else
		return true;
	return false;
}

struct kpool_cache *kpool_cache_create(struct kpool *pool, const char *name, size_t size,
				       const struct kpool_cache_options *options)
{
	struct kpool_cache_options chosen = options ? *options : (struct kpool_cache_options){};
	struct kpool_cache *cache;
	int err = -ENOMEM;

	might_sleep();
	if (IS_ERR_OR_NULL(pool)) {
		pr_err("cannot create cache: the pool is NULL or an error\n");
		return ERR_PTR(-EINVAL);
	}
	if (!arguments_valid(pool, name, size, &chosen))
		return ERR_PTR(-EINVAL);

	cache = kpool_typed_new(pool, size, &chosen);
	if (!cache)
		goto no_memory;
	if (kpool_name_claim(cache->name, name, pool))
		goto delete;
	err = xa_insert(&handles, (unsigned long)cache, cache, GFP_KERNEL) ?:
	      kpool_stock_create(cache, chosen.nolock_stock);
	if (err)
		goto release_name;

	scoped_guard(mutex, &pool->flush_lock)
		list_add_tail(&cache->list, &pool->caches);

	err = kpool_stock_fill(cache);
	if (!err)
		return cache;
	pr_err("%s: cannot create cache %s: %s for a stock of %u on each CPU\n", pool->account.name,
	       name, err == -EDQUOT ? "the limit leaves no room" : "no memory",
	       chosen.nolock_stock);
	kpool_cache_destroy(cache);
	return ERR_PTR(-ENOMEM);

release_name:
	xa_erase(&handles, (unsigned long)cache);
	kpool_stock_delete(cache);
	kpool_name_release(cache->name, pool);
delete:
	kpool_cache_delete(cache);
no_memory:
	if (err != -E2BIG)
		pr_err("%s: cannot create cache %s: no memory\n", pool->account.name, name);
	return ERR_PTR(-ENOMEM);
}
EXPORT_SYMBOL_GPL(kpool_cache_create);

/* Give back all of @cache that holds no live object. Returns how many objects are live. */
static unsigned long flush_cache(struct kpool_cache *cache)
{
	struct kpool_cache_stats stats;
	int id;

	for_each_possible_cpu(id)
		kpool_pcp_drain_cpu(cache, id);	/* what it cannot reach is the timer's */
	guard(mutex)(&cache->pool->flush_lock);
	for_each_node(id)
		while (kpool_bin_free_empty(&cache->bins[id], KPOOL_FLUSH_STEP))
			cond_resched();
	kpool_cache_get_stats(cache, &stats);
	return stats.live + stats.large;
}

/* Take the name and the constructor of @cache, whose handle is gone, and report what is live. */
static void mark_destroyed(struct kpool_cache *cache)
{
	struct kpool *pool = cache->pool;
	unsigned long live = flush_cache(cache);

	/* Objects may only be waiting for RCU, or be on their way to the bins in another flush. */
	if (live && kpool_deferred_bytes(pool)) {
		kpool_defer_wait(pool, MAX_SCHEDULE_TIMEOUT);
		live = flush_cache(cache);
	}
	if (live) {
		synchronize_rcu();
		live = flush_cache(cache);
	}
	if (live)
		pr_err("%s: cache %s destroyed with %lu objects live\n", pool->account.name,
		       cache->name, live);

	scoped_guard(mutex, &pool->flush_lock) {
		cache->destroyed = true;
		cache->ctor = NULL;
	}
	kpool_name_release(cache->name, pool);
}

static void delete_cache(struct kpool_deferred *deferred)
{
	struct kpool_cache *cache = container_of(deferred, struct kpool_cache, deferred);

	kpool_stock_delete(cache);
	kpool_cache_delete(cache);
}

static void delete_cache_rcu(struct kpool_deferred *deferred)
{
	kpool_defer(deferred, delete_cache, KPOOL_LATER);
}

/* Take the destroyed @cache out of its pool if it has nothing left, or else keep it for later. */
static void release_if_empty(struct kpool_cache *cache)
{
	struct kpool *pool = cache->pool;
	struct kpool_cache_stats stats;

	scoped_guard(mutex, &pool->flush_lock) {
		kpool_cache_get_stats(cache, &stats);
		/* With no block, nothing can make it active again. */
		if (stats.blocks || stats.large || !kpool_cache_deactivate(cache)) {
			list_add_tail(&cache->leaked, &pool->leaked_caches);
			return;
		}
		list_del(&cache->list);
	}
	/* Walkers of the pool's lists may still see it, as may whoever freed its last object. */
	kpool_defer_rcu(&cache->deferred, delete_cache_rcu, sizeof(*cache));
}

static struct kpool_cache *take_leaked(struct kpool *pool)
{
	struct kpool_cache *cache;

	guard(mutex)(&pool->flush_lock);
	cache = list_first_entry_or_null(&pool->leaked_caches, struct kpool_cache, leaked);
	if (cache)
		list_del(&cache->leaked);
	return cache;
}

void kpool_cache_destroy(struct kpool_cache *cache)
{
	struct kpool_cache *leaked;
	unsigned int i;

	if (IS_ERR_OR_NULL(cache))
		return;
	if (!xa_erase(&handles, (unsigned long)cache)) {
		kpool_misuse(kpool_default, "cache %p is destroyed twice, or is no cache, in %pS",
			     cache, (void *)_RET_IP_);
		return;
	}
	for (i = 0; i < 2 && (leaked = take_leaked(cache->pool)); i++) {
		flush_cache(leaked);
		release_if_empty(leaked);
	}

	kpool_stock_stop(cache);
	mark_destroyed(cache);
	if (cache->typesafe)
		kpool_defer_wait(cache->pool, MAX_SCHEDULE_TIMEOUT);
	release_if_empty(cache);
}
EXPORT_SYMBOL_GPL(kpool_cache_destroy);

/* For a pool that is being destroyed, so that nobody changes its list of caches. */
void kpool_destroy_caches(struct kpool *pool)
{
	struct kpool_cache *cache;

	list_for_each_entry(cache, &pool->caches, list) {
		if (!cache->name || !xa_erase(&handles, (unsigned long)cache))
			continue;
		kpool_stock_stop(cache);
		mark_destroyed(cache);
	}
}

static void *mempool_alloc_fn(gfp_t gfp, void *cache)
{
	return kpool_cache_alloc(cache, gfp);
}

static void mempool_free_fn(void *object, void *cache)
{
	kpool_cache_free(cache, object);
}

mempool_t *kpool_mempool_create(struct kpool_cache *cache, int min_nr)
{
	/* mempool_create() keeps the reserve's pointers in one kmalloc object. */
	const int most = KMALLOC_MAX_SIZE / sizeof(void *);

	if (IS_ERR_OR_NULL(cache)) {
		pr_err("cannot create a mempool: the cache is NULL or an error\n");
		return NULL;
	}
	if (min_nr < 0 || min_nr > most) {
		pr_err("%s: cannot create a mempool on cache %s: min_nr is %d, and must be from 0 to %d\n",
		       cache->pool->account.name, cache->name, min_nr, most);
		return NULL;
	}
	return mempool_create(min_nr, mempool_alloc_fn, mempool_free_fn, cache);
}
EXPORT_SYMBOL_GPL(kpool_mempool_create);
