// SPDX-License-Identifier: GPL-2.0-only
/*
 * kpool: pools and arenas for kernel modules. This file loads and unloads
 * kpool.ko; docs/design.md describes the rest.
 */
#include <kpool/version.h>
#include <linux/module.h>

#include "start.h"

static int __init load(void)
{
	int err = kpool_start();

	if (err)
		return err;
	err = kpool_consumers_init();
	if (err)
		kpool_stop();
	return err;
}
module_init(load);

static void __exit unload(void)
{
	kpool_consumers_exit();
	kpool_stop();
}
module_exit(unload);

MODULE_DESCRIPTION("Pools and arenas for other modules to allocate from");
MODULE_LICENSE("GPL");
MODULE_VERSION(KPOOL_VERSION_STRING);
