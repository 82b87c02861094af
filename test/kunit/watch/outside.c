// SPDX-License-Identifier: GPL-2.0-only
/*
 * The part of the module that is not watched: it plays the operator, and the rest of the kernel.
 *
 * checkpatch-ignore: COMPLEX_MACRO,MACRO_ARG_REUSE, as EACH_FREER() is a list.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "outside.h"

#define TEXT_MAX	SZ_64K

/* Cases run one at a time. */
static struct vfsmount *debugfs;
static char __user *user_text;
static char text[TEXT_MAX];

void need_files(struct kunit *test)
{
	user_text = map_user_memory(test, TEXT_MAX);
	if (!user_text || !IS_ENABLED(CONFIG_DEBUG_FS))
		kunit_skip(test, "needs debugfs, and user memory");
	if (!debugfs)
		debugfs = kern_mount(get_fs_type("debugfs"));
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, debugfs);
}

static void __exit unmount(void)
{
	kern_unmount(debugfs);
}
module_exit(unmount);

/* Read into @user_text, or write from it. kernel_read() refuses files that take user pointers. */
static ssize_t transfer(const char *name, int flags, size_t size)
{
	struct file *file;
	char path[64];
	loff_t pos = 0;
	ssize_t got;

	snprintf(path, sizeof(path), "kpool/pools/kpool_test/%s", name);
	file = file_open_root_mnt(debugfs, path, flags, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);

	if (flags == O_WRONLY) {
		got = file->f_op->write(file, user_text, size, &pos);
	} else {
		do {
			got = file->f_op->read(file, user_text + pos, size - pos, &pos);
		} while (got > 0);
	}
	/* A kernel thread's fput() is put off, and the open file would keep kpool loaded. */
	__fput_sync(file);
	return got < 0 ? got : pos;
}

const char *read_file(struct kunit *test, const char *name)
{
	ssize_t i, size = transfer(name, O_RDONLY, TEXT_MAX - 1);
	char *to = text;

	KUNIT_ASSERT_GT(test, size, 0);
	KUNIT_ASSERT_EQ(test, copy_from_user(text, user_text, size), 0);
	for (i = 0; i < size; i++)
		if (text[i] != ' ' || (to > text && to[-1] != ' ' && to[-1] != '\n'))
			*to++ = text[i];
	*to = '\0';
	return text;
}

int write_file(struct kunit *test, const char *name, unsigned long number)
{
	int size = sprintf(text, "%lu\n", number);

	KUNIT_ASSERT_EQ(test, copy_to_user(user_text, text, size), 0);
	return min_t(ssize_t, transfer(name, O_WRONLY, size), 0);
}

#define EACH_FREER(f) \
	f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15)

/* Written after each free, so that it is no tail call, and no two functions are merged. */
static int last_freer;

#define DEFINE_FREER(n)			\
static void freer_##n(void *p)		\
{					\
	kfree(p);			\
	WRITE_ONCE(last_freer, n);	\
}

#define LIST_FREER(n)	freer_##n,

EACH_FREER(DEFINE_FREER)

void (*const freers[NR_FREERS])(void *p) = { EACH_FREER(LIST_FREER) };

void outside_cache_free(struct kmem_cache *cache, void *p)
{
	kmem_cache_free(cache, p);
	WRITE_ONCE(last_freer, NR_FREERS);
}

void outside_bulk_free(struct kmem_cache *cache, void *p)
{
	kmem_cache_free_bulk(cache, 1, &p);
}

void *outside_cache_alloc(struct kmem_cache *cache)
{
	return kmem_cache_alloc(cache, GFP_KERNEL);
}

void *outside_realloc(void *p, size_t size)
{
	return krealloc(p, size, GFP_KERNEL | __GFP_NOFAIL);
}
