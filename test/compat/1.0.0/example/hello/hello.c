// SPDX-License-Identifier: GPL-2.0-only
#include <kpool.h>
#include <linux/module.h>

static int __init hello_init(void)
{
	char *text = kpool_alloc(kpool_default, 32, GFP_KERNEL);

	if (!text)
		return -ENOMEM;
	snprintf(text, 32, "hello from kpool %s", KPOOL_VERSION_STRING);
	pr_info("%s\n", text);
	kpool_free(text);
	return 0;
}
module_init(hello_init);

static void __exit hello_exit(void) {}
module_exit(hello_exit);

MODULE_DESCRIPTION("The smallest user of kpool");
MODULE_LICENSE("GPL");
