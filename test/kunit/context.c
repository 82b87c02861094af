// SPDX-License-Identifier: GPL-2.0-only
/* Running code on other CPUs and in other contexts. */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "compat.h"
#include "../cgroup.h"
#include "context.h"

void move_to(unsigned int cpu)
{
	set_cpus_allowed_ptr(current, cpumask_of(cpu));
}

unsigned int nth_cpu(unsigned int n)
{
	return cpumask_nth(n % num_online_cpus(), cpu_online_mask);
}

struct timer_call {
	struct hrtimer timer;
	struct completion done;
	void (*function)(void *data);
	void *data;
};

static enum hrtimer_restart call_from_timer(struct hrtimer *timer)
{
	struct timer_call *call = container_of(timer, struct timer_call, timer);

	call->function(call->data);
	complete(&call->done);
	return HRTIMER_NORESTART;
}

static void run_in_timer(enum hrtimer_mode mode, void (*function)(void *data), void *data)
{
	/* Cases run one at a time. */
	static struct timer_call call;

	call.function = function;
	call.data = data;
	init_completion(&call.done);
	hrtimer_setup(&call.timer, call_from_timer, CLOCK_MONOTONIC, mode);
	hrtimer_start(&call.timer, 10 * NSEC_PER_USEC, mode);
	wait_for_completion(&call.done);
	hrtimer_cancel(&call.timer);
}

void run_in(enum context context, void (*function)(void *data), void *data)
{
	static DEFINE_SPINLOCK(lock);

	switch (context) {
	case IN_SPINLOCK:
		spin_lock_irq(&lock);
		function(data);
		spin_unlock_irq(&lock);
		break;
	case IN_SOFTIRQ:
		run_in_timer(HRTIMER_MODE_REL_PINNED_SOFT, function, data);
		break;
	case IN_HARDIRQ:
		run_in_timer(HRTIMER_MODE_REL_PINNED, function, data);
		break;
	default:
		function(data);
	}
}

struct racer {
	struct task_struct *task;
	struct completion *start, done;
	void (*function)(void *data, unsigned int id);
	void *data;
	unsigned int id;
};

static int run_racer(void *data)
{
	struct racer *racer = data;

	bill_root_cgroup(true);
	wait_for_completion(racer->start);
	racer->function(racer->data, racer->id);
	complete(&racer->done);
	return 0;
}

void race(struct kunit *test, void (*function)(void *data, unsigned int id), void *data)
{
	struct racer *racers = kunit_kcalloc(test, RACERS, sizeof(*racers), GFP_KERNEL);
	DECLARE_COMPLETION_ONSTACK(start);
	unsigned int n;

	KUNIT_ASSERT_NOT_NULL(test, racers);
	for (n = 0; n < RACERS; n++) {
		struct racer *racer = &racers[n];

		racer->start = &start;
		racer->function = function;
		racer->data = data;
		racer->id = n;
		init_completion(&racer->done);
		racer->task = kthread_create(run_racer, racer, "kpool_test/%u", n);
		if (IS_ERR(racer->task))
			break;
		get_task_struct(racer->task);
		kthread_bind(racer->task, nth_cpu(n));
		wake_up_process(racer->task);
	}
	KUNIT_EXPECT_EQ(test, n, RACERS);

	complete_all(&start);
	while (n--) {
		wait_for_completion(&racers[n].done);
		kthread_stop(racers[n].task);
		put_task_struct(racers[n].task);
	}
}

struct held_call {
	void (*function)(void *data);
	void *data;
	struct completion entered;
	bool returned, in_time;
};

static void read_or_call(void *data, unsigned int id)
{
	unsigned long deadline = jiffies + 5 * HZ;
	struct held_call *call = data;

	if (id == 1) {
		rcu_read_lock();
		complete(&call->entered);
		while (!READ_ONCE(call->returned) && time_before(jiffies, deadline))
			cpu_relax();
		call->in_time = READ_ONCE(call->returned);
		rcu_read_unlock();
	} else if (id == 0) {
		wait_for_completion(&call->entered);
		call->function(call->data);
		WRITE_ONCE(call->returned, true);
	}
}

bool run_during_a_reader(struct kunit *test, void (*function)(void *data), void *data)
{
	struct held_call call = { .function = function, .data = data };

	if (!IS_ENABLED(CONFIG_PREEMPT_RCU))
		kunit_skip(test, "needs a reader that can be preempted");
	init_completion(&call.entered);
	race(test, read_or_call, &call);
	return call.in_time;
}
