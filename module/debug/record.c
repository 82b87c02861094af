// SPDX-License-Identifier: GPL-2.0-only
/*
 * The record of each live object of a debug pool or a watched module, in one
 * hash table by address.
 *
 * Every kfree() in the machine looks here, from a tracepoint's probe. So the
 * table is large enough for most of them to find an empty bucket and take no
 * lock, and its locks are raw.
 */
#include "debug/record.h"

#define KPOOL_RECORD_BITS	16
#define KPOOL_RECORD_LOCKS	64

/* Made for the first debug pool, and kept until kpool is unloaded. */
static struct hlist_head *buckets;

static struct {
	raw_spinlock_t lock;		/* for each bucket whose number is this one's, modulo 64 */
} ____cacheline_aligned_in_smp locks[KPOOL_RECORD_LOCKS];

static raw_spinlock_t *lock_of(unsigned int bucket)
{
	return &locks[bucket % KPOOL_RECORD_LOCKS].lock;
}

static unsigned int bucket_of(const void *p)
{
	return hash_ptr(p, KPOOL_RECORD_BITS);
}

/* The caller holds kpool_pools_lock. */
int kpool_records_init(void)
{
	struct hlist_head *table;
	unsigned int i;

	if (buckets)
		return 0;
	table = kvcalloc(BIT(KPOOL_RECORD_BITS), sizeof(*table), GFP_KERNEL);
	if (!table)
		return -ENOMEM;
	for (i = 0; i < KPOOL_RECORD_LOCKS; i++)
		raw_spin_lock_init(lock_of(i));
	buckets = table;
	return 0;
}

void kpool_records_exit(void)
{
	kvfree(buckets);
}

/* Add @record to its site's figures, and if it is no arena's to its pool's; or subtract it. */
void kpool_record_count(const struct kpool_record *record, bool is_object, long sign)
{
	struct kpool_site *site = record->site;

	if (sign > 0)
		atomic_long_inc(&site->calls);
	atomic_long_add(sign, &site->objects);
	atomic_long_add(sign * record->size, &site->bytes);
	if (is_object)
		kpool_count_large(site->pool, sign, ALIGN(record->size, 8));
}

static struct kpool_record *take_locked(unsigned int bucket, const void *p)
{
	struct kpool_record *record;

	hlist_for_each_entry(record, &buckets[bucket], node) {
		if (record->object == p) {
			hlist_del_init(&record->node);
			return record;
		}
	}
	return NULL;
}

/* Returns the older record of the same address, which this takes out, or NULL. */
struct kpool_record *kpool_record_add(struct kpool_record *record)
{
	unsigned int bucket = bucket_of(record->object);
	struct kpool_record *older;

	scoped_guard(raw_spinlock_irqsave, lock_of(bucket)) {
		older = take_locked(bucket, record->object);
		hlist_add_head(&record->node, &buckets[bucket]);
	}
	return older;
}

/* Take @record out, unless it is out already. */
void kpool_record_remove(struct kpool_record *record)
{
	scoped_guard(raw_spinlock_irqsave, lock_of(bucket_of(record->object)))
		hlist_del_init(&record->node);
}

/* Take out the record of @p, which is the caller's to free or has just been allocated; or NULL. */
struct kpool_record *kpool_record_take(const void *p)
{
	unsigned int bucket = bucket_of(p);
	struct kpool_record *record;

	/* If @p has a record, that was added before @p reached the caller. */
	if (likely(hlist_empty(&buckets[bucket])))
		return NULL;
	scoped_guard(raw_spinlock_irqsave, lock_of(bucket))
		record = take_locked(bucket, p);
	return record;
}

/* Take out each record of @pool, and call @taken for it with a raw spinlock held. May sleep. */
void kpool_records_take_all(struct kpool *pool, void (*taken)(struct kpool_record *record))
{
	struct kpool_record *record;
	struct hlist_node *next;
	unsigned int bucket;

	for (bucket = 0; bucket < BIT(KPOOL_RECORD_BITS); bucket++) {
		if (hlist_empty(&buckets[bucket]))
			continue;
		scoped_guard(raw_spinlock_irqsave, lock_of(bucket)) {
			hlist_for_each_entry_safe(record, next, &buckets[bucket], node) {
				if (record->site->pool != pool)
					continue;
				hlist_del_init(&record->node);
				taken(record);
			}
		}
		cond_resched();
	}
}
