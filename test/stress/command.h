/* SPDX-License-Identifier: GPL-2.0-only */
/* Guest scripts drive these modules by writing "NAME [NUMBER]" to a file in /proc. */
#ifndef STRESS_COMMAND_H
#define STRESS_COMMAND_H

#include <linux/proc_fs.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "../compat.h"

struct command {
	const char *name;
	int (*run)(unsigned long number);
};

/* The file's data is an array of commands, which ends with an empty one. */
static inline ssize_t command_write(struct file *file, const char __user *from, size_t count,
				    loff_t *pos)
{
	const struct command *command = pde_data(file_inode(file));
	char line[80] = "", *rest = line, *name;
	unsigned long number = 0;

	if (count >= sizeof(line) || copy_from_user(line, from, count))
		return -EINVAL;
	name = strsep(&rest, "\n ");
	if (rest && *rest && kstrtoul(rest, 10, &number))
		return -EINVAL;

	for (; command->name; command++)
		if (!strcmp(command->name, name))
			return command->run(number) ?: (ssize_t)count;
	return -ENOENT;
}

#endif /* STRESS_COMMAND_H */
