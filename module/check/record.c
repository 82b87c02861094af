// SPDX-License-Identifier: GPL-2.0-only
/*
 * The record of each object of a debug pool or a watched module, in one hash
 * table by address.
 *
 * Every kfree() in the machine looks here, from a tracepoint's probe. So the
 * table is large enough for most of them to find an empty bucket and take no
 * lock, and its locks are raw.
 */
#include "check/record.h"

#define KPOOL_RECORD_BITS	16
#define KPOOL_RECORD_LOCKS	64

/* Made for the first tracker or sweep, and kept until kpool is unloaded. */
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

/* Calls are serialised by kpool_probes_get(). */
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
	/* Pairs with kpool_record_may_exist(). */
	smp_store_release(&buckets, table);
	return 0;
}

void kpool_records_exit(void)
{
	kvfree(buckets);
	buckets = NULL;
}

/* The lock that guards the record of @p, if it has one. */
raw_spinlock_t *kpool_record_lock(const void *p)
{
	return lock_of(bucket_of(p));
}

/* Takes no lock. If the caller's object @p has a record, that was added before it got @p. */
bool kpool_record_may_exist(const void *p)
{
	/* Pairs with kpool_records_init(). */
	struct hlist_head *table = smp_load_acquire(&buckets);

	return table && !hlist_empty(&table[bucket_of(p)]);
}

struct kpool_record *kpool_record_find(const void *p)
{
	struct kpool_record *record;

	lockdep_assert_held(kpool_record_lock(p));
	hlist_for_each_entry(record, &buckets[bucket_of(p)], node)
		if (record->object == p)
			return record;
	return NULL;
}

/* Add @record to its site's figures, or with a @sign of -1 subtract it. */
void kpool_record_count(const struct kpool_record *record, long sign)
{
	struct kpool_site *site = record->site;

	if (sign > 0)
		atomic_long_inc(&site->calls);
	atomic_long_add(sign, &site->objects);
	atomic_long_add(sign * record->size, &site->bytes);
}

/* An older record of the same address shows that its object was freed unseen. */
void kpool_record_add(struct kpool_record *record)
{
	struct kpool_record *older;

	rcu_read_lock();
	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(record->object)) {
		older = kpool_record_find(record->object);
		if (unlikely(older))
			hlist_del_init(&older->node);
		hlist_add_head(&record->node, &buckets[bucket_of(record->object)]);
	}
	if (unlikely(older))
		older->site->tracker->lost(older, 0);
	rcu_read_unlock();
}

/* Take @record out. False if it is out already. */
bool kpool_record_remove(struct kpool_record *record)
{
	bool in;

	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(record->object)) {
		in = !hlist_unhashed(&record->node);
		hlist_del_init(&record->node);
	}
	return in;
}

/* The code at @freed_by is giving @p to the kernel; or with 0, @p has been allocated again. */
void kpool_record_lose(const void *p, unsigned long freed_by)
{
	struct kpool_record *record;

	/* The record may be all that keeps its tracker alive. */
	rcu_read_lock();
	scoped_guard(raw_spinlock_irqsave, kpool_record_lock(p)) {
		record = kpool_record_find(p);
		/* That is the kernel's own free of something that a module has destroyed. */
		if (record && record->state == KPOOL_GONE && freed_by)
			record = NULL;
		if (record)
			hlist_del_init(&record->node);
	}
	if (record)
		record->site->tracker->lost(record, freed_by);
	rcu_read_unlock();
}

/* Call @visit for every record, which it may unlink. Returns true if it has ended the walk. */
bool kpool_records_walk(kpool_record_fn *visit, void *data, bool may_sleep)
{
	/* Pairs with kpool_records_init(). */
	struct hlist_head *table = smp_load_acquire(&buckets);
	struct kpool_record *record;
	struct hlist_node *next;
	unsigned int bucket;
	bool ended = false;

	for (bucket = 0; table && !ended && bucket < BIT(KPOOL_RECORD_BITS); bucket++) {
		if (hlist_empty(&table[bucket]))
			continue;
		scoped_guard(raw_spinlock_irqsave, lock_of(bucket)) {
			hlist_for_each_entry_safe(record, next, &table[bucket], node)
				ended = ended || visit(record, data);
		}
		if (may_sleep)
			cond_resched();
	}
	return ended;
}
