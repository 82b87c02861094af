// SPDX-License-Identifier: GPL-2.0-only
/*
 * Serving an unmodified module: the wrappers of its kmalloc() and kfree().
 *
 * Every object is one that the kernel allocated, and to the kernel it stays allocated
 * while a list holds it. So any code may free or reallocate it, and all that the kernel
 * promises of its own objects holds. A call that a list cannot answer exactly as the
 * kernel would goes to the kernel.
 *
 * These macros define functions, which checkpatch takes for statements.
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON
 */
#include <linux/slab.h>
#include <trace/events/kmem.h>
#ifdef CONFIG_KFENCE
#include <linux/kfence.h>
#endif

#include "block/node.h"
#include "cache/class.h"
#include "serve/list.h"

#include "install/wrapper.h"

/* The flags that say only how hard to try, and so ask nothing of an object that is at hand. */
#define KPOOL_SERVED_GFP (GFP_USER | GFP_ATOMIC | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY | \
			  __GFP_RETRY_MAYFAIL | __GFP_NOFAIL | __GFP_NOMEMALLOC | __GFP_NOLOCKDEP)

/* Take @object off this CPU's list of cache @index. False if the kernel must be asked. */
static __always_inline bool pop(size_t index, gfp_t gfp, int node, void **object)
{
	struct kpool_served_list __percpu *list = kpool_slab.lists[index];
	void *next;

	/* Whoever is tracing the slab allocator, as kpool's checker does, sees every call. */
	if (unlikely(gfp & ~KPOOL_SERVED_GFP) || trace_kmalloc_enabled() ||
	    (node != NUMA_NO_NODE && node != kpool_local_node()))
		return false;
	kpool_might_alloc(gfp);

	if (!__kpool_pcp_trylock(&list->pcp))
		return false;
	*object = raw_cpu_read(list->pcp.head);
	/* A list whose link is corrupt seems empty, until the next drain reports it. */
	if (unlikely(!kpool_served_next(*object, index, &next))) {
		raw_cpu_inc(list->misses);
		__kpool_pcp_unlock(&list->pcp);
		return false;
	}
	raw_cpu_write(list->pcp.head, next);
	raw_cpu_inc(list->pcp.room);
	raw_cpu_inc(list->hits);
	__kpool_pcp_unlock(&list->pcp);
	return true;
}

/* The kernel clears all of an object, since krealloc() may grow into the rest. */
static __always_inline void *prepare(void *object, size_t index, gfp_t gfp)
{
	size_t size;

	if (!want_init_on_alloc(gfp)) {
		*(unsigned long *)object = 0;	/* the link would give the secret away */
		return object;
	}
	size = kpool_slab.sizes[index];
	return kpool_clear_inline(object, size, size) ? object : memset(object, 0, size);
}

/* KFENCE's objects look like a slab's, but it must see them freed. */
static __always_inline bool is_fenced(const void *p)
{
#ifdef CONFIG_KFENCE
	return unlikely((unsigned long)p - (unsigned long)__kfence_pool < KFENCE_POOL_SIZE);
#else
	return false;
#endif
}

/* Free @object if it is of a cache that is served. False if the kernel must do that. */
static __always_inline bool push(void *object)
{
	struct kpool_served_list __percpu *list;
	unsigned long traits;
	struct page *page;
	size_t index;

	if (trace_kfree_enabled() || is_fenced(object) || !kpool_slab_page(object, &page) ||
	    !kpool_slab_by_cache(kpool_slab_cache(page), &index))
		return false;

	debug_check_no_locks_freed(object, kpool_slab.sizes[index]);
	list = kpool_slab.lists[index];
	traits = kpool_slab_traits(page);
	if (unlikely(traits != raw_cpu_read(list->traits) || !__kpool_pcp_push(&list->pcp, object)))
		kpool_serve_free_slow(object, index, traits);
	return true;
}

/*
 * Which copy of a cache the kernel picks. If it goes by the return address, it must be
 * told the module's, and its kvmalloc() has an address that only the kernel knows.
 */
#if defined(CONFIG_KMALLOC_PARTITION_CACHES)
#define COPY			kmalloc_type(0, token)
#elif defined(CONFIG_RANDOM_KMALLOC_CACHES)
#define COPY			kmalloc_type(0, caller ?: _RET_IP_)
#define KVMALLOC_SERVED		false
#define FIRST(symbol, licence)	symbol
#define SYMBOL(row)		FIRST(row)
#define KMALLOC_AS_MODULE(call) \
	SYMBOL(__KPOOL_KERNEL___kmalloc_node_track_caller)(size AND_BUCKET, gfp, node, \
							   caller ?: _RET_IP_)
#else
#define COPY			0
#endif

#ifndef KVMALLOC_SERVED
#define KVMALLOC_SERVED		true
#define KMALLOC_AS_MODULE(call)	call
#endif

#define SERVE(served, otherwise) {						\
	size_t index;								\
	void *object;								\
										\
	if (KPOOL_CAN_SERVE && (served) && pop(index, gfp, node, &object))	\
		return prepare(object, index, gfp);				\
	return otherwise;							\
}

#define BY_SIZE			(!bucket && align == 1 && kpool_slab_by_size(size, COPY, &index))
#define SERVE_KMALLOC(call)	SERVE(BY_SIZE, KMALLOC_AS_MODULE(call))
#define SERVE_KMALLOC_IN(call)	SERVE(kpool_slab_by_cache(cache, &index), call)
#define SERVE_KVMALLOC(call)	SERVE(KVMALLOC_SERVED && BY_SIZE, call)

#define SERVE_FREE(call) {				\
	if (!KPOOL_CAN_SERVE || !push((void *)p))	\
		call;					\
}

#define SERVE_IF_0(...)
#define SERVE_IF_1(symbol, licence, kind, type, params)			\
	KPOOL_WRAPPER(__kpool_serve_##symbol, symbol, notrace type, params) \
	SERVE_##kind(symbol params)					\
	EXPORT_SYMBOL##licence(__kpool_serve_##symbol);

#define __KPOOL_IMPORT(symbol, licence, kind, served, type, params, what) \
	SERVE_IF_##served(symbol, licence, kind, type, params)
#include "install/imports.h"
