// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starting and stopping the copy of kpool inside a module that is built with KPOOL_EMBED.
 *
 * This file has that module's init and exit functions. embed.mk renames the module's own,
 * and these call them. So the copy never outlives the module, and starts in time to watch
 * or serve it.
 *
 * checkpatch-ignore: WEAK_DECLARATION, as an alias is a definition.
 */
#include <linux/module.h>

#include "check/reach.h"
#include "install/embed.h"

static DEFINE_MUTEX(lock);	/* for the three below */
static bool started;		/* for good, since kpool_start() can run only once */
static unsigned int users;	/* calls of kpool_init() that have not been undone */
static unsigned int held;	/* 1 if one of those is kpool_hold()'s */

int kpool_init(void)
{
	guard(mutex)(&lock);
	if (!users) {
		int err = started ? -EINVAL : kpool_start();

		if (err)
			pr_err("%s: cannot start its copy: %s\n", KBUILD_MODNAME,
			       started ? "that is done once in each load" : "no memory");
		started = true;
		if (err)
			return err;
	}
	users++;
	return 0;
}

void kpool_exit(void)
{
	guard(mutex)(&lock);
	if (users == held)
		pr_err("%s: %s() has no kpool_init() to undo\n", KBUILD_MODNAME, __func__);
	else if (!--users)
		kpool_stop();
}

/* As kpool_init(), but only kpool_finish() undoes it. */
static int kpool_hold(void)
{
	int err = kpool_init();

	guard(mutex)(&lock);
	held = !err;
	return err;
}

/* The module is going, so stop the copy, whatever calls it has made. */
static void kpool_finish(void)
{
	guard(mutex)(&lock);
	if (users > held)
		pr_err("%s: a call of kpool_exit() is missing\n", KBUILD_MODNAME);
	if (users)
		kpool_stop();
	users = 0;
	held = 0;
}

static int no_init(void)
{
	return 0;
}

static void no_exit(void) {}

__weak __alias(no_init) int __kpool_host_init(void);
__weak __alias(no_exit) void __kpool_host_exit(void);

/* The kernel never unloads a module that has an init function and no exit function. */
static noinline bool __ref is_permanent(void)
{
	int (*init)(void) = __kpool_host_init;
	void (*exit)(void) = __kpool_host_exit;

	/* The linker decides what these are. */
	OPTIMIZER_HIDE_VAR(init);
	OPTIMIZER_HIDE_VAR(exit);
	return init != no_init && exit == no_exit;
}

static int __init before(void)
{
	if (!kpool_reach_mode(THIS_MODULE))
		return 0;
	return kpool_hold() ?: kpool_reach_start(THIS_MODULE);
}

static void after(void)
{
	kpool_free_params(THIS_MODULE);
	kpool_reach_stop(THIS_MODULE);
	kpool_finish();
}

static int __init wrap_init(void)
{
	int err = before() ?: __kpool_host_init();

	if (err < 0)
		after();
	else if (is_permanent())
		__module_get(THIS_MODULE);
	return err;
}
module_init(wrap_init);

static void __exit wrap_exit(void)
{
	__kpool_host_exit();
	after();
}
module_exit(wrap_exit);
