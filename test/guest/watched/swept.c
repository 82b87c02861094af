// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plain module for kpool-sweep. It allocates two objects in its init function, and two
 * at each write to its "work" parameter. The "bug" parameter says what goes wrong, if
 * anything, when the second of a pair cannot be had. The tests find lines by their comments.
 *
 * checkpatch-ignore: AVOID_BUG, as one of the bugs is a crash.
 */
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

static char bug[32];
module_param_string(bug, bug, sizeof(bug), 0);

/* These keep the compiler from leaving an allocation out. */
static void *first, *second, *kept;

static DEFINE_MUTEX(lock);

static bool has(const char *name)
{
	return strstr(bug, name);
}

static __always_inline bool allocate_pair(void)
{
	WRITE_ONCE(first, kmalloc(24, GFP_KERNEL)); /* first */
	WRITE_ONCE(second, first ? kmalloc(56, GFP_KERNEL) : NULL); /* second */
	return second;
}

static noinline void leak(size_t size)
{
	WRITE_ONCE(kept, kmalloc(size, GFP_KERNEL | __GFP_NOFAIL));
}

/* This does not unwind. */
static noinline int fill(void)
{
	void *objects[3];
	int i, count = ARRAY_SIZE(objects);

	OPTIMIZER_HIDE_VAR(count);
	for (i = 0; i < count; i++) {
		objects[i] = kmalloc(40, GFP_KERNEL);
		if (!objects[i])
			return -ENOMEM;
	}
	while (i--)
		kfree(objects[i]);
	return 0;
}

static int work(const char *text, const struct kernel_param *param)
{
	if (*text == 'F')
		return fill();
	if (*text == 'L')
		leak(SZ_4K);
	if (allocate_pair()) {
		kfree(second);
		kfree(first);
		if (has("wrapper"))
			leak(8);
		return 0;
	}
	if (!first)
		return -ENOMEM;

	WARN_ON(has("warn"));
	if (has("wrapper"))
		leak(SZ_4K);
	if (has("pin"))
		__module_get(THIS_MODULE);
	if (has("mutex"))
		mutex_lock(&lock);
	if (has("oops"))
		WRITE_ONCE(*(int *)READ_ONCE(second), 1); /* oops */
	if (has("spin")) {
		local_irq_disable();
		while (!READ_ONCE(second))
			cpu_relax();
	}
	if (has("twice"))
		kfree(READ_ONCE(first));
	if (!has("leak"))
		kfree(READ_ONCE(first));
	return -ENOMEM;
}
module_param_call(work, work, NULL, NULL, 0200);

static int unpin(const char *text, const struct kernel_param *param)
{
	module_put(THIS_MODULE);
	return 0;
}
module_param_call(unpin, unpin, NULL, NULL, 0200);

static int __init swept_init(void)
{
	bool both = allocate_pair();

	kfree(second);
	if (both || !has("leak"))
		kfree(first);
	if (!both && first && has("early"))
		BUG_ON(true);
	return both ? 0 : -ENOMEM;
}
module_init(swept_init);

static void __exit swept_exit(void)
{
	mutex_lock(&lock); /* hang */
	mutex_unlock(&lock);
}
module_exit(swept_exit);

MODULE_DESCRIPTION("A plain module with faulty error paths");
MODULE_LICENSE("GPL");
