// SPDX-License-Identifier: GPL-2.0-only
/* A module that is not watched, and frees what a watched one gives it. */
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "../served/plain.h"

/* Free @p where kpool cannot see it, and allocate until its address comes back. */
static int reuse(void *p, size_t size)
{
	void **chain = NULL, **object;
	unsigned int tries = 100000;

	kfree_bulk(1, (void *[]){ p });	/* which may overwrite the array */
	do {
		object = kmalloc(size, GFP_KERNEL | __GFP_NOFAIL);
		*object = chain;
		chain = object;
	} while (object != p && --tries);

	while ((object = chain)) {
		chain = *object;
		kfree(object);
	}
	return tries ? 0 : -EAGAIN;
}

int outsider_free(const char *call, struct kmem_cache *cache, void *p, size_t size)
{
	if (!strcmp(call, "kfree"))
		kfree(p);
	else if (!strcmp(call, "kmem_cache_free"))
		kmem_cache_free(cache, p);
	else if (!strcmp(call, "vfree"))
		vfree(p);
	else if (!strcmp(call, "reuse"))
		return reuse(p, size);
	else
		return -EINVAL;
	return 0;
}
EXPORT_SYMBOL_GPL(outsider_free);

MODULE_DESCRIPTION("Frees the objects of a watched module");
MODULE_LICENSE("GPL");
