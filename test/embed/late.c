// SPDX-License-Identifier: GPL-2.0-only
/* A module that starts its copy of kpool after its init function, as a driver's probe may. */
#include <kpool.h>
#include <linux/module.h>

static int probe(const char *value, const struct kernel_param *param)
{
	int err = kpool_init();
	char *copy;

	if (err)
		return err;
	copy = kpool_strdup(kpool_default, value, GFP_KERNEL);
	if (copy)
		pr_info("probed with %s", copy);
	kpool_free(copy);
	kpool_exit();
	return 0;
}

module_param_call(probe, probe, NULL, NULL, 0200);

MODULE_DESCRIPTION("A late user of kpool, for the tests of embedding");
MODULE_LICENSE("GPL");
