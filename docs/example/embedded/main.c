// SPDX-License-Identifier: GPL-2.0-only
/* Without KPOOL_EMBED in its Kbuild, this same file builds against kpool.ko. */
#include <kpool.h>
#include <linux/module.h>

static struct kpool *pool;
static char *greeting;

static int __init embedded_init(void)
{
	int err = kpool_init();

	if (err)
		return err;
	pool = kpool_create("greetings", NULL);
	if (IS_ERR(pool)) {
		err = PTR_ERR(pool);
		goto exit_kpool;
	}
	greeting = kpool_asprintf(pool, GFP_KERNEL, "hello from kpool %s, to %s",
				  KPOOL_VERSION_STRING, KBUILD_MODNAME);
	if (!greeting) {
		err = -ENOMEM;
		goto destroy_pool;
	}
	pr_info("%s\n", greeting);
	return 0;

destroy_pool:
	kpool_destroy(pool);
exit_kpool:
	kpool_exit();
	return err;
}
module_init(embedded_init);

static void __exit embedded_exit(void)
{
	kpool_free(greeting);
	kpool_destroy(pool);
	kpool_exit();
}
module_exit(embedded_exit);

MODULE_DESCRIPTION("A module with its own copy of kpool");
MODULE_LICENSE("GPL");
