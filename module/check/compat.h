/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernels, and only the checker needs. */
#ifndef KPOOL_CHECK_COMPAT_H
#define KPOOL_CHECK_COMPAT_H

#include <linux/stacktrace.h>

#include "types.h"
/* This replaces the guards that compat.h has defined. */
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

/* This one begins at the object, @p, since nothing may follow that. */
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
