// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads that make the requests for which kpool must wait. One has a real-time
 * priority. They use only pools that no audit pauses, so no worker waits for them.
 */
#include "stress.h"

#include <linux/kthread.h>
#include <linux/sched.h>

struct sleeper {
	struct task_struct *task;
	struct stress_actor actor;
};

static struct sleeper sleepers[NR_SLEEPERS];
static unsigned int pace;

/*
 * This fails if the CPU has just gone offline, and the thread then stays where it
 * is. It does not stay pinned: PREEMPT_RT's scheduler may warn if its CPU goes.
 */
static void move(struct stress_actor *actor)
{
	unsigned int cpu = stress_below(actor, nr_cpu_ids);

	if (cpu_online(cpu))
		set_cpus_allowed_ptr(current, cpumask_of(cpu));
	set_cpus_allowed_ptr(current, cpu_possible_mask);
}

static int sleep_and_ask(void *data)
{
	struct sleeper *self = data;
	struct stress_actor *actor = &self->actor;

	if (self == sleepers)
		sched_set_fifo(current);
	while (!kthread_should_stop()) {
		if (!stress_below(actor, 4))
			move(actor);
		stress_room_step(actor, self - sleepers);
		if (!stress_below(actor, 16))
			stress_nofail_step(actor);

		stress_wait(1 + stress_below(actor, 2 * pace));
		if (atomic_read(&stress_faults))
			schedule_timeout_interruptible(HZ / 10);
	}
	return 0;
}

/* Each takes a step for about every @operations of the workers', which must outlive them. */
int stress_sleepers_start(unsigned int seed, unsigned int operations)
{
	struct task_struct *task;
	unsigned int i;

	pace = operations;
	for (i = 0; i < NR_SLEEPERS; i++) {
		prandom_seed_state(&sleepers[i].actor.random, ~((u64)seed * NR_SLEEPERS + i));
		task = kthread_run(sleep_and_ask, &sleepers[i], "stress/sleeper%u", i);
		if (IS_ERR(task))
			return PTR_ERR(task);
		sleepers[i].task = task;
	}
	return 0;
}

void stress_sleepers_stop(void)
{
	unsigned int i;

	for (i = 0; i < NR_SLEEPERS; i++)
		if (sleepers[i].task)
			kthread_stop(sleepers[i].task);
}
