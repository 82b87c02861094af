/* SPDX-License-Identifier: GPL-2.0-only */
/* What only a debug pool has. A watched module's pool is a debug pool that holds no block. */
#ifndef KPOOL_DEBUG_DEBUG_H
#define KPOOL_DEBUG_DEBUG_H

#include <linux/hashtable.h>

#include "pool/debug.h"

struct kpool_site;

struct kpool_debug {
	atomic_long_t fail_nth;		/* allocations until one fails; 0 if none will */
	struct kpool_watch *watch;	/* NULL unless it is a watched module's */
	spinlock_t lock;		/* for the quarantine, and for adding a site */
	struct list_head quarantine;	/* freed objects, oldest first */
	size_t quarantined;		/* their bytes */
	unsigned int nr_sites;
	DECLARE_HASHTABLE(sites, 9);	/* only ever added to, so read without a lock */
};

/* debug.c */
bool kpool_site_should_fail(struct kpool *pool, struct kpool_site *site);

/* debugfs.c */
int kpool_number_from_user(const char __user *from, size_t count, const char *name, u32 max,
			   u32 *number);

/* sweep.c */
bool kpool_sweeping(void);
bool kpool_sweep_visit(struct kpool_site *site);
void kpool_sweep_add_files(struct dentry *dir);
void kpool_sweep_exit(void);

#endif /* KPOOL_DEBUG_DEBUG_H */
