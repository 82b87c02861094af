// SPDX-License-Identifier: GPL-2.0-only
/* Escapes: a watched module's objects that outside code has freed. */
#include <linux/module.h>
#include <linux/seq_file.h>

#include "check/watch.h"

/* Turn "function [module]" into one word. */
static void join_words(char *name)
{
	char *space = strchr(name, ' ');

	if (space)
		memmove(space, space + 1, strlen(space));
}

/*
 * Count one escape. @freed_by is 0 if the free went unseen. The rows are made
 * beforehand, since a probe calls this.
 */
void kpool_escape_add(struct kpool_site *site, unsigned long freed_by)
{
	struct kpool_watch *watch = kpool_watch_of(site);
	struct kpool_escape new = { .freed_by = "(unseen)" }, *row;
	unsigned long flags;

	strscpy(new.allocated_by, site->names, sizeof(new.allocated_by));
	if (freed_by)
		snprintf(new.freed_by, sizeof(new.freed_by), "%ps", (void *)freed_by);
	join_words(new.allocated_by);
	join_words(new.freed_by);

	raw_spin_lock_irqsave(&watch->lock, flags);
	for (row = watch->escapes; row < watch->escapes + watch->nr_escapes; row++)
		if (!strcmp(row->allocated_by, new.allocated_by) &&
		    !strcmp(row->freed_by, new.freed_by))
			break;

	/* The last row takes all the pairs that have no room. */
	if (row >= watch->escapes + KPOOL_ESCAPES_MAX - 1) {
		row = watch->escapes + KPOOL_ESCAPES_MAX - 1;
		new = (struct kpool_escape){ 0, "(others)", "(others)" };
	}
	if (!row->count) {
		*row = new;
		watch->nr_escapes++;
	}
	row->count++;
	raw_spin_unlock_irqrestore(&watch->lock, flags);
}

/* Copy row number @row to @escape, if there is one. */
bool kpool_escape_get(struct kpool_watch *watch, unsigned int row, struct kpool_escape *escape)
{
	unsigned long flags;

	if (row >= KPOOL_ESCAPES_MAX)
		return false;
	raw_spin_lock_irqsave(&watch->lock, flags);
	*escape = watch->escapes[row];
	raw_spin_unlock_irqrestore(&watch->lock, flags);
	return escape->count;
}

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

static int escapes_open(struct inode *inode, struct file *file)
{
	return single_open(file, escapes_show, inode->i_private);
}

const struct file_operations kpool_escapes_fops = {
	.owner = THIS_MODULE,
	.open = escapes_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};
