// SPDX-License-Identifier: GPL-2.0-only
/* Names of accounts and caches: which are valid, and which are taken. */
#include <linux/ctype.h>
#include <linux/idr.h>
#include <linux/rbtree.h>

#include "core/account.h"

/* The names in one scope that differ only in their suffix: "eth" is number 1, and "eth#2" is 2. */
struct kpool_stem {
	struct rb_node node;
	struct ida numbers;	/* that are taken; never empty */
	const void *scope;	/* the pool, for caches' names; or NULL */
	char text[KPOOL_NAME_SIZE];
};

static DEFINE_MUTEX(names_lock);
static struct rb_root stems = RB_ROOT;	/* @names_lock */

/* What is wrong with @name, or NULL if it is valid. */
const char *kpool_name_fault(const char *name)
{
	int i, length = kpool_name_length(name);

	if (!length)
		return "is empty";
	if (length > KPOOL_NAME_MAX)
		return "is longer than " __stringify(KPOOL_NAME_MAX) " characters";
	if (!strcmp(name, ".") || !strcmp(name, ".."))
		return "cannot name a directory";
	for (i = 0; i < length; i++)
		if (!isascii(name[i]) || !isgraph(name[i]) || name[i] == '/')
			return "has a space, a slash, or a character that is not printable ASCII";
	return NULL;
}

/* Put the stem of @name in @key, and return its number. */
static int split(const char *name, const void *scope, struct kpool_stem *key)
{
	char *mark;
	int number;

	key->scope = scope;
	strscpy(key->text, name, sizeof(key->text));
	mark = strrchr(key->text, '#');
	if (!mark || mark[1] < '1' || mark[1] > '9' ||
	    kstrtoint(mark + 1, 10, &number) || number < 2)
		return 1;
	*mark = '\0';
	return number;
}

/* Find the stem that equals @key, or else add a copy. NULL if there is no memory for that. */
static struct kpool_stem *get_stem(const struct kpool_stem *key)
{
	struct rb_node **link = &stems.rb_node, *parent = NULL;
	struct kpool_stem *stem;

	lockdep_assert_held(&names_lock);
	while (*link) {
		int order;

		parent = *link;
		stem = rb_entry(parent, struct kpool_stem, node);
		order = memcmp(&key->scope, &stem->scope, sizeof(key->scope)) ?:
			strcmp(key->text, stem->text);
		if (!order)
			return stem;
		link = order < 0 ? &parent->rb_left : &parent->rb_right;
	}
	stem = kmemdup(key, sizeof(*key), GFP_KERNEL);
	if (stem) {
		ida_init(&stem->numbers);
		rb_link_node(&stem->node, parent, link);
		rb_insert_color(&stem->node, &stems);
	}
	return stem;
}

static void free_if_unused(struct kpool_stem *stem)
{
	if (!ida_is_empty(&stem->numbers))
		return;
	rb_erase(&stem->node, &stems);
	kfree(stem);
}

/* Take the lowest free number of @key from @min to @max. Returns it, -ENOSPC or -ENOMEM. */
static int take_number(const struct kpool_stem *key, int min, int max)
{
	struct kpool_stem *stem = get_stem(key);
	int number;

	if (!stem)
		return -ENOMEM;
	number = ida_alloc_range(&stem->numbers, min, max, GFP_KERNEL);
	free_if_unused(stem);
	return number;
}

/*
 * Write @name to the KPOOL_NAME_SIZE bytes at @unique, with the lowest free suffix
 * if it is taken in @scope. Returns 0 or -ENOMEM.
 */
int kpool_name_claim(char *unique, const char *name, const void *scope)
{
	struct kpool_stem key;
	int number = split(name, scope, &key);

	guard(mutex)(&names_lock);
	strscpy(unique, name, KPOOL_NAME_SIZE);
	number = take_number(&key, number, number);
	if (number == -ENOSPC) {
		strscpy(key.text, name, sizeof(key.text));
		number = take_number(&key, 2, INT_MAX);
		snprintf(unique, KPOOL_NAME_SIZE, "%s#%d", name, number);
	}
	return number < 0 ? -ENOMEM : 0;
}

void kpool_name_release(const char *unique, const void *scope)
{
	struct kpool_stem key, *stem;
	int number = split(unique, scope, &key);

	guard(mutex)(&names_lock);
	stem = get_stem(&key);
	ida_free(&stem->numbers, number);
	free_if_unused(stem);
}
