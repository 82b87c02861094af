/* SPDX-License-Identifier: GPL-2.0-only */
/* What only a debug pool has. */
#ifndef KPOOL_DEBUG_DEBUG_H
#define KPOOL_DEBUG_DEBUG_H

#include <linux/hashtable.h>

#include "pool/debug.h"

struct kpool_debug {
	atomic_long_t fail_nth;		/* allocations until one fails; 0 if none will */
	spinlock_t lock;		/* for the quarantine, and for adding a site */
	struct list_head quarantine;	/* freed objects, oldest first */
	size_t quarantined;		/* their bytes */
	DECLARE_HASHTABLE(sites, 8);	/* only ever added to, so read without a lock */
};

#endif /* KPOOL_DEBUG_DEBUG_H */
