/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernel versions and architectures. Nothing else knows of either. */
#ifndef KPOOL_COMPAT_H
#define KPOOL_COMPAT_H

#include <linux/mm.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>
#include <linux/swap.h>
#include <linux/version.h>
#include <linux/workqueue.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define KPOOL_MAX_ORDER		(MAX_ORDER - 1)
#elif LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)
#define KPOOL_MAX_ORDER		MAX_ORDER
#else
#define KPOOL_MAX_ORDER		MAX_PAGE_ORDER
#endif

/* Older kernels make a queue per-CPU unless they are told otherwise. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define KPOOL_WQ_PERCPU		0
#else
#define KPOOL_WQ_PERCPU		WQ_PERCPU
#endif

/* The page of @p, which is @offset bytes into the direct map. */
static __always_inline struct page *kpool_virt_to_page(const void *p, unsigned long offset)
{
#ifdef CONFIG_X86
	/* virt_to_page() would also allow for addresses in the kernel's image. */
	return pfn_to_page(offset >> PAGE_SHIFT);
#else
	return virt_to_page(p);
#endif
}

/* A newer kernel may put a plain call_rcu() off for seconds, to save power. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define kpool_call_rcu_hurry	call_rcu
#else
#define kpool_call_rcu_hurry	call_rcu_hurry
#endif

/* Save the present stack, without what an interrupt has interrupted. Returns how many frames. */
static __always_inline unsigned int kpool_stack_save(unsigned long *frames, unsigned int max)
{
#ifdef CONFIG_STACKTRACE
	return filter_irq_stacks(frames, stack_trace_save(frames, max, 0));
#else
	return 0;
#endif
}

/* The kernel's krealloc(), or with @kv its kvrealloc(), which once was told the old size. */
static inline void *kpool_kernel_realloc(const void *p, size_t old_size, size_t size, gfp_t gfp,
					 bool kv)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
	return kv ? kvrealloc(p, old_size, size, gfp) : krealloc(p, size, gfp);
#else
	return kv ? kvrealloc(p, size, gfp) : krealloc(p, size, gfp);
#endif
}

/* The object that kvfree_call_rcu() is to free. Its second argument once was an offset. */
static inline void *kpool_kvfree_rcu_object(void *head, void *arg)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
	return head ? head - (unsigned long)arg : arg;
#else
	return arg;
#endif
}

/* No module of an older kernel can call this. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(7, 3, 0)
#define kpool_kvfree_atomic	kvfree
#else
#define kpool_kvfree_atomic	kvfree_atomic
#endif

/* Tell the reclaim that called a shrinker how many pages it has gained. */
static inline void kpool_credit_reclaim(unsigned long pages)
{
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
	if (current->reclaim_state)
		current->reclaim_state->reclaimed_slab += pages;
#else
	mm_account_reclaimed_pages(pages);
#endif
}

typedef unsigned long kpool_shrinker_fn(struct shrinker *shrinker, struct shrink_control *sc);

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
struct kpool_old_shrinker {
	struct shrinker shrinker;
	void *data;
};

static inline void *kpool_shrinker_data(struct shrinker *shrinker)
{
	return container_of(shrinker, struct kpool_old_shrinker, shrinker)->data;
}

static inline struct shrinker *kpool_shrinker_new(kpool_shrinker_fn *count,
						  kpool_shrinker_fn *scan, int seeks,
						  const char *name, void *data)
{
	struct kpool_old_shrinker *old = kzalloc(sizeof(*old), GFP_KERNEL);

	if (!old)
		return NULL;
	old->shrinker.count_objects = count;
	old->shrinker.scan_objects = scan;
	old->shrinker.seeks = seeks;
	old->data = data;
	if (register_shrinker(&old->shrinker, "kpool-%s", name)) {
		kfree(old);
		return NULL;
	}
	return &old->shrinker;
}

static inline void kpool_shrinker_delete(struct shrinker *shrinker)
{
	unregister_shrinker(shrinker);
	kfree(container_of(shrinker, struct kpool_old_shrinker, shrinker));
}
#else
static inline void *kpool_shrinker_data(struct shrinker *shrinker)
{
	return shrinker->private_data;
}

static inline struct shrinker *kpool_shrinker_new(kpool_shrinker_fn *count,
						  kpool_shrinker_fn *scan, int seeks,
						  const char *name, void *data)
{
	struct shrinker *shrinker = shrinker_alloc(0, "kpool-%s", name);

	if (!shrinker)
		return NULL;
	shrinker->count_objects = count;
	shrinker->scan_objects = scan;
	shrinker->seeks = seeks;
	shrinker->private_data = data;
	shrinker_register(shrinker);
	return shrinker;
}

static inline void kpool_shrinker_delete(struct shrinker *shrinker)
{
	shrinker_free(shrinker);
}
#endif

#endif /* KPOOL_COMPAT_H */
