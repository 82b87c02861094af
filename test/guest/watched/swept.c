// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plain module for kpool-sweep. It allocates two objects in its init function, and two
 * at each write to its "work" parameter. The "bug" parameter says what goes wrong, if
 * anything, when the second of a pair cannot be had. With "always", writing L leaks
 * even when nothing fails.
 */
#include <linux/module.h>
#include <linux/slab.h>

static char bug[16];
module_param_string(bug, bug, sizeof(bug), 0);

/* These keep the compiler from leaving an allocation out. */
static void *first, *second;

static bool has(const char *name)
{
	return !strcmp(bug, name);
}

static __always_inline bool allocate_pair(void)
{
	WRITE_ONCE(first, kmalloc(24, GFP_KERNEL));
	WRITE_ONCE(second, first ? kmalloc(56, GFP_KERNEL) : NULL);
	return second;
}

static int work(const char *text, const struct kernel_param *param)
{
	if (allocate_pair()) {
		kfree(second);
		if (!has("always") || *text != 'L')
			kfree(first);
		return 0;
	}
	if (!first)
		return -ENOMEM;

	WARN_ON(has("warn"));
	if (has("pin"))
		__module_get(THIS_MODULE);
	if (!has("leak") && !has("always"))
		kfree(first);
	return -ENOMEM;
}
module_param_call(work, work, NULL, NULL, 0200);

static int unpin(const char *text, const struct kernel_param *param)
{
	module_put(THIS_MODULE);
	return 0;
}
module_param_call(unpin, unpin, NULL, NULL, 0200);

static int __init swept_init(void)
{
	bool both = allocate_pair();

	kfree(second);
	if (both || !has("leak"))
		kfree(first);
	return both ? 0 : -ENOMEM;
}
module_init(swept_init);

static void __exit swept_exit(void) {}
module_exit(swept_exit);

MODULE_DESCRIPTION("A plain module with faulty error paths");
MODULE_LICENSE("GPL");
