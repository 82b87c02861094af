// SPDX-License-Identifier: GPL-2.0-only
/*
 * Scratch memory for one request. Write a path to
 * /sys/module/scratch/parameters/path, and it is logged with its "." and ".."
 * resolved.
 */
#include <kpool.h>
#include <linux/module.h>

/* A directory on the way: its whole path, and the one above it. */
struct step {
	const struct step *parent;
	const char *path;
};

static int resolve(const char *request, const struct kernel_param *param)
{
	const struct step root = { .path = "" }, *at = &root;
	char buffer[256], *rest, *name;
	struct step *step;

	KPOOL_SCOPED_ARENA(scratch, kpool_default);

	kpool_arena_init_buffer(&scratch, kpool_default, buffer, sizeof(buffer));
	rest = kpool_arena_strndup(&scratch, request, strcspn(request, "\n"), GFP_KERNEL);
	if (!rest)
		return -ENOMEM;

	while ((name = strsep(&rest, "/"))) {
		if (!strcmp(name, "..")) {
			at = at->parent;
			if (!at)
				return -EINVAL;
		} else if (*name && strcmp(name, ".")) {
			step = kpool_arena_alloc(&scratch, sizeof(*step), GFP_KERNEL);
			if (!step)
				return -ENOMEM;
			step->parent = at;
			step->path = kpool_arena_asprintf(&scratch, GFP_KERNEL, "%s/%s", at->path,
							  name);
			if (!step->path)
				return -ENOMEM;
			at = step;
		}
	}
	pr_info("scratch: %s took %zu bytes from the pool\n", at->parent ? at->path : "/",
		kpool_arena_usage(&scratch));
	return 0;
}
module_param_call(path, resolve, NULL, NULL, 0200);

MODULE_DESCRIPTION("Scratch memory for one request, from an arena on the stack");
MODULE_LICENSE("GPL");
