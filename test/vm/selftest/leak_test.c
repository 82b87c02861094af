// SPDX-License-Identifier: GPL-2.0-only
/* Lost memory: many objects, since a stale word somewhere may point to any one. */
#include <linux/slab.h>

#include "suite.h"

static void leaks(struct kunit *test)
{
	unsigned int i;

	for (i = 0; i < 32; i++)
		KUNIT_EXPECT_NOT_NULL(test, kmalloc(1000, GFP_KERNEL));
}

ONE_CASE_SUITE(leak, KUNIT_CASE(leaks));
