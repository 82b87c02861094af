// SPDX-License-Identifier: GPL-2.0-only
/*
 * What kpool-sweep needs: a list of the stacks that allocate under any tracker,
 * and a way to fail one of them. Both outlast the trackers, since a module's init
 * function runs before anyone could arm its own, and may fail. A stack is known
 * by a hash of its names, which is the same each time that the module is loaded.
 */
#include <linux/debugfs.h>
#include <linux/llist.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "check/sweep.h"
#include "core/account.h"

#define KPOOL_SWEEP_MAX		8192

struct kpool_listed_stack {
	struct llist_node node;
	u32 id;
	char frames[];
};

static DEFINE_SPINLOCK(list_lock);	/* for the rest; the mutex also keeps entries from going */
static DEFINE_MUTEX(file_lock);		/* held to read the list, or to start or stop it */
static struct dentry *stacks_file;
static struct llist_head stacks;
static unsigned int nr_stacks;
static unsigned int sweep;		/* the number of this listing, or 0 if there is none */
static u32 fail_id;			/* the stack to fail once, or 0; changed by cmpxchg() */

bool kpool_sweeping(void)
{
	return READ_ONCE(sweep) || READ_ONCE(fail_id);
}

/* One line for @site: its frames, each as one word. */
static struct kpool_listed_stack *describe(const struct kpool_site *site)
{
	const char *name, *first = kpool_next_name(site->names), *end = first;
	struct kpool_listed_stack *stack;
	unsigned int i;
	char *to;

	for (i = 0; i < site->nr_frames; i++)
		end = kpool_next_name(end);
	stack = kmalloc(struct_size(stack, frames, end - first), __GFP_HIGH | __GFP_NOWARN);
	if (!stack)
		return NULL;

	stack->id = site->id;
	for (name = first, to = stack->frames; name < end; name++)
		if (*name != ' ')
			*to++ = *name ?: ' ';
	to[-1] = '\0';
	return stack;
}

static void list_stack(struct kpool_site *site)
{
	struct kpool_listed_stack *other, *stack = describe(site);

	if (!stack)
		return;
	scoped_guard(spinlock_irqsave, &list_lock) {
		WRITE_ONCE(site->listed_in, sweep);
		llist_for_each_entry(other, stacks.first, node)
			if (other->id == stack->id)
				break;
		if (sweep && !member_address_is_nonnull(other, node) &&
		    nr_stacks < KPOOL_SWEEP_MAX) {
			llist_add(&stack->node, &stacks);
			nr_stacks++;
			return;
		}
	}
	kfree(stack);
}

/* A request that may fail has come from @site. Returns true if it is the one to fail. */
bool kpool_sweep_visit(struct kpool_site *site)
{
	unsigned int now = READ_ONCE(sweep);

	if (now && READ_ONCE(site->listed_in) != now)
		list_stack(site);
	return READ_ONCE(fail_id) == site->id && cmpxchg(&fail_id, site->id, 0) == site->id;
}

/* Empty the list, and start a new one if @start. */
static void restart(bool start)
{
	static unsigned int sweeps;
	struct kpool_listed_stack *stack, *next;
	struct llist_node *old;

	guard(mutex)(&file_lock);
	scoped_guard(spinlock_irqsave, &list_lock) {
		old = llist_del_all(&stacks);
		nr_stacks = 0;
		WRITE_ONCE(sweep, start ? ++sweeps : 0);
	}
	llist_for_each_entry_safe(stack, next, old, node)
		kfree(stack);
}

void kpool_sweep_exit(void)
{
	debugfs_remove(stacks_file);
	restart(false);
}

static int stacks_show(struct seq_file *m, void *unused)
{
	struct kpool_listed_stack *stack;

	guard(mutex)(&file_lock);
	llist_for_each_entry(stack, READ_ONCE(stacks.first), node)
		seq_printf(m, "%u %s\n", stack->id, stack->frames);
	if (READ_ONCE(nr_stacks) == KPOOL_SWEEP_MAX)
		pr_warn("the list of stacks is full, and has only the first %d\n",
			KPOOL_SWEEP_MAX);
	return 0;
}

static int stacks_open(struct inode *inode, struct file *file)
{
	return single_open(file, stacks_show, NULL);
}

static const struct file_operations stacks_fops = {
	.owner = THIS_MODULE,
	.open = stacks_open,
	.read = seq_read,
	.write = kpool_knob_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static int stacks_set(struct kpool_knob *knob, char *text)
{
	u32 start;

	if (kstrtou32(text, 10, &start) || start > 1)
		return -EINVAL;
	restart(start);
	return 0;
}

static int fail_stack_set(struct kpool_knob *knob, char *text)
{
	u32 id;

	if (kstrtou32(text, 10, &id))
		return -EINVAL;
	WRITE_ONCE(fail_id, id);
	return 0;
}

static unsigned long fail_stack_get(struct kpool_knob *knob)
{
	return READ_ONCE(fail_id);
}

void kpool_sweep_init(void)
{
	static struct kpool_knob stacks_knob = { "sweep", "a whole number up to 1", stacks_set };
	static struct kpool_knob fail_stack_knob = {
		"sweep", "a whole number up to 4294967295", fail_stack_set, fail_stack_get
	};

	stacks_file = debugfs_create_file("stacks", 0600, kpool_debugfs_root, &stacks_knob,
					  &stacks_fops);
	debugfs_create_file("fail_stack", 0600, kpool_debugfs_root, &fail_stack_knob,
			    &kpool_knob_fops);
}
