/* SPDX-License-Identifier: GPL-2.0-only */
/* What only a debug pool has. */
#ifndef KPOOL_CHECK_GUARD_H
#define KPOOL_CHECK_GUARD_H

#include "check/record.h"
#include "check/sweep.h"
#include "check/hooks.h"

struct kpool_debug {
	struct kpool_tracker tracker;
	spinlock_t lock;		/* for the quarantine, and &kpool.quarantined */
	struct list_head quarantine;	/* freed objects, oldest first */
};

void kpool_guard_lost(struct kpool_record *record, unsigned long caller);
void kpool_guard_report_kfree(const void *p, unsigned long caller);

#endif /* KPOOL_CHECK_GUARD_H */
