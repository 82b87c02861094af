// SPDX-License-Identifier: GPL-2.0-only
/*
 * kpool: pools and arenas for kernel modules. This file loads and unloads
 * kpool.ko; docs/design.md describes the rest.
 */
#include <kpool.h>
#include <linux/module.h>

#include "start.h"

/* See internal/release.h. The extra step expands the name. Any licence may refer to it. */
#define EXPORT_RELEASE(name) EXPORT_SYMBOL(name)
const char __KPOOL_RELEASE;
EXPORT_RELEASE(__KPOOL_RELEASE);

static int __init load(void)
{
	return kpool_start();
}
module_init(load);

static void __exit unload(void)
{
	kpool_stop();
}
module_exit(unload);

MODULE_DESCRIPTION("Pools and arenas for other modules to allocate from");
MODULE_LICENSE("GPL");
MODULE_VERSION(KPOOL_VERSION_STRING);
