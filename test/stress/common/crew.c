// SPDX-License-Identifier: GPL-2.0-only
/* Threads that repeat a step until they are stopped. */
#include "common.h"

#include <linux/kthread.h>

static int repeat(void *data)
{
	struct crew_member *self = data;

	bill_root_cgroup(true);
	while (!kthread_should_stop()) {
		self->crew->step(self - self->crew->members);
		if (verdict())
			schedule_timeout_interruptible(HZ / 10);
		cond_resched();
	}
	return 0;
}

/* Start all @count threads, or none. */
int crew_start(struct crew *crew, const char *name, unsigned int count,
	       void (*step)(unsigned int index))
{
	*crew = (struct crew){ step, 0, kcalloc(count, sizeof(*crew->members), GFP_KERNEL) };
	for (; crew->members && crew->count < count; crew->count++) {
		struct crew_member *member = &crew->members[crew->count];

		member->crew = crew;
		member->task = kthread_run(repeat, member, "%s/%u", name, crew->count);
		if (IS_ERR(member->task))
			break;
	}
	if (crew->count == count)
		return 0;
	crew_stop(crew);
	return -ENOMEM;
}

/* @crew need not have started. */
void crew_stop(struct crew *crew)
{
	while (crew->count)
		kthread_stop(crew->members[--crew->count].task);
	kfree(crew->members);
	crew->members = NULL;
}
