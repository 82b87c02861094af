/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the files of the plain module share; see main.c.
 *
 * checkpatch-ignore: MACRO_WITH_FLOW_CONTROL,MACRO_ARG_REUSE, as CALL() is a row of a table.
 */
#ifndef KPOOL_TEST_PLAIN_H
#define KPOOL_TEST_PLAIN_H

#include <linux/slab.h>

/* An object is this byte over and over, and then a NUL. */
#define FILL		'x'
#define CACHE_SIZE	40

/* If @call is the name of @function, return what that does. */
#define CALL(call, function, ...) do {				\
	if (!strcmp(call, #function))				\
		return (void *)function(__VA_ARGS__);		\
} while (0)

extern struct kmem_cache *plain_cache;

/* Each returns ERR_PTR(-EINVAL), or -EINVAL, for a call that is not its own. */
void *allocate(const char *call, size_t size);
void *allocate_zeroed(const char *call, size_t size);
void *duplicate(const char *call, const char *text, const char __user *user, size_t size);
void *resize(const char *call, void *p, size_t old_size, size_t size);
int release(const char *call, void *p, size_t size);

/* Of ../modules/outsider.c. */
int outsider_free(const char *call, struct kmem_cache *cache, void *p, size_t size);
void *outsider_call(void *(*function)(size_t size), size_t size);

/* The start of an object that is freed by RCU. */
struct deferred {
	long before;
	struct rcu_head rcu;
};

#endif /* KPOOL_TEST_PLAIN_H */
