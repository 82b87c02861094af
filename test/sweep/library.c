// SPDX-License-Identifier: GPL-2.0-only
/* This makes all of client.c's allocations. */
#include <linux/module.h>
#include <linux/slab.h>

#include "library.h"

static void *object;

int library_open(void)
{
	object = kmalloc(32, GFP_KERNEL);
	return object ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_GPL(library_open);

void library_close(void)
{
	kfree(object);
}
EXPORT_SYMBOL_GPL(library_close);

MODULE_DESCRIPTION("Allocates for another module");
MODULE_LICENSE("GPL");
