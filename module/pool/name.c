// SPDX-License-Identifier: GPL-2.0-only
/* Names of pools and caches: which are valid, which are taken, and which are to be debugged. */
#include <linux/ctype.h>
#include <linux/glob.h>
#include <linux/hashtable.h>
#include <linux/moduleparam.h>
#include <linux/stringhash.h>

#include "pool/create.h"

/* Between the names in the debug parameter. */
#define SEPARATORS	", \t\r\n"

static DEFINE_HASHTABLE(names, 8);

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

static u32 hash_of(const char *name)
{
	return full_name_hash(NULL, name, strlen(name));
}

static bool pool_name_taken(const char *name, void *unused)
{
	struct kpool *pool;

	hash_for_each_possible(names, pool, by_name, hash_of(name))
		if (!strcmp(pool->name, name))
			return true;
	return false;
}

/* Write @name to the KPOOL_NAME_SIZE bytes at @unique, with the lowest free suffix. */
void kpool_name_make_unique(char *unique, const char *name,
			    bool (*taken)(const char *name, void *data), void *data)
{
	unsigned int suffix = 1;

	strscpy(unique, name, KPOOL_NAME_SIZE);
	while (taken(unique, data))
		snprintf(unique, KPOOL_NAME_SIZE, "%s#%u", name, ++suffix);
}

void kpool_name_claim(struct kpool *pool, const char *name)
{
	kpool_name_make_unique(pool->name, name, pool_name_taken, NULL);
	hash_add(names, &pool->by_name, hash_of(pool->name));
}

void kpool_name_release(struct kpool *pool)
{
	hash_del(&pool->by_name);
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
