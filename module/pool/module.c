// SPDX-License-Identifier: GPL-2.0-only
/* The pool of a watched or served module, from before its init function until after its exit. */
#include <kpool/internal/module.h>
#include <linux/module.h>

#include "pool/create.h"
#include "pool/debug.h"

static int refuse(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

/* Marks the parameter by which a module asks for a pool; see overlay/linux/moduleparam.h. */
const struct kernel_param_ops __kpool_module_ops = { .set = refuse };
EXPORT_SYMBOL_GPL(__kpool_module_ops);

static struct __kpool_module *request_of(const struct module *mod)
{
	unsigned int i;

	for (i = 0; i < mod->num_kp; i++)
		if (mod->kp[i].ops == &__kpool_module_ops)
			return mod->kp[i].arg;
	return NULL;
}

static int give_pool(struct module *mod, struct __kpool_module *module)
{
	struct kpool_options options = { .flags = module->watched ? KPOOL_DEBUG : 0 };
	struct kpool *pool = kpool_create(mod->name, &options);
	int err;

	if (IS_ERR(pool))
		return PTR_ERR(pool);
	err = module->watched ? kpool_watch_start(pool, mod) : 0;
	if (err)
		kpool_destroy(pool);
	else
		module->pool = pool;
	return err;
}

static void take_pool(struct module *mod, struct __kpool_module *module)
{
	struct kpool *pool = module->pool;

	/* What the module's RCU callbacks are about to free is no leak. */
	rcu_barrier();

	/* Its parameters can still be written for a moment, and then use the kernel's memory. */
	kernel_param_lock(mod);
	module->pool = NULL;
	kernel_param_unlock(mod);
	kpool_destroy(pool);
}

/* A module also goes when its init function has failed. */
static int module_event(struct notifier_block *notifier, unsigned long event, void *data)
{
	struct __kpool_module *module = request_of(data);

	if (event == MODULE_STATE_COMING) {
		kpool_debug_module_coming();
		if (module)
			return notifier_from_errno(give_pool(data, module));
	} else if (event == MODULE_STATE_GOING && module) {
		take_pool(data, module);
	}
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = module_event };

int kpool_modules_init(void)
{
	return register_module_notifier(&notifier);
}

void kpool_modules_exit(void)
{
	unregister_module_notifier(&notifier);
}
