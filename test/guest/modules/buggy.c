// SPDX-License-Identifier: GPL-2.0-only
/*
 * A consumer that makes one mistake as it loads: insmod buggy.ko bug=NAME size=N.
 * It knows nothing of debug pools. Its pools are named "buggy" and "bystander".
 * With shared=1 it makes the mistake in the default pool, which outlasts it.
 */
#include <kpool.h>
#include <linux/module.h>
#include <linux/sizes.h>

static char *bug = "";
module_param(bug, charp, 0);
static unsigned int size = 24;
module_param(size, uint, 0);
static bool shared;
module_param(shared, bool, 0);

static struct kpool *own, *bystander;
static struct kpool *pool;	/* where the mistake is made */

/* The compiler must not see which object a pointer is in, or it would see the bugs. */
static char *hidden(char *p)
{
	OPTIMIZER_HIDE_VAR(p);
	return p;
}

static noinline char *open_session(void)
{
	return hidden(kpool_alloc(pool, size, GFP_KERNEL | __GFP_NOFAIL));
}

static noinline void close_session(char *session)
{
	kpool_free(session);
}

static noinline char *parse_header(struct kpool_arena *arena)
{
	return hidden(kpool_arena_alloc_bytes(arena, size, GFP_KERNEL | __GFP_NOFAIL));
}

static void double_free(void)
{
	char *session = open_session();

	close_session(session);
	kpool_free(session);
}

static void overrun(void)
{
	char *session = open_session();

	session[size] = '\0';
	close_session(session);
}

static void underrun(void)
{
	char *session = open_session();

	session[-1] = '\0';
	close_session(session);
}

static void wrong_size(void)
{
	kpool_free_sized(pool, open_session(), size + 1);
}

static void wrong_pool(void)
{
	kpool_free_sized(bystander, open_session(), size);
}

static void write_after_free(void)
{
	char *session = open_session();

	close_session(session);
	session[size / 2] = 1;
}

static void write_after_free_then_churn(void)
{
	int i;

	write_after_free();
	for (i = 0; i < SZ_4M / size; i++)
		close_session(open_session());
}

static void middle(void)
{
	char *session = open_session();

	kpool_free(session + 8);
	close_session(session);
}

static void leak(void)
{
	struct kpool_arena arena;
	int i;

	for (i = 0; i < 3; i++)
		open_session();
	kpool_arena_init(&arena, pool);
	parse_header(&arena);
}

static void __init leak_in_init(void)
{
	hidden(kpool_alloc(pool, size, GFP_KERNEL | __GFP_NOFAIL));
}

static noinline void log_in(void)
{
	open_session();
}

static noinline void reconnect(void)
{
	open_session();
	open_session();
}

static void leak_through_wrapper(void)
{
	log_in();
	reconnect();
}

static void destroy_twice(void)
{
	struct kpool *brief = kpool_create("buggy", NULL);

	kpool_destroy(brief);
	kpool_destroy(brief);
}

/* If the kernel took the object's page back, one of these new pages would be that one. */
static void stray_kfree(void)
{
	char *sessions[10], *pages[8];
	int i, whole = 0;

	for (i = 0; i < ARRAY_SIZE(sessions); i++)
		sessions[i] = memset(open_session(), 's', size);
	kfree(sessions[0]);
	for (i = 0; i < ARRAY_SIZE(pages); i++)
		pages[i] = (char *)get_zeroed_page(GFP_KERNEL);
	for (i = 1; i < ARRAY_SIZE(sessions); i++)
		whole += !memchr_inv(sessions[i], 's', size);
	pr_info("buggy: %d neighbours are whole\n", whole);

	for (i = 0; i < ARRAY_SIZE(pages); i++)
		free_page((unsigned long)pages[i]);
	for (i = 1; i < ARRAY_SIZE(sessions); i++)
		close_session(sessions[i]);
}

static void arena_overrun(void)
{
	KPOOL_SCOPED_ARENA(arena, pool);

	parse_header(&arena)[size] = '\0';
}

static void write_after_rewind(void)
{
	KPOOL_SCOPED_ARENA(arena, pool);
	struct kpool_arena_mark mark = kpool_arena_save(&arena);
	char *header = parse_header(&arena);

	kpool_arena_rewind(&arena, mark);
	header[0] = 1;
}

static void none(void)
{
	char *session = open_session();

	memset(session, 0, size);
	close_session(session);
}

#define MISTAKE(function) { #function, function }

struct mistake {
	const char *name;
	void (*make)(void);
};

static const struct mistake mistakes[] __initconst = {
	MISTAKE(double_free), MISTAKE(overrun), MISTAKE(underrun), MISTAKE(wrong_size),
	MISTAKE(wrong_pool), MISTAKE(write_after_free), MISTAKE(write_after_free_then_churn),
	MISTAKE(middle), MISTAKE(leak), MISTAKE(arena_overrun), MISTAKE(write_after_rewind),
	MISTAKE(leak_in_init), MISTAKE(leak_through_wrapper), MISTAKE(destroy_twice),
	MISTAKE(stray_kfree), MISTAKE(none),
};

static int __init buggy_init(void)
{
	const struct mistake *mistake = mistakes;

	while (strcmp(mistake->name, bug)) {
		if (++mistake == mistakes + ARRAY_SIZE(mistakes))
			return -EINVAL;
	}
	if (!size)
		return -EINVAL;

	own = kpool_create("buggy", NULL);
	if (IS_ERR(own))
		return PTR_ERR(own);
	bystander = kpool_create("bystander", NULL);
	if (IS_ERR(bystander)) {
		kpool_destroy(own);
		return PTR_ERR(bystander);
	}
	pool = shared ? kpool_default : own;
	mistake->make();

	/* Whatever happened, the pool must go on working. */
	none();
	return 0;
}
module_init(buggy_init);

static void __exit buggy_exit(void)
{
	kpool_destroy(bystander);
	kpool_destroy(own);
}
module_exit(buggy_exit);

MODULE_DESCRIPTION("A consumer of kpool with a choice of bugs");
MODULE_LICENSE("GPL");
