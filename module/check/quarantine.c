// SPDX-License-Identifier: GPL-2.0-only
/*
 * What shows bad writes to a watched module's objects: the red zone that follows a
 * live one, and the poison in a freed one, which waits here before the kernel gets it.
 *
 * All watched modules share the quarantine. It also keeps the records that outlast
 * their objects. A record leaves it oldest first, or when its module or cache goes.
 *
 * checkpatch-ignore: COMPLEX_MACRO,MACRO_ARG_REUSE, as for_each_copy() is a loop.
 */
#include <linux/poison.h>
#include <linux/uaccess.h>

#include "block/defer.h"
#include "check/finding.h"
#include "check/hooks.h"
#include "check/watch.h"

#define KPOOL_WATCH_QUARANTINE	SZ_16M
/* The least that a record counts for, since many records slow every kfree() in the machine. */
#define KPOOL_HELD_MIN		SZ_1K

static DEFINE_MUTEX(flush_lock);
static DEFINE_SPINLOCK(lock);	/* for the next two */
static LIST_HEAD(quarantine);	/* oldest first */
static size_t quarantined;

static void *memory_of(const struct kpool_watched *watched, int cpu)
{
	const struct kpool_kind *kind = watched->shape.kind;

	return kind->memory ? kind->memory(watched->record.object, cpu) : NULL;
}

/* For each place @at that has the object's bytes. */
#define for_each_copy(at, cpu, watched)							\
	for_each_cpu(cpu, (watched)->shape.kind->per_cpu ? cpu_possible_mask : cpumask_of(0)) \
		for (at = memory_of(watched, cpu); at; at = NULL)

/* A red zone is at most a page, or growing an object in small steps would take quadratic time. */
static size_t red_zone_end(const struct kpool_watched *watched)
{
	return min(watched->shape.room, watched->record.size + PAGE_SIZE);
}

void kpool_red_zone_fill(const struct kpool_watched *watched)
{
	size_t size = watched->record.size, end = red_zone_end(watched);
	void *at;
	int cpu;

	if (end <= size)
		return;
	for_each_copy(at, cpu, watched) {
		kpool_unpoison(at + size, end - size);
		memset(at + size, KPOOL_RED, end - size);
		kpool_unpoison_only(at + ALIGN_DOWN(size, 8), size % 8, end - ALIGN_DOWN(size, 8));
	}
}

void kpool_report_overrun(const struct kpool_watched *watched, unsigned long caller, size_t offset)
{
	kpool_report("overrun", &watched->record, NULL, caller, "overrun at offset %zu", offset);
}

/* The first damaged byte in the red zone of the object's bytes @at, or NULL. */
void *kpool_red_zone_damage(const struct kpool_watched *watched, void *at)
{
	size_t size = watched->record.size;

	return kpool_find_damage(at + size, at + max(size, red_zone_end(watched)), KPOOL_RED);
}

/* @caller is freeing the object. Afterwards its red zone may be used. */
void kpool_red_zone_check(const struct kpool_watched *watched, unsigned long caller)
{
	size_t size = watched->record.size, end = red_zone_end(watched);
	void *at, *over;
	int cpu;

	if (end <= size)
		return;
	for_each_copy(at, cpu, watched) {
		over = kpool_red_zone_damage(watched, at);
		if (over)
			kpool_report_overrun(watched, caller, over - at);
		kpool_unpoison(at + size, end - size);
	}
}

/*
 * The offset of an overrun, or 0. The object seems to have leaked, but may have been
 * freed unseen, and be unmapped. Its record's lock keeps any other free from beginning.
 */
size_t kpool_red_zone_peek(const struct kpool_watched *watched)
{
	size_t size = watched->record.size;
	u8 zone[KPOOL_PAD], *over = NULL;
	void *at;
	int cpu;

	if (watched->shape.room < size + KPOOL_PAD)
		return 0;
	kasan_disable_current();
	for_each_copy(at, cpu, watched)
		if (!over && !copy_from_kernel_nofault(zone, at + size, KPOOL_PAD))
			over = kpool_find_damage(zone, zone + KPOOL_PAD, KPOOL_RED);
	kasan_enable_current();
	return over ? size + (over - zone) : 0;
}

/* A process, an skb or a pipe may hold a reference to a page of an object that is no slab's. */
static bool is_shared(const struct kpool_watched *watched)
{
	const void *p = watched->record.object, *end = p + watched->record.size;

	if (!(watched->shape.kind->freed_by & KPOOL_BY_ADDRESS))
		return false;
	if (!is_vmalloc_addr(p))
		return page_count(virt_to_page(p)) > 1 && !PageSlab(virt_to_head_page(p));
	for (; p < end; p += PAGE_SIZE) {
		struct page *page = vmalloc_to_page(p);

		if (!page || page_count(page) > 1)
			return true;
	}
	return false;
}

static void poison(const struct kpool_watched *watched)
{
	size_t size = max(watched->record.size, red_zone_end(watched));
	void *at;
	int cpu;

	for_each_copy(at, cpu, watched) {
		debug_check_no_locks_freed(at, size);
		memset(at, POISON_FREE, size);
		kpool_poison_freed(at, size);
	}
}

static void check_poison(const struct kpool_watched *watched)
{
	size_t size = max(watched->record.size, red_zone_end(watched));
	void *at, *written;
	char name[80];
	int cpu;

	for_each_copy(at, cpu, watched) {
		written = kpool_find_damage(at, at + size, POISON_FREE);
		if (written)
			kpool_report("write-after-free", &watched->record,
				     kpool_freed_by(watched, name, sizeof(name)), 0,
				     "write after free at offset %td", written - at);
		kpool_unpoison(at, size);
	}
}

static size_t cost(const struct kpool_watched *watched)
{
	size_t copies = watched->shape.kind->per_cpu ? num_possible_cpus() : 1;
	size_t bytes = watched->record.state == KPOOL_HELD ? watched->shape.room * copies : 0;

	return max_t(size_t, bytes + sizeof(*watched), KPOOL_HELD_MIN);
}

/* A record that is no longer in the table is of an object that other code has freed again. */
static void release(struct kpool_watched *watched)
{
	if (kpool_record_remove(&watched->record) && watched->record.state == KPOOL_HELD) {
		if (!watched->shape.keeps_contents)
			check_poison(watched);
		watched->shape.kind->free(watched);
	}
	kpool_watched_drop(watched);
}

static void release_deferred(struct kpool_deferred *deferred)
{
	release(container_of(deferred, struct kpool_watched, deferred));
}

/* The newest stays, however large it is. */
static struct kpool_watched *take_oldest(void)
{
	struct kpool_watched *oldest = NULL;

	scoped_guard(spinlock_irqsave, &lock) {
		if (quarantined > KPOOL_WATCH_QUARANTINE && !list_empty(&quarantine) &&
		    !list_is_singular(&quarantine)) {
			oldest = list_first_entry(&quarantine, typeof(*oldest), quarantine);
			list_del(&oldest->quarantine);
			quarantined -= cost(oldest);
		}
	}
	return oldest;
}

/* Take over a record that is no longer live, wherever kfree() may be called. */
void kpool_quarantine_add(struct kpool_watched *watched)
{
	struct kpool_record *record = &watched->record;
	struct kpool_site *freer;

	/* The code that freed the object may be gone by the time of a report. */
	freer = kpool_site_get(record->site->tracker, &watched->freer, 1,
			       __GFP_HIGH | __GFP_NOWARN);
	if (freer)
		WRITE_ONCE(watched->freed_by, kpool_next_name(freer->names));
	if (record->state != KPOOL_HELD || hlist_unhashed_lockless(&record->node) ||
	    is_shared(watched))
		watched->shape.keeps_contents = true;
	if (!watched->shape.keeps_contents)
		poison(watched);

	/* kpool_quarantine_flush() waits for this section. */
	rcu_read_lock();
	scoped_guard(spinlock_irqsave, &lock) {
		list_add_tail(&watched->quarantine, &quarantine);
		quarantined += cost(watched);
	}
	while ((watched = take_oldest())) {
		if (is_vmalloc_addr(watched->record.object))
			kpool_defer(&watched->deferred, release_deferred, KPOOL_NOW);
		else
			release(watched);
	}
	rcu_read_unlock();
}

void kpool_quarantine_add_deferred(struct kpool_deferred *deferred)
{
	kpool_quarantine_add(container_of(deferred, struct kpool_watched, deferred));
}

/*
 * Release the objects of @owner, which is a watch or a cache. May sleep. Another CPU may
 * still be releasing one, until a grace period has passed.
 */
void kpool_quarantine_flush(const void *owner)
{
	struct kpool_watched *watched, *next;
	size_t released = 0;
	LIST_HEAD(all);

	guard(mutex)(&flush_lock);
	scoped_guard(spinlock_irqsave, &lock)
		list_splice_init(&quarantine, &all);
	list_for_each_entry_safe(watched, next, &all, quarantine) {
		if (watched->shape.owner != owner && kpool_watch_of(watched->record.site) != owner)
			continue;
		list_del(&watched->quarantine);
		released += cost(watched);
		release(watched);
		cond_resched();
	}
	scoped_guard(spinlock_irqsave, &lock) {
		list_splice(&all, &quarantine);
		quarantined -= released;
	}
}
