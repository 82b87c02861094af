// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating and destroying typed caches, and mempools on top of them.
 *
 * A cache that is destroyed with objects still live loses its name and its
 * constructor, and stays on its pool's list, so that they can be freed and its
 * blocks reclaimed. Each later destroy in that pool frees those that have emptied.
 */
#include "block/defer.h"
#include "cache/bin.h"
#include "cache/cache.h"
#include "cache/typed.h"
#include "pool/create.h"
#include "pool/reclaim.h"

static bool arguments_valid(struct kpool *pool, const char *name, size_t size,
			    const struct kpool_cache_options *options)
{
	const char *fault = kpool_name_fault(name);

	if (fault)
		pr_err("kpool: %s: cannot create cache: the name \"%*pE\" %s\n", pool->name,
		       kpool_name_length(name), name ?: "", fault);
	else if (!size || size > KPOOL_MAX_SMALL)
		pr_err("kpool: %s: cannot create cache %s: the size is %zu, and must be from 1 to %d\n",
		       pool->name, name, size, KPOOL_MAX_SMALL);
	else if (options->align && (!is_power_of_2(options->align) || options->align > PAGE_SIZE))
		pr_err("kpool: %s: cannot create cache %s: the alignment is %zu, and must be 0 or a power of two up to %lu\n",
		       pool->name, name, options->align, PAGE_SIZE);
	else if (options->flags & ~KPOOL_TYPESAFE_BY_RCU)
		pr_err("kpool: %s: cannot create cache %s: unknown flags %#lx\n", pool->name, name,
		       options->flags & ~KPOOL_TYPESAFE_BY_RCU);
	else if (options->nolock_stock > KPOOL_MAX_STOCK)
		pr_err("kpool: %s: cannot create cache %s: nolock_stock is %u, and must be at most %d\n",
		       pool->name, name, options->nolock_stock, KPOOL_MAX_STOCK);
	else
		return true;
	return false;
}

static bool name_taken(const char *name, void *data)
{
	struct kpool_cache *cache;
	struct kpool *pool = data;

	kpool_for_each_cache(cache, pool)
		if (kpool_if_typed(cache) && !cache->destroyed && !strcmp(cache->name, name))
			return true;
	return false;
}

/* Nothing is allocated, or evicted, for a stock that could never fit. */
static bool stock_may_fit(struct kpool_cache *cache, const char *name, unsigned int n)
{
	u64 bytes = n ? kpool_stocks_cost(cache, n) : 0;
	u64 most = READ_ONCE(cache->pool->limit), machine = (u64)totalram_pages() * PAGE_SIZE;
	bool limited = most && most < machine;

	if (bytes <= (limited ? most : machine))
		return true;
	pr_err("kpool: %s: cannot create cache %s: with a stock of %u on each of %u CPUs, stocks need %llu bytes, and the %s %llu\n",
	       cache->pool->name, name, n, num_possible_cpus(), bytes,
	       limited ? "limit is" : "machine has", limited ? most : machine);
	return false;
}

struct kpool_cache *kpool_cache_create(struct kpool *pool, const char *name, size_t size,
				       const struct kpool_cache_options *options)
{
	struct kpool_cache_options chosen = options ? *options : (struct kpool_cache_options){};
	struct kpool_cache *cache;
	int err;

	might_sleep();
	if (IS_ERR_OR_NULL(pool)) {
		pr_err("kpool: cannot create cache: the pool is NULL or an error\n");
		return ERR_PTR(-EINVAL);
	}
	if (!arguments_valid(pool, name, size, &chosen))
		return ERR_PTR(-EINVAL);

	cache = kpool_typed_new(pool, size, &chosen);
	if (!cache)
		goto no_memory;
	if (!stock_may_fit(cache, name, chosen.nolock_stock)) {
		kpool_cache_delete(cache);
		return ERR_PTR(-ENOMEM);
	}
	if (kpool_stock_create(cache, chosen.nolock_stock))
		goto delete;

	scoped_guard(mutex, &pool->flush_lock) {
		kpool_name_make_unique(cache->name, name, name_taken, pool);
		list_add_tail_rcu(&cache->list, &pool->caches);
	}

	err = kpool_stock_fill(cache);
	if (!err)
		return cache;
	pr_err("kpool: %s: cannot create cache %s: %s for a stock of %u on each CPU\n", pool->name,
	       name, err == -EDQUOT ? "the limit leaves no room" : "no memory",
	       chosen.nolock_stock);
	kpool_cache_destroy(cache);
	return ERR_PTR(-ENOMEM);

delete:
	kpool_stock_delete(cache);
	kpool_cache_delete(cache);
no_memory:
	pr_err("kpool: %s: cannot create cache %s: no memory\n", pool->name, name);
	return ERR_PTR(-ENOMEM);
}
EXPORT_SYMBOL_GPL(kpool_cache_create);

/* The caller holds flush_lock, and has shrunk the pool. */
static void mark_destroyed(struct kpool_cache *cache)
{
	struct kpool_cache_stats stats;

	kpool_cache_get_stats(cache, &stats);
	if (stats.live + stats.large) {
		/* They may only be on their way to the bins, in a refused request's flush. */
		synchronize_rcu();
		kpool_cache_get_stats(cache, &stats);
	}
	if (stats.live + stats.large)
		pr_err("kpool: %s: cache %s destroyed with %lu objects live\n", cache->pool->name,
		       cache->name, stats.live + stats.large);
	cache->destroyed = true;
	cache->ctor = NULL;
}

/* Take one destroyed cache that has no block left off the pool's list, and return it. */
static struct kpool_cache *unlist_emptied(struct kpool *pool)
{
	struct kpool_cache_stats stats;
	struct kpool_cache *cache;
	int node;

	guard(mutex)(&pool->flush_lock);
	kpool_for_each_cache(cache, pool) {
		if (!cache->destroyed)
			continue;
		for_each_node(node)
			kpool_bin_free_empty(&cache->bins[node], SIZE_MAX);
		kpool_cache_get_stats(cache, &stats);
		if (!stats.blocks && !stats.large) {
			list_del_rcu(&cache->list);
			return cache;
		}
	}
	return NULL;
}

void kpool_cache_destroy(struct kpool_cache *cache)
{
	struct kpool *pool;

	if (IS_ERR_OR_NULL(cache))
		return;
	pool = cache->pool;
	if (cache->destroyed) {
		kpool_misuse(pool, "cache %s is destroyed twice", cache->name);
		return;
	}

	kpool_stock_stop(cache);
	kpool_shrink_wholly(pool);
	scoped_guard(mutex, &pool->flush_lock)
		mark_destroyed(cache);

	while ((cache = unlist_emptied(pool))) {
		/* Wait for walkers of the list and for the last free, then for its block. */
		synchronize_rcu();
		kpool_stock_delete(cache);
		kpool_defer_wait(pool);
		kpool_cache_delete(cache);
	}
}
EXPORT_SYMBOL_GPL(kpool_cache_destroy);

/* For a pool that is being destroyed, so that nobody changes its list of caches. */
void kpool_stop_stocks(struct kpool *pool)
{
	struct kpool_cache *cache;

	list_for_each_entry(cache, &pool->caches, list)
		if (kpool_if_typed(cache) && !cache->destroyed)
			kpool_stock_stop(cache);
}

/* For a pool that is being destroyed, and has been shrunk. kpool_teardown() frees them. */
void kpool_destroy_caches(struct kpool *pool)
{
	struct kpool_cache *cache;

	guard(mutex)(&pool->flush_lock);
	kpool_for_each_cache(cache, pool)
		if (kpool_if_typed(cache) && !cache->destroyed)
			mark_destroyed(cache);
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
		pr_err("kpool: cannot create a mempool: the cache is NULL or an error\n");
		return NULL;
	}
	if (min_nr < 0 || min_nr > most) {
		pr_err("kpool: %s: cannot create a mempool on cache %s: min_nr is %d, and must be from 0 to %d\n",
		       cache->pool->name, cache->name, min_nr, most);
		return NULL;
	}
	return mempool_create(min_nr, mempool_alloc_fn, mempool_free_fn, cache);
}
EXPORT_SYMBOL_GPL(kpool_mempool_create);
