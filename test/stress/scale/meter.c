// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting instructions, on one CPU under QEMU's -icount. There a nanosecond of CPU
 * time is an instruction, but the clock also leaps over each sleep. So the counts
 * are the scheduler's, and not the clock's.
 */
#include "scale.h"

#include <linux/sched/signal.h>

static struct meter read_meter(void)
{
	struct task_struct *process, *thread;
	struct meter now = {};

	schedule();	/* brings the caller's run time up to date */
	rcu_read_lock();
	for_each_process_thread(process, thread)
		now.all += thread->se.sum_exec_runtime;
	rcu_read_unlock();
	now.own = current->se.sum_exec_runtime;
	now.elapsed = ktime_get_ns();
	return now;
}

void meter_start(struct meter *meter)
{
	struct meter now = read_meter();

	meter->own -= now.own;
	meter->all -= now.all;
	meter->elapsed -= now.elapsed;
}

void meter_stop(struct meter *meter)
{
	struct meter now = read_meter();

	meter->own += now.own;
	meter->all += now.all;
	meter->elapsed += now.elapsed;
}

/* Let what earlier calls have left to RCU and to workers finish, so that no meter counts it. */
void settle(void)
{
	rcu_barrier();
	/* A destroyed cache waits for a tick, a grace period, and then a tenth of a second. */
	msleep(300);
}

enum { SPIN, SLEEP };

/* Show that a meter counts a spin of @us microseconds, and not a sleep. */
static int measure_meter(unsigned int variant, unsigned long us)
{
	struct meter meter = {};
	u64 until;

	meter_start(&meter);
	until = ktime_get_ns() + us * NSEC_PER_USEC;
	if (variant == SLEEP)
		fsleep(us);
	while (ktime_get_ns() < until)
		barrier();
	meter_stop(&meter);
	report("own %llu all %llu elapsed %llu", meter.own, meter.all, meter.elapsed);
	return 0;
}

const struct subject meter_subject = { "meter", measure_meter, { "spin", "sleep" } };
