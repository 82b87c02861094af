// SPDX-License-Identifier: GPL-2.0-only
/* <kpool.h>, and a module that loads only if all that it calls works. */
#include <kpool.h>
#include <linux/module.h>

#include "interface.h"

/* It brings in the other three headers. */
static_assert(sizeof(struct kpool_options) && sizeof(struct kpool_arena) && KPOOL_VERSION_CODE);

static bool broken;

void works(bool holds, const char *claim)
{
	if (holds)
		return;
	pr_err("interface: not true: %s\n", claim);
	broken = true;
}

static int __init interface_init(void)
{
	struct kpool *pool = kpool_create("interface", NULL);
	struct kpool_stats stats;

	if (IS_ERR(pool))
		return PTR_ERR(pool);
	use_pool_h(pool);
	use_arena_h(pool);
	kpool_get_stats(pool, &stats);
	WORKS(!stats.objects && !stats.arena_blocks && !stats.errors);
	kpool_destroy(pool);
	return broken ? -EINVAL : 0;
}
module_init(interface_init);

static void __exit interface_exit(void)
{
}
module_exit(interface_exit);

MODULE_DESCRIPTION("A consumer of every public name of kpool 1.0.0");
MODULE_LICENSE("GPL");
