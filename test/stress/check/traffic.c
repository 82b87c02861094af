// SPDX-License-Identifier: GPL-2.0-only
/*
 * A watched module whose threads and interrupts allocate, reallocate and free, and pass
 * objects to each other through a table of slots. Its ledger says what kpool should show.
 *
 * checkpatch-ignore: MACRO_WITH_FLOW_CONTROL, as AUDIT() defines a function.
 */
#define pr_fmt(fmt) "check: " fmt

#include <linux/module.h>
#include <linux/vmalloc.h>

#include "../common/common.h"
#include "check.h"

#define NR_THREADS	3
#define CACHED_SIZE	72

static struct {
	atomic_long_t objects, bytes, rounded_bytes, failures, escapes;
	atomic_long_t guarded;		/* live objects of the debug pool */
	atomic_long_t gifts;		/* live objects that the peer waits for */
} ledger;

static struct object *slots[128];	/* changed by xchg() */
static struct kmem_cache *cache;
static const struct kpool_options debug_options = { .flags = KPOOL_DEBUG };
static struct kpool *debug_pool;
static struct crew crew;
static struct hrtimer timers[2];	/* a hard one and a soft one */
static atomic_long_t thread_steps, timer_steps[ARRAY_SIZE(timers)];

/* kmemleak must not report the peer's planted leak, so it is kept here and freed later. */
void *check_leaks[NR_LEAKS];
EXPORT_SYMBOL_GPL(check_leaks);

static void count(enum kind kind, size_t size, long sign)
{
	if (kind == GUARDED) {
		atomic_long_add(sign, &ledger.guarded);
	} else if (kind == GIVEN) {
		/* Fully ordered: the peer goes when this is 0, and its records must have gone. */
		atomic_long_add_return(sign, &ledger.gifts);
	} else if (kind != ABANDONED) {
		atomic_long_add(sign, &ledger.objects);
		atomic_long_add(sign * size, &ledger.bytes);
		atomic_long_add(sign * ALIGN(size, 8), &ledger.rounded_bytes);
	}
}

/* Enter the result of a request in the ledger. */
static struct object *enter(struct object *object, enum kind kind, size_t size)
{
	if (object) {
		*object = (struct object){ .size = size, .kind = kind };
		count(kind, size, 1);
	} else if (kind != GUARDED) {
		atomic_long_inc(&ledger.failures);
	}
	return object;
}

static size_t random_size(void)
{
	return sizeof(struct object) + random_below(random_below(16) ? 300 : 10000);
}

static struct object *make(gfp_t gfp)
{
	static const char original[100];
	size_t size = random_size();

	switch (random_below(gfpflags_allow_blocking(gfp) ? 10 : 7)) {
	case 0:
		return enter(kmalloc(size, gfp), SLAB, size);
	case 1:
		return enter(kzalloc(90, gfp), SLAB, 90);
	case 2:
		return enter(kmemdup(original, sizeof(original), gfp), SLAB, sizeof(original));
	case 3 ... 4:
		return enter(kmem_cache_alloc(cache, gfp), CACHED, CACHED_SIZE);
	case 5 ... 6:
		return enter(kpool_alloc(debug_pool, size, gfp), GUARDED, size);
	case 7:
		return enter(kvmalloc(size, gfp), VIRTUAL, size);
	case 8:
		return enter(vmalloc(size), VIRTUAL, size);
	default:
		return enter(kmalloc(200, gfp | __GFP_NOFAIL), SLAB, 200);
	}
}

/* Without tracepoints an outside free looks like a leak, so there none is made. */
static bool escapes(struct object *object, struct kmem_cache *from)
{
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) || random_below(4))
		return false;
	if (object->kind == SLAB || object->kind == CACHED)
		atomic_long_inc(&ledger.escapes);
	outside_free(from, object);
	return true;
}

static void free_slab(struct object *object, bool may_sleep)
{
	static DEFINE_RAW_SPINLOCK(lock);
	unsigned long flags;

	switch (random_below(4 + may_sleep)) {
	case 0:
		kfree(object);
		break;
	case 1:
		kvfree(object);
		break;
	case 2:
		kfree_sensitive(object);
		break;
	case 3:
		raw_spin_lock_irqsave(&lock, flags);
		kfree_rcu(object, rcu);
		raw_spin_unlock_irqrestore(&lock, flags);
		break;
	default:
		kfree_bulk(1, (void **)&object);
	}
}

static void release(struct object *object, bool may_sleep)
{
	enum kind kind = object->kind;
	size_t size = object->size;

	if (kind == GUARDED && random_below(2))
		kpool_free_sized(debug_pool, object, size);
	else if (kind == GUARDED)
		kpool_free_rcu(object, rcu);
	else if (kind == VIRTUAL && is_vmalloc_addr(object) && random_below(2))
		vfree(object);
	else if (kind == VIRTUAL)
		kvfree(object);
	else if (kind == CACHED && !escapes(object, cache))
		kmem_cache_free(cache, object);
	else if (kind != CACHED && !escapes(object, NULL))
		free_slab(object, may_sleep);
	count(kind, size, -1);
}

/* Returns the object, moved or not. If it was the peer's, a move makes it this module's. */
static struct object *resize(struct object *object, size_t size, gfp_t gfp)
{
	enum kind kind = object->kind;
	size_t old_size = object->size;
	struct object *moved;

	if (kind == GUARDED)
		moved = enter(kpool_realloc(debug_pool, object, size, gfp), GUARDED, size);
	else
		moved = enter(krealloc(object, size, gfp), SLAB, size);
	if (moved)
		count(kind, old_size, -1);
	return moved ?: object;
}

static void put(struct object *object, bool may_sleep)
{
	object = xchg(&slots[random_below(ARRAY_SIZE(slots))], object);
	if (object)
		release(object, may_sleep);
}

static void step(gfp_t gfp)
{
	struct object **slot = &slots[random_below(ARRAY_SIZE(slots))];
	struct object *object = xchg(slot, NULL);
	bool may_sleep = gfpflags_allow_blocking(gfp);

	if (!object) {
		object = make(gfp);
	} else if (object->kind == CACHED || object->kind == VIRTUAL) {
		release(object, may_sleep);
		return;
	} else if (object->kind == ABANDONED ? random_below(32) : !random_below(8)) {
		/* The object's module may be going while this fails. */
		object = resize(object, object->kind == GUARDED ? SIZE_MAX : KMALLOC_MAX_SIZE + 1,
				gfp);
	} else if (random_below(2)) {
		object = resize(object, random_size(), gfp);
	} else {
		release(object, may_sleep);
		return;
	}
	object = xchg(slot, object);
	if (object)
		release(object, may_sleep);
}

static void thread_step(unsigned int index)
{
	void *batch[4];
	unsigned int i;

	step(GFP_KERNEL | __GFP_NOWARN);
	if (atomic_long_inc_return(&thread_steps) % 32)
		return;
	if (!kmem_cache_alloc_bulk(cache, GFP_KERNEL, ARRAY_SIZE(batch), batch))
		atomic_long_inc(&ledger.failures);
	else
		for (i = 0; i < ARRAY_SIZE(batch); i++)
			put(enter(batch[i], CACHED, CACHED_SIZE), true);
}

/* It rests for longer than it has taken since it was due, so a slow guest's tasks still run. */
static enum hrtimer_restart timer_step(struct hrtimer *timer)
{
	u64 rest, start = hrtimer_get_expires(timer);

	step(GFP_ATOMIC | __GFP_NOWARN);
	atomic_long_inc(&timer_steps[timer - timers]);
	rest = clamp_t(u64, 4 * (ktime_get_ns() - start), 2 * NSEC_PER_MSEC, 100 * NSEC_PER_MSEC);
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(), rest));
	return HRTIMER_RESTART;
}

void check_give(struct object *object)
{
	count(object->kind, object->size, 1);
	put(object, true);
}
EXPORT_SYMBOL_GPL(check_give);

bool check_has_gifts(void)
{
	return atomic_long_read_acquire(&ledger.gifts);
}
EXPORT_SYMBOL_GPL(check_has_gifts);

/* On PREEMPT_RT, where a hard interrupt may not allocate, both timers run in a thread. */
static const enum hrtimer_mode timer_modes[] = { HRTIMER_MODE_REL, HRTIMER_MODE_REL_SOFT };

static int start(unsigned long unused)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(timers); i++)
		hrtimer_start(&timers[i], NSEC_PER_MSEC, timer_modes[i]);
	return crew_start(&crew, "kpool_check", NR_THREADS, thread_step);
}

static int stop(unsigned long unused)
{
	unsigned int i;

	crew_stop(&crew);
	for (i = 0; i < ARRAY_SIZE(timers); i++)
		hrtimer_cancel(&timers[i]);
	return 0;
}

static int free_leaks(unsigned long unused)
{
	unsigned int i;

	for (i = 0; i < NR_LEAKS; i++)
		kfree(xchg(&check_leaks[i], NULL));
	return 0;
}

/* A debug pool's whole life, which ends while some of its objects wait for RCU. */
static int passing_pool(unsigned long objects)
{
	struct kpool *pool = kpool_create("passing", &debug_options);
	struct object *object;

	if (IS_ERR(pool))
		return PTR_ERR(pool);
	while (objects--) {
		object = kpool_alloc(pool, random_size(), GFP_KERNEL | __GFP_NOWARN);
		if (objects % 2)
			kpool_free(object);
		else
			kpool_free_rcu(object, rcu);
	}
	expect(!stats_of(pool).objects && !stats_of(pool).errors);
	kpool_destroy(pool);
	return 0;
}

/* The command "NAME N" fails unless the ledger has N for NAME. */
#define AUDIT(name)								\
static int audit_##name(unsigned long shown)					\
{										\
	long kept = atomic_long_read(&ledger.name);				\
										\
	expect_that(shown == kept, "kpool shows %lu, and not %ld", shown, kept); \
	return 0;								\
}

AUDIT(objects)
AUDIT(bytes)
AUDIT(rounded_bytes)
AUDIT(failures)
AUDIT(escapes)
AUDIT(guarded)

static const struct command commands[] = {
	{ "start", start },
	{ "stop", stop },
	{ "free_leaks", free_leaks },
	{ "passing_pool", passing_pool },
	{ "objects", audit_objects },
	{ "bytes", audit_bytes },
	{ "rounded_bytes", audit_rounded_bytes },
	{ "failures", audit_failures },
	{ "escapes", audit_escapes },
	{ "guarded", audit_guarded },
	{}
};

/* Objects of a cache with a constructor are quarantined with no poison. */
static void construct(void *object)
{
}

static int __init traffic_init(void)
{
	int err = -ENOMEM;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(timers); i++)
		hrtimer_setup(&timers[i], timer_step, CLOCK_MONOTONIC, timer_modes[i]);
	debug_pool = kpool_create("guarded", &debug_options);
	if (IS_ERR(debug_pool))
		return PTR_ERR(debug_pool);
	cache = kmem_cache_create("kpool_check", CACHED_SIZE, 0, 0, construct);
	if (!cache)
		goto destroy_pool;
	count(SLAB, 0, 1);
	err = control_open(commands, NULL);
	if (!err)
		return 0;

	kmem_cache_destroy(cache);
destroy_pool:
	kpool_destroy(debug_pool);
	return err;
}
module_init(traffic_init);

static void __exit traffic_exit(void)
{
	unsigned int i;

	control_close();
	stop(0);
	for (i = 0; i < ARRAY_SIZE(slots); i++)
		if (slots[i])
			release(slots[i], true);
	kmem_cache_destroy(cache);
	kpool_destroy(debug_pool);
	pr_info("steps in threads %ld, hard interrupts %ld, soft interrupts %ld; escapes %ld\n",
		atomic_long_read(&thread_steps), atomic_long_read(&timer_steps[0]),
		atomic_long_read(&timer_steps[1]), atomic_long_read(&ledger.escapes));
}
module_exit(traffic_exit);

MODULE_DESCRIPTION("Stresses kpool's checker from every context");
MODULE_LICENSE("GPL");
