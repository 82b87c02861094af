// SPDX-License-Identifier: GPL-2.0-only
/*
 * The frees of a watched or served module; see include/kpool/internal/redirect.h.
 * Each takes a pool's object or the kernel's, and has its namesake's prototype.
 */
#include <linux/vmalloc.h>

#include "pool/debug.h"
#include "pool/free.h"
#include "pool/redirect.h"

/* Free @p with @kernel_free, unless it is kpool's. */
static __always_inline void free_either(const void *p, void (*kernel_free)(const void *p),
					unsigned long caller)
{
	if (kpool_too_late())
		return;
	if (kpool_owns(p)) {
		kpool_free_slow(p, caller);
	} else {
		kpool_watch_free(p, caller);
		kernel_free(p);
	}
}

static noinline void kfree_slow(const void *p, unsigned long caller)
{
	free_either(p, kfree, caller);
}

void __kpool_kfree(const void *p)
{
	if (!kpool_free_fast(p))
		kfree_slow(p, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_kfree);

void __kpool_kvfree(const void *p)
{
	if (!kpool_free_fast(p))
		free_either(p, kvfree, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_kvfree);

void __kpool_kvfree_atomic(const void *p)
{
	free_either(p, kvfree_atomic, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_kvfree_atomic);

void __kpool_kfree_const(const void *p)
{
	free_either(p, kfree_const, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_kfree_const);

void __kpool_kfree_sensitive(const void *p)
{
	if (!kpool_too_late() && kpool_owns(p))
		kpool_free_sensitive_for(p, _RET_IP_);
	else
		free_either(p, kfree_sensitive, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_kfree_sensitive);

void __kpool_kvfree_sensitive(const void *p, size_t size)
{
	if (!ZERO_OR_NULL_PTR(p))
		memzero_explicit((void *)p, size);
	free_either(p, kvfree, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_kvfree_sensitive);

/* Without @head this is kfree_rcu_mightsleep(). */
void __kpool_kvfree_call_rcu(void *head, void *arg)
{
	void *p = kpool_kvfree_rcu_object(head, arg);

	if (kpool_too_late())
		return;
	if (!kpool_owns(p)) {
		kpool_watch_free_rcu(p, _RET_IP_);
		kvfree_call_rcu(head, arg);
	} else if (head) {
		kpool_free_rcu_for(p, head, _RET_IP_);
	} else {
		synchronize_rcu();
		kpool_free_slow(p, _RET_IP_);
	}
}
EXPORT_SYMBOL_GPL(__kpool_kvfree_call_rcu);

void __kpool_kmem_cache_free(struct kmem_cache *cache, void *p)
{
	kpool_watch_free(p, _RET_IP_);
	kpool_kmem_cache_free_unseen(cache, p);
}
EXPORT_SYMBOL_GPL(__kpool_kmem_cache_free);

/* Without @cache this is kfree_bulk(). */
void __kpool_kmem_cache_free_bulk(struct kmem_cache *cache, size_t n, void **objects)
{
	size_t i;

	for (i = 0; i < n; i++) {
		if (cache)
			kpool_watch_free(objects[i], _RET_IP_);
		else if (!kpool_free_fast(objects[i]))
			kfree_slow(objects[i], _RET_IP_);
	}
	if (cache)
		kmem_cache_free_bulk(cache, n, objects);
}
EXPORT_SYMBOL_GPL(__kpool_kmem_cache_free_bulk);

/* Some code frees the result of kvmalloc() with this, if is_vmalloc_addr() says so. */
void __kpool_vfree(const void *p)
{
	free_either(p, vfree, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpool_vfree);

size_t __kpool_ksize(const void *p)
{
	if (kpool_too_late())
		return 0;
	return kpool_owns(p) ? kpool_usable_size(p) : ksize(p);
}
EXPORT_SYMBOL_GPL(__kpool_ksize);
