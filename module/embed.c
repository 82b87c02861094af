// SPDX-License-Identifier: GPL-2.0-only
/* The copy of kpool inside a module that is built with KPOOL_EMBED. */
#include "start.h"
#include "types.h"

static DEFINE_MUTEX(lock);	/* for the two below */
static unsigned int users;
static bool used;		/* its variables are no longer as they were at load */

int kpool_init(void)
{
	guard(mutex)(&lock);
	if (!users) {
		int err = used ? -EINVAL : kpool_start();

		if (err)
			pr_err("kpool: %s: cannot start its copy: %s\n", KBUILD_MODNAME,
			       used ? "that is done once in each load" : "no memory");
		used = true;
		if (err)
			return err;
	}
	users++;
	return 0;
}

void kpool_exit(void)
{
	guard(mutex)(&lock);
	if (!users)
		pr_err("kpool: %s: kpool_exit() has no kpool_init() to undo\n", KBUILD_MODNAME);
	else if (!--users)
		kpool_stop();
}
