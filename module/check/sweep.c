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

#include "check/probe.h"
#include "check/sweep.h"
#include "core/account.h"

#define KPOOL_SWEEP_MAX		8192

struct kpool_listed_stack {
	struct llist_node node;
	u32 id;
	unsigned long requests;		/* that could have been failed */
	char name[KPOOL_NAME_SIZE];	/* of its tracker's account */
	char frames[];
};

static DEFINE_SPINLOCK(list_lock);	/* to change the list, its entries or @sweep */
static DEFINE_MUTEX(file_lock);		/* held to read the list, or to start or stop it */
static struct dentry *stacks_file, *requests_file;
static struct llist_head stacks;
static unsigned int nr_stacks;
static atomic_t unlisted;		/* stacks that had no room in the list */
static unsigned int sweep;		/* the number of this listing, or 0 if there is none */
static u32 fail_id;			/* the stack to fail once, or 0; changed by cmpxchg() */
static atomic_t fail_nth;		/* which of its requests from now, counting from 1 */

bool kpool_sweeping(void)
{
	return READ_ONCE(sweep) || READ_ONCE(fail_id);
}

static struct kpool_listed_stack *describe(const struct kpool_site *site)
{
	const char *end = site->names;
	struct kpool_listed_stack *stack;
	unsigned int i;

	for (i = 0; i <= site->nr_frames; i++)
		end = kpool_next_name(end);
	stack = kzalloc(struct_size(stack, frames, end - site->names), __GFP_HIGH | __GFP_NOWARN);
	if (!stack)
		return NULL;
	stack->id = site->stack_id;
	strscpy(stack->name, site->tracker->account->name, sizeof(stack->name));
	kpool_site_print(stack->frames, end - site->names, site, ' ');
	return stack;
}

/* The entry that has the ID of @site, which is added if there is none; or NULL. */
static struct kpool_listed_stack *entry_for(const struct kpool_site *site)
{
	struct kpool_listed_stack *stack;

	lockdep_assert_held(&list_lock);
	llist_for_each_entry(stack, stacks.first, node)
		if (stack->id == site->stack_id)
			return stack;
	stack = nr_stacks < KPOOL_SWEEP_MAX ? describe(site) : NULL;
	if (stack) {
		llist_add(&stack->node, &stacks);
		nr_stacks++;
	} else {
		atomic_inc(&unlisted);
	}
	return stack;
}

/* A request has come from @site. */
void kpool_sweep_list(struct kpool_site *site, bool may_fail)
{
	if (!READ_ONCE(sweep))
		return;
	scoped_guard(spinlock_irqsave, &list_lock) {
		if (sweep && site->listed_in != sweep) {
			site->listed_in = sweep;
			site->listed = entry_for(site);
		}
		if (sweep && site->listed)
			WRITE_ONCE(site->listed->requests, site->listed->requests + may_fail);
	}
}

/* A request that may fail has come from @site. Returns true if it is the one to fail. */
bool kpool_sweep_visit(struct kpool_site *site)
{
	u32 id = site->stack_id;

	kpool_sweep_list(site, true);
	/* Pairs with fail_stack_set(). */
	return smp_load_acquire(&fail_id) == id && !atomic_dec_if_positive(&fail_nth) &&
	       cmpxchg(&fail_id, id, 0) == id;
}

/* Empty the list, and start a new one if @start. A list keeps the probes on between runs. */
static int restart(bool start)
{
	static unsigned int sweeps;
	struct kpool_listed_stack *stack, *next;
	struct llist_node *old;
	int err;

	guard(mutex)(&file_lock);
	err = start ? kpool_probes_get() : 0;
	if (err)
		return err;
	if (sweep)
		kpool_probes_put();
	scoped_guard(spinlock_irqsave, &list_lock) {
		old = llist_del_all(&stacks);
		nr_stacks = 0;
		atomic_set(&unlisted, 0);
		WRITE_ONCE(sweep, start ? ++sweeps : 0);
	}
	llist_for_each_entry_safe(stack, next, old, node)
		kfree(stack);
	return 0;
}

void kpool_sweep_exit(void)
{
	debugfs_remove(requests_file);
	debugfs_remove(stacks_file);
	restart(false);
}

/* For users' own scripts. kpool-sweep reads the file "requests". */
static int stacks_show(struct seq_file *m, void *unused)
{
	struct kpool_listed_stack *stack;

	guard(mutex)(&file_lock);
	llist_for_each_entry(stack, READ_ONCE(stacks.first), node)
		if (READ_ONCE(stack->requests))
			seq_printf(m, "%u %s\n", stack->id, stack->frames);
	return 0;
}

static int requests_show(struct seq_file *m, void *unused)
{
	struct kpool_listed_stack *stack;

	guard(mutex)(&file_lock);
	seq_puts(m, "id requests name stack\n");
	llist_for_each_entry(stack, READ_ONCE(stacks.first), node)
		seq_printf(m, "%u %lu %s %s\n", stack->id, READ_ONCE(stack->requests), stack->name,
			   stack->frames);
	if (atomic_read(&unlisted))
		seq_printf(m, "0 %d - (unlisted)\n", atomic_read(&unlisted));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(requests);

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
	return restart(start);
}

static int fail_stack_set(struct kpool_knob *knob, char *text)
{
	char *first = strsep(&text, " \t");
	int nth = 1;
	u32 id;

	if (kstrtou32(first, 10, &id) || (text && kstrtoint(skip_spaces(text), 10, &nth)) ||
	    nth < 1)
		return -EINVAL;
	atomic_set(&fail_nth, nth);
	/* Pairs with kpool_sweep_visit(). */
	smp_store_release(&fail_id, id);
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
		"sweep", "a whole number up to 4294967295, and perhaps another from 1",
		fail_stack_set, fail_stack_get
	};

	stacks_file = debugfs_create_file("stacks", 0600, kpool_debugfs_root, &stacks_knob,
					  &stacks_fops);
	requests_file = debugfs_create_file("requests", 0400, kpool_debugfs_root, NULL,
					    &requests_fops);
	debugfs_create_file("fail_stack", 0600, kpool_debugfs_root, &fail_stack_knob,
			    &kpool_knob_fops);
}
