/* SPDX-License-Identifier: GPL-2.0-only */
/* The frees of a watched or served module, which calls them by the kernel's names. */
#ifndef KPOOL_POOL_REDIRECT_H
#define KPOOL_POOL_REDIRECT_H

#include "pool/create.h"

void __kpool_kfree(const void *p);
void __kpool_kfree_const(const void *p);
void __kpool_kfree_sensitive(const void *p);
void __kpool_kvfree(const void *p);
void __kpool_kvfree_atomic(const void *p);
void __kpool_kvfree_sensitive(const void *p, size_t size);
void __kpool_kvfree_call_rcu(void *head, void *arg);
void __kpool_kmem_cache_free(struct kmem_cache *cache, void *p);
void __kpool_kmem_cache_free_bulk(struct kmem_cache *cache, size_t n, void **objects);
void __kpool_vfree(const void *p);
size_t __kpool_ksize(const void *p);

/*
 * A served module's parameters are freed after its copy of kpool has stopped. If
 * the copy lost any memory, what is freed may be that, and so it is left alone.
 */
static inline bool kpool_too_late(void)
{
	return __is_defined(__KPOOL_EMBED) && kpool_memory_lost;
}

#endif /* KPOOL_POOL_REDIRECT_H */
