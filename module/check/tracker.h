/* SPDX-License-Identifier: GPL-2.0-only */
/* A tracker: the sites, the records and the plan of faults of a debug pool or a watched module. */
#ifndef KPOOL_CHECK_TRACKER_H
#define KPOOL_CHECK_TRACKER_H

#include <linux/hashtable.h>

#include "check/compat.h"
#include "core/account.h"

struct kpool_record;
struct kpool_site;

/*
 * Other code has given the object of @record to the kernel, and the record has been
 * taken out of the table. @freed_by is 0 if that free went unseen, and the address has
 * been allocated again. This is called within RCU, perhaps from a probe inside any kfree().
 */
typedef void kpool_lost_fn(struct kpool_record *record, unsigned long freed_by);

struct kpool_tracker {
	struct kpool_account *account;	/* constant, as are the next two */
	kpool_lost_fn *lost;
	struct kpool_knob fail_nth_knob;
	atomic_long_t fail_nth;		/* allocations until one fails; 0 if none will */
	spinlock_t lock;		/* for adding a site */
	unsigned int nr_sites;
	DECLARE_HASHTABLE(sites, 9);	/* only ever added to, so read without a lock */
};

int kpool_check_init(void);
void kpool_check_exit(void);

int kpool_tracker_init(struct kpool_tracker *tracker, struct kpool_account *account,
		       kpool_lost_fn *lost);
void kpool_tracker_exit(struct kpool_tracker *tracker);
void kpool_tracker_report(struct kpool_tracker *tracker);
bool kpool_tracker_should_fail(struct kpool_tracker *tracker, struct kpool_site *site);

static inline void kpool_tracker_fail_nth(struct kpool_tracker *tracker, unsigned long n)
{
	atomic_long_set(&tracker->fail_nth, min_t(unsigned long, n, LONG_MAX));
}

#endif /* KPOOL_CHECK_TRACKER_H */
