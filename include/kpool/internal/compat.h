/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What kpool's headers need and an older kernel lacks. An ordinary consumer runs
 * no probes, so this asks only what the preprocessor can tell.
 */
#ifndef _KPOOL_INTERNAL_COMPAT_H
#define _KPOOL_INTERNAL_COMPAT_H

/* The first has ALIGN() and va_list in every kernel, and the second brings any cleanup.h. */
#include <linux/kernel.h>
#include <linux/mutex.h>

#ifndef __alloc_size
#define __alloc_size(...)
#endif

#ifndef __realloc_size
#define __realloc_size(...)
#endif

#endif /* _KPOOL_INTERNAL_COMPAT_H */
