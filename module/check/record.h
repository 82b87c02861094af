/* SPDX-License-Identifier: GPL-2.0-only */
/* The record of each object of a debug pool or a watched module, by its address. */
#ifndef KPOOL_CHECK_RECORD_H
#define KPOOL_CHECK_RECORD_H

#include "check/site.h"

struct kpool_record {
	struct hlist_node node;		/* kpool_record_lock() */
	void *object;
	size_t size;
	struct kpool_site *site;	/* who allocated it, and for which tracker */
};

/* Called with the record's lock held. Returns true to end the walk. */
typedef bool kpool_record_fn(struct kpool_record *record, void *data);

int kpool_records_init(void);
void kpool_records_exit(void);

/* These may be called under a raw spinlock. */
raw_spinlock_t *kpool_record_lock(const void *p);
struct kpool_record *kpool_record_find(const void *p);
bool kpool_record_may_exist(const void *p);
void kpool_record_count(const struct kpool_record *record, long sign);
void kpool_record_add(struct kpool_record *record);
void kpool_record_remove(struct kpool_record *record);
struct kpool_record *kpool_record_take(const void *p);
bool kpool_records_walk(kpool_record_fn *visit, void *data, bool may_sleep);

/* See &kpool_lost_fn. The caller has been within RCU since before it took @record out. */
static inline void kpool_record_lost(struct kpool_record *record, unsigned long freed_by)
{
	record->site->tracker->lost(record, freed_by);
}

#endif /* KPOOL_CHECK_RECORD_H */
