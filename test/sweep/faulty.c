// SPDX-License-Identifier: GPL-2.0-only
#include "../guest/watched/faulty.c"
