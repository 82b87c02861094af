// SPDX-License-Identifier: GPL-2.0-only
/* What <kpool/version.h> gave in 1.0.0. */
#include <kpool/version.h>
#include <linux/build_bug.h>

#if KPOOL_VERSION(1, 2, 3) != 0x010203 || KPOOL_VERSION_CODE < KPOOL_VERSION(1, 0, 0)
#error "versions no longer compare"
#endif

#if KPOOL_VERSION_CODE != \
	KPOOL_VERSION(KPOOL_VERSION_MAJOR, KPOOL_VERSION_MINOR, KPOOL_VERSION_PATCH)
#error "the version's parts do not make up its code"
#endif

#if !defined(KPOOL_VERSION_MINOR) || !defined(KPOOL_VERSION_PATCH)
#error "a part of the version is missing"
#endif

static_assert(sizeof("" KPOOL_VERSION_STRING) >= sizeof("1.0.0"), "a string literal");
