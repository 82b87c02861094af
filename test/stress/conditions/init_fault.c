// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fail the nth allocation of the next module's init function. The loader makes
 * hundreds of its own, which /proc/self/fail-nth would have to step through.
 */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/tracepoint.h>

static unsigned int nth;
module_param(nth, uint, 0644);
MODULE_PARM_DESC(nth, "Which allocation of the next init function fails");

static unsigned int left;
module_param(left, uint, 0444);
MODULE_PARM_DESC(left, "0 if that allocation was reached");

static int result;
module_param(result, int, 0444);
MODULE_PARM_DESC(result, "What that function returned");

static struct tracepoint *start, *finish;

static void arm(void *unused, initcall_t init)
{
	WRITE_ONCE(current->fail_nth, nth);
}

static void disarm(void *unused, initcall_t init, int returned)
{
	if (!nth)
		return;
	nth = 0;
	left = current->fail_nth;
	result = returned;
	WRITE_ONCE(current->fail_nth, 0);
}

static void find(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "initcall_start"))
		start = tracepoint;
	else if (!strcmp(tracepoint->name, "initcall_finish"))
		finish = tracepoint;
}

static int __init init_fault_init(void)
{
	int err;

	for_each_kernel_tracepoint(find, NULL);
	if (!start || !finish)
		return -ENOENT;
	err = tracepoint_probe_register(finish, disarm, NULL);
	if (err)
		return err;
	err = tracepoint_probe_register(start, arm, NULL);
	if (err)
		tracepoint_probe_unregister(finish, disarm, NULL);
	return err;
}
module_init(init_fault_init);

static void __exit init_fault_exit(void)
{
	tracepoint_probe_unregister(start, arm, NULL);
	tracepoint_probe_unregister(finish, disarm, NULL);
	tracepoint_synchronize_unregister();
}
module_exit(init_fault_exit);

MODULE_DESCRIPTION("Fail one allocation in a module's init function");
MODULE_LICENSE("GPL");
