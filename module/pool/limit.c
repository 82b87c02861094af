// SPDX-License-Identifier: GPL-2.0-only
/* Setting a pool's limit, and its out-of-memory handler. */
#include "pool/reclaim.h"

struct kpool_oom_handler *kpool_set_oom_handler(struct kpool *pool,
						struct kpool_oom_handler *handler)
{
	struct kpool_oom_handler *old;

	if (pool == kpool_default) {
		kpool_misuse(pool, "the default pool is shared, and takes no handler");
		return NULL;
	}
	if (handler && !handler->reclaim) {
		kpool_misuse(pool, "a handler needs a reclaim function");
		return NULL;
	}

	old = (void __force *)xchg(&pool->handler, RCU_INITIALIZER(handler));
	if (old)
		synchronize_srcu(&pool->handler_srcu);
	return old;
}
EXPORT_SYMBOL_GPL(kpool_set_oom_handler);

int kpool_set_limit(struct kpool *pool, size_t limit)
{
	if (pool == kpool_default) {
		kpool_misuse(pool, "the default pool is shared, and only debugfs sets its limit");
		return -EINVAL;
	}
	return kpool_account_set_limit(&pool->account, limit);
}
EXPORT_SYMBOL_GPL(kpool_set_limit);
