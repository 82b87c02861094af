// SPDX-License-Identifier: GPL-2.0-only
/* The served module's source, built to be watched. */
#include "../served/alloc.c"
#include "../served/free.c"
#include "../served/main.c"
