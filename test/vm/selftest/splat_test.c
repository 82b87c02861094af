// SPDX-License-Identifier: GPL-2.0-only
/* A kernel warning in a case that KUnit passes. */
#include "suite.h"

static void warns(struct kunit *test)
{
	WARN(true, "%s on purpose\n", test->name);
}

ONE_CASE_SUITE(splat, KUNIT_CASE(warns));
