// SPDX-License-Identifier: GPL-2.0-only
/* A module that uses kpool, with a copy of its own or with kpool.ko. Its parameters drive it. */
#include <kpool.h>
#include <linux/module.h>
#include <linux/sizes.h>

struct item {
	struct rcu_head rcu;
	char text[40];
};

static struct kpool *pool;

/* It is here to show that kpool's own parameter does not take the name. */
static bool debug;
module_param(debug, bool, 0444);

static bool fail, forget, restart;
static unsigned int exits = 1;
module_param(exits, uint, 0);
module_param(fail, bool, 0);
module_param(forget, bool, 0);
module_param(restart, bool, 0);

/* The addresses of a small and a large object. */
static unsigned long objects[2];
module_param_array(objects, ulong, NULL, 0444);

/* Reach each of kpool's workers, and its tracepoints. */
static int use(const char *value, const struct kernel_param *param)
{
	struct item *item = kpool_alloc(pool, sizeof(*item), GFP_KERNEL);
	void *large = kpool_alloc(pool, 3 * PAGE_SIZE, GFP_KERNEL);
	void *huge = kpool_alloc(pool, SZ_4M + 1, GFP_KERNEL);
	bool served = item && large && huge;

	kpool_free_rcu(item, rcu);
	kpool_free(large);
	kpool_free(huge);
	return served ? 0 : -ENOMEM;
}

module_param_call(use, use, NULL, NULL, 0200);

static int owns(const char *value, const struct kernel_param *param)
{
	unsigned long address;

	return kstrtoul(value, 0, &address) ?: kpool_owns((void *)address) ? 0 : -ENXIO;
}

module_param_call(owns, owns, NULL, NULL, 0200);

static void stop(void)
{
	if (!forget) {
		kpool_free((void *)objects[0]);
		kpool_free((void *)objects[1]);
		kpool_destroy(pool);
	}
	while (exits--)
		kpool_exit();
	if (restart)
		pr_info("afterwards, init gives %d and create %ld\n", kpool_init(),
			PTR_ERR(kpool_create("late", NULL)));
}

static int __init user_init(void)
{
	int err = kpool_init();

	if (err)
		return err;
	pool = kpool_create("same-name", NULL);
	if (IS_ERR(pool)) {
		kpool_exit();
		return PTR_ERR(pool);
	}
	objects[0] = (unsigned long)kpool_alloc(pool, 24, GFP_KERNEL);
	objects[1] = (unsigned long)kpool_alloc(pool, 3 * PAGE_SIZE, GFP_KERNEL);
	if (!fail)
		return 0;
	stop();
	return -ENODEV;
}
module_init(user_init);

static void __exit user_exit(void)
{
	stop();
}
module_exit(user_exit);

MODULE_DESCRIPTION("A user of kpool, for the tests of embedding");
MODULE_LICENSE("GPL");
