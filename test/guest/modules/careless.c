// SPDX-License-Identifier: GPL-2.0-only
/*
 * A consumer for kpool-sweep. The "bug" parameter says what its init function does
 * wrong, if anything, when its second allocation fails, or with "always" in any case.
 */
#include <kpool.h>
#include <linux/module.h>

static char bug[16];
module_param_string(bug, bug, sizeof(bug), 0);

static bool always;
module_param(always, bool, 0);

static void write_after_free(void)
{
	char *p = kpool_alloc(kpool_default, 32, GFP_KERNEL | __GFP_NOFAIL);

	kpool_free(p);
	WRITE_ONCE(p[20], 1);
}

static int __init careless_init(void)
{
	struct kpool *pool = kpool_create("sloppy", NULL);
	void *first, *second;

	if (IS_ERR(pool))
		return PTR_ERR(pool);
	first = kpool_alloc(pool, 24, GFP_KERNEL);
	second = first ? kpool_alloc(pool, 56, GFP_KERNEL) : NULL;
	if (!first || (second && !always))
		bug[0] = '\0';

	kpool_free(second);
	if (strcmp(bug, "leak"))
		kpool_free(first);
	if (!strcmp(bug, "twice"))
		kpool_free(first);
	if (!strcmp(bug, "default") && !kpool_alloc(kpool_default, 8, GFP_KERNEL))
		pr_err("careless: nothing to leak\n");
	if (!strcmp(bug, "write"))
		write_after_free();
	if (strcmp(bug, "pool"))
		kpool_destroy(pool);
	return second ? 0 : -ENOMEM;
}
module_init(careless_init);

static void __exit careless_exit(void) {}
module_exit(careless_exit);

MODULE_DESCRIPTION("A consumer of kpool with a faulty error path");
MODULE_LICENSE("GPL");
