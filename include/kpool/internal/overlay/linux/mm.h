/* SPDX-License-Identifier: GPL-2.0-only */
/* Stands in front of the kernel's header, where an older kernel declares kvmalloc(). */
#ifndef _KPOOL_OVERLAY_MM_H
#define _KPOOL_OVERLAY_MM_H

#include_next <linux/mm.h>

#ifndef __KPOOL_HAS_KVMALLOC_IN_SLAB_H
#include <kpool/internal/kvmalloc.h>
#endif

#endif /* _KPOOL_OVERLAY_MM_H */
