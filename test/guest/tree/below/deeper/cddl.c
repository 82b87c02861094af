// SPDX-License-Identifier: GPL-2.0-only
#define LICENCE "CDDL"
#include "../../one.h"
