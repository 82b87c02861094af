// SPDX-License-Identifier: GPL-2.0-only
/*
 * How kpool's costs grow with the work. A script writes "SUBJECT VARIANT COUNT" to
 * /proc/kpool_scale, and finds those words in the log, followed by the figures.
 */
#include "scale.h"

#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

static const struct subject *const subjects[] = {
	&meter_subject, &timer_subject, &gaps_subject, &live_subject, &churn_subject,
	&names_subject, &destroy_subject, &retired_subject, &limit_subject,
	&realloc_subject, &turns_subject, &flood_subject, &idle_subject,
};

static DEFINE_MUTEX(row_lock);	/* held for a whole measurement */
static char row[64];

void report(const char *fmt, ...)
{
	struct va_format figures = { .fmt = fmt };
	va_list args;

	va_start(args, fmt);
	figures.va = &args;
	pr_info("scale: %s %pV\n", row, &figures);
	va_end(args);
}

static int measure(const struct subject *subject, const char *variant, unsigned long count)
{
	int err, index = match_string(subject->variants, MAX_VARIANTS, variant);

	if (index < 0)
		return -ENOENT;
	mutex_lock(&row_lock);
	snprintf(row, sizeof(row), "%s %s %lu", subject->name, variant, count);
	settle();
	bill_root_cgroup(true);
	err = subject->measure(index, count);
	bill_root_cgroup(false);
	if (err)
		pr_info("stopped: %s: %pe\n", row, ERR_PTR(err));
	mutex_unlock(&row_lock);
	return err;
}

static ssize_t scale_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	char line[sizeof(row)] = "", name[16], variant[16];
	unsigned long count;
	unsigned int i;

	if (size >= sizeof(line) || copy_from_user(line, from, size) ||
	    sscanf(line, "%15s %15s %lu", name, variant, &count) != 3)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(subjects); i++)
		if (!strcmp(subjects[i]->name, name))
			return measure(subjects[i], variant, count) ?: (ssize_t)size;
	return -ENOENT;
}

static const struct proc_ops file_ops = { .proc_write = scale_write };

static int __init scale_init(void)
{
	return proc_create("kpool_scale", 0200, NULL, &file_ops) ? 0 : -ENOMEM;
}
module_init(scale_init);

static void __exit scale_exit(void)
{
	remove_proc_entry("kpool_scale", NULL);
}
module_exit(scale_exit);

MODULE_DESCRIPTION("Measure how kpool's costs grow with the work");
MODULE_LICENSE("GPL");
