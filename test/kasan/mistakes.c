// SPDX-License-Identifier: GPL-2.0-only
/*
 * Mistakes for a debug kernel to report. Writing the name of one to the
 * parameter "make" makes it, on a new pool, with the size in the parameter "size".
 */
#include <kpool.h>
#include <linux/debug_locks.h>
#include <linux/kasan.h>
#include <linux/mm.h>
#include <linux/module.h>

static unsigned int size = 64;
module_param(size, uint, 0644);

static bool debug;
module_param(debug, bool, 0644);

/* The mistake was not made, and needs another pool. */
static bool again;

/* Only ever a read, so that no mistake does damage. Reports name this function. */
static noinline void touch(const u8 *p)
{
	u8 byte;

	OPTIMIZER_HIDE_VAR(p);	/* or the read moves to the caller */
	byte = *p;
	barrier_data(&byte);
}

static void *object(struct kpool *pool)
{
	return kpool_alloc(pool, size, GFP_KERNEL);
}

static void *bumped(struct kpool_arena *arena)
{
	return kpool_arena_alloc(arena, size, GFP_KERNEL);
}

static void nothing(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = object(pool), *q = bumped(arena);

	touch(p);
	touch(p + size - 1);
	touch(q);
	touch(q + size - 1);
	kpool_free(p);
}

/*
 * A block's objects come in random order, and what follows the last is not kpool's to
 * poison. KASAN takes its report's title from there even for a byte in the last granule.
 */
static void overrun_and_free(void *p, size_t bytes)
{
	again = !debug && PAGE_ALIGNED(PTR_ALIGN(p + bytes, 8));
	touch(p + bytes - 1);
	if (!again)
		touch(p + bytes);
	kpool_free(p);
}

static void overrun(struct kpool *pool, struct kpool_arena *arena)
{
	overrun_and_free(object(pool), size);
}

static void overrun_after_realloc(struct kpool *pool, struct kpool_arena *arena)
{
	overrun_and_free(kpool_realloc(pool, object(pool), size - 1, GFP_KERNEL), size - 1);
}

static void use_after_free(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = object(pool);

	kpool_free(p);
	touch(p);
}

static void use_after_sized_free(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = object(pool);

	kpool_free_sized(pool, p, size);
	touch(p + size - 1);
}

static void use_after_bulk_free(struct kpool *pool, struct kpool_arena *arena)
{
	void *objects[] = { object(pool), object(pool) };

	kpool_free_bulk(ARRAY_SIZE(objects), objects);
	touch(objects[1]);
}

static void arena_overrun(struct kpool *pool, struct kpool_arena *arena)
{
	touch(bumped(arena) + size);
}

static void use_after_rewind(struct kpool *pool, struct kpool_arena *arena)
{
	void *kept = bumped(arena), *p;
	struct kpool_arena_mark mark = kpool_arena_save(arena);

	p = bumped(arena);
	kpool_arena_rewind(arena, mark);
	touch(kept + size - 1);
	touch(p);
}

static void use_after_reset(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = bumped(arena);

	kpool_arena_reset(arena);
	touch(p);
}

static void construct(void *object)
{
	memset(object, 1, size);
}

/* The cache goes with the pool. */
static void *typed(struct kpool *pool, unsigned int flags, void (*ctor)(void *object), gfp_t gfp)
{
	struct kpool_cache_options options = { .flags = flags, .ctor = ctor };
	struct kpool_cache *cache = kpool_cache_create(pool, "typed", size, &options);

	return IS_ERR(cache) ? NULL : kpool_cache_alloc(cache, gfp);
}

static void typed_overrun(struct kpool *pool, struct kpool_arena *arena)
{
	overrun_and_free(typed(pool, 0, NULL, GFP_KERNEL), size);
}

static void constructed_overrun(struct kpool *pool, struct kpool_arena *arena)
{
	overrun_and_free(typed(pool, 0, construct, GFP_KERNEL), size);
}

static void type_safe_overrun(struct kpool *pool, struct kpool_arena *arena)
{
	overrun_and_free(typed(pool, KPOOL_TYPESAFE_BY_RCU, NULL, GFP_KERNEL), size);
}

static void typed_use_after_free(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = typed(pool, 0, NULL, GFP_KERNEL);

	kpool_free(p);
	touch(p);
}

static void constructed_use_after_free(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = typed(pool, 0, construct, GFP_KERNEL);

	kpool_free(p);
	touch(p + size - 1);
}

/* No mistake. */
static void type_safe_read(struct kpool *pool, struct kpool_arena *arena)
{
	void *objects[] = {
		typed(pool, KPOOL_TYPESAFE_BY_RCU, NULL, GFP_KERNEL),
		typed(pool, KPOOL_TYPESAFE_BY_RCU, construct, GFP_KERNEL),
		typed(pool, KPOOL_TYPESAFE_BY_RCU, NULL, GFP_KERNEL | __GFP_THISNODE),
	};
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < ARRAY_SIZE(objects); i++) {
		kpool_free(objects[i]);
		touch(objects[i]);
		touch(objects[i] + size - 1);
	}
	rcu_read_unlock();
}

/*
 * Only a debug pool poisons a type-safe object whose block it keeps. A shrink would empty its
 * quarantine, but the destroy of a type-safe cache only waits for the pool's frees by RCU.
 */
static void wait_for_frees(struct kpool *pool)
{
	struct kpool_cache_options options = { .flags = KPOOL_TYPESAFE_BY_RCU };

	if (debug)
		kpool_cache_destroy(kpool_cache_create(pool, "waiter", 8, &options));
	else
		kpool_shrink(pool);
}

static void type_safe_read_too_late(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = typed(pool, KPOOL_TYPESAFE_BY_RCU, NULL, GFP_KERNEL);

	kpool_free(p);
	wait_for_frees(pool);
	touch(p);
}

static void use_after_sensitive_free(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = object(pool);

	kpool_free_sensitive(p);
	touch(p + size - 1);
}

static void use_after_rcu_free(struct kpool *pool, struct kpool_arena *arena)
{
	struct { struct rcu_head rcu; } *p = object(pool);

	kpool_free_rcu(p, rcu);
	wait_for_frees(pool);
	touch((void *)p + size - 1);
}

static noinline void give_to_kfree(void *p)
{
	kfree(p);
	barrier();	/* no tail call: the report names this function */
}

/* KASAN refuses this free, which would corrupt any other kernel's slab. */
static void wrong_allocator(struct kpool *pool, struct kpool_arena *arena)
{
	give_to_kfree(kpool_alloc(pool, size, GFP_KERNEL));
}

/*
 * The report turns lockdep off. An ordinary pool's free holds no lock of its own
 * just then, so with one CPU and no interrupts lockdep misses nothing, and can be
 * turned on again for the next mistake. After a debug pool's it stays off.
 */
static void free_held_lock(struct kpool *pool, struct kpool_arena *arena)
{
#ifdef CONFIG_LOCKDEP
	static struct lock_class_key key;
	void *p = object(pool);
	struct lockdep_map *map = p + size - sizeof(*map);
	bool was_on = debug_locks;
	unsigned long flags;

	lockdep_init_map(map, "doomed", &key, 0);
	local_irq_save(flags);
	lock_map_acquire(map);
	kpool_free(p);
	if (!debug)
		debug_locks = was_on;
	kasan_disable_current();
	lock_map_release(map);
	kasan_enable_current();
	local_irq_restore(flags);
#endif
}

/* In these three a first request refills, so that the second needs nothing of the kernel. */
static void blocking_alloc(struct kpool *pool, struct kpool_arena *arena)
{
	void *p;

	kpool_free(object(pool));
	preempt_disable();
	p = kpool_alloc(pool, size, GFP_KERNEL);
	preempt_enable();
	kpool_free(p);
}

static void blocking_bulk(struct kpool *pool, struct kpool_arena *arena)
{
	void *p = NULL;
	bool served;

	kpool_free(object(pool));
	preempt_disable();
	served = kpool_alloc_bulk(pool, size, GFP_KERNEL, 1, &p);
	preempt_enable();
	kpool_free_bulk(served, &p);
}

static void blocking_bump(struct kpool *pool, struct kpool_arena *arena)
{
	bumped(arena);
	preempt_disable();
	touch(kpool_arena_alloc(arena, size, GFP_KERNEL));
	preempt_enable();
}

#define MISTAKE(function) { __stringify(function), function }

static const struct {
	const char *name;
	void (*make)(struct kpool *pool, struct kpool_arena *arena);
} mistakes[] = {
	MISTAKE(nothing),
	MISTAKE(overrun),
	MISTAKE(overrun_after_realloc),
	MISTAKE(use_after_free),
	MISTAKE(use_after_sized_free),
	MISTAKE(use_after_bulk_free),
	MISTAKE(arena_overrun),
	MISTAKE(use_after_rewind),
	MISTAKE(use_after_reset),
	MISTAKE(typed_overrun),
	MISTAKE(constructed_overrun),
	MISTAKE(type_safe_overrun),
	MISTAKE(typed_use_after_free),
	MISTAKE(constructed_use_after_free),
	MISTAKE(type_safe_read),
	MISTAKE(type_safe_read_too_late),
	MISTAKE(use_after_sensitive_free),
	MISTAKE(use_after_rcu_free),
	MISTAKE(wrong_allocator),
	MISTAKE(free_held_lock),
	MISTAKE(blocking_alloc),
	MISTAKE(blocking_bulk),
	MISTAKE(blocking_bump),
};

static int make_mistake(const char *name, const struct kernel_param *param)
{
	struct kpool_options options = { .flags = debug ? KPOOL_DEBUG : 0 };
	struct kpool_arena arena;
	struct kpool *pool;
	unsigned int i, tries = 8;

	for (i = 0; !sysfs_streq(name, mistakes[i].name); i++)
		if (i + 1 == ARRAY_SIZE(mistakes))
			return -EINVAL;

	do {
		pool = kpool_create("mistakes", &options);
		if (IS_ERR(pool))
			return PTR_ERR(pool);
		again = false;
		kpool_arena_init(&arena, pool);
		mistakes[i].make(pool, &arena);
		kpool_arena_destroy(&arena);
		kpool_destroy(pool);
	} while (again && --tries);
	return again ? -EAGAIN : 0;
}

static const struct kernel_param_ops make_ops = { .set = make_mistake };
module_param_cb(make, &make_ops, NULL, 0200);

MODULE_DESCRIPTION("Misuses kpool's memory on request, for a debug kernel to report");
MODULE_LICENSE("GPL");
