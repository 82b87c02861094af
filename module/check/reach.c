// SPDX-License-Identifier: GPL-2.0-only
/*
 * Modules that ask to be watched or served; see install/request.h. kpool.ko hears of
 * them from the module notifier, and a copy of kpool hears of its own from embed.c.
 */
#include <linux/module.h>
#include <linux/sysfs.h>

#include "check/reach.h"
#include "check/watch.h"
#include "install/request.h"
#include "serve/list.h"

#define SAME_PLACE(ours, theirs) \
	(offsetof(struct __kpool_request, ours) == offsetof(struct kernel_param, theirs))

static_assert(sizeof(struct __kpool_request) == sizeof(struct kernel_param));
static_assert(SAME_PLACE(ops, ops) && SAME_PLACE(mode, level) && SAME_PLACE(argument, arg));

struct kpool_reached {
	struct list_head list;
	struct module *module;
	struct kpool_watch *watch;	/* NULL if the module is served */
	bool params_freed;		/* only the task that loads or unloads it uses this */
};

static DEFINE_MUTEX(reached_lock);
static LIST_HEAD(reached_modules);	/* @reached_lock */

/* The caller is loading or unloading @module, so the result stays valid. */
static struct kpool_reached *find(const struct module *module)
{
	struct kpool_reached *reached;

	guard(mutex)(&reached_lock);
	list_for_each_entry(reached, &reached_modules, list)
		if (reached->module == module)
			return reached;
	return NULL;
}

/* If a parameter is refused at load, the kernel frees them all before the module goes. */
static void note_params_freed(void *module)
{
	struct kpool_reached *reached = find(module);

	if (reached)
		reached->params_freed = true;
}

const struct kernel_param_ops __kpool_request_ops = { .free = note_params_freed };
EXPORT_SYMBOL(__kpool_request_ops);

/* What @module asks for, or 0. Each of its files asks, and watching wins. */
int kpool_reach_mode(const struct module *module)
{
	unsigned int i;
	int mode = 0;

	for (i = 0; i < module->num_kp; i++)
		if (module->kp[i].ops == &__kpool_request_ops)
			mode = max_t(int, mode, module->kp[i].level);
	return mode;
}

/* Do what @module asks, before its init function runs. */
int kpool_reach_start(struct module *module)
{
	int err, mode = kpool_reach_mode(module);
	struct kpool_reached *reached;

	if (!mode)
		return 0;
	reached = kzalloc(sizeof(*reached), GFP_KERNEL);
	if (!reached)
		return -ENOMEM;
	if (mode == __KPOOL_SERVE) {
		err = kpool_serve_get();
	} else {
		reached->watch = kpool_watch_start(module, mode == __KPOOL_WATCH_STUBBED);
		err = reached->watch ? 0 : -ENOMEM;
	}
	if (err) {
		kfree(reached);
		return err;
	}

	reached->module = module;
	guard(mutex)(&reached_lock);
	list_add(&reached->list, &reached_modules);
	return 0;
}

/*
 * Free the parameters of @module, which is going. The kernel would do that later, when
 * the module no longer keeps kpool loaded, and after its leaks have been reported.
 */
void kpool_free_params(struct module *module)
{
	const struct kernel_param *param, *end = module->kp + module->num_kp;

	/* This waits for the files' readers and writers. */
	for (param = module->kp; param < end; param++)
		if (param->perm)
			sysfs_remove_file_from_group(&module->mkobj.kobj,
						     &(struct attribute){ .name = param->name },
						     "parameters");
	for (param = module->kp; param < end; param++)
		if (param->ops->free)
			param->ops->free(param->arg);
	module->num_kp = 0;
}

/* @module has run for the last time. */
void kpool_reach_stop(struct module *module)
{
	struct kpool_reached *reached = find(module);

	if (!reached)
		return;
	if (reached->watch)
		kpool_watch_stop(reached->watch);
	else
		kpool_serve_put();
	scoped_guard(mutex, &reached_lock)
		list_del(&reached->list);
	kfree(reached);
}

static int module_event(struct notifier_block *notifier, unsigned long event, void *data)
{
	struct module *module = data;
	struct kpool_reached *reached;

	if (event == MODULE_STATE_COMING)
		return notifier_from_errno(kpool_reach_start(module));
	reached = event == MODULE_STATE_GOING ? find(module) : NULL;
	if (!reached)
		return NOTIFY_OK;

	/* It is still coming if another notifier has refused it, and then nothing was set. */
	if (module->state == MODULE_STATE_GOING && !reached->params_freed)
		kpool_free_params(module);
	kpool_reach_stop(module);
	return NOTIFY_OK;
}

/* Ahead of KUnit's notifier, which on Linux 6.1 runs a module's suites as it is coming. */
static struct notifier_block notifier = { .notifier_call = module_event, .priority = 1 };

int kpool_reach_init(void)
{
	return __is_defined(__KPOOL_EMBED) ? 0 : register_module_notifier(&notifier);
}

void kpool_reach_exit(void)
{
	if (!__is_defined(__KPOOL_EMBED))
		unregister_module_notifier(&notifier);
	kpool_serve_exit();
}
