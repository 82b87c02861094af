// SPDX-License-Identifier: GPL-2.0-only
/* A guest script drives a stress module by writing "COMMAND [NUMBER]" to /proc/MODULE. */
#include "common.h"

#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

unsigned int stress_seed = 1;
module_param_named(seed, stress_seed, uint, 0444);
MODULE_PARM_DESC(seed, "Seeds the random choices");

atomic_t stress_faults;
static const struct command *known_commands;
static u64 (*read_progress)(void);
static DEFINE_PER_CPU(u32, draws);

static ssize_t obey(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	char line[80] = "", *rest = line, *name;
	const struct command *command;
	unsigned long number = 0;
	int err;

	if (count >= sizeof(line) || copy_from_user(line, from, count))
		return -EINVAL;
	name = strsep(&rest, "\n ");
	if (rest && *rest && kstrtoul(rest, 10, &number))
		return -EINVAL;

	for (command = known_commands; command->name && strcmp(command->name, name); command++)
		;
	bill_root_cgroup(true);
	err = command->name ? command->run(number) ?: verdict() : -ENOENT;
	bill_root_cgroup(false);
	return err ?: (ssize_t)count;
}

static int show(struct seq_file *m, void *unused)
{
	if (read_progress)
		seq_printf(m, "%llu\n", read_progress());
	return 0;
}

static int open(struct inode *inode, struct file *file)
{
	return single_open(file, show, NULL);
}

/* @commands ends with an empty one. Reading the file gives @progress, which may be NULL. */
int control_open(const struct command *commands, u64 (*progress)(void))
{
	static const struct proc_ops ops = {
		.proc_open = open,
		.proc_read = seq_read,
		.proc_write = obey,
		.proc_release = single_release,
	};

	known_commands = commands;
	read_progress = progress;
	return proc_create(KBUILD_MODNAME, 0600, NULL, &ops) ? 0 : -ENOMEM;
}

void control_close(void)
{
	remove_proc_entry(KBUILD_MODNAME, NULL);
}

/* For any context, even an NMI. */
u32 random_below(u32 bound)
{
	u32 hash = jhash_2words(this_cpu_inc_return(draws), raw_smp_processor_id(), stress_seed);

	return reciprocal_scale(hash, bound);
}

/* Nothing in @pool is live, it has seen no misuse, and a shrink leaves it no memory. */
void expect_drained(struct kpool *pool)
{
	struct kpool_stats stats;

	kpool_shrink(pool);
	stats = stats_of(pool);
	expect(!stats.objects && !stats.arena_blocks && !stats.errors);
	expect(!stats.blocks && !stats.bytes_held);
}
