// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plain module with two leaks, for kpool to find. Only its Kbuild knows of kpool.
 * It keeps a list of the names that are written to /sys/module/leaky/parameters/add.
 */
#include <linux/list.h>
#include <linux/module.h>
#include <linux/slab.h>

struct account {
	struct list_head list;
	char *name;
};

static LIST_HEAD(accounts);	/* the module's parameter lock */

static noinline struct account *new_account(const char *name)
{
	struct account *account = kzalloc(sizeof(*account), GFP_KERNEL);

	if (!account)
		return NULL;
	account->name = kstrdup(name, GFP_KERNEL);
	if (!account->name)
		return NULL;	/* leaks account, but only when memory runs out */
	return account;
}

static int add_account(const char *name, const struct kernel_param *param)
{
	struct account *other, *account = new_account(name);

	if (!account)
		return -ENOMEM;
	list_for_each_entry(other, &accounts, list) {
		if (!strcmp(other->name, account->name)) {
			kfree(account);	/* leaks account->name */
			return -EEXIST;
		}
	}
	list_add(&account->list, &accounts);
	return 0;
}
module_param_call(add, add_account, NULL, NULL, 0200);

static void __exit leaky_exit(void)
{
	struct account *account, *next;

	list_for_each_entry_safe(account, next, &accounts, list) {
		kfree(account->name);
		kfree(account);
	}
}
module_exit(leaky_exit);

MODULE_DESCRIPTION("A plain module with leaks for kpool to find");
MODULE_LICENSE("GPL");
