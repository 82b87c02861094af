// SPDX-License-Identifier: GPL-2.0-only
/* The served module's source, built without kpool, for kpool-wrap. */
#define pr_fmt(fmt) "plain: " fmt

#include "../served/alloc.c"
#include "../served/free.c"
#include "../served/main.c"
