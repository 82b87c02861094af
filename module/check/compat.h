/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernels, and only the checker needs. */
#ifndef KPOOL_CHECK_COMPAT_H
#define KPOOL_CHECK_COMPAT_H

#include <linux/stacktrace.h>

#include "types.h"
/* This replaces the guards that module/compat.h has defined. */
#include "check/cleanup.h"

/* What the slab allocator's tracepoints pass after the caller and the object. */
#if defined(__KPOOL_HAS_TRACE_ALLOC_NODE)
#define KPOOL_TRACE_KMALLOC	size_t asked, size_t given, gfp_t gfp, int node
#define KPOOL_TRACE_CACHE_ALLOC	struct kmem_cache *cache, gfp_t gfp, int node
#elif defined(__KPOOL_HAS_TRACE_ALLOC_CACHE)
#define KPOOL_TRACE_KMALLOC	struct kmem_cache *cache, size_t asked, size_t given, gfp_t gfp
#define KPOOL_TRACE_CACHE_ALLOC	KPOOL_TRACE_KMALLOC
#else
#define KPOOL_TRACE_KMALLOC	size_t asked, size_t given, gfp_t gfp
#define KPOOL_TRACE_CACHE_ALLOC	KPOOL_TRACE_KMALLOC
#endif

/* Older kernels trace an allocation for a node apart, and some frees only when they are done. */
#define KPOOL_ALLOCATIONS_ARE_TRACED \
	(IS_ENABLED(CONFIG_TRACEPOINTS) && __is_defined(__KPOOL_HAS_TRACE_ALLOC_NODE))

/* The tracepoints of skbs differ in all but their first argument, so CFI would refuse a probe. */
#define KPOOL_SKBS_ARE_TRACED \
	(IS_ENABLED(CONFIG_TRACEPOINTS) && !IS_ENABLED(CONFIG_CFI_CLANG) && !IS_ENABLED(CONFIG_CFI))

/* Allocate under the profiling tag that a watched module has set, if it has. */
#ifdef CONFIG_MEM_ALLOC_PROFILING
#define kpool_kmalloc_for_caller(...) \
	(current->alloc_tag ? kmalloc_node_noprof(__VA_ARGS__) : kmalloc_node(__VA_ARGS__))
#else
#define kpool_kmalloc_for_caller kmalloc_node
#endif

/* Any of SLAB_NEVER_MERGE will do. */
#ifdef SLAB_NO_MERGE
#define KPOOL_SLAB_NO_MERGE	SLAB_NO_MERGE
#else
#define KPOOL_SLAB_NO_MERGE	SLAB_NOLEAKTRACE
#endif

/* What kmem_cache_free's tracepoint passes after the caller. Some kernels pass only @p. */
#if defined(__KPOOL_HAS_TRACE_FREE_CACHE)
#define KPOOL_TRACE_CACHE_FREE	const void *p, const struct kmem_cache *cache
#elif defined(__KPOOL_HAS_TRACE_FREE_NAME)
#define KPOOL_TRACE_CACHE_FREE	const void *p, const char *name
#else
#define KPOOL_TRACE_CACHE_FREE	const void *p
#endif

/* Save the present stack, without what an interrupt has interrupted. Returns how many frames. */
static __always_inline unsigned int kpool_stack_save(unsigned long *frames, unsigned int max)
{
#ifndef CONFIG_STACKTRACE
	return 0;
#elif defined(__KPOOL_HAS_FILTER_IRQ_STACKS) && defined(__KPOOL_HAS_EXPORTED_FILTER_IRQ_STACKS)
	return filter_irq_stacks(frames, stack_trace_save(frames, max, 0));
#else
	return stack_trace_save(frames, max, 0);
#endif
}

#endif /* KPOOL_CHECK_COMPAT_H */
