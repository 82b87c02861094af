// SPDX-License-Identifier: GPL-2.0-only
/* The allocations of a served source file, and the reallocs of any watched or served module. */
#include <kpool/internal/module.h>

#include "pool/alloc.h"
#include "pool/debug.h"
#include "pool/redirect.h"
#include "pool/string.h"

/* Up to this, an object is physically contiguous even with red zones around it. */
#define KPOOL_CONTIGUOUS_MAX	(PAGE_SIZE - 2 * KPOOL_MAX_ALIGN)

/*
 * Whether @pool can serve a request as kmalloc() would, or with @kv as kvmalloc()
 * would. A realloc that shrinks an object may leave it aligned to only 64. On some
 * architectures the kernel aligns every object beyond 8.
 */
static __always_inline bool can_serve(const struct kpool *pool, size_t size, gfp_t gfp, bool kv)
{
	return pool && size % (2 * KPOOL_MAX_ALIGN) && !(gfp & GFP_ZONEMASK) &&
	       kpool_align_of(size) >= ARCH_KMALLOC_MINALIGN &&
	       size <= (kv ? INT_MAX : KPOOL_CONTIGUOUS_MAX);
}

static __always_inline void *serve(struct kpool *pool, size_t size, gfp_t gfp, int node, bool kv,
				   unsigned long caller)
{
	if (unlikely(!can_serve(pool, size, gfp, kv)))
		return kv ? kvmalloc_node(size, gfp, node) : kmalloc_node(size, gfp, node);
	if (unlikely(node != NUMA_NO_NODE))
		return kpool_alloc_node_for(pool, size, gfp, node, caller);
	return kpool_alloc_inline(pool, size, gfp, caller);
}

void *__kpool_serve_kmalloc(struct kpool *pool, size_t size, gfp_t gfp, int node)
{
	return serve(pool, size, gfp, node, false, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_serve_kmalloc);

void *__kpool_serve_kvmalloc(struct kpool *pool, size_t size, gfp_t gfp, int node)
{
	return serve(pool, size, gfp, node, true, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_serve_kvmalloc);

void *__kpool_serve_user(struct kpool *pool, const void __user *src, size_t size)
{
	if (!can_serve(pool, size, GFP_USER, false))
		return memdup_user(src, size);
	return kpool_memdup_user_for(pool, src, size, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_serve_user);

static void *serve_string(struct kpool *pool, size_t size, gfp_t gfp, unsigned long caller)
{
	return serve(pool, size, gfp, NUMA_NO_NODE, false, caller);
}

char *__kpool_serve_vasprintf(struct kpool *pool, gfp_t gfp, const char *fmt, va_list args)
{
	return kpool_format(serve_string, pool, gfp, _RET_IP_, fmt, args);
}
EXPORT_SYMBOL_GPL(__kpool_serve_vasprintf);

char *__kpool_serve_asprintf(struct kpool *pool, gfp_t gfp, const char *fmt, ...)
{
	va_list args;
	char *s;

	va_start(args, fmt);
	s = kpool_format(serve_string, pool, gfp, _RET_IP_, fmt, args);
	va_end(args);
	return s;
}
EXPORT_SYMBOL_GPL(__kpool_serve_asprintf);

/*
 * A pool's object stays in the pool while that can serve it, wherever the call is
 * written. The kernel's object stays the kernel's, since it may have come from
 * code that will take it back.
 */
void *__kpool_realloc(const struct __kpool_module *module, const void *p, size_t old_size,
		      size_t size, gfp_t gfp, unsigned int how)
{
	struct kpool *pool = module->watched ? NULL : module->pool;
	bool kv = how & __KPOOL_REALLOC_KV;
	void *moved;

	if (kpool_too_late())
		return NULL;
	if (ZERO_OR_NULL_PTR(p) && (how & __KPOOL_REALLOC_SERVED))
		return serve(pool, size, gfp, NUMA_NO_NODE, kv, _RET_IP_);
	if (!kpool_owns(p)) {
		if (module->watched && module->pool)
			return kpool_watch_realloc(module->pool, p, old_size, size, gfp, kv,
						   _RET_IP_);
		return kpool_kernel_realloc(p, old_size, size, gfp, kv);
	}
	if (!size || can_serve(pool, size, gfp, kv))
		return kpool_realloc_for(pool, (void *)p, size, gfp, _RET_IP_);

	moved = kv ? kvmalloc(size, gfp) : kmalloc(size, gfp);
	if (moved) {
		memcpy(moved, p, min(size, kpool_usable_size(p)));
		kpool_free_slow(p, _RET_IP_);
	}
	return moved;
}
EXPORT_SYMBOL_GPL(__kpool_realloc);
