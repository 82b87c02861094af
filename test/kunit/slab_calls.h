/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * kmalloc's family as a row of allocators.h. It is compiled twice: plain, and served.
 *
 * checkpatch-ignore: COMPLEX_MACRO, as that is a list of initialisers.
 */
#include "allocators.h"

static void *slab_alloc(struct kpool *pool, size_t size, gfp_t gfp)
{
	return kmalloc(size, gfp);
}

static void *slab_zalloc(struct kpool *pool, size_t size, gfp_t gfp)
{
	return kzalloc(size, gfp);
}

static void *slab_calloc(struct kpool *pool, size_t n, size_t size, gfp_t gfp)
{
	return kcalloc(n, size, gfp);
}

static void *slab_alloc_array(struct kpool *pool, size_t n, size_t size, gfp_t gfp)
{
	return kmalloc_array(n, size, gfp);
}

static void *slab_alloc_node(struct kpool *pool, size_t size, gfp_t gfp, int node)
{
	return kmalloc_node(size, gfp, node);
}

static void *slab_realloc(struct kpool *pool, void *p, size_t size, gfp_t gfp)
{
	return krealloc(p, size, gfp);
}

/* The kernel's bulk calls need interrupts on. */
static void slab_free_bulk(size_t n, void **objects)
{
	if (n && !irqs_disabled())
		kfree_bulk(n, objects);
	else
		while (n--)
			kfree(objects[n]);
}

/* The kernel allocates in bulk only from a named cache. */
static bool slab_alloc_bulk(struct kpool *pool, size_t size, gfp_t gfp, size_t n, void **out)
{
	size_t i;

	for (i = 0; i < n; i++) {
		out[i] = kmalloc(size, gfp);
		if (!out[i]) {
			slab_free_bulk(i, out);
			return false;
		}
	}
	return true;
}

static void *slab_memdup(struct kpool *pool, const void *src, size_t size, gfp_t gfp)
{
	return kmemdup(src, size, gfp);
}

static char *slab_strdup(struct kpool *pool, const char *s, gfp_t gfp)
{
	return kstrdup(s, gfp);
}

static char *slab_strndup(struct kpool *pool, const char *s, size_t max, gfp_t gfp)
{
	return kstrndup(s, max, gfp);
}

static __printf(3, 4) char *slab_asprintf(struct kpool *pool, gfp_t gfp, const char *fmt, ...)
{
	va_list args;
	char *s;

	va_start(args, fmt);
	s = kvasprintf(gfp, fmt, args);
	va_end(args);
	return s;
}

static void *slab_memdup_user(struct kpool *pool, const void __user *src, size_t size)
{
	return memdup_user(src, size);
}

static size_t slab_size_roundup(struct kpool *pool, size_t size)
{
	return __is_defined(__KPOOL_HAS_KMALLOC_SIZE_ROUNDUP) ? kmalloc_size_roundup(size) : size;
}

static void slab_free_sized(struct kpool *pool, const void *p, size_t size)
{
	kfree(p);
}

static void slab_free_rcu(struct rcu_object *object)
{
	kfree_rcu(object, rcu);
}

static void *slab_cache_create(struct kpool *pool, size_t size,
			       const struct kpool_cache_options *options)
{
	slab_flags_t flags = options->flags & KPOOL_TYPESAFE_BY_RCU ? SLAB_TYPESAFE_BY_RCU : 0;
	static unsigned int serial;
	char name[32];

	snprintf(name, sizeof(name), "kpool_%s_%u", KBUILD_BASENAME, serial++);
	return kmem_cache_create(name, size, options->align, flags, options->ctor);
}

static void *slab_cache_alloc(void *cache, gfp_t gfp)
{
	return kmem_cache_alloc(cache, gfp);
}

static void *slab_cache_zalloc(void *cache, gfp_t gfp)
{
	return kmem_cache_zalloc(cache, gfp);
}

static void slab_cache_free(void *cache, void *p)
{
	kmem_cache_free(cache, p);
}

static void slab_cache_shrink(void *cache)
{
	kmem_cache_shrink(cache);
}

static void slab_cache_destroy(void *cache)
{
	kmem_cache_destroy(cache);
}

#define SLAB_CALLS										\
	.alloc = slab_alloc, .zalloc = slab_zalloc, .calloc = slab_calloc,			\
	.alloc_array = slab_alloc_array, .alloc_node = slab_alloc_node,				\
	.realloc = slab_realloc, .alloc_bulk = slab_alloc_bulk, .memdup = slab_memdup,		\
	.strdup = slab_strdup, .strndup = slab_strndup, .asprintf = slab_asprintf,		\
	.memdup_user = slab_memdup_user, .size_roundup = slab_size_roundup,			\
	.free = kfree, .free_sized = slab_free_sized, .free_bulk = slab_free_bulk,		\
	.free_sensitive = kfree_sensitive, .free_rcu = slab_free_rcu, .free_any = kvfree,	\
	.cache_create = slab_cache_create, .cache_alloc = slab_cache_alloc,			\
	.cache_zalloc = slab_cache_zalloc, .cache_free = slab_cache_free,			\
	.cache_shrink = slab_cache_shrink, .cache_destroy = slab_cache_destroy
