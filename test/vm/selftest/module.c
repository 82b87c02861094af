// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

MODULE_DESCRIPTION("KUnit cases that go wrong on purpose, to test kpool's harness");
MODULE_LICENSE("GPL");
