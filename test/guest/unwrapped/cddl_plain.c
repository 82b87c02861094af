// SPDX-License-Identifier: GPL-2.0-only
/* A module that may use none of the kernel's GPL-only symbols, for kpool-wrap. */
#define LICENCE "CDDL"
#include "../tree/one.h"
