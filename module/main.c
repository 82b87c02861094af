// SPDX-License-Identifier: GPL-2.0-only
/*
 * kpool: pools and arenas for kernel modules. This file loads and unloads the
 * module; docs/design.md describes the rest.
 */
#include <linux/module.h>

#include "cache/class.h"
#include "pool/create.h"
#include "pool/debug.h"

static int __init kpool_init(void)
{
	int err;

	kpool_class_init();
	err = kpool_map_init();
	if (err)
		return err;
	err = kpool_block_init();
	if (err)
		goto exit_map;
	kpool_debugfs_init();
	err = kpool_modules_init();
	if (err)
		goto exit_debugfs;
	err = kpool_pools_init();
	if (err)
		goto exit_modules;
	return 0;

exit_modules:
	kpool_modules_exit();
exit_debugfs:
	kpool_debugfs_exit();
	kpool_debug_exit();
	kpool_block_exit();
exit_map:
	kpool_map_exit();
	return err;
}
module_init(kpool_init);

static void __exit kpool_exit(void)
{
	kpool_pools_exit();
	kpool_modules_exit();
	kpool_debugfs_exit();
	kpool_debug_exit();
	kpool_block_exit();
	kpool_map_exit();
}
module_exit(kpool_exit);

MODULE_DESCRIPTION("Pools and arenas for other modules to allocate from");
MODULE_LICENSE("GPL");
MODULE_VERSION(KPOOL_VERSION_STRING);
