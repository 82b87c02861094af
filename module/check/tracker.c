// SPDX-License-Identifier: GPL-2.0-only
/* A tracker's life, its debugfs files, its failure injection and its report of leaks. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "check/finding.h"
#include "check/probe.h"
#include "check/sweep.h"
#include "check/watch.h"
#include "core/account.h"

#define CREATE_TRACE_POINTS
#include "check/events.h"

/* The most stacks that are shown of one function's leaks. */
#define KPOOL_LEAK_STACKS	8

static int callsites_show(struct seq_file *m, void *unused)
{
	size_t i, count;
	struct kpool_caller *callers = kpool_callers(m->private, KPOOL_LIST_BYTES, &count);

	if (!callers)
		return -ENOMEM;
	seq_printf(m, "%12s %10s %s\n", "bytes", "objects", "caller");
	for (i = 0; i < count; i++)
		seq_printf(m, "%12lu %10lu %s\n", callers[i].bytes, callers[i].objects,
			   callers[i].name);
	kvfree(callers);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(callsites);

static int calls_show(struct seq_file *m, void *unused)
{
	size_t i, count;
	struct kpool_caller *callers = kpool_callers(m->private, KPOOL_LIST_CALLS, &count);

	if (!callers)
		return -ENOMEM;
	seq_printf(m, "%12s %s\n", "calls", "caller");
	for (i = 0; i < count; i++)
		seq_printf(m, "%12lu %s\n", callers[i].calls, callers[i].name);
	kvfree(callers);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(calls);

static int live_stacks_show(struct seq_file *m, void *unused)
{
	size_t i, count, room, length;
	struct kpool_caller *stacks = kpool_callers(m->private, KPOOL_LIST_STACK, &count);
	char *to;

	if (!stacks)
		return -ENOMEM;
	seq_printf(m, "%12s %10s %-9s %s\n", "bytes", "objects", "kind", "stack");
	for (i = 0; i < count; i++) {
		seq_printf(m, "%12lu %10lu %-9s ", stacks[i].bytes, stacks[i].objects,
			   READ_ONCE(stacks[i].site->kind) ?: "-");
		room = seq_get_buf(m, &to);
		length = room ? kpool_site_print(to, room, stacks[i].site, ',') : 0;
		seq_commit(m, length + 1 < room ? (int)length : -1);
		seq_putc(m, '\n');
	}
	kvfree(stacks);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(live_stacks);

static int fail_nth_set(struct kpool_knob *knob, char *text)
{
	unsigned long n;
	int err = kstrtoul(text, 10, &n);

	if (!err)
		kpool_tracker_fail_nth(container_of(knob, struct kpool_tracker, fail_nth_knob), n);
	return err;
}

static unsigned long fail_nth_get(struct kpool_knob *knob)
{
	return atomic_long_read(&container_of(knob, struct kpool_tracker, fail_nth_knob)->fail_nth);
}

/* @tracker is zeroed, and @account is open. May sleep. */
int kpool_tracker_init(struct kpool_tracker *tracker, struct kpool_account *account,
		       kpool_lost_fn *lost)
{
	int err = kpool_probes_get();

	if (err)
		return err;
	tracker->account = account;
	tracker->lost = lost;
	spin_lock_init(&tracker->lock);
	tracker->fail_nth_knob = (struct kpool_knob){
		account->name, "a whole number", fail_nth_set, fail_nth_get
	};
	debugfs_create_file("callsites", 0400, account->dir, tracker, &callsites_fops);
	debugfs_create_file("live_stacks", 0400, account->dir, tracker, &live_stacks_fops);
	debugfs_create_file("calls", 0400, account->dir, tracker, &calls_fops);
	debugfs_create_file("fail_nth", 0644, account->dir, &tracker->fail_nth_knob,
			    &kpool_knob_fops);
	return 0;
}

/* Its account is closed, and a grace period has passed since its last record went. May sleep. */
void kpool_tracker_exit(struct kpool_tracker *tracker)
{
	struct hlist_node *next;
	struct kpool_site *site;
	unsigned int bucket;

	kpool_probes_put();
	hash_for_each_safe(tracker->sites, bucket, next, site, node)
		kfree(site);
}

/* Count one request, and say whether it is to fail. If @site is NULL, this takes no lock. */
bool kpool_tracker_should_fail(struct kpool_tracker *tracker, struct kpool_site *site)
{
	bool nth = !atomic_long_dec_if_positive(&tracker->fail_nth);

	return (site && kpool_sweep_visit(site)) || nth;
}

static void report_stacks(struct kpool_tracker *tracker, const char *function)
{
	const char *owner = tracker->account->name;
	unsigned int bucket, i, stacks = 0;
	struct kpool_site *site;
	const char *name;

	rcu_read_lock();
	hash_for_each_rcu(tracker->sites, bucket, site, node) {
		long objects = atomic_long_read(&site->objects);

		if (!objects || strcmp(site->names, function))
			continue;
		kpool_finding_add(&(struct kpool_finding){
			.what = "leak", .account = tracker->account, .site = site,
			.count = objects, .bytes = atomic_long_read(&site->bytes),
		}, "never freed");
		if (++stacks > KPOOL_LEAK_STACKS)
			continue;
		pr_err("%s:   %ld from this stack:\n", owner, objects);
		for (i = 0, name = site->names; i < site->nr_frames; i++) {
			name = kpool_next_name(name);
			pr_err("%s:     %s\n", owner, name);
		}
	}
	rcu_read_unlock();
	if (stacks > KPOOL_LEAK_STACKS)
		pr_err("%s:   and from %u more stacks\n", owner,
		       stacks - KPOOL_LEAK_STACKS);
}

/* Report what has leaked, by the function that allocated it. */
void kpool_tracker_report(struct kpool_tracker *tracker)
{
	const char *owner = tracker->account->name;
	size_t i, count;
	struct kpool_caller *callers = kpool_callers(tracker, KPOOL_LIST_BYTES, &count);

	if (!callers)
		kpool_finding_add(&(struct kpool_finding){
			.what = "incomplete", .account = tracker->account, .count = 1
		}, "there was no memory to list the leaks");
	for (i = 0; callers && i < count; i++) {
		pr_err("%s: leaked %lu bytes in %lu objects, allocated by %s\n", owner,
		       callers[i].bytes, callers[i].objects, callers[i].name);
		report_stacks(tracker, callers[i].name);
	}
	kvfree(callers);
}

int kpool_check_init(void)
{
	kpool_findings_init();
	kpool_watches_init();
	kpool_sweep_init();
	return kpool_sites_init();
}

/* Every tracker has gone. */
void kpool_check_exit(void)
{
	kpool_sweep_exit();
	kpool_sites_exit();
	tracepoint_synchronize_unregister();
	kpool_records_exit();
	kpool_findings_exit();
}
