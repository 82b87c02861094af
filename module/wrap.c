// SPDX-License-Identifier: GPL-2.0-only
/*
 * The init and exit functions of a module that embeds kpool. install/embed.mk
 * renames the module's own, and these call them. So the copy never outlives the
 * module, and starts in time to watch or serve it.
 *
 * checkpatch-ignore: WEAK_DECLARATION, as an alias is a definition.
 */
#include <linux/module.h>

#include "check/reach.h"
#include "start.h"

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
