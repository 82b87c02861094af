/* SPDX-License-Identifier: GPL-2.0-only */
/* The version of kpool. The module, dkms.conf and the package all take it from here. */
#ifndef _KPOOL_VERSION_H
#define _KPOOL_VERSION_H

#include <linux/stringify.h>

#define KPOOL_VERSION_MAJOR 2
#define KPOOL_VERSION_MINOR 0
#define KPOOL_VERSION_PATCH 0

/* For tests such as "#if KPOOL_VERSION_CODE >= KPOOL_VERSION(1, 0, 0)". */
#define KPOOL_VERSION(major, minor, patch) (((major) << 16) + ((minor) << 8) + (patch))
#define KPOOL_VERSION_CODE \
	KPOOL_VERSION(KPOOL_VERSION_MAJOR, KPOOL_VERSION_MINOR, KPOOL_VERSION_PATCH)
#define KPOOL_VERSION_STRING \
	__stringify(KPOOL_VERSION_MAJOR.KPOOL_VERSION_MINOR.KPOOL_VERSION_PATCH)

#endif /* _KPOOL_VERSION_H */
