/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between the kernels that the benchmark runs on. */
#ifndef BENCH_COMPAT_H
#define BENCH_COMPAT_H

#include <linux/skbuff.h>	/* brings in struct page_frag_cache, wherever it lives */

#include "../compat.h"

#ifndef __KPOOL_HAS_PAGE_FRAG_ALLOC_ALIGN
#define page_frag_alloc_align(cache, size, gfp, align) \
	page_frag_alloc(cache, ALIGN(size, align), gfp)
#endif

#ifndef __KPOOL_HAS_PAGE_FRAG_CACHE_DRAIN
static inline void page_frag_cache_drain(struct page_frag_cache *cache)
{
	if (cache->va)
		__page_frag_cache_drain(virt_to_head_page(cache->va), cache->pagecnt_bias);
}
#endif

/*
 * A peer that the kernel lacks has no object to give, and so is left out.
 * checkpatch-ignore: MACRO_ARG_UNUSED, since there is nothing to pass the arguments to.
 */
#ifndef __KPOOL_HAS_EXPORTED_KFREE_NOLOCK
#define kmalloc_nolock(size, gfp, node)	NULL
#define kfree_nolock(p)			do { } while (0)
#endif

#ifdef __KPOOL_HAS_EXPORTED_OBJPOOL_INIT
#include <linux/objpool.h>
#else
struct objpool_head {};
#define objpool_init(...)		0
#define objpool_pop(pool)		NULL
#define objpool_push(p, pool)		do { } while (0)
#define objpool_fini(pool)		((void)(pool))
#endif

/* The free pages of @zone that are on the lists of @cpu. */
static inline int pages_on_cpu(struct zone *zone, int cpu)
{
#ifdef __KPOOL_HAS_PER_CPU_PAGESET
	return per_cpu_ptr(zone->per_cpu_pageset, cpu)->count;
#else
	return per_cpu_ptr(zone->pageset, cpu)->pcp.count;
#endif
}

#endif /* BENCH_COMPAT_H */
