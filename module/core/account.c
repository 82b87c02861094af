// SPDX-License-Identifier: GPL-2.0-only
/*
 * An account, and its files under /sys/kernel/debug/kpool.
 *
 * Removing a directory waits for its files' running calls, and later ones fail, so
 * they use the account without a reference. Without debugfs there are no files.
 */
#include <linux/ctype.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "core/account.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/* The longest text that a file takes. */
#define KPOOL_INPUT_MAX	63

struct dentry *kpool_debugfs_root;
static struct dentry *pools_dir;

static DEFINE_MUTEX(accounts_lock);
static LIST_HEAD(accounts);	/* those that are published; @accounts_lock */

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
	account->dir = debugfs_create_dir(account->name, pools_dir);
	INIT_LIST_HEAD(&account->list);
	return 0;
}

/* Give up the name and the directory. Charges and reports still work afterwards. */
void kpool_account_close(struct kpool_account *account)
{
	debugfs_remove(account->dir);
	scoped_guard(mutex, &accounts_lock)
		list_del(&account->list);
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
	if (kpool_account_held(account) > limit)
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

static int summary_show(struct seq_file *m, void *unused)
{
	struct kpool_account *account;
	struct kpool_stats stats;
	int width = strlen("name");

	guard(mutex)(&accounts_lock);
	list_for_each_entry(account, &accounts, list)
		width = max_t(int, width, strlen(account->name));

	seq_printf(m, "%-*s %8s %12s %12s %12s %12s %9s\n", width, "name", "blocks", "held",
		   "in_use", "peak", "limit", "failures");
	list_for_each_entry(account, &accounts, list) {
		kpool_account_get_stats(account, &stats);
		seq_printf(m, "%-*s %8llu %12llu %12llu %12llu %12zu %9llu\n", width, account->name,
			   stats.blocks, stats.bytes_held, stats.bytes_in_use, stats.bytes_peak,
			   READ_ONCE(account->limit), stats.failures);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(summary);

static int stats_show(struct seq_file *m, void *unused)
{
	/* The fields of &struct kpool_stats, in their order. */
	static const char *const keys[] = {
		"blocks", "bytes_held", "bytes_peak", "objects", "bytes_in_use", "large_objects",
		"large_bytes", "arena_blocks", "arena_bytes", "failures", "errors",
	};
	struct kpool_stats stats;
	unsigned int i;

	static_assert(sizeof(stats) == ARRAY_SIZE(keys) * sizeof(u64));
	kpool_account_get_stats(m->private, &stats);
	for (i = 0; i < ARRAY_SIZE(keys); i++)
		seq_printf(m, "%-13s %12llu\n", keys[i], ((u64 *)&stats)[i]);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

/* Print the heading of "classes", or if names take a @width, of "caches". */
void kpool_show_heading(struct seq_file *m, int width)
{
	if (width)
		seq_printf(m, "%-*s %6s", width, "name", "size");
	else
		seq_printf(m, "%6s %5s", "size", "batch");
	seq_printf(m, " %8s %10s %10s\n", "blocks", "live", "free");
}

static int caches_show(struct seq_file *m, void *unused)
{
	struct kpool_account *account = m->private;
	int width = strcmp(file_dentry(m->file)->d_name.name, "caches") ? 0 : strlen("name");

	if (account->ops->show_caches)
		account->ops->show_caches(account, m, width);
	else
		kpool_show_heading(m, width);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(caches);

static int shrink_set(struct kpool_knob *knob, char *text)
{
	struct kpool_account *account = container_of(knob, struct kpool_account, shrink_knob);

	if (strcmp(text, "1"))
		return -EINVAL;
	account->ops->shrink(account);
	return 0;
}

/* memparse() would read "010" as 8, and let "99999999999G" wrap. */
static int parse_bytes(const char *text, size_t *bytes)
{
	static const char units[] = "KMG";
	size_t digits = strspn(text, "0123456789");
	const char *unit = skip_spaces(text + digits), *found = NULL;
	char number[KPOOL_INPUT_MAX + 1];
	unsigned long value;
	int err;

	if (*unit) {
		found = strchr(units, toupper(*unit));
		if (!found || unit[1])
			return -EINVAL;
	}
	strscpy(number, text, digits + 1);
	err = kstrtoul(number, 10, &value);
	if (err)
		return err;
	return check_shl_overflow(value, found ? 10 * (found - units + 1) : 0, bytes) ? -ERANGE : 0;
}

static int limit_set(struct kpool_knob *knob, char *text)
{
	struct kpool_account *account = container_of(knob, struct kpool_account, limit_knob);
	size_t limit;
	int err = parse_bytes(text, &limit) ?: kpool_account_set_limit(account, limit);

	if (err == -EBUSY)
		pr_err_ratelimited("%s: holds more than %zu bytes, so its limit stays\n",
				   account->name, limit);
	return err;
}

static unsigned long limit_get(struct kpool_knob *knob)
{
	return READ_ONCE(container_of(knob, struct kpool_account, limit_knob)->limit);
}

static ssize_t knob_read(struct file *file, char __user *to, size_t count, loff_t *pos)
{
	struct kpool_knob *knob = file_inode(file)->i_private;
	char text[24];

	if (!knob->get)
		return -EINVAL;
	sprintf(text, "%lu\n", knob->get(knob));
	return simple_read_from_buffer(to, count, pos, text, strlen(text));
}

ssize_t kpool_knob_write(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	struct kpool_knob *knob = file_inode(file)->i_private;
	char buffer[KPOOL_INPUT_MAX + 1] = "", *text;
	size_t i;
	int err;

	if (count > KPOOL_INPUT_MAX) {
		pr_err_ratelimited("%s: %pD takes at most %d characters\n", knob->owner, file,
				   KPOOL_INPUT_MAX);
		return -EINVAL;
	}
	if (copy_from_user(buffer, from, count))
		return -EFAULT;
	/* A NUL would hide the rest: "16M" in UTF-16 would be "1". */
	for (i = 0; i < count; i++) {
		if (isascii(buffer[i]) && (isprint(buffer[i]) || isspace(buffer[i])))
			continue;
		pr_err_ratelimited("%s: %pD takes ASCII text, with no NUL or byte-order mark; byte %zu is 0x%02x\n",
				   knob->owner, file, i + 1, (u8)buffer[i]);
		return -EINVAL;
	}
	text = strim(buffer);

	/* Some programs write the newline by itself. */
	err = !*text && *pos ? 0 : knob->set(knob, text);
	if (err == -EINVAL || err == -ERANGE)
		pr_err_ratelimited("%s: %pD takes %s; \"%*pE\" is %s\n", knob->owner, file,
				   knob->wants, (int)strlen(text), text,
				   err == -ERANGE ? "too large" : "not that");
	if (err)
		return err;
	*pos += count;
	return count;
}

const struct file_operations kpool_knob_fops = {
	.owner = THIS_MODULE,
	.read = knob_read,
	.write = kpool_knob_write,
	.llseek = default_llseek,
};

/* The owner of @account is ready for calls to its operations. */
void kpool_debugfs_publish(struct kpool_account *account)
{
	account->shrink_knob = (struct kpool_knob){ account->name, "1", shrink_set };
	account->limit_knob = (struct kpool_knob){
		account->name, "a whole number of bytes, or of K, M or G", limit_set, limit_get
	};
	debugfs_create_file("stats", 0444, account->dir, account, &stats_fops);
	debugfs_create_file("classes", 0444, account->dir, account, &caches_fops);
	debugfs_create_file("caches", 0444, account->dir, account, &caches_fops);
	debugfs_create_file("shrink", 0200, account->dir, &account->shrink_knob, &kpool_knob_fops);
	debugfs_create_file("limit", 0644, account->dir, &account->limit_knob, &kpool_knob_fops);
	guard(mutex)(&accounts_lock);
	list_add_tail(&account->list, &accounts);
}

int kpool_debugfs_init(void)
{
	kpool_debugfs_root = debugfs_create_dir(KPOOL_COPY, NULL);
	pools_dir = debugfs_create_dir("pools", kpool_debugfs_root);
	debugfs_create_file("summary", 0444, kpool_debugfs_root, NULL, &summary_fops);
	return 0;
}

void kpool_debugfs_exit(void)
{
	debugfs_remove(kpool_debugfs_root);
}
