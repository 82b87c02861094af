// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cache of mixed sizes that fills its budget, beside a second pool for what
 * must keep working. In /sys/module/two_pools/parameters, write a size to "store"
 * to cache so many bytes, or a word to "command" to have it carried out.
 */
#include <kpool.h>
#include <linux/log2.h>
#include <linux/module.h>
#include <linux/sizes.h>

#define MAX_ENTRY	SZ_4K
#define MAX_EVICTIONS	32

struct entry {
	struct list_head by_age;
	char data[];
};

/* The module's parameter lock guards all of these, and is held for every allocation. */
static struct kpool *data_pool, *control_pool;
static struct list_head ages[ilog2(MAX_ENTRY) + 1];	/* for each power of two, oldest first */
static unsigned int evictions_left;			/* for the request in progress */

static bool evict_oldest(struct list_head *list)
{
	struct entry *oldest = list_first_entry_or_null(list, struct entry, by_age);

	if (!oldest)
		return false;
	list_del(&oldest->by_age);
	kpool_free(oldest);
	return true;
}

static bool evict(struct kpool_oom_handler *handler, size_t size, gfp_t gfp)
{
	int order;

	/* An entry of the same size makes room at once. */
	if (evict_oldest(&ages[ilog2(size)]))
		return true;

	/* Others help only if a whole block empties, so risk few, and the largest first. */
	if (!evictions_left)
		return false;
	evictions_left--;
	for (order = ilog2(MAX_ENTRY); order >= 0; order--)
		if (evict_oldest(&ages[order]))
			return true;
	return false;
}

static struct kpool_oom_handler evictor = { .reclaim = evict };

static int store(const char *text, const struct kernel_param *param)
{
	struct entry *entry;
	unsigned int size;
	int err = data_pool ? kstrtouint(text, 10, &size) : -ENODEV;

	if (err)
		return err;
	if (size > MAX_ENTRY - sizeof(*entry))
		return -EFBIG;
	size = roundup_pow_of_two(struct_size(entry, data, size));
	evictions_left = MAX_EVICTIONS;
	entry = kpool_zalloc(data_pool, size, GFP_KERNEL);
	if (!entry)
		return -ENOMEM;
	list_add_tail(&entry->by_age, &ages[ilog2(size)]);
	return 0;
}
module_param_call(store, store, NULL, NULL, 0200);

static int command(const char *text, const struct kernel_param *param)
{
	char *reply;

	if (!control_pool)
		return -ENODEV;
	reply = kpool_asprintf(control_pool, GFP_KERNEL, "done with %.*s",
			       (int)strcspn(text, "\n"), text);
	if (!reply)
		return -ENOMEM;
	pr_info("two_pools: %s\n", reply);
	kpool_free(reply);
	return 0;
}
module_param_call(command, command, NULL, NULL, 0200);

static int create_pools(void)
{
	struct kpool *data, *control;

	data = kpool_create("data", &(struct kpool_options){ .limit = SZ_256K });
	if (IS_ERR(data))
		return PTR_ERR(data);
	kpool_set_oom_handler(data, &evictor);

	/* However full the cache is, it takes none of this budget. */
	control = kpool_create("control", &(struct kpool_options){ .limit = SZ_256K });
	if (IS_ERR(control)) {
		kpool_destroy(data);
		return PTR_ERR(control);
	}
	data_pool = data;
	control_pool = control;
	return 0;
}

/* The parameters' files are there before the init function and after the exit function. */
static int __init two_pools_init(void)
{
	int order, err;

	for (order = 0; order < ARRAY_SIZE(ages); order++)
		INIT_LIST_HEAD(&ages[order]);
	kernel_param_lock(THIS_MODULE);
	err = create_pools();
	kernel_param_unlock(THIS_MODULE);
	return err;
}
module_init(two_pools_init);

static void __exit two_pools_exit(void)
{
	struct kpool *data = data_pool, *control = control_pool;
	int order;

	kernel_param_lock(THIS_MODULE);
	data_pool = NULL;
	control_pool = NULL;
	kernel_param_unlock(THIS_MODULE);

	for (order = 0; order < ARRAY_SIZE(ages); order++)
		while (evict_oldest(&ages[order]))
			;
	kpool_destroy(control);
	kpool_destroy(data);
}
module_exit(two_pools_exit);

MODULE_DESCRIPTION("A cache of mixed sizes, beside a pool for what must keep working");
MODULE_LICENSE("GPL");
