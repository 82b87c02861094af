// SPDX-License-Identifier: GPL-2.0-only
/* Every way to allocate, by name. */

/* This would be a redefinition, had kpool included any of the kernel's headers before it. */
#define pr_fmt(fmt) "plain: " fmt

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/string_helpers.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "plain.h"

/* Keeps one of three objects. */
static __always_inline void *cache_bulk(void)
{
	void *objects[3];

	if (!kmem_cache_alloc_bulk(plain_cache, GFP_KERNEL, 3, objects))
		return NULL;
	kmem_cache_free_bulk(plain_cache, 2, objects);
	return objects[2];
}

/* Unless the module is built to be watched, this ends with a jump to the kernel. */
static void *tail_call(size_t size)
{
	return kmalloc(size, GFP_KERNEL);
}

static void *called_from_outside(size_t size)
{
	typeof(outsider_call) *outsider = symbol_get(outsider_call);
	void *p;

	if (!outsider)
		return ERR_PTR(-ENOENT);
	p = outsider(tail_call, size);
	symbol_put(outsider_call);
	return p;
}

/* The calls that only some kernels have. */
static __always_inline void *allocate_newer(const char *call, size_t size, gfp_t gfp, int node)
{
#ifdef krealloc_node
	CALL(call, krealloc_node, NULL, size, gfp, node);
	CALL(call, kvrealloc_node, NULL, size, gfp, node);
#endif
#ifdef kmalloc_nolock
	CALL(call, kmalloc_nolock, size, 0, node);
	if (!strcmp(call, "kmalloc_nolock_irqs_off")) {
		unsigned long flags;
		void *p;

		local_irq_save(flags);
		p = kmalloc_nolock(size, 0, node);
		local_irq_restore(flags);
		return p;
	}
#endif
#ifdef kmem_buckets_alloc
	CALL(call, kmem_buckets_alloc, NULL, size, gfp);
#endif
#ifdef __KPOOL_HAS_EXPORTED_VREALLOC_NODE_ALIGN_NOPROF
	CALL(call, vrealloc, NULL, size, gfp);
#endif
#ifdef __KPOOL_HAS_VMALLOC_HUGE
	CALL(call, vmalloc_huge, size, gfp);
#endif
	return ERR_PTR(-EINVAL);
}

noinline void *allocate(const char *call, size_t size)
{
	int node = numa_node_id();
	gfp_t gfp = GFP_KERNEL;

	CALL(call, kmalloc, size, gfp);
	CALL(call, kmalloc_node, size, gfp, node);
	CALL(call, kmalloc_array, size / 4, 4, gfp);
	CALL(call, kmalloc_array_node, size / 4, 4, gfp, node);
	CALL(call, kmalloc_track_caller, size, gfp);
	CALL(call, kmalloc_node_track_caller, size, gfp, node);
	CALL(call, kvmalloc, size, gfp);
	CALL(call, kvmalloc_node, size, gfp, node);
	CALL(call, kvmalloc_array, size / 4, 4, gfp);
	CALL(call, krealloc, NULL, size, gfp);
	CALL(call, krealloc_array, NULL, size / 4, 4, gfp);
	CALL(call, kmem_cache_alloc, plain_cache, gfp);
	CALL(call, kmem_cache_alloc_node, plain_cache, gfp, node);
	CALL(call, kmem_cache_alloc_lru, plain_cache, NULL, gfp);
	CALL(call, vmalloc, size);
	CALL(call, vmalloc_32, size);
	CALL(call, vmalloc_node, size, node);
	CALL(call, vmalloc_array, size / 4, 4);
	CALL(call, __vmalloc, size, gfp);
	CALL(call, called_from_outside, size);
	if (!strcmp(call, "constant") && size == 40)
		return kmalloc(40, gfp);
	if (!strcmp(call, "constant_node") && size == 40)
		return kmalloc_node(40, gfp, node);
	if (!strcmp(call, "constant") && size == 300000)
		return kmalloc(300000, gfp);
	if (!strcmp(call, "accounted"))
		return kmalloc(size, GFP_KERNEL_ACCOUNT);
	if (!strcmp(call, "kvrealloc"))
		return compat_kvrealloc(NULL, 0, size, gfp);
	if (!strcmp(call, "kmem_cache_alloc_bulk"))
		return cache_bulk();
	if (!strcmp(call, "dma"))
		return kmalloc(size, gfp | GFP_DMA);
	if (!strcmp(call, "nofail"))
		return kmalloc(size, gfp | __GFP_NOFAIL);
	if (!strcmp(call, "overflow"))
		return kmalloc_array(SIZE_MAX / size + 2, size, gfp) ?:
		       kvmalloc_array(SIZE_MAX / size + 2, size, gfp);
	return allocate_newer(call, size, gfp, node);
}

noinline void *allocate_zeroed(const char *call, size_t size)
{
	int node = numa_node_id();
	gfp_t gfp = GFP_KERNEL;

	CALL(call, kzalloc, size, gfp);
	CALL(call, kzalloc_node, size, gfp, node);
	CALL(call, kzalloc_objs, u32, size / 4, gfp);
	CALL(call, kcalloc, size / 4, 4, gfp);
	CALL(call, kcalloc_node, size / 4, 4, gfp, node);
	CALL(call, kvzalloc, size, gfp);
	CALL(call, kvzalloc_node, size, gfp, node);
	CALL(call, kvcalloc, size / 4, 4, gfp);
	CALL(call, kvcalloc_node, size / 4, 4, gfp, node);
	CALL(call, kmem_cache_zalloc, plain_cache, gfp);
	CALL(call, vzalloc, size);
	CALL(call, vzalloc_node, size, node);
	CALL(call, vmalloc_user, size);
	CALL(call, vcalloc, size / 4, 4);
	return ERR_PTR(-EINVAL);
}

static __printf(2, 3) char *with_va_list(bool constant, const char *fmt, ...)
{
	va_list args;
	char *s;

	va_start(args, fmt);
	s = constant ? (char *)kvasprintf_const(GFP_KERNEL, fmt, args) :
		       kvasprintf(GFP_KERNEL, fmt, args);
	va_end(args);
	return s;
}

/* @text and @user are the same string, of @size bytes with its NUL. */
noinline void *duplicate(const char *call, const char *text, const char __user *user, size_t size)
{
	gfp_t gfp = GFP_KERNEL;

	CALL(call, kmemdup, text, size, gfp);
	CALL(call, kmemdup_array, text, size / 4, 4, gfp);
	CALL(call, kmemdup_nul, text, size - 1, gfp);
	CALL(call, kvmemdup, text, size, gfp);
	CALL(call, kstrdup, text, gfp);
	CALL(call, kstrndup, text, size - 1, gfp);
	CALL(call, kstrdup_const, text, gfp);
	CALL(call, kasprintf, gfp, "%c%s", FILL, text + 1);
	CALL(call, memdup_user, user, size);
	CALL(call, memdup_array_user, user, size / 4, 4);
	CALL(call, memdup_user_nul, user, size - 1);
	CALL(call, strndup_user, user, size);
	CALL(call, vmemdup_user, user, size);
	CALL(call, vmemdup_array_user, user, size / 4, 4);
	if (str_has_prefix(call, "kvasprintf"))
		return with_va_list(strstr(call, "const"), "%c%s", FILL, text + 1);
	if (!strcmp(call, "bad_address"))
		return memdup_user(NULL, size);
	/* The kernel allocates this one itself. */
	if (!strcmp(call, "foreign"))
		return kstrdup_quotable(text, gfp);
	return ERR_PTR(-EINVAL);
}
