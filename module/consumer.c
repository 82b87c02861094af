// SPDX-License-Identifier: GPL-2.0-only
/*
 * kpool.ko looks at each module that comes or goes. It refuses a consumer of
 * 1.0.0, and gives a watched or served module its pool.
 */
#include <kpool/internal/module.h>
#include <linux/module.h>

#include "pool/create.h"
#include "pool/debug.h"
#include "start.h"

/* See internal/release.h. The extra step expands the name. */
#define EXPORT_RELEASE(name) EXPORT_SYMBOL_GPL(name)
const char __KPOOL_RELEASE;
EXPORT_RELEASE(__KPOOL_RELEASE);

/* Whether @mod, which is coming, imports something of kpool's but not the release's symbol. */
static bool names_no_release(const struct module *mod)
{
	bool imports = false;
#ifdef CONFIG_KALLSYMS
	/* Until its init function has returned, this is its whole table, with imports resolved. */
	const struct mod_kallsyms *table = rcu_dereference_raw(mod->kallsyms);
	unsigned int i;

	for (i = 0; i < table->num_symtab; i++) {
		typeof(table->symtab) symbol = &table->symtab[i];

		if (symbol->st_shndx != SHN_UNDEF || !within_module(symbol->st_value, THIS_MODULE))
			continue;
		if (symbol->st_value == (unsigned long)&__KPOOL_RELEASE)
			return false;
		imports = true;
	}
#endif
	return imports;
}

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

static int module_coming(struct module *mod, struct __kpool_module *module)
{
	if (names_no_release(mod)) {
		pr_err("kpool: %s was not built with the headers of this version, %s; rebuild it\n",
		       mod->name, KPOOL_VERSION_STRING);
		return -ENOEXEC;
	}
	kpool_debug_module_coming();
	return module ? kpool_give_pool(mod, module) : 0;
}

/* A module also goes when its init function has failed. */
static int module_event(struct notifier_block *notifier, unsigned long event, void *data)
{
	struct __kpool_module *module = request_of(data);

	if (event == MODULE_STATE_COMING)
		return notifier_from_errno(module_coming(data, module));
	if (event == MODULE_STATE_GOING && module)
		kpool_take_pool(data, module);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = module_event };

int kpool_consumers_init(void)
{
	return register_module_notifier(&notifier);
}

void kpool_consumers_exit(void)
{
	unregister_module_notifier(&notifier);
}
