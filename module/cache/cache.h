/* SPDX-License-Identifier: GPL-2.0-only */
/* A cache as a whole: making one, and counting its objects. */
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

struct kpool_cache *kpool_cache_new(struct kpool *pool, unsigned int stride, size_t entry_offset,
				    struct __kpool_pcp __percpu *pcp);
void kpool_cache_delete(struct kpool_cache *cache);
void kpool_cache_get_stats(struct kpool_cache *cache, struct kpool_cache_stats *stats);

#endif /* KPOOL_CACHE_CACHE_H */
