/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a watched or served module and kpool.ko share. This is read from inside
 * the kernel's own headers, so it includes almost none of them.
 */
#ifndef _KPOOL_INTERNAL_MODULE_H
#define _KPOOL_INTERNAL_MODULE_H

#include <linux/types.h>

struct kpool;

struct __kpool_module {
	struct kpool *pool;	/* from before the init function until after the exit function */
	bool watched;		/* or else served */
};

/* The consumer's; see overlay/linux/moduleparam.h. */
extern struct __kpool_module __kpool_this_module;
extern const struct kernel_param_ops __kpool_module_ops;

/*
 * Record what a watched module has just allocated, or its failure if @p is NULL.
 * False if the request must fail after all; the caller then frees @p.
 */
bool __kpool_watch_alloc(struct kpool *pool, const void *p, size_t size, gfp_t gfp);

/* As kmalloc_node() and kvmalloc_node(), from @pool where it can serve as they would. */
void *__kpool_serve_kmalloc(struct kpool *pool, size_t size, gfp_t gfp, int node);
void *__kpool_serve_kvmalloc(struct kpool *pool, size_t size, gfp_t gfp, int node);
void *__kpool_serve_user(struct kpool *pool, const void __user *src, size_t size);
__printf(3, 0) char *__kpool_serve_vasprintf(struct kpool *pool, gfp_t gfp, const char *fmt,
					     __builtin_va_list args);
__printf(3, 4) char *__kpool_serve_asprintf(struct kpool *pool, gfp_t gfp, const char *fmt, ...);

/* What __kpool_realloc() stands for. */
#define __KPOOL_REALLOC_KV	1	/* kvrealloc(), and not krealloc() */
#define __KPOOL_REALLOC_SERVED	2	/* written in a served file */

/* @old_size is what an older kernel's kvrealloc() is told, or 0. */
void *__kpool_realloc(const struct __kpool_module *module, const void *p, size_t old_size,
		      size_t size, gfp_t gfp, unsigned int how);

#endif /* _KPOOL_INTERNAL_MODULE_H */
