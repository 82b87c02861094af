// SPDX-License-Identifier: GPL-2.0-only
/* Probes on the kernel's tracepoints: to run code inside one, and to count what a call does. */
#include <linux/cred.h>
#include <linux/irq_work.h>
#include <linux/kallsyms.h>
#include <linux/kthread.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "tracepoints.h"

/* One probe serves tracepoints of every prototype, which control-flow integrity forbids. */
#if defined(CONFIG_TRACEPOINTS) && !defined(CONFIG_CFI_CLANG) && !defined(CONFIG_CFI)

static void cause_switch(void)
{
	schedule_timeout_uninterruptible(1);
}

static int idle_thread(void *unused)
{
	return 0;
}

static void cause_waking(void)
{
	struct task_struct *task = kthread_create(idle_thread, NULL, "kpool_test");

	if (!IS_ERR(task))
		kthread_stop(task);
}

static void idle_timer(struct timer_list *timer) {}

/* The timer is pinned, so its base is the one that this CPU's other timers need. */
static void cause_timer(void)
{
	static struct timer_list timer;

	timer_setup(&timer, idle_timer, TIMER_PINNED);
	mod_timer(&timer, jiffies + HZ);
	timer_delete_sync(&timer);
}

static enum hrtimer_restart idle_hrtimer(struct hrtimer *timer)
{
	return HRTIMER_NORESTART;
}

static void cause_hrtimer(void)
{
	static struct hrtimer timer;

	hrtimer_setup(&timer, idle_hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	hrtimer_start(&timer, NSEC_PER_SEC, HRTIMER_MODE_REL_PINNED);
	hrtimer_cancel(&timer);
}

static void idle_work(struct work_struct *work) {}

static void cause_work(void)
{
	static DECLARE_WORK(work, idle_work);

	schedule_work(&work);
	flush_work(&work);
}

static void idle_callback(struct rcu_head *head) {}

static void cause_callback(void)
{
	static struct rcu_head head;

	call_rcu(&head, idle_callback);
	rcu_barrier();
}

static void cause_kmalloc(void)
{
	kfree(opaque_ptr(kmalloc(8, GFP_KERNEL)));
}

static void cause_cache_alloc(void)
{
	struct cred *cred = prepare_creds();

	if (cred)
		abort_creds(cred);
}

static void cause_page_alloc(void)
{
	free_page(__get_free_page(GFP_KERNEL));
}

static void idle_irq_work(struct irq_work *work) {}

static void cause_ipi(void)
{
	static struct irq_work work;

	init_irq_work(&work, idle_irq_work);
	irq_work_queue(&work);
	irq_work_sync(&work);
}

static struct hook {
	const char *name;
	void (*cause)(void);
	struct tracepoint *attached;
	unsigned int count;
} hooks[NR_EVENTS] = {
	[SCHED_SWITCH] = { "sched_switch", cause_switch },
	[SCHED_WAKING] = { "sched_waking", cause_waking },
	[TIMER_START] = { "timer_start", cause_timer },
	[HRTIMER_START] = { "hrtimer_start", cause_hrtimer },
	[QUEUE_WORK] = { "workqueue_queue_work", cause_work },
	[RCU_CALLBACK] = { "rcu_callback", cause_callback },
	[RCU_UTILIZATION] = { "rcu_utilization", cause_switch },
	[KMALLOC] = { "kmalloc", cause_kmalloc },
	[CACHE_ALLOC] = { "kmem_cache_alloc", cause_cache_alloc },
	[PAGE_ALLOC] = { "mm_page_alloc", cause_page_alloc },
	[PAGE_FREE] = { "mm_page_free", cause_page_alloc },
	[SEND_IPI] = { "ipi_send_cpu", cause_ipi },
};

/* The probes ignore all but this task, which alone touches the counts and the call. */
static struct task_struct *watched;

static struct {
	struct hook *hook;	/* NULL once the call has begun */
	void (*function)(void *data);
	void *data;
	bool nest, again;
} call;

/* kmemleak frees its own record of an object by RCU, whoever allocated the object. */
static bool is_kmemleaks(const struct rcu_head *head)
{
	static char name[KSYM_SYMBOL_LEN];

	if (!IS_ENABLED(CONFIG_DEBUG_KMEMLEAK))
		return false;
	sprint_symbol_no_offset(name, (unsigned long)head->func);
	return !strcmp(name, "free_object_rcu");
}

/* @second is the tracepoint's second argument, if it has one. */
static void probe(void *data, void *first, void *second)
{
	struct hook *hook = data;

	if (current != READ_ONCE(watched) || !in_task())
		return;
	if (hook == &hooks[RCU_CALLBACK] && is_kmemleaks(second))
		return;
	hook->count++;
	if (hook != call.hook)
		return;

	call.hook = NULL;
	if (call.nest)
		run_nested(call.function, call.data);
	else
		call.function(call.data);
	if (call.again)
		call.hook = hook;
}

static void attach_if_wanted(struct tracepoint *tracepoint, void *events)
{
	unsigned int i;

	for_each_set_bit(i, (unsigned long *)events, NR_EVENTS)
		if (!hooks[i].attached && !strcmp(tracepoint->name, hooks[i].name) &&
		    !tracepoint_probe_register(tracepoint, probe, &hooks[i]))
			hooks[i].attached = tracepoint;
}

static void do_nothing(void *unused) {}

bool attach_probes(struct kunit *test, unsigned long events)
{
	bool any = false;
	unsigned int i;

	if (IS_ENABLED(CONFIG_TINY_RCU))
		events &= ~(BIT(RCU_CALLBACK) | BIT(RCU_UTILIZATION));
	for_each_kernel_tracepoint(attach_if_wanted, &events);
	for (i = 0; i < NR_EVENTS; i++) {
		if (!hooks[i].attached)
			continue;
		KUNIT_ASSERT_TRUE_MSG(test, run_in_probe(i, false, do_nothing, NULL),
				      "%s does not fire", hooks[i].name);
		any = true;
	}
	return any;
}

void detach_probes(void)
{
	struct hook *hook;
	bool any = false;

	for (hook = hooks; hook < hooks + NR_EVENTS; hook++) {
		if (!hook->attached)
			continue;
		tracepoint_probe_unregister(hook->attached, probe, hook);
		hook->attached = NULL;
		any = true;
	}
	if (any)
		tracepoint_synchronize_unregister();
}

bool run_in_probe(enum event event, bool nest, void (*function)(void *data), void *data)
{
	unsigned int tries;
	bool called;

	call.hook = &hooks[event];
	call.function = function;
	call.data = data;
	call.nest = nest;
	smp_store_release(&watched, current);	/* a preemption may fire the probe at once */
	/* On a stalled CPU, a sleep can be over before the task has been switched out. */
	for (tries = 0; tries < 20 && READ_ONCE(call.hook); tries++)
		hooks[event].cause();
	smp_store_mb(watched, NULL);		/* and none may after this */
	called = !call.hook;
	call.hook = NULL;
	return called;
}

void run_at_each(enum event event, void (*outer)(void *data), void (*function)(void *data),
		 void *data)
{
	call = (typeof(call)){ &hooks[event], function, data, .nest = true, .again = true };
	smp_store_release(&watched, current);	/* as above */
	outer(data);
	smp_store_mb(watched, NULL);		/* as above */
	call = (typeof(call)){};
}

const char *events_in(void (*function)(void *data), void *data)
{
	static char words[256];
	struct hook *hook;
	size_t used = 0;

	for (hook = hooks; hook < hooks + NR_EVENTS; hook++)
		hook->count = 0;
	local_irq_disable();
	WRITE_ONCE(watched, current);
	function(data);
	WRITE_ONCE(watched, NULL);
	local_irq_enable();

	for (hook = hooks; hook < hooks + NR_EVENTS; hook++)
		if (hook->count)
			used += scnprintf(words + used, sizeof(words) - used, "%s%u %s",
					  used ? ", " : "", hook->count, hook->name);
	return used ? words : NULL;
}

#else

bool attach_probes(struct kunit *test, unsigned long events)
{
	return false;
}

void detach_probes(void) {}

bool run_in_probe(enum event event, bool nest, void (*function)(void *data), void *data)
{
	return false;
}

void run_at_each(enum event event, void (*outer)(void *data), void (*function)(void *data),
		 void *data)
{
}

const char *events_in(void (*function)(void *data), void *data)
{
	function(data);
	return NULL;
}

#endif
