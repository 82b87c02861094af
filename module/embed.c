// SPDX-License-Identifier: GPL-2.0-only
/* Starting and stopping the copy of kpool inside a module that is built with KPOOL_EMBED. */
#include "start.h"
#include "types.h"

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
int kpool_hold(void)
{
	int err = kpool_init();

	guard(mutex)(&lock);
	held = !err;
	return err;
}

/* The module is going, so stop the copy, whatever calls it has made. */
void kpool_finish(void)
{
	guard(mutex)(&lock);
	if (users > held)
		pr_err("%s: a call of kpool_exit() is missing\n", KBUILD_MODNAME);
	if (users)
		kpool_stop();
	users = 0;
	held = 0;
}
