/* SPDX-License-Identifier: GPL-2.0-only */
/* A cache as a whole: making one, counting its objects, and whether it is active. */
#ifndef KPOOL_CACHE_CACHE_H
#define KPOOL_CACHE_CACHE_H

#include "types.h"

struct kpool_cache_stats {
	unsigned long blocks;
	unsigned long live;
	unsigned long free;
	unsigned long on_cpus;	/* the part of @free that is on per-CPU lists */
	unsigned long large;	/* live objects with a block of their own, in none of the above */
};

/*
 * Within rcu_read_lock(), or under the pool's flush_lock.
 * checkpatch-ignore: MACRO_ARG_REUSE, as in any list iterator.
 */
#define kpool_for_each_cache(cache, pool) \
	list_for_each_entry_rcu(cache, &(pool)->caches, list, lockdep_is_held(&(pool)->flush_lock))

/* Within rcu_read_lock(). Typed caches come first, and one may come twice. */
#define kpool_for_each_active_cache(cache, pool) \
	hlist_for_each_entry_rcu(cache, &(pool)->active_caches, active_node)

/* @cache if it is typed, or NULL if it is a size class. */
static inline struct kpool_cache *kpool_if_typed(struct kpool_cache *cache)
{
	return cache->name ? cache : NULL;
}

struct kpool_cache *kpool_cache_new(struct kpool *pool, unsigned int stride, size_t entry_offset,
				    struct __kpool_pcp __percpu *pcp);
void kpool_cache_delete(struct kpool_cache *cache);
void kpool_cache_get_stats(struct kpool_cache *cache, struct kpool_cache_stats *stats);
void __kpool_cache_activate(struct kpool_cache *cache);
bool kpool_cache_deactivate(struct kpool_cache *cache);

/* A list of @cache has just been opened, or one of its blocks has emptied. */
static inline void kpool_cache_activate(struct kpool_cache *cache)
{
	if (!kpool_if_typed(cache))
		return;
	/* Pairs with kpool_cache_deactivate(): it sees that change, or this sees its flag. */
	smp_mb();
	if (!READ_ONCE(cache->active))
		__kpool_cache_activate(cache);
}

#endif /* KPOOL_CACHE_CACHE_H */
