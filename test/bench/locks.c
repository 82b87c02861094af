// SPDX-License-Identifier: GPL-2.0-only
/* Counts the spinlocks that a workload takes, with a kprobe on each function that takes one. */
#include <linux/kprobes.h>

#include "bench.h"

struct task_struct *bench_counted;
static unsigned long locks, trylocks;

void bench_reset_locks(void)
{
	locks = 0;
	trylocks = 0;
}

/* Report the locks and the trylocks since the last reset, for each 1000 of @ops. */
void bench_report_locks(const char *workload, const char *peer, unsigned long ops, const char *unit)
{
	char tried[32];

	snprintf(tried, sizeof(tried), "try%s", workload);
	bench_report(workload, peer, locks * 1000ULL, ops, unit);
	bench_report(tried, peer, trylocks * 1000ULL, ops, unit);
}

/*
 * Leave out the locks of interrupts. in_task() cannot tell, since x86 enters a
 * probe that is a breakpoint as an NMI, which adds one level of hard interrupt.
 */
static bool is_counted(void)
{
	return current == READ_ONCE(bench_counted) && !in_serving_softirq() &&
	       hardirq_count() == (in_nmi() ? HARDIRQ_OFFSET : 0);
}

static int count_lock(struct kprobe *probe, struct pt_regs *regs)
{
	if (is_counted())
		locks++;
	return 0;
}

static int count_trylock(struct kprobe *probe, struct pt_regs *regs)
{
	if (is_counted())
		trylocks++;
	return 0;
}

/* Where locks are inlined or compiled out, a count of 0 would mean nothing. */
static bool probes_see_locks(void)
{
	static DEFINE_SPINLOCK(lock);

	bench_reset_locks();
	bench_count_locks(true);
	spin_lock(&lock);
	spin_unlock(&lock);
	bench_count_locks(false);
	return locks;
}

/*
 * Count every spinlock that either allocator takes, the page allocator's
 * included. Trylocks are counted apart, since no CPU waits in one.
 */
int bench_locks(struct bench *b)
{
	static struct kprobe probes[] = {
		{ .symbol_name = "_raw_spin_lock", .pre_handler = count_lock },
		{ .symbol_name = "_raw_spin_lock_irqsave", .pre_handler = count_lock },
		{ .symbol_name = "_raw_spin_lock_irq", .pre_handler = count_lock },
		{ .symbol_name = "_raw_spin_lock_bh", .pre_handler = count_lock },
		{ .symbol_name = "_raw_spin_trylock", .pre_handler = count_trylock },
		/* Only newer kernels have this one, so it comes last. */
		{ .symbol_name = "_raw_spin_lock_irq_disable", .pre_handler = count_lock },
	};
	unsigned int n;
	int err;

	for (n = 0; n < ARRAY_SIZE(probes); n++) {
		err = register_kprobe(&probes[n]);
		if (err)
			break;
	}
	if (err == -ENOENT && n == ARRAY_SIZE(probes) - 1)
		err = 0;
	if (!err && !probes_see_locks())
		err = -EOPNOTSUPP;
	if (!err) {
		bench_traffic_locks(b, KPOOL, "KPOOL");
		bench_traffic_locks(b, KMALLOC, "KMALLOC");
		bench_fill_locks(b, ARENA_SHARED, "ARENA_SHARED");
		bench_fill_locks(b, KMALLOC, "KMALLOC");
	}
	while (n--)
		unregister_kprobe(&probes[n]);
	return err;
}
