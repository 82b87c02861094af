/* SPDX-License-Identifier: GPL-2.0-only */
/* A cache's per-CPU lists, where a plain pop or push will not do. */
#ifndef KPOOL_CACHE_PCP_H
#define KPOOL_CACHE_PCP_H

#include "cache/bin.h"

/* The sum of the caps of all pools' lists, in bytes. */
extern atomic_long_t kpool_pcp_total;

long kpool_pcp_total_left(void);
void kpool_pcp_init(struct __kpool_pcp __percpu *pcp);
unsigned int kpool_pcp_count(const struct __kpool_pcp *pcp);
unsigned int kpool_pcp_batch(const struct kpool_cache *cache);
void kpool_pcp_plan(struct kpool_cache *cache, struct kpool_chain *chain);
void *kpool_pcp_install(struct kpool_cache *cache, struct kpool_chain *chain);
void kpool_pcp_free(struct kpool_bin *bin, void *object);
void kpool_pcp_drain(struct kpool_cache *cache);
bool kpool_pcp_drain_cpu(struct kpool_cache *cache, unsigned int cpu);

/* Whether any CPU's list has anything for a drain to do. */
static inline bool kpool_pcp_is_open(const struct __kpool_pcp *pcp)
{
	return READ_ONCE(pcp->cap) || READ_ONCE(pcp->nr_remote);
}

/* Tell the kernel's checkers that @object is free. A type-safe one may still be read. */
static __always_inline void kpool_object_freed(const struct kpool_cache *cache, const void *object)
{
	debug_check_no_locks_freed(object, cache->stride);
	if (!cache->typesafe)
		kpool_poison(object, cache->stride, KPOOL_POISON_FREED);
	/* A constructed or type-safe object keeps its bytes for its next user. */
	if (!cache->head.entry_offset)
		kpool_mark_uninit(object, cache->stride);
}

#endif /* KPOOL_CACHE_PCP_H */
