// SPDX-License-Identifier: GPL-2.0-only
/* A module that has never heard of kpool, to be watched or served by a copy inside it. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/timer.h>

static bool fail, leak;
module_param(fail, bool, 0);
module_param(leak, bool, 0);

static void *object;
static char *label;

static int set_label(const char *value, const struct kernel_param *param)
{
	kfree(label);
	label = kstrdup(value, GFP_KERNEL);
	return label ? 0 : -ENOMEM;
}

/* This is called after the exit function. */
static void free_label(void *unused)
{
	kfree(label);
}

static const struct kernel_param_ops label_ops = { .set = set_label, .free = free_label };
module_param_cb(label, &label_ops, NULL, 0200);

static int pair(const char *value, const struct kernel_param *param)
{
	void *p = kmalloc(200, GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(p);
	kfree(p);
	return 0;
}

module_param_call(pair, pair, NULL, NULL, 0200);

static struct kmem_cache *cache;
static void *kept[500];
static unsigned int nr_kept;

static void keep_one(struct timer_list *timer)
{
	kept[nr_kept] = kmem_cache_alloc(cache, GFP_ATOMIC);
	WRITE_ONCE(nr_kept, nr_kept + 1);
	if (nr_kept < ARRAY_SIZE(kept))
		mod_timer(timer, jiffies);
}

/* Allocate and free, while a timer on the same CPU takes what has just been freed. */
static int race(const char *value, const struct kernel_param *param)
{
	static struct timer_list timer;

	cache = kmem_cache_create("kpool_race", 200, 0, 0, NULL);
	if (!cache)
		return -ENOMEM;
	timer_setup(&timer, keep_one, TIMER_PINNED);
	mod_timer(&timer, jiffies);
	while (READ_ONCE(nr_kept) < ARRAY_SIZE(kept)) {
		kmem_cache_free(cache, kmem_cache_alloc(cache, GFP_KERNEL));
		cond_resched();
	}
	synchronize_rcu();
	while (nr_kept)
		kmem_cache_free(cache, kept[--nr_kept]);
	kmem_cache_destroy(cache);
	return 0;
}

module_param_call(race, race, NULL, NULL, 0200);

static int __init plain_init(void)
{
	object = kmalloc(200, GFP_KERNEL);
	if (!fail)
		return object ? 0 : -ENOMEM;
	kfree(object);
	return -ENODEV;
}
module_init(plain_init);

#ifndef PERMANENT
static void __exit plain_exit(void)
{
	if (!leak)
		kfree(object);
}
module_exit(plain_exit);
#endif

MODULE_DESCRIPTION("A plain module, for the tests of embedding");
MODULE_LICENSE("GPL");
