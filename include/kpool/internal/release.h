/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A consumer's inline code knows the layout of one release's structures. So it
 * refers to a symbol that only that release's kpool.ko has, and the kernel
 * refuses to load it beside any other.
 */
#ifndef _KPOOL_INTERNAL_RELEASE_H
#define _KPOOL_INTERNAL_RELEASE_H

#include <kpool/version.h>

#ifndef __KPOOL_EMBED

#define __kpool_paste(major, minor, patch)	kpool_ko_must_be_version_##major##_##minor##_##patch
#define __kpool_release(major, minor, patch)	__kpool_paste(major, minor, patch)
#define __KPOOL_RELEASE \
	__kpool_release(KPOOL_VERSION_MAJOR, KPOOL_VERSION_MINOR, KPOOL_VERSION_PATCH)

extern const char __KPOOL_RELEASE;
#ifndef __KPOOL_ITSELF
static const char *const __kpool_built_for __used = &__KPOOL_RELEASE;
#endif

#endif /* __KPOOL_EMBED */

#endif /* _KPOOL_INTERNAL_RELEASE_H */
