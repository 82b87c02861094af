// SPDX-License-Identifier: GPL-2.0-only
/*
 * How long the lists of served objects may get, and giving their objects back.
 *
 * Each miss on a list lets its cap rise by one, when a free finds the list full. So what
 * a burst allocated fits when it comes back, and a CPU that only frees keeps nothing.
 * The caps are charged to one account, "served", which is open while any module is
 * served. A drain sets them back to 0. A timer drains the lists three seconds after a
 * cap has risen, so an idle module keeps nothing and wakes nobody.
 *
 * Lock order: users_lock, the account's limit_lock, cpus_read_lock(), drain_lock.
 */
#include <linux/cpu.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "block/node.h"
#include "cache/pcp.h"
#include "check/hooks.h"
#include "core/account.h"
#include "core/work.h"
#include "serve/list.h"

#define KPOOL_SERVED_CAP_MAX	8192
#define KPOOL_SERVED_DELAY	(3 * HZ)

struct kpool_served_cpu {
	atomic_t bytes;		/* the sum of the lists' caps */
	struct kpool_served_list lists[KPOOL_SLAB_CACHES];
};

/* The objects that a drain has taken off one list. */
struct kpool_served_drain {
	size_t index;
	void *head;
	unsigned int count;
	bool done;
};

static DEFINE_MUTEX(users_lock);
static DEFINE_MUTEX(drain_lock);	/* an offline CPU's lists have no other lock */

/* These change under @users_lock. A list's cap rises only while @users is not 0. */
static unsigned int users;
static struct kpool_account account;
static struct kpool_job trim_job;
static struct shrinker *shrinker;
/* Kept until kpool stops, since a pointer to a wrapper may outlive the module that took it. */
static struct kpool_served_cpu __percpu *cpus;

/* With this CPU's full @list locked: make room for one more object, if a miss has earned it. */
static bool grow(struct kpool_served_list *list, unsigned int size)
{
	struct kpool_served_cpu *cpu = this_cpu_ptr(cpus);

	if (list->spent == list->misses)
		return false;
	/* The acquire pairs with kpool_serve_get(). */
	if (!smp_load_acquire(&users) || list->pcp.cap == KPOOL_SERVED_CAP_MAX ||
	    atomic_read(&cpu->bytes) + size > KPOOL_PCP_BUDGET ||
	    kpool_pcp_total_left() < (long)size ||
	    !kpool_account_charge(&account, size, false)) {
		list->spent = list->misses;
		return false;
	}

	atomic_add(size, &cpu->bytes);
	atomic_long_add(size, &kpool_pcp_total);
	kpool_account_update_peak(&account);
	list->spent++;
	WRITE_ONCE(list->pcp.room, 1);
	WRITE_ONCE(list->pcp.cap, list->pcp.cap + 1);
	kpool_job_ask(&trim_job, KPOOL_LATER);
	return true;
}

/* Free @object, of cache @index and of a slab with these @traits, where the fast path has not. */
void kpool_serve_free_slow(void *object, size_t index, unsigned long traits)
{
	struct __kpool_pcp __percpu *pcp = &kpool_slab.lists[index]->pcp;
	unsigned int size = kpool_slab.sizes[index];
	bool twice = false, fits = false;

	if (traits == kpool_slab_plain_traits(kpool_local_node()) && __kpool_pcp_trylock(pcp)) {
		struct kpool_served_list *list = this_cpu_ptr(kpool_slab.lists[index]);

		twice = object == list->pcp.head;
		fits = !twice && (list->pcp.room || grow(list, size));
		/* No slab has every trait, so each object that must be wiped comes here. */
		list->traits = want_init_on_free() ? ULONG_MAX : traits;
		__kpool_pcp_unlock(pcp);
	}

	if (twice) {
		(kpool_misuse)(&account, "double free of %u-byte object %p", size, object);
		return;
	}
	if (fits && want_init_on_free())
		memset(object, 0, size);
	if (!fits || !__kpool_pcp_push(pcp, object))
		kfree(object);
}

/* @cpu's list is locked, or that CPU is offline. */
static void detach(struct kpool_served_drain *drain, unsigned int cpu)
{
	struct kpool_served_list *list = per_cpu_ptr(kpool_slab.lists[drain->index], cpu);
	unsigned int bytes = list->pcp.cap * kpool_slab.sizes[drain->index];

	drain->head = list->pcp.head;
	drain->count = list->pcp.cap - list->pcp.room;
	drain->done = true;
	list->pcp.head = __kpool_mem.end;
	list->spent = list->misses;
	WRITE_ONCE(list->pcp.cap, 0);
	WRITE_ONCE(list->pcp.room, 0);
	atomic_sub(bytes, &per_cpu_ptr(cpus, cpu)->bytes);
	atomic_long_sub(bytes, &kpool_pcp_total);
	kpool_account_uncharge(&account, bytes);
}

static void detach_here(void *data)
{
	struct kpool_served_drain *drain = data;

	if (!__kpool_pcp_trylock(&kpool_slab.lists[drain->index]->pcp))
		return;
	detach(drain, smp_processor_id());
	__kpool_pcp_unlock(&kpool_slab.lists[drain->index]->pcp);
}

/* Give the kernel the objects of one list. Returns their bytes. */
static size_t drain_list(size_t index, unsigned int cpu)
{
	struct kpool_served_drain drain = { .index = index };
	unsigned int i, size = kpool_slab.sizes[index];
	void *object, *next;

	if (!cpu_online(cpu))
		detach(&drain, cpu);
	/* The interrupt may find the list locked. */
	while (!drain.done)
		smp_call_function_single(cpu, detach_here, &drain, true);

	for (i = 0, object = drain.head; i < drain.count; i++, object = next) {
		if (!kpool_served_next(object, index, &next)) {
			(kpool_misuse)(&account, "free %u-byte object %p was written to; lost %u",
				       size, object, drain.count - i);
			break;
		}
		*(unsigned long *)object = 0;
		kfree(object);
	}
	return i * size;
}

/* Empty the lists, and return the bytes that they had. The caller holds CPU hotplug off. */
static size_t drain(bool isolated_too)
{
	size_t index, bytes = 0;
	int cpu;

	lockdep_assert_held(&drain_lock);
	for_each_possible_cpu(cpu) {
		if (!isolated_too && cpu_online(cpu) && kpool_cpu_is_isolated(cpu))
			continue;
		for (index = 0; index < KPOOL_SLAB_CACHES; index++)
			if (READ_ONCE(per_cpu_ptr(cpus, cpu)->lists[index].pcp.cap))
				bytes += drain_list(index, cpu);
		cond_resched();
	}
	return bytes;
}

/* Reclaim may be running for whoever holds either lock, so this waits for neither. */
static bool try_drain(bool isolated_too, size_t *bytes)
{
	bool locked;

	if (!cpus_read_trylock())
		return false;
	locked = mutex_trylock(&drain_lock);
	if (locked) {
		*bytes = drain(isolated_too);
		mutex_unlock(&drain_lock);
	}
	cpus_read_unlock();
	return locked;
}

static void trim(void *unused)
{
	size_t bytes;

	if (!try_drain(false, &bytes))
		kpool_job_ask(&trim_job, KPOOL_LATER);
}

static void shrink(struct kpool_account *unused)
{
	cpus_read_lock();
	scoped_guard(mutex, &drain_lock)
		drain(true);
	cpus_read_unlock();
}

static unsigned long count_pages(struct shrinker *unused, struct shrink_control *sc)
{
	return DIV_ROUND_UP(kpool_account_held(&account), PAGE_SIZE) ?: SHRINK_EMPTY;
}

static unsigned long scan(struct shrinker *unused, struct shrink_control *sc)
{
	size_t bytes;

	return try_drain(true, &bytes) ? DIV_ROUND_UP(bytes, PAGE_SIZE) : SHRINK_STOP;
}

/* The sums of all lists of one size. */
struct kpool_served_sums {
	unsigned long kept, hits, misses;
	unsigned int size;	/* 0 if that size is not served */
};

static struct kpool_served_sums sum(unsigned int index)
{
	struct kpool_served_sums sums = {};
	int cpu;

	for (; index < KPOOL_SLAB_CACHES; index += KPOOL_SLAB_SIZES) {
		sums.size = sums.size ?: kpool_slab.sizes[index];
		for_each_possible_cpu(cpu) {
			struct kpool_served_list *list = &per_cpu_ptr(cpus, cpu)->lists[index];
			int kept = READ_ONCE(list->pcp.cap) - READ_ONCE(list->pcp.room);

			/* That CPU may have changed one of the two, and not yet the other. */
			sums.kept += max(kept, 0);
			sums.hits += READ_ONCE(list->hits);
			sums.misses += READ_ONCE(list->misses);
		}
	}
	return sums;
}

/* Each object that is kept counts as a block. */
static void get_stats(struct kpool_account *unused, struct kpool_stats *stats)
{
	unsigned int index;

	stats->bytes_held = 0;
	for (index = 0; index < KPOOL_SLAB_SIZES; index++) {
		struct kpool_served_sums sums = sum(index);

		stats->blocks += sums.kept;
		stats->bytes_held += (u64)sums.kept * sums.size;
	}
}

static int lists_show(struct seq_file *m, void *unused)
{
	unsigned int i;

	seq_printf(m, "%6s %8s %14s %14s\n", "size", "kept", "served", "missed");
	for (i = 0; i < ARRAY_SIZE(kpool_slab.by_size); i++) {
		struct kpool_served_sums sums;

		if (i && kpool_slab.by_size[i] == kpool_slab.by_size[i - 1])
			continue;
		sums = sum(kpool_slab.by_size[i]);
		if (sums.size)
			seq_printf(m, "%6u %8lu %14lu %14lu\n", sums.size, sums.kept, sums.hits,
				   sums.misses);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(lists);

static const struct kpool_account_ops account_ops = { .get_stats = get_stats, .shrink = shrink };

static int make_lists(void)
{
	unsigned int i;
	int cpu;

	cpus = alloc_percpu(struct kpool_served_cpu);
	if (!cpus)
		return -ENOMEM;
	for (i = 0; i < KPOOL_SLAB_CACHES; i++)
		for_each_possible_cpu(cpu)
			per_cpu_ptr(cpus, cpu)->lists[i].pcp.head = __kpool_mem.end;
	if (KPOOL_CAN_SERVE)
		kpool_slab_find_caches();
	for (i = 0; i < KPOOL_SLAB_CACHES; i++)
		if (kpool_slab.sizes[i])
			kpool_slab.lists[i] = &cpus->lists[i];
	return 0;
}

static int open_account(void)
{
	int err = cpus ? 0 : make_lists();

	memset(&account, 0, sizeof(account));
	err = err ?: kpool_account_open(&account, "served", &account_ops);
	if (err)
		return err;
	memset(&trim_job, 0, sizeof(trim_job));
	kpool_job_init(&trim_job, kpool_wq, trim, NULL);
	trim_job.delay = KPOOL_SERVED_DELAY;
	shrinker = kpool_shrinker_new(count_pages, scan, 1, account.name, NULL);
	if (!shrinker) {
		kpool_account_close(&account);
		return -ENOMEM;
	}
	debugfs_create_file("lists", 0444, account.dir, NULL, &lists_fops);
	kpool_debugfs_publish(&account);
	return 0;
}

static void close_account(void)
{
	/* A cap rises with preemption off, so none does after this. */
	synchronize_rcu();
	kpool_shrinker_delete(shrinker);
	kpool_job_stop(&trim_job);
	shrink(&account);
	kpool_account_close(&account);
}

/* A served module is coming, and none of its code has run. May sleep. */
int kpool_serve_get(void)
{
	int err;

	guard(mutex)(&users_lock);
	err = users ? 0 : open_account();
	/* Pairs with grow(), which then finds the account open. */
	smp_store_release(&users, users + !err);
	return err;
}

/* A served module has run for the last time. May sleep. */
void kpool_serve_put(void)
{
	guard(mutex)(&users_lock);
	WRITE_ONCE(users, users - 1);
	if (users)
		shrink(&account);
	else
		close_account();
}

/* No module is served. A module that embeds kpool may call the wrappers later, to no effect. */
void kpool_serve_exit(void)
{
	kpool_slab_forget_caches();
	free_percpu(cpus);
}
