// SPDX-License-Identifier: GPL-2.0-only
/* A module that is not watched, and frees what a watched one gives it. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "../served/plain.h"

/* Allocate until the address @p comes back, or for a while. */
static bool comes_back(void *p, size_t size)
{
	void **chain = NULL, **object;
	unsigned int tries = 100000;

	do {
		object = kmalloc(size, GFP_KERNEL | __GFP_NOFAIL);
		*object = chain;
		chain = object;
	} while (object != p && --tries);

	while ((object = chain)) {
		chain = *object;
		kfree(object);
	}
	return tries;
}

/* Free @p where kpool cannot see it, and have its address allocated again. */
static int reuse(struct deferred *p, size_t size, bool by_rcu)
{
	if (by_rcu) {
		kfree_rcu(p, rcu);
		/* The kernel frees a batch after up to five seconds. */
		ssleep(7);
	} else {
		kfree_bulk(1, (void *[]){ p });	/* which may overwrite the array */
	}
	return comes_back(p, size) ? 0 : -EAGAIN;
}

void *outsider_call(void *(*function)(size_t size), size_t size)
{
	void *p = function(size);

	/* So that this is no tail call. */
	OPTIMIZER_HIDE_VAR(p);
	return p;
}
EXPORT_SYMBOL_GPL(outsider_call);

int outsider_free(const char *call, struct kmem_cache *cache, void *p, size_t size)
{
	if (!strcmp(call, "kfree"))
		kfree(p);
	else if (!strcmp(call, "kmem_cache_free"))
		kmem_cache_free(cache, p);
	else if (!strcmp(call, "vfree"))
		vfree(p);
	else if (!strcmp(call, "kfree_rcu"))
		kfree_rcu((struct deferred *)p, rcu);
	else if (!strcmp(call, "krealloc"))
		kfree(krealloc(p, 5000, GFP_KERNEL) ?: p);
	else if (str_has_prefix(call, "reuse"))
		return reuse(p, size, strstr(call, "rcu"));
	else
		return -EINVAL;
	return 0;
}
EXPORT_SYMBOL_GPL(outsider_free);

MODULE_DESCRIPTION("Frees the objects of a watched module");
MODULE_LICENSE("GPL");
