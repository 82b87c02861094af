// SPDX-License-Identifier: GPL-2.0-only
/* Kprobes in the page allocator, and in kpool where it holds a bin's lock. */
#include "nolock.h"

#include <linux/kprobes.h>
#include <linux/module.h>

#define MAX_UNLOCKS	8

static char *unlocks[MAX_UNLOCKS];
static unsigned int nr_unlocks;
module_param_array(unlocks, charp, &nr_unlocks, 0);
MODULE_PARM_DESC(unlocks, "The calls that drop a bin's lock, each as FUNCTION+OFFSET");

#if HAS_PROBES
/* The call is yet to be made, so its argument is a lock that this task holds. */
static int in_bin_lock(struct kprobe *probe, struct pt_regs *regs)
{
	spinlock_t *lock = (spinlock_t *)regs_get_kernel_argument(regs, 0);

	/* checkpatch-ignore: USE_LOCKDEP, since this must hold on kernels without lockdep too. */
	expect(!IS_ENABLED(CONFIG_SMP) || spin_is_locked(lock));
	use_lane(IN_BIN_LOCK, 4);
	return 0;
}

static int in_page_alloc(struct kprobe *probe, struct pt_regs *regs)
{
	use_lane(IN_PAGE_ALLOC, 2);
	return 0;
}

static int in_page_free(struct kprobe *probe, struct pt_regs *regs)
{
	use_lane(IN_PAGE_FREE, 2);
	return 0;
}

static struct kprobe probes[2 + MAX_UNLOCKS] = {
	{ .symbol_name = "get_page_from_freelist", .pre_handler = in_page_alloc },
	/* This runs under a zone's lock. */
	{ .symbol_name = "__free_one_page", .pre_handler = in_page_free },
};

static struct kprobe *all[ARRAY_SIZE(probes)];

int probes_start(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < nr_unlocks; i++) {
		struct kprobe *probe = &probes[2 + i];
		char *rest = unlocks[i];

		probe->symbol_name = strsep(&rest, "+");
		probe->pre_handler = in_bin_lock;
		if (!rest || kstrtouint(rest, 0, &probe->offset)) {
			pr_err("nolock: unlocks: %s is not FUNCTION+OFFSET\n", unlocks[i]);
			return -EINVAL;
		}
	}
	for (i = 0; i < ARRAY_SIZE(probes); i++)
		all[i] = &probes[i];
	err = register_kprobes(all, 2 + nr_unlocks);
	if (err)
		pr_err("nolock: cannot place the kprobes: error %d\n", err);
	return err;
}

void probes_stop(void)
{
	unregister_kprobes(all, 2 + nr_unlocks);
}
#else
int probes_start(void)
{
	return 0;
}

void probes_stop(void)
{
}
#endif
