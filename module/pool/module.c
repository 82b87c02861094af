// SPDX-License-Identifier: GPL-2.0-only
/* The pool of a watched or served module, from before its init function until after its exit. */
#include <kpool/internal/module.h>
#include <linux/module.h>

#include "pool/create.h"
#include "pool/debug.h"

int kpool_give_pool(struct module *mod, struct __kpool_module *module)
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

void kpool_take_pool(struct module *mod, struct __kpool_module *module)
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
