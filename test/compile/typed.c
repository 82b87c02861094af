// SPDX-License-Identifier: GPL-2.0-only
/* kpool_new() and kpool_delete(), with types that run.sh replaces by wrong ones. */
#include <kpool.h>
#include <linux/module.h>

#ifndef ALIGNMENT
#define ALIGNMENT	64
#endif
#ifndef INIT_RESULT
#define INIT_RESULT	int
#endif
#ifndef INIT_TAG
#define INIT_TAG	conn
#endif
#ifndef INIT_ARGUMENTS
#define INIT_ARGUMENTS	"peer"
#endif
#ifndef FINI_TAG
#define FINI_TAG	conn
#endif
#ifndef RESULT_TAG
#define RESULT_TAG	conn
#endif

struct conn {
	const char *name;
} __aligned(ALIGNMENT);

struct other {
	const char *name;
};

static INIT_RESULT conn_init(struct INIT_TAG *conn, const char *name)
{
	conn->name = name;
	return 0;
}

static void conn_fini(struct FINI_TAG *conn)
{
	conn->name = NULL;
}

static int counter_init(long *counter)
{
	*counter = 1;
	return 0;
}

static int __init typed_init(void)
{
	long *counter __free(kpool_free) = kpool_new(kpool_default, long, GFP_KERNEL, counter_init);
	struct RESULT_TAG *conn;

	conn = kpool_new(kpool_default, struct conn, GFP_KERNEL, conn_init, INIT_ARGUMENTS);
	kpool_delete((struct conn *)conn, conn_fini);
	return PTR_ERR_OR_ZERO(counter);
}
module_init(typed_init);

MODULE_DESCRIPTION("Checks of kpool's headers that the compiler makes");
MODULE_LICENSE("GPL");
