// SPDX-License-Identifier: GPL-2.0-only
/*
 * The transaction of ../wordcount, written with kmalloc() for comparison. Write
 * text to /sys/module/kmalloc_words/parameters/words, and read the counts there.
 */
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#define WORD_MAX	255

struct word {
	struct hlist_node node;
	const char *text;
	unsigned long count;
};

/* The kernel runs one call to a module's parameters at a time. */
static DEFINE_HASHTABLE(words, 8);

static char *next_word(char **cursor)
{
	char *word;

	do
		word = strsep(cursor, " \t\n");
	while (word && !*word);
	return word;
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

static void drop_word(struct word *word)
{
	hash_del(&word->node);
	kfree(word->text);
	kfree(word);
}

static struct word *add_word(const char *text)
{
	struct word *word;

	if (strlen(text) > WORD_MAX)
		return ERR_PTR(-EINVAL);
	word = kzalloc(sizeof(*word), GFP_KERNEL);
	if (!word)
		return ERR_PTR(-ENOMEM);
	word->text = kstrdup(text, GFP_KERNEL);
	if (!word->text)
		goto free_word;
	hash_add(words, &word->node, hash_of(text));
	return word;

free_word:
	kfree(word);
	return ERR_PTR(-ENOMEM);
}

static int count_words(char *text, size_t length)
{
	struct word **seen = kvmalloc_array(length / 2, sizeof(*seen), GFP_KERNEL);
	char *cursor = text, *next;
	size_t n;
	int err;

	if (!seen)
		return -ENOMEM;
	for (n = 0; (next = next_word(&cursor)); n++) {
		seen[n] = find_word(next) ?: add_word(next);
		if (IS_ERR(seen[n])) {
			err = PTR_ERR(seen[n]);
			goto undo;
		}
		seen[n]->count++;
	}
	kvfree(seen);
	return 0;

undo:
	/* A new word may be here twice, and must be freed once, and last. */
	while (n--)
		if (!--seen[n]->count)
			drop_word(seen[n]);
	kvfree(seen);
	return err;
}

static int words_set(const char *value, const struct kernel_param *param)
{
	char *text = kstrdup(value, GFP_KERNEL);
	int err = text ? count_words(text, strlen(text) + 1) : -ENOMEM;

	kfree(text);
	return err;
}

static int words_get(char *page, const struct kernel_param *param)
{
	int bucket, length = 0;
	struct word *word;

	hash_for_each(words, bucket, word, node)
		length += sysfs_emit_at(page, length, "%lu %s\n", word->count, word->text);
	return length;
}

/* Called at unload, once the file is gone. */
static void words_free(void *unused)
{
	struct hlist_node *next;
	struct word *word;
	int bucket;

	hash_for_each_safe(words, bucket, next, word, node)
		drop_word(word);
}

static const struct kernel_param_ops words_ops = {
	.set = words_set,
	.get = words_get,
	.free = words_free,
};
module_param_cb(words, &words_ops, NULL, 0600);

MODULE_DESCRIPTION("Counts words with kmalloc, to compare with kpool's example");
MODULE_LICENSE("GPL");
