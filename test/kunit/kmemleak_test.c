// SPDX-License-Identifier: GPL-2.0-only
/* kmemleak sees the pointers that kpool's memory holds. */
#include <linux/umh.h>

#include "support.h"

#define NR_HOLDERS	(4 * NR_KINDS)

struct holders {
	struct kpool *pools[2];
	struct kpool_arena arenas[2];
	void **holders[NR_HOLDERS];
	char script[64 * NR_HOLDERS];
};

/* In a thread that ends, so that no stack has a copy of a pointer. */
static void plant(void *data, unsigned int id)
{
	struct holders *state = data;
	size_t length, i;

	if (id)
		return;

	/* A first scan counts every new object as referenced. */
	length = scnprintf(state->script, sizeof(state->script),
			   "exec >/sys/kernel/debug/kmemleak && echo scan && echo scan");
	for (i = 0; i < NR_HOLDERS; i++) {
		size_t size = kinds[i / 4];
		void **holder = i & 2 ? kpool_arena_alloc(&state->arenas[i & 1], size, GFP_KERNEL) :
					kpool_alloc(state->pools[i & 1], size, GFP_KERNEL);

		if (!holder)
			continue;
		state->holders[i] = holder;
		holder[3] = kzalloc(1024, GFP_KERNEL);
		length += scnprintf(state->script + length, sizeof(state->script) - length,
				    " && echo dump=%#lx", (unsigned long)holder[3]);
	}
}

/* kmemleak takes its commands only from user space. */
static int run_shell(char *script)
{
	char *argv[4] = { "/bin/sh", "-c", script }, *envp[1] = {};

	return call_usermodehelper(argv[0], argv, envp, UMH_WAIT_PROC);
}

static void object_known_only_to_kpool_memory_is_no_leak(struct kunit *test)
{
	struct holders *state = scratch(test, sizeof(*state));
	unsigned int i;

	if (!IS_ENABLED(CONFIG_DEBUG_KMEMLEAK) ||
	    run_shell("echo stack=on >/sys/kernel/debug/kmemleak"))
		kunit_skip(test, "needs kmemleak, debugfs and /bin/sh");

	for (i = 0; i < 2; i++) {
		state->pools[i] = NEW_POOL(test, .flags = i ? KPOOL_DEBUG : 0);
		kpool_arena_init(&state->arenas[i], state->pools[i]);
	}
	race(test, plant, state);

	/* Each dump logs how many references the scan found. */
	KUNIT_EXPECT_EQ(test, run_shell(state->script), 0);
	KUNIT_EXPECT_EQ(test, logged(test, "kmemleak:   count = [1-9]"), NR_HOLDERS);

	for (i = 0; i < NR_HOLDERS; i++) {
		if (state->holders[i])
			kfree(state->holders[i][3]);
		if (!(i & 2))
			kpool_free(state->holders[i]);
	}
	for (i = 0; i < 2; i++)
		kpool_arena_destroy(&state->arenas[i]);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(object_known_only_to_kpool_memory_is_no_leak),
	{}
};

KPOOL_SUITE(kmemleak);
