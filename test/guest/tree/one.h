/* SPDX-License-Identifier: GPL-2.0-only */
/* All of a module that holds two objects, and with "leak" never frees them. */
#include <linux/module.h>
#include <linux/slab.h>

#ifndef LICENCE
#define LICENCE "GPL"
#endif

static bool leak;
module_param(leak, bool, 0);

static void *object;
static char *name;

static noinline void allocate_both(void)
{
	WRITE_ONCE(object, kzalloc(40, GFP_KERNEL));
	WRITE_ONCE(name, kasprintf(GFP_KERNEL, "%s %d", KBUILD_MODNAME, leak));
}

static int __init one_init(void)
{
	allocate_both();
	return 0;
}
module_init(one_init);

static void __exit one_exit(void)
{
	if (leak)
		return;
	kfree(name);
	kfree(object);
}
module_exit(one_exit);

MODULE_DESCRIPTION("Holds two objects");
MODULE_LICENSE(LICENCE);
