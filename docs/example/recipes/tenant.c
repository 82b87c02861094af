// SPDX-License-Identifier: GPL-2.0-only
/*
 * /dev/tenant keeps what is written to it until the file is closed. Whoever opened
 * the file pays for that memory, even if it hands the file to another cgroup.
 */
#include <kpool.h>
#include <linux/fs.h>
#include <linux/llist.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

struct tenant {
	struct kpool *pool;
	struct llist_head notes;
};

struct note {
	struct llist_node node;
	char text[];
};

static int tenant_open(struct inode *inode, struct file *file)
{
	struct kpool_options options = { .flags = KPOOL_ACCOUNT };
	struct kpool *pool = kpool_create("tenant", &options);
	struct tenant *tenant;

	if (IS_ERR(pool))
		return PTR_ERR(pool);
	tenant = kpool_zalloc(pool, sizeof(*tenant), GFP_KERNEL);
	if (!tenant) {
		kpool_destroy(pool);
		return -ENOMEM;
	}
	tenant->pool = pool;
	file->private_data = tenant;
	return 0;
}

static ssize_t tenant_write(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	/* At the cgroup's limit, fail the write and start no OOM killer. */
	const gfp_t gfp = GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;
	struct tenant *tenant = file->private_data;
	struct note *note;

	count = min_t(size_t, count, PAGE_SIZE - sizeof(*note));
	note = kpool_alloc(tenant->pool, sizeof(*note) + count, gfp);
	if (!note)
		return -ENOMEM;
	if (copy_from_user(note->text, from, count)) {
		kpool_free(note);
		return -EFAULT;
	}
	llist_add(&note->node, &tenant->notes);
	return count;
}

static int tenant_release(struct inode *inode, struct file *file)
{
	struct tenant *tenant = file->private_data;
	struct kpool *pool = tenant->pool;
	struct note *note, *next;

	llist_for_each_entry_safe(note, next, llist_del_all(&tenant->notes), node)
		kpool_free(note);
	kpool_free(tenant);
	kpool_destroy(pool);
	return 0;
}

static const struct file_operations tenant_fops = {
	.owner = THIS_MODULE,
	.open = tenant_open,
	.write = tenant_write,
	.release = tenant_release,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "tenant",
	.fops = &tenant_fops,
};
module_misc_device(device);

MODULE_DESCRIPTION("Memory that is billed to the cgroup that opened a file");
MODULE_LICENSE("GPL");
