// SPDX-License-Identifier: GPL-2.0-only
/* A case that never ends. */
#include <linux/delay.h>

#include "suite.h"

static void hangs(struct kunit *test)
{
	kunit_info(test, "hanging on purpose\n");
	for (;;)
		msleep(1000);
}

ONE_CASE_SUITE(hang, KUNIT_CASE(hangs));
