/* SPDX-License-Identifier: GPL-2.0-only */
/* What a pool tells its account. */
#ifndef KPOOL_POOL_STATS_H
#define KPOOL_POOL_STATS_H

#include "core/account.h"

extern const struct kpool_account_ops kpool_pool_ops;

#endif /* KPOOL_POOL_STATS_H */
