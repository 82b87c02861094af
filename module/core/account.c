// SPDX-License-Identifier: GPL-2.0-only
/* An account: its life, its limit, its figures and its reports. */
#include "core/account.h"
#include "core/debugfs.h"
#include "core/name.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/* Take a name, and make an empty directory for kpool_debugfs_publish(). Returns 0 or -ENOMEM. */
int kpool_account_open(struct kpool_account *account, const char *name,
		       const struct kpool_account_ops *ops)
{
	int err = kpool_name_claim(account->name, name, NULL);

	if (err)
		return err;
	account->ops = ops;
	mutex_init(&account->limit_lock);
	ratelimit_default_init(&account->misuse_rate);
	kpool_debugfs_add(account);
	return 0;
}

/* Give up the name and the directory. Charges and reports still work afterwards. */
void kpool_account_close(struct kpool_account *account)
{
	kpool_debugfs_remove(account);
	kpool_name_release(account->name, NULL);
}

void kpool_account_get_stats(struct kpool_account *account, struct kpool_stats *stats)
{
	*stats = (struct kpool_stats){
		.bytes_held = kpool_account_held(account),
		.failures = (unsigned long)atomic_long_read(&account->failures),
		.errors = (unsigned long)atomic_long_read(&account->errors),
	};
	account->ops->get_stats(account, stats);
	stats->bytes_peak = max_t(u64, (size_t)atomic_long_read(&account->peak), stats->bytes_held);
}

static bool shrinks_to(struct kpool_account *account, size_t limit)
{
	if (kpool_account_held(account) > limit && account->ops->shrink)
		account->ops->shrink(account);
	return kpool_account_held(account) <= limit;
}

/* Returns 0, or -EBUSY if more than @limit is held even after a shrink. */
int kpool_account_set_limit(struct kpool_account *account, size_t limit)
{
	size_t old;

	guard(mutex)(&account->limit_lock);
	old = account->limit;
	if (limit && !shrinks_to(account, limit))
		return -EBUSY;

	WRITE_ONCE(account->limit, limit);
	if (!limit || (old && limit >= old))
		return 0;

	/* A charge that read the old limit may yet land; see kpool_account_charge(). */
	synchronize_rcu();
	if (shrinks_to(account, limit))
		return 0;
	WRITE_ONCE(account->limit, old);
	return -EBUSY;
}

/* Record that a request gets NULL. */
void kpool_account_fail(struct kpool_account *account, size_t size, gfp_t gfp, unsigned long caller)
{
	atomic_long_inc(&account->failures);
	trace_kpool_failure(account, size, gfp, caller);
}

void (kpool_misuse)(struct kpool_account *account, const char *fmt, ...)
{
	struct va_format vaf = { .fmt = fmt };
	va_list args;

	atomic_long_inc(&account->errors);
	if (!___ratelimit(&account->misuse_rate, KBUILD_MODNAME))
		return;

	va_start(args, fmt);
	vaf.va = &args;
	pr_err("%s: %pV\n", account->name, &vaf);
	va_end(args);
	dump_stack();
}
