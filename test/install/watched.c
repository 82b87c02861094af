// SPDX-License-Identifier: GPL-2.0-only
/* A module that knows nothing of kpool. inside.sh writes its Kbuild, which has it watched. */
#include <linux/module.h>
#include <linux/slab.h>

static void *object;

static int __init watched_init(void)
{
	object = kmalloc(100, GFP_KERNEL);
	return object ? 0 : -ENOMEM;
}

static void __exit watched_exit(void)
{
	kfree(object);
}

module_init(watched_init);
module_exit(watched_exit);

MODULE_DESCRIPTION("A module to watch with an installed kpool");
MODULE_LICENSE("GPL");
