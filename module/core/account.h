/* SPDX-License-Identifier: GPL-2.0-only */
/* An account: a name, a limit, counters and a debugfs directory. */
#ifndef KPOOL_CORE_ACCOUNT_H
#define KPOOL_CORE_ACCOUNT_H

#include <linux/fs.h>

#include "types.h"

/* What an account asks of the pool or module that it belongs to. Each may sleep. */
struct kpool_account_ops {
	/* Add the objects and blocks to @stats, which has the account's own figures. */
	void (*get_stats)(struct kpool_account *account, struct kpool_stats *stats);
	/* Give back all that is cached. */
	void (*shrink)(struct kpool_account *account);
	/* Print "classes", or "caches" with names at least @width wide. May be NULL. */
	void (*show_caches)(struct kpool_account *account, struct seq_file *m, int width);
};

extern struct dentry *kpool_debugfs_root;
/* For a file whose data is a &struct kpool_knob. */
extern const struct file_operations kpool_knob_fops;

int kpool_debugfs_init(void);
void kpool_debugfs_exit(void);
void kpool_show_heading(struct seq_file *m, int width);
ssize_t kpool_knob_write(struct file *file, const char __user *from, size_t count, loff_t *pos);

/* These may sleep. An account is zeroed before it is opened. */
int kpool_account_open(struct kpool_account *account, const char *name,
		       const struct kpool_account_ops *ops);
void kpool_debugfs_publish(struct kpool_account *account);
void kpool_account_close(struct kpool_account *account);
void kpool_account_get_stats(struct kpool_account *account, struct kpool_stats *stats);
int kpool_account_set_limit(struct kpool_account *account, size_t limit);

/* In core/name.c. Typed caches have names too, in the scope of their pool. */
const char *kpool_name_fault(const char *name);
int kpool_name_claim(char *unique, const char *name, const void *scope);
void kpool_name_release(const char *unique, const void *scope);

/* How much of @name to look at, or to print. It may be NULL, or far too long. */
static inline int kpool_name_length(const char *name)
{
	return name ? strnlen(name, KPOOL_NAME_MAX + 1) : 0;
}

/* All that follows may be called wherever kfree() may. */
__cold void kpool_account_fail(struct kpool_account *account, size_t size, gfp_t gfp,
			       unsigned long caller);

/*
 * Count @bytes as held, unless that would pass the limit and @force is false. This
 * comes before the kernel is asked, so that racing CPUs cannot pass it between them.
 */
static inline bool kpool_account_charge(struct kpool_account *account, size_t bytes, bool force)
{
	bool fits = true;
	size_t limit;
	long held;

	/* Lowering the limit waits for a grace period, and so for charges under the old one. */
	rcu_read_lock_sched();
	limit = READ_ONCE(account->limit);
	if (!limit || force) {
		atomic_long_add(bytes, &account->held);
	} else {
		held = atomic_long_read(&account->held);
		do {
			fits = bytes <= limit && (size_t)held <= limit - bytes;
		} while (fits && !atomic_long_try_cmpxchg(&account->held, &held, held + bytes));
	}
	rcu_read_unlock_sched();
	return fits;
}

/* Returns what is still held. Fully ordered; pairs with kpool_account_held(). */
static inline size_t kpool_account_uncharge(struct kpool_account *account, size_t bytes)
{
	return atomic_long_sub_return(bytes, &account->held);
}

static inline size_t kpool_account_held(const struct kpool_account *account)
{
	return atomic_long_read_acquire(&account->held);
}

/*
 * Call this once the kernel has granted what was charged. Another CPU's big
 * request may be charged just now and then be refused, so the bytes of those that
 * had no answer at any time while this read @held are left out.
 */
static inline void kpool_account_update_peak(struct kpool_account *account)
{
	long peak = atomic_long_read(&account->peak), held, answered;

	if (likely(atomic_long_read(&account->held) <= peak))
		return;
	/* These pair with the fully ordered updates in kpool_raw_alloc(). */
	answered = atomic_long_read_acquire(&account->big_answered);
	held = atomic_long_read_acquire(&account->held);
	held -= atomic_long_read(&account->big_asked) - answered;
	while (held > peak && !atomic_long_try_cmpxchg(&account->peak, &peak, held))
		;
}

#endif /* KPOOL_CORE_ACCOUNT_H */
