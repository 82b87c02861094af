/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which of the later allocation calls this kernel is sure to have. A module may
 * define its own where the kernel has none, so the overlay must not touch those.
 */
#ifndef _KPOOL_INTERNAL_COMPAT_H
#define _KPOOL_INTERNAL_COMPAT_H

#include <linux/version.h>

#define __KPOOL_HAS_KVMEMDUP		(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0))
#define __KPOOL_HAS_MEMDUP_ARRAY_USER	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 7, 0))
#define __KPOOL_HAS_KMEMDUP_ARRAY	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 10, 0))
#define __KPOOL_HAS_KVCALLOC_NODE	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0))

#endif /* _KPOOL_INTERNAL_COMPAT_H */
