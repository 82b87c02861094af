// SPDX-License-Identifier: GPL-2.0-only
/* A second watched module. It comes and goes, and the first frees and reallocates its objects. */
#include <linux/delay.h>
#include <linux/module.h>

#include "check.h"

static bool leak;
module_param(leak, bool, 0444);
MODULE_PARM_DESC(leak, "Leak three objects of 40 bytes");

static bool abandon;
module_param(abandon, bool, 0444);
MODULE_PARM_DESC(abandon, "Go while the first module is still reallocating this one's objects");

static unsigned int given;

static void give(enum kind kind)
{
	struct object *object;
	unsigned int i;

	for (i = 0; i < 50; i++) {
		size_t size = sizeof(*object) + i;

		object = kmalloc(size, GFP_KERNEL);
		if (!object)
			continue;
		*object = (struct object){ .size = size, .kind = kind };
		check_give(object);
		given++;
	}
}

static noinline __noclone void plant_leak(void)
{
	unsigned int i;

	for (i = 0; i < NR_LEAKS; i++)
		check_leaks[i] = kmalloc(40, GFP_KERNEL | __GFP_NOFAIL);
}

static int __init peer_init(void)
{
	give(GIVEN);
	if (leak)
		plant_leak();
	return 0;
}
module_init(peer_init);

static void __exit peer_exit(void)
{
	give(abandon ? ABANDONED : GIVEN);
	while (!abandon && check_has_gifts())
		msleep(20);
	pr_info("peer: gave %u\n", given);
}
module_exit(peer_exit);

MODULE_DESCRIPTION("Gives its objects to the checker's stress");
MODULE_LICENSE("GPL");
