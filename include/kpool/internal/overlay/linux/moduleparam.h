/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stands in front of the kernel's header in a watched or served module, and asks
 * kpool.ko for a pool. A module's table of parameters is the one place where
 * another module can find such a request before the init function runs. Each
 * source file adds the same entry, which has no file in sysfs. A module that embeds
 * kpool needs no entry; see module/wrap.c.
 */
#ifndef _KPOOL_OVERLAY_MODULEPARAM_H
#define _KPOOL_OVERLAY_MODULEPARAM_H

#include_next <linux/moduleparam.h>
#include <kpool/internal/module.h>
#include <kpool/internal/release.h>

struct __kpool_module __kpool_this_module __weak = { .watched = __is_defined(__KPOOL_WATCH) };
#ifndef __KPOOL_EMBED
module_param_cb(__kpool, &__kpool_module_ops, &__kpool_this_module, 0);
#endif

#endif /* _KPOOL_OVERLAY_MODULEPARAM_H */
