/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rest of kmalloc's family. Each call means what its kernel namesake does.
 * Sizes, flags and contexts are as for kpool_alloc() and kpool_free().
 */
#ifndef _KPOOL_FAMILY_H
#define _KPOOL_FAMILY_H

#include <kpool/pool.h>

/**
 * kpool_calloc() - allocate a zeroed array as one object
 * @pool: the pool
 * @n: the number of elements
 * @size: the size of one
 * @gfp: as for kpool_alloc()
 *
 * Return: As kpool_alloc(); NULL if the product overflows.
 */
static __always_inline __alloc_size(2, 3) void *kpool_calloc(struct kpool *pool, size_t n,
							     size_t size, gfp_t gfp)
{
	return kpool_alloc_array(pool, n, size, gfp | __GFP_ZERO);
}

/**
 * kpool_alloc_node() - allocate an object on a given node
 * @pool: the pool
 * @size: in bytes
 * @gfp: as for kpool_alloc(). Without %__GFP_THISNODE, @node is only preferred.
 * @node: a possible node, or %NUMA_NO_NODE; any other is misuse
 *
 * vmalloc memory comes from @node only with plain %GFP_KERNEL, and while the machine
 * has memory to spare.
 *
 * Context: As kpool_alloc().
 * Return: As kpool_alloc().
 */
void *kpool_alloc_node(struct kpool *pool, size_t size, gfp_t gfp, int node) __alloc_size(2);

/**
 * kpool_memdup() - copy memory into a new object
 * @pool: the pool
 * @src: what to copy
 * @size: in bytes
 * @gfp: as for kpool_alloc()
 *
 * Context: As kpool_alloc().
 * Return: As kpool_alloc().
 */
void *kpool_memdup(struct kpool *pool, const void *src, size_t size, gfp_t gfp) __realloc_size(3);

/**
 * kpool_strndup() - copy the start of a string into a new object
 * @pool: the pool
 * @s: the string, or NULL. It need not be terminated within @max bytes.
 * @max: the most characters to copy. The copy is always terminated.
 * @gfp: as for kpool_alloc()
 *
 * Context: As kpool_alloc().
 * Return: As kpool_strdup().
 */
char *kpool_strndup(struct kpool *pool, const char *s, size_t max, gfp_t gfp);

/**
 * kpool_strdup() - copy a string into a new object
 * @pool: the pool
 * @s: the string, or NULL
 * @gfp: as for kpool_alloc()
 *
 * Context: As kpool_alloc().
 * Return: The copy, or NULL if there is no memory or @s is NULL.
 */
static __always_inline char *kpool_strdup(struct kpool *pool, const char *s, gfp_t gfp)
{
	return kpool_strndup(pool, s, INT_MAX, gfp);
}

/**
 * kpool_asprintf() - format a string into a new object
 * @pool: the pool
 * @gfp: as for kpool_alloc()
 * @fmt: as for snprintf()
 * @...: the arguments for @fmt
 *
 * Context: As kpool_alloc().
 * Return: The string, or NULL.
 */
__printf(3, 4) char *kpool_asprintf(struct kpool *pool, gfp_t gfp, const char *fmt, ...);

/**
 * kpool_vasprintf() - format a string into a new object, from a va_list
 * @pool: the pool
 * @gfp: as for kpool_alloc()
 * @fmt: as for vsnprintf()
 * @args: the arguments for @fmt
 *
 * Context: As kpool_alloc().
 * Return: The string, or NULL.
 */
__printf(3, 0) char *kpool_vasprintf(struct kpool *pool, gfp_t gfp, const char *fmt, va_list args);

/**
 * kpool_memdup_user() - copy user memory into a new object
 * @pool: the pool
 * @src: what to copy
 * @size: in bytes. Above %KMALLOC_MAX_SIZE it gives -ENOMEM, as memdup_user() does.
 *
 * Context: Process context. May sleep.
 * Return: The copy, %ZERO_SIZE_PTR if @size is 0, ERR_PTR(-ENOMEM) or ERR_PTR(-EFAULT).
 */
void *kpool_memdup_user(struct kpool *pool, const void __user *src, size_t size) __realloc_size(3);

/**
 * kpool_size_roundup() - the largest size that costs no more than a given one
 * @pool: the pool
 * @size: in bytes
 *
 * To use the extra bytes, allocate the size that this returns.
 *
 * Context: Any.
 * Return: At least @size; just @size if that is 0 or too large, or in a debug pool.
 */
size_t kpool_size_roundup(struct kpool *pool, size_t size);

/**
 * kpool_free_sensitive() - clear an object, and free it
 * @p: as for kpool_free(). An object of a cache that has a constructor or is
 *	type-safe must keep its bytes, so that is misuse, and it is only freed.
 *
 * Context: As kpool_free().
 */
void kpool_free_sensitive(const void *p);

/* As for kfree_rcu(), the rcu_head lies less than this far into its object. */
#define __KPOOL_RCU_OFFSET_MAX	4096

void __kpool_free_rcu(const void *p, void *head);

/**
 * kpool_free_rcu() - free an object after an RCU grace period
 * @p: a typed pointer to the object, or NULL
 * @member: the name of a &struct rcu_head in the first 4096 bytes of *@p
 *
 * This allocates nothing and runs none of the caller's code, so the caller needs
 * no rcu_barrier(): kpool_shrink() and kpool_destroy() wait for such frees. The
 * object stays charged until it is freed.
 *
 * Context: As kpool_free(), and also under a raw spinlock.
 */
#define kpool_free_rcu(p, member) __kpool_free_rcu_as(__UNIQUE_ID(object), p, member)

/* checkpatch-ignore: MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE, since those arguments are names. */
#define __kpool_free_rcu_as(object, p, member) do {					\
	typeof(p) object = (p);								\
											\
	static_assert(__same_type(object->member, struct rcu_head), "not an rcu_head");	\
	BUILD_BUG_ON(offsetof(typeof(*object), member) >= __KPOOL_RCU_OFFSET_MAX);	\
	if (object)									\
		__kpool_free_rcu(object, (void *)&object->member);			\
} while (0)

/**
 * kpool_owns() - whether an object is kpool's
 * @p: NULL, %ZERO_SIZE_PTR, or a live object of any pool's or of kvmalloc()'s
 *
 * The answer is exact. Nothing that is written in or beside one of the kernel's
 * objects can make it pass for kpool's.
 *
 * Context: As kpool_free().
 * Return: True if @p is an object of a pool or of a typed cache.
 */
bool kpool_owns(const void *p);

/**
 * kpool_free_any() - free an object with kpool_free() or kvfree(), whichever it needs
 * @p: as for kpool_owns()
 *
 * Context: As kpool_free(); and as kvfree(), if @p may be from vmalloc().
 */
void kpool_free_any(const void *p);

#endif /* _KPOOL_FAMILY_H */
