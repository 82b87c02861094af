// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names of pools and caches: which are valid, which are taken, and which are to
 * be debugged. Also their handles, which tell whether a pointer is still one.
 */
#include <linux/ctype.h>
#include <linux/glob.h>
#include <linux/idr.h>
#include <linux/moduleparam.h>

#include "pool/create.h"

/* Between the names in the debug parameter. */
#define SEPARATORS	", \t\r\n"

/* The names in one scope that differ only in their suffix: "eth" is number 1, and "eth#2" is 2. */
struct kpool_stem {
	struct rb_node node;
	struct ida numbers;	/* that are taken; never empty */
	const void *scope;	/* the pool, for caches' names; or NULL */
	char text[KPOOL_NAME_SIZE];
};

static DEFINE_MUTEX(names_lock);	/* for @stems, and each tree of handles */
static struct rb_root stems = RB_ROOT;

static char debug[256];
static struct kparam_string debug_string = { .maxlen = sizeof(debug), .string = debug };

/* Not the module's parameter lock: a consumer may create a pool while it holds its own. */
static DEFINE_MUTEX(debug_lock);

static int set_debug(const char *value, const struct kernel_param *param)
{
	const char *c;

	for (c = value; c && *c; c++) {
		if (isascii(*c) && (strchr(SEPARATORS, *c) || (isgraph(*c) && *c != '/')))
			continue;
		pr_err("kpool: debug takes a list of names, and no name has the character \"%1pE\"\n",
		       c);
		return -EINVAL;
	}
	if (!IS_ENABLED(CONFIG_GLOB) && value && strpbrk(value, "*?["))
		pr_warn("kpool: this kernel has no CONFIG_GLOB, so debug matches only whole names and \"*\"\n");

	guard(mutex)(&debug_lock);
	return param_set_copystring(value, param);
}

#define DEBUG_HELP "Make debug pools of those created with these names (NAME[,NAME], globs allowed)"

/* A module that embeds kpool may well have a "debug" of its own. */
#ifdef __KPOOL_EMBED
module_param_call(kpool_debug, set_debug, param_get_string, &debug_string, 0644);
MODULE_PARM_DESC(kpool_debug, DEBUG_HELP);
#else
module_param_call(debug, set_debug, param_get_string, &debug_string, 0644);
MODULE_PARM_DESC(debug, DEBUG_HELP);
#endif

/* How much of @name to look at, or to print. It may be NULL, or far too long. */
int kpool_name_length(const char *name)
{
	return name ? strnlen(name, KPOOL_NAME_MAX + 1) : 0;
}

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

static int compare_stems(const void *key, const struct rb_node *node)
{
	const struct kpool_stem *a = key, *b = rb_entry(node, struct kpool_stem, node);

	if (a->scope != b->scope)
		return a->scope < b->scope ? -1 : 1;
	return strcmp(a->text, b->text);
}

static bool stem_less(struct rb_node *a, const struct rb_node *b)
{
	return compare_stems(rb_entry(a, struct kpool_stem, node), b) < 0;
}

static struct kpool_stem *find_stem(const struct kpool_stem *key)
{
	struct rb_node *node = rb_find(key, &stems, compare_stems);

	lockdep_assert_held(&names_lock);
	return rb_entry_safe(node, struct kpool_stem, node);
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
	struct kpool_stem *stem = find_stem(key);
	int number;

	if (!stem) {
		stem = kmemdup(key, sizeof(*key), GFP_KERNEL);
		if (!stem)
			return -ENOMEM;
		ida_init(&stem->numbers);
		rb_add(&stem->node, &stems, stem_less);
	}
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
	stem = find_stem(&key);
	ida_free(&stem->numbers, number);
	free_if_unused(stem);
}

static int compare_handles(const void *handle, const struct rb_node *node)
{
	return handle < (const void *)node ? -1 : handle != node;
}

static bool handle_less(struct rb_node *a, const struct rb_node *b)
{
	return a < b;
}

void kpool_handle_add(struct rb_root *handles, struct rb_node *handle)
{
	guard(mutex)(&names_lock);
	rb_add(handle, handles, handle_less);
}

/* False if @handle is not among @handles. It may have been freed, and is then not read. */
bool kpool_handle_remove(struct rb_root *handles, struct rb_node *handle)
{
	guard(mutex)(&names_lock);
	if (!rb_find(handle, handles, compare_handles))
		return false;
	rb_erase(handle, handles);
	return true;
}

/* A name such as "q[0]" matches itself, although as a glob it would not. */
static bool matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !strcmp(pattern, "*") ||
	       (IS_ENABLED(CONFIG_GLOB) && glob_match(pattern, name));
}

bool kpool_name_wants_debug(const char *name)
{
	char patterns[sizeof(debug)], *rest = patterns, *pattern;

	mutex_lock(&debug_lock);
	strscpy(patterns, debug, sizeof(patterns));
	mutex_unlock(&debug_lock);

	while ((pattern = strsep(&rest, SEPARATORS)))
		if (matches(pattern, name))
			return true;
	return false;
}
