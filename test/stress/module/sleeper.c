// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads that make the requests for which kpool must wait. One has a real-time
 * priority. They use only pools that no audit pauses, so no worker waits for them.
 */
#include "stress.h"

#include <linux/sched.h>

static struct crew sleepers;
static struct stress_actor actors[NR_SLEEPERS];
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

static void ask_and_sleep(unsigned int index)
{
	struct stress_actor *actor = &actors[index];

	if (!stress_below(actor, 4))
		move(actor);
	stress_room_step(actor, index);
	if (!stress_below(actor, 16))
		stress_nofail_step(actor);
	stress_wait(1 + stress_below(actor, 2 * pace));
}

/* Each takes a step for about every @operations of the workers', which must outlive them. */
int stress_sleepers_start(unsigned int operations)
{
	int i, err;

	pace = operations;
	for (i = 0; i < NR_SLEEPERS; i++)
		prandom_seed_state(&actors[i].random, ~((u64)stress_seed * NR_SLEEPERS + i));
	err = crew_start(&sleepers, "sleeper", NR_SLEEPERS, ask_and_sleep);
	if (!err)
		sched_set_fifo(sleepers.members[0].task);
	return err;
}

void stress_sleepers_stop(void)
{
	crew_stop(&sleepers);
}
