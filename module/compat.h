/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What differs between kernels and architectures. install/kernel.probes says how
 * each __KPOOL_HAS_ macro is found.
 *
 * checkpatch-ignore: MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE,COMPLEX_MACRO,SPACING, for the guards.
 */
#ifndef KPOOL_COMPAT_H
#define KPOOL_COMPAT_H

#include <linux/kasan.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/sched/isolation.h>
#include <linux/sched/mm.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/swap.h>
#include <linux/workqueue.h>

/* What this copy of kpool is called, wherever the kernel shows it by name. */
#ifdef __KPOOL_EMBED
#define KPOOL_COPY		"kpool-" __KPOOL_HOST
#else
#define KPOOL_COPY		"kpool"
#endif

#undef pr_fmt
#define pr_fmt(fmt)		"kpool: " fmt

/* MAX_ORDER has changed both its name and its meaning. */
#define KPOOL_MAX_ORDER		ilog2(MAX_ORDER_NR_PAGES)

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

/* An interrupt's choice of cgroup needs this export, and softirqs that cannot be preempted. */
#if defined(CONFIG_MEMCG) && \
	(!defined(__KPOOL_HAS_EXPORTED_INT_ACTIVE_MEMCG) || defined(CONFIG_PREEMPT_RT))
#define set_active_memcg(memcg)	(in_task() ? xchg(&current->active_memcg, memcg) : NULL)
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
#define memalloc_retry_wait(gfp)	((void)(gfp), schedule_timeout_uninterruptible(1))
#endif

#ifndef __KPOOL_HAS_MM_ACCOUNT_RECLAIMED_PAGES
static inline void mm_account_reclaimed_pages(unsigned long pages)
{
	if (current->reclaim_state)
		current->reclaim_state->reclaimed_slab += pages;
}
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

#ifndef __KPOOL_HAS_GUARDS
static inline void kpool_unlock(struct mutex **lock)
{
	mutex_unlock(*lock);
}

/* Only a mutex can be guarded. */
#define kpool_lock(lock)	({ mutex_lock(lock); (lock); })
#undef guard
#define guard(kind) struct kind *__UNIQUE_ID(guard) \
	__attribute__((__cleanup__(kpool_unlock), __unused__)) = kpool_lock
#undef scoped_guard
#define scoped_guard(kind, lock) for (guard(kind)(lock), *__done = NULL; !__done; __done = (lock))
#endif

typedef unsigned long kpool_shrinker_fn(struct shrinker *shrinker, struct shrink_control *sc);

#ifdef __KPOOL_HAS_SHRINKER_ALLOC
#define kpool_shrinker_data(it)		((it)->private_data)
#define register_shrinker(it, ...)	({ shrinker_register(it); 0; })
#define kpool_shrinker_delete		shrinker_free
#else
/* An older kernel has its user allocate a shrinker, and gives that no private data. */
#define kpool_shrinker_data(it)		(*(void **)((it) + 1))
#define shrinker_alloc(...) kzalloc(sizeof(struct shrinker) + sizeof(void *), GFP_KERNEL)
#ifndef __KPOOL_HAS_NAMED_SHRINKERS
#define register_shrinker(it, ...)	register_shrinker(it)
#endif

static inline void kpool_shrinker_delete(struct shrinker *shrinker)
{
	if (shrinker)
		unregister_shrinker(shrinker);
	kfree(shrinker);
}
#endif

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
	kpool_shrinker_data(shrinker) = data;
	if (!register_shrinker(shrinker, "%s-%s", KPOOL_COPY, name))
		return shrinker;
	kpool_shrinker_delete(shrinker);
	return NULL;
}

#endif /* KPOOL_COMPAT_H */
