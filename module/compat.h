/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What differs between kernels and architectures. install/kernel.probes says how
 * each __KPOOL_HAS_ macro is found.
 */
#ifndef KPOOL_COMPAT_H
#define KPOOL_COMPAT_H

#include <linux/export.h>
#include <linux/kasan.h>
#include <linux/mm.h>
#include <linux/rbtree.h>
#include <linux/sched/isolation.h>
#include <linux/sched/mm.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>
#include <linux/swap.h>
#include <linux/workqueue.h>

#include "cleanup.h"

/* What this copy of kpool is called, wherever the kernel shows it by name. */
#ifdef __KPOOL_EMBED
#define KPOOL_COPY		"kpool-" __KPOOL_HOST
#else
#define KPOOL_COPY		"kpool"
#endif

/*
 * Without kallsyms, consumer.c cannot see what a module imports. A namespace then
 * keeps out the consumers of 1.0.0. It would not do alone: some distributions'
 * kernels only warn of a missing import.
 */
#if !defined(CONFIG_KALLSYMS) && !defined(__KPOOL_EMBED)
#undef EXPORT_SYMBOL_GPL
#ifdef __KPOOL_HAS_BARE_NAMESPACE
#define EXPORT_SYMBOL_GPL(name)	EXPORT_SYMBOL_NS_GPL(name, KPOOL_1_1_OR_LATER)
#else
#define EXPORT_SYMBOL_GPL(name)	EXPORT_SYMBOL_NS_GPL(name, "KPOOL_1_1_OR_LATER")
#endif
#endif

/* MAX_ORDER has changed both its name and its meaning. */
#define KPOOL_MAX_ORDER		ilog2(MAX_ORDER_NR_PAGES)

/* Older kernels make a queue per-CPU unless they are told otherwise. */
#ifndef __KPOOL_HAS_WQ_PERCPU
#define WQ_PERCPU		0
#endif

#ifndef __KPOOL_HAS_HK_TYPE_DOMAIN
#define HK_TYPE_DOMAIN		HK_FLAG_DOMAIN
#define HK_TYPE_TICK		HK_FLAG_TICK
#endif

#ifndef __KPOOL_HAS_PTR_ALIGN_DOWN
#define PTR_ALIGN_DOWN(p, a)	((typeof(p))ALIGN_DOWN((unsigned long)(p), (a)))
#endif

#ifndef __KPOOL_HAS_IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(fn) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (fn) })
#endif

/* A word of struct page that is for whoever allocated the page. */
#ifdef __KPOOL_HAS_PAGE_INDEX
#define kpool_page_index(page)	((page)->index)
#else
#define kpool_page_index(page)	((page)->__folio_index)
#endif

/* No module of a kernel without this can call it. */
#ifndef __KPOOL_HAS_KVFREE_ATOMIC
#define kvfree_atomic		kvfree
#endif

#ifndef __KPOOL_HAS_KMALLOC_SIZE_ROUNDUP
#define kmalloc_size_roundup	roundup_pow_of_two
#endif

#if (defined(CONFIG_KASAN_GENERIC) || defined(CONFIG_KASAN_SW_TAGS)) && \
	!defined(__KPOOL_HAS_EXPORTED_KASAN_DISABLE_CURRENT)
#define kasan_disable_current()	(current->kasan_depth++)
#define kasan_enable_current()	(current->kasan_depth--)
#endif

#if defined(__KPOOL_HAS_EXPORTED_KASAN_POISON)
/* It is declared only in mm/kasan/kasan.h. */
void kasan_poison(const void *addr, size_t size, u8 value, bool init);
#elif defined(CONFIG_KASAN_GENERIC)
static inline void kasan_poison(const void *addr, size_t size, u8 value, bool init)
{
	__memset(kasan_mem_to_shadow(addr), value, size >> KASAN_SHADOW_SCALE_SHIFT);
}
#endif

#ifndef __KPOOL_HAS_SIZE_ADD
static inline size_t size_add(size_t a, size_t b)
{
	return check_add_overflow(a, b, &a) ? SIZE_MAX : a;
}

#define size_mul		array_size
#endif

#ifndef __KPOOL_HAS_MIGHT_ALLOC
static inline void might_alloc(gfp_t gfp)
{
	might_sleep_if(gfpflags_allow_blocking(gfp));
	fs_reclaim_acquire(gfp);
	fs_reclaim_release(gfp);
}
#endif

#ifndef __KPOOL_HAS_MEMALLOC_RETRY_WAIT
static inline void memalloc_retry_wait(gfp_t gfp)
{
	schedule_timeout_uninterruptible(1);
}
#endif

#ifndef __KPOOL_HAS_MM_ACCOUNT_RECLAIMED_PAGES
static inline void mm_account_reclaimed_pages(unsigned long pages)
{
	if (current->reclaim_state)
		current->reclaim_state->reclaimed_slab += pages;
}
#endif

#ifndef __KPOOL_HAS_RB_FIND
static inline struct rb_node *rb_find(const void *key, const struct rb_root *root,
				      int (*compare)(const void *key, const struct rb_node *node))
{
	struct rb_node *at = root->rb_node;
	int order;

	while (at && (order = compare(key, at)))
		at = order < 0 ? at->rb_left : at->rb_right;
	return at;
}

static inline void rb_add(struct rb_node *new, struct rb_root *root,
			  bool (*less)(struct rb_node *a, const struct rb_node *b))
{
	struct rb_node **slot, *above = NULL;

	for (slot = &root->rb_node; *slot;
	     slot = less(new, above) ? &above->rb_left : &above->rb_right)
		above = *slot;
	rb_link_node(new, above, slot);
	rb_insert_color(new, root);
}
#endif

/* What the slab allocator's tracepoints pass after the caller and the object. */
#if defined(__KPOOL_HAS_TRACE_ALLOC_NODE)
#define KPOOL_TRACE_KMALLOC	size_t asked, size_t given, gfp_t gfp, int node
#define KPOOL_TRACE_CACHE_ALLOC	struct kmem_cache *cache, gfp_t gfp, int node
#elif defined(__KPOOL_HAS_TRACE_ALLOC_CACHE)
#define KPOOL_TRACE_KMALLOC	struct kmem_cache *cache, size_t asked, size_t given, gfp_t gfp
#define KPOOL_TRACE_CACHE_ALLOC	KPOOL_TRACE_KMALLOC
#else
#define KPOOL_TRACE_KMALLOC	size_t asked, size_t given, gfp_t gfp
#define KPOOL_TRACE_CACHE_ALLOC	KPOOL_TRACE_KMALLOC
#endif

/* This one begins at the object, @p, since nothing may follow that. */
#if defined(__KPOOL_HAS_TRACE_FREE_CACHE)
#define KPOOL_TRACE_CACHE_FREE	const void *p, const struct kmem_cache *cache
#elif defined(__KPOOL_HAS_TRACE_FREE_NAME)
#define KPOOL_TRACE_CACHE_FREE	const void *p, const char *name
#else
#define KPOOL_TRACE_CACHE_FREE	const void *p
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

/* Save the present stack, without what an interrupt has interrupted. Returns how many frames. */
static __always_inline unsigned int kpool_stack_save(unsigned long *frames, unsigned int max)
{
#ifndef CONFIG_STACKTRACE
	return 0;
#elif defined(__KPOOL_HAS_FILTER_IRQ_STACKS) && defined(__KPOOL_HAS_EXPORTED_FILTER_IRQ_STACKS)
	return filter_irq_stacks(frames, stack_trace_save(frames, max, 0));
#else
	return stack_trace_save(frames, max, 0);
#endif
}

/* The kernel's krealloc(), or with @kv its kvrealloc(), which once was told the old size. */
static inline void *kpool_kernel_realloc(const void *p, size_t old_size, size_t size, gfp_t gfp,
					 bool kv)
{
#if !defined(__KPOOL_HAS_KVREALLOC)
	return krealloc(p, size, gfp);
#elif defined(__KPOOL_HAS_KVREALLOC_OLD_SIZE)
	return kv ? kvrealloc(p, old_size, size, gfp) : krealloc(p, size, gfp);
#else
	return kv ? kvrealloc(p, size, gfp) : krealloc(p, size, gfp);
#endif
}

/* The object that kvfree_call_rcu() is to free. Its second argument once was an offset. */
static inline void *kpool_kvfree_rcu_object(void *head, void *arg)
{
	if (__is_defined(__KPOOL_HAS_KVFREE_RCU_OFFSET) && head)
		return head - (unsigned long)arg;
	return arg;
}

typedef unsigned long kpool_shrinker_fn(struct shrinker *shrinker, struct shrink_control *sc);

#ifndef __KPOOL_HAS_SHRINKER_ALLOC
#ifndef __KPOOL_HAS_NAMED_SHRINKERS
#define register_shrinker(shrinker, ...) register_shrinker(shrinker)
#endif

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
	if (register_shrinker(&old->shrinker, "%s-%s", KPOOL_COPY, name)) {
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
	struct shrinker *shrinker = shrinker_alloc(0, "%s-%s", KPOOL_COPY, name);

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
