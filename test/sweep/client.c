// SPDX-License-Identifier: GPL-2.0-only
/* A module that allocates nothing itself. */
#include <linux/module.h>

#include "library.h"

static int __init client_init(void)
{
	return library_open();
}
module_init(client_init);

static void __exit client_exit(void)
{
	library_close();
}
module_exit(client_exit);

MODULE_DESCRIPTION("Has another module allocate for it");
MODULE_LICENSE("GPL");
