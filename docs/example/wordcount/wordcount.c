// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the words written to /dev/wordcount. Reading gives a "count word" line
 * for each, and writing 1 to /sys/class/misc/wordcount/clear forgets them all.
 *
 * A word is a run of bytes above the space. Its node comes from a pool, and its
 * text from an arena. Each write is a transaction: if a word is too long or
 * memory is refused, the write fails and nothing has changed.
 */
#include <kpool.h>
#include <linux/device.h>
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#define WORD_MAX	255
#define WRITE_MAX	SZ_64K

struct word {
	struct hlist_node node;
	const char *text;
	unsigned long count;
};

/* The word that an open file's last write stopped in. */
struct tail {
	size_t length;
	char text[WORD_MAX + 1];
};

static struct kpool *pool;
static DEFINE_MUTEX(lock);	/* guards @words, @strings and every tail */
static DEFINE_HASHTABLE(words, 15);
static struct kpool_arena strings;

static bool in_word(unsigned char c)
{
	return c > ' ';
}

/* Terminate the next word before @end, step over it and return it; or NULL. */
static char *next_word(char **cursor, const char *end)
{
	char *start = *cursor, *stop;

	while (start < end && !in_word(*start))
		start++;
	if (start == end)
		return NULL;
	for (stop = start; in_word(*stop); stop++)
		;
	*stop = '\0';
	*cursor = stop;
	return start;
}

static u32 hash_of(const char *text)
{
	return jhash(text, strlen(text), 0);
}

static struct word *find_word(const char *text)
{
	struct word *word;

	hash_for_each_possible(words, word, node, hash_of(text))
		if (!strcmp(word->text, text))
			return word;
	return NULL;
}

static int word_init(struct word *word, const char *text)
{
	if (strlen(text) > WORD_MAX)
		return -EINVAL;
	word->text = kpool_arena_strdup(&strings, text, GFP_KERNEL);
	if (!word->text)
		return -ENOMEM;
	hash_add(words, &word->node, hash_of(text));
	return 0;
}

static void drop_word(void *data)
{
	struct word *word = data;

	hash_del(&word->node);
	kpool_free(word);
}

/* The word lasts until @strings is rewound past it, or destroyed. */
static struct word *add_word(const char *text)
{
	struct word *word = kpool_new(pool, struct word, GFP_KERNEL, word_init, text);

	if (!IS_ERR(word) && kpool_arena_add_action_or_reset(&strings, drop_word, word, GFP_KERNEL))
		return ERR_PTR(-ENOMEM);
	return word;
}

/* Count all the words of @text, which ends between words, or none of them. */
static int count_words(char *text, size_t length)
{
	struct kpool_arena_mark mark = kpool_arena_save(&strings);
	struct word **seen = kpool_alloc_array(pool, length / 2, sizeof(*seen), GFP_KERNEL);
	char *cursor = text, *next;
	int err = 0;
	size_t n;

	if (!seen)
		return -ENOMEM;
	for (n = 0; !err && (next = next_word(&cursor, text + length)); n++) {
		seen[n] = find_word(next) ?: add_word(next);
		err = PTR_ERR_OR_ZERO(seen[n]);
	}
	if (err)
		kpool_arena_rewind(&strings, mark);
	while (!err && n--)
		seen[n]->count++;
	kpool_free(seen);
	return err;
}

static struct tail *tail_of(struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

static ssize_t add_text(struct tail *tail, const char __user *from, size_t count)
{
	KPOOL_SCOPED_ARENA(scratch, pool);
	size_t length = tail->length + count, whole;
	char *text;
	int err;

	text = kpool_arena_alloc_bytes(&scratch, length, GFP_KERNEL);
	if (!text)
		return -ENOMEM;
	memcpy(text, tail->text, tail->length);
	if (copy_from_user(text + tail->length, from, count))
		return -EFAULT;

	/* The last word may go on in the next write. */
	for (whole = length; whole && in_word(text[whole - 1]); whole--)
		;
	if (length - whole > WORD_MAX)
		return -EINVAL;
	err = count_words(text, whole);
	if (err)
		return err;
	tail->length = length - whole;
	memcpy(tail->text, text + whole, tail->length);
	return count;
}

static ssize_t wordcount_write(struct file *file, const char __user *from, size_t count,
			       loff_t *pos)
{
	ssize_t written;

	mutex_lock(&lock);
	written = add_text(tail_of(file), from, min_t(size_t, count, WRITE_MAX));
	mutex_unlock(&lock);
	return written;
}

/* A reader's position is a bucket of @words. */
static void *bucket_at(loff_t pos)
{
	return pos < HASH_SIZE(words) ? &words[pos] : NULL;
}

static void *bucket_start(struct seq_file *m, loff_t *pos)
{
	mutex_lock(&lock);
	return bucket_at(*pos);
}

static void *bucket_next(struct seq_file *m, void *bucket, loff_t *pos)
{
	return bucket_at(++*pos);
}

static void bucket_stop(struct seq_file *m, void *bucket)
{
	mutex_unlock(&lock);
}

static int bucket_show(struct seq_file *m, void *bucket)
{
	struct word *word;

	hlist_for_each_entry(word, (struct hlist_head *)bucket, node)
		seq_printf(m, "%lu %s\n", word->count, word->text);
	return 0;
}

static const struct seq_operations bucket_ops = {
	.start = bucket_start,
	.next = bucket_next,
	.stop = bucket_stop,
	.show = bucket_show,
};

static int wordcount_open(struct inode *inode, struct file *file)
{
	/* The misc driver has set this, and seq_file wants it for itself. */
	file->private_data = NULL;
	return seq_open_private(file, &bucket_ops, sizeof(struct tail));
}

static int wordcount_release(struct inode *inode, struct file *file)
{
	struct tail *tail = tail_of(file);

	mutex_lock(&lock);
	tail->text[tail->length] = '\0';
	if (count_words(tail->text, tail->length + 1))
		pr_warn_ratelimited("wordcount: no memory for a file's last word\n");
	mutex_unlock(&lock);
	return seq_release_private(inode, file);
}

static const struct file_operations wordcount_fops = {
	.owner = THIS_MODULE,
	.open = wordcount_open,
	.read = seq_read,
	.write = wordcount_write,
	.release = wordcount_release,
};

static ssize_t clear_store(struct device *dev, struct device_attribute *attr, const char *text,
			   size_t count)
{
	if (!sysfs_streq(text, "1"))
		return -EINVAL;
	mutex_lock(&lock);
	kpool_arena_destroy(&strings);
	mutex_unlock(&lock);
	return count;
}
static DEVICE_ATTR_WO(clear);

static struct attribute *wordcount_attrs[] = { &dev_attr_clear.attr, NULL };
ATTRIBUTE_GROUPS(wordcount);

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "wordcount",
	.fops = &wordcount_fops,
	.groups = wordcount_groups,
};

static int __init wordcount_init(void)
{
	int err;

	pool = kpool_create("wordcount", NULL);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	kpool_arena_init(&strings, pool);

	err = misc_register(&device);
	if (err)
		kpool_destroy(pool);
	return err;
}
module_init(wordcount_init);

static void __exit wordcount_exit(void)
{
	misc_deregister(&device);
	kpool_arena_destroy(&strings);
	kpool_destroy(pool);
}
module_exit(wordcount_exit);

MODULE_DESCRIPTION("Counts words, with nodes from a pool and strings in an arena");
MODULE_LICENSE("GPL");
