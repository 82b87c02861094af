// SPDX-License-Identifier: GPL-2.0-only
/*
 * /sys/kernel/debug/kpool.
 *
 * Removing a pool's directory waits for its files' running calls, and later
 * ones fail, so they use the pool without a reference.
 */
#include <linux/ctype.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "cache/cache.h"
#include "cache/pcp.h"
#include "cache/typed.h"
#include "debug/watch.h"
#include "pool/create.h"
#include "pool/reclaim.h"

/* The longest text that a file takes. */
#define KPOOL_INPUT_MAX	63

static struct dentry *root, *pools_dir;

static int summary_show(struct seq_file *m, void *unused)
{
	struct kpool_stats stats;
	int width = strlen("name");
	struct kpool *pool;

	guard(mutex)(&kpool_pools_lock);
	list_for_each_entry(pool, &kpool_pools, list)
		width = max_t(int, width, strlen(pool->name));

	seq_printf(m, "%-*s %8s %12s %12s %12s %12s %9s\n", width, "name", "blocks", "held",
		   "in_use", "peak", "limit", "failures");
	list_for_each_entry(pool, &kpool_pools, list) {
		kpool_get_stats(pool, &stats);
		seq_printf(m, "%-*s %8llu %12llu %12llu %12llu %12zu %9llu\n", width, pool->name,
			   stats.blocks, stats.bytes_held, stats.bytes_in_use, stats.bytes_peak,
			   READ_ONCE(pool->limit), stats.failures);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(summary);

static void show_stat(struct seq_file *m, const char *key, u64 value)
{
	seq_printf(m, "%-13s %12llu\n", key, value);
}

static int stats_show(struct seq_file *m, void *unused)
{
	struct kpool_stats stats;

	kpool_get_stats(m->private, &stats);
	show_stat(m, "blocks", stats.blocks);
	show_stat(m, "bytes_held", stats.bytes_held);
	show_stat(m, "bytes_peak", stats.bytes_peak);
	show_stat(m, "objects", stats.objects);
	show_stat(m, "bytes_in_use", stats.bytes_in_use);
	show_stat(m, "large_objects", stats.large_objects);
	show_stat(m, "large_bytes", stats.large_bytes);
	show_stat(m, "arena_blocks", stats.arena_blocks);
	show_stat(m, "arena_bytes", stats.arena_bytes);
	show_stat(m, "failures", stats.failures);
	show_stat(m, "errors", stats.errors);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(stats);

static int classes_show(struct seq_file *m, void *unused)
{
	struct kpool *pool = m->private;
	struct kpool_cache_stats counts;
	struct kpool_cache *cache;

	seq_printf(m, "%6s %5s %8s %10s %10s\n", "size", "batch", "blocks", "live", "free");
	guard(mutex)(&pool->flush_lock);
	kpool_for_each_cache(cache, pool) {
		if (kpool_if_typed(cache))
			break;
		kpool_cache_get_stats(cache, &counts);
		if (counts.blocks)
			seq_printf(m, "%6u %5u %8lu %10lu %10lu\n", cache->stride,
				   kpool_pcp_batch(cache), counts.blocks, counts.live, counts.free);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(classes);

static int caches_show(struct seq_file *m, void *unused)
{
	struct kpool *pool = m->private;
	struct kpool_cache_stats counts;
	struct kpool_cache *cache;
	int width = strlen("name");

	guard(mutex)(&pool->flush_lock);
	kpool_for_each_cache(cache, pool)
		if (kpool_if_typed(cache) && !cache->destroyed)
			width = max_t(int, width, strlen(cache->name));

	seq_printf(m, "%-*s %6s %8s %10s %10s\n", width, "name", "size", "blocks", "live", "free");
	kpool_for_each_cache(cache, pool) {
		if (!kpool_if_typed(cache) || cache->destroyed)
			continue;
		kpool_cache_get_stats(cache, &counts);
		seq_printf(m, "%-*s %6u %8lu %10lu %10lu\n", width, cache->name, cache->size,
			   counts.blocks + counts.large, counts.live + counts.large, counts.free);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(caches);

static int callsites_show(struct seq_file *m, void *unused)
{
	struct kpool *pool = m->private;
	struct kpool_caller *callers;
	size_t i, count;

	callers = kpool_callers(pool->debug, false, &count);
	if (!callers)
		return -ENOMEM;
	seq_printf(m, "%12s %10s %s\n", "bytes", "objects", "caller");
	for (i = 0; i < count; i++)
		seq_printf(m, "%12lu %10lu %s\n", callers[i].bytes, callers[i].objects,
			   callers[i].name);
	kvfree(callers);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(callsites);

static int calls_show(struct seq_file *m, void *unused)
{
	struct kpool *pool = m->private;
	size_t i, count;
	struct kpool_caller *callers = kpool_callers(pool->debug, true, &count);

	if (!callers)
		return -ENOMEM;
	seq_printf(m, "%12s %s\n", "calls", "caller");
	for (i = 0; i < count; i++)
		seq_printf(m, "%12lu %s\n", callers[i].calls, callers[i].name);
	kvfree(callers);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(calls);

static int escapes_show(struct seq_file *m, void *unused)
{
	struct kpool_escape escape;
	unsigned int row;

	seq_printf(m, "%10s %-40s %s\n", "count", "allocated_by", "freed_by");
	for (row = 0; kpool_escape_get(m->private, row, &escape); row++)
		seq_printf(m, "%10lu %-40s %s\n", escape.count, escape.allocated_by,
			   escape.freed_by);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(escapes);

static int shrink_set(struct kpool *pool, char *text)
{
	if (strcmp(text, "1"))
		return -EINVAL;
	kpool_shrink(pool);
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

static int limit_set(struct kpool *pool, char *text)
{
	size_t limit;
	int err;

	err = parse_bytes(text, &limit) ?: kpool_change_limit(pool, limit);
	if (err == -EBUSY)
		pr_err_ratelimited("kpool: %s: holds more than %zu bytes, so its limit stays\n",
				   pool->name, limit);
	return err;
}

static int fail_nth_set(struct kpool *pool, char *text)
{
	unsigned long n;

	return kstrtoul(text, 10, &n) ?: kpool_fail_nth(pool, n);
}

static unsigned long limit_get(struct kpool *pool)
{
	return READ_ONCE(pool->limit);
}

static unsigned long fail_nth_get(struct kpool *pool)
{
	return atomic_long_read(&pool->debug->fail_nth);
}

/* The files that take a number. */
static const struct kpool_knob {
	const char *name;
	const char *wants;
	int (*set)(struct kpool *pool, char *text);
	unsigned long (*get)(struct kpool *pool);
} knobs[] = {
	{ "shrink", "1", shrink_set },
	{ "limit", "a whole number of bytes, or of K, M or G", limit_set, limit_get },
	{ "fail_nth", "a whole number", fail_nth_set, fail_nth_get },
};

/* debugfs lets nobody rename a file, so one of the names matches. */
static const struct kpool_knob *knob_of(struct file *file)
{
	const struct kpool_knob *knob = knobs;

	while (strcmp(knob->name, file_dentry(file)->d_name.name))
		knob++;
	return knob;
}

static ssize_t knob_read(struct file *file, char __user *to, size_t count, loff_t *pos)
{
	const struct kpool_knob *knob = knob_of(file);
	char text[24];

	if (!knob->get)
		return -EINVAL;
	return simple_read_from_buffer(to, count, pos, text,
				       sprintf(text, "%lu\n", knob->get(file->private_data)));
}

/*
 * Copy what a user has written to the file @name of @owner into @buffer, which
 * has KPOOL_INPUT_MAX + 1 bytes. Returns it without the white space around it,
 * or an ERR_PTR(). A NUL would hide the rest: "16M" in UTF-16 would be "1".
 */
static char *text_from_user(char *buffer, const char __user *from, size_t count, const char *owner,
			    const char *name)
{
	size_t i;

	if (count > KPOOL_INPUT_MAX) {
		pr_err_ratelimited("kpool: %s: %s takes at most %d characters\n", owner, name,
				   KPOOL_INPUT_MAX);
		return ERR_PTR(-EINVAL);
	}
	if (copy_from_user(buffer, from, count))
		return ERR_PTR(-EFAULT);

	for (i = 0; i < count; i++) {
		if (isascii(buffer[i]) && (isprint(buffer[i]) || isspace(buffer[i])))
			continue;
		pr_err_ratelimited("kpool: %s: %s takes ASCII text, with no NUL or byte-order mark; byte %zu is 0x%02x\n",
				   owner, name, i + 1, (u8)buffer[i]);
		return ERR_PTR(-EINVAL);
	}
	buffer[count] = '\0';
	return strim(buffer);
}

/* For the sweep's file @name, which takes a @number up to @max. A refusal is logged. */
int kpool_number_from_user(const char __user *from, size_t count, const char *name, u32 max,
			   u32 *number)
{
	char buffer[KPOOL_INPUT_MAX + 1];
	char *text = text_from_user(buffer, from, count, "sweep", name);

	if (IS_ERR(text))
		return PTR_ERR(text);
	if (!kstrtou32(text, 10, number) && *number <= max)
		return 0;
	pr_err_ratelimited("kpool: sweep: %s takes a whole number up to %u; \"%*pE\" is not that\n",
			   name, max, (int)strlen(text), text);
	return -EINVAL;
}

static ssize_t knob_write(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	const struct kpool_knob *knob = knob_of(file);
	struct kpool *pool = file->private_data;
	char buffer[KPOOL_INPUT_MAX + 1], *text;
	int err;

	text = text_from_user(buffer, from, count, pool->name, knob->name);
	if (IS_ERR(text))
		return PTR_ERR(text);

	/* Some programs write the newline by itself. */
	if (!*text && *pos)
		return count;

	err = knob->set(pool, text);
	if (err == -EINVAL || err == -ERANGE)
		pr_err_ratelimited("kpool: %s: %s takes %s; \"%*pE\" is %s\n", pool->name,
				   knob->name, knob->wants, (int)strlen(text), text,
				   err == -ERANGE ? "too large" : "not that");
	if (err)
		return err;
	*pos += count;
	return count;
}

static const struct file_operations knob_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.read = knob_read,
	.write = knob_write,
	.llseek = default_llseek,
};

void kpool_debugfs_add(struct kpool *pool)
{
	pool->dir = debugfs_create_dir(pool->name, pools_dir);
	debugfs_create_file("stats", 0444, pool->dir, pool, &stats_fops);
	debugfs_create_file("classes", 0444, pool->dir, pool, &classes_fops);
	debugfs_create_file("caches", 0444, pool->dir, pool, &caches_fops);
	debugfs_create_file("shrink", 0200, pool->dir, pool, &knob_fops);
	debugfs_create_file("limit", 0644, pool->dir, pool, &knob_fops);
	if (pool->debug) {
		debugfs_create_file("callsites", 0400, pool->dir, pool, &callsites_fops);
		debugfs_create_file("calls", 0400, pool->dir, pool, &calls_fops);
		debugfs_create_file("fail_nth", 0644, pool->dir, pool, &knob_fops);
	}
}

void kpool_debugfs_add_escapes(struct kpool *pool)
{
	debugfs_create_file("escapes", 0400, pool->dir, pool->debug->watch, &escapes_fops);
}

void kpool_debugfs_remove(struct kpool *pool)
{
	debugfs_remove(pool->dir);
}

void kpool_debugfs_init(void)
{
	root = debugfs_create_dir(KPOOL_COPY, NULL);
	pools_dir = debugfs_create_dir("pools", root);
	debugfs_create_file("summary", 0444, root, NULL, &summary_fops);
	kpool_sweep_add_files(root);
}

void kpool_debugfs_exit(void)
{
	debugfs_remove(root);
}
