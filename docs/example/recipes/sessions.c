// SPDX-License-Identifier: GPL-2.0-only
/*
 * A typed cache with a constructor, looked up under RCU. Write an id to
 * /sys/module/sessions/parameters/visit, and the log says how often it has
 * come. A new id replaces the session that shares its slot.
 */
#include <kpool.h>
#include <linux/module.h>

struct session {
	spinlock_t lock;	/* for the rest; stays valid while the object is free */
	bool open;
	unsigned int id, visits;
};

static struct session __rcu *slots[16];
static struct kpool_cache *cache;
static struct kpool *pool;

static void session_ctor(void *object)
{
	struct session *session = object;

	spin_lock_init(&session->lock);
	session->open = false;
}

static int create_cache(void)
{
	const struct kpool_cache_options options = {
		.flags = KPOOL_TYPESAFE_BY_RCU,
		.ctor = session_ctor,
	};

	cache = kpool_cache_create(pool, "session", sizeof(struct session), &options);
	return PTR_ERR_OR_ZERO(cache);
}

/* Returns the visits so far, or 0 if @id has no session. */
static unsigned int count_visit(unsigned int id)
{
	struct session *session;
	unsigned int visits = 0;

	rcu_read_lock();
	session = rcu_dereference(slots[id % ARRAY_SIZE(slots)]);
	if (session) {
		/* It may have been freed and reused by now, but it is still a session. */
		spin_lock(&session->lock);
		if (session->open && session->id == id)
			visits = ++session->visits;
		spin_unlock(&session->lock);
	}
	rcu_read_unlock();
	return visits;
}

static void replace(unsigned int slot, struct session *new)
{
	struct session *old = (void __force *)xchg(&slots[slot], RCU_INITIALIZER(new));

	if (!old)
		return;
	spin_lock(&old->lock);
	old->open = false;
	spin_unlock(&old->lock);
	kpool_cache_free(cache, old);	/* at once, with no grace period */
}

static int open_session(unsigned int id)
{
	struct session *session = kpool_cache_alloc(cache, GFP_KERNEL);

	if (!session)
		return -ENOMEM;
	spin_lock(&session->lock);
	session->open = true;
	session->id = id;
	session->visits = 1;
	spin_unlock(&session->lock);
	replace(id % ARRAY_SIZE(slots), session);
	return 0;
}

static int set_visit(const char *text, const struct kernel_param *param)
{
	unsigned int id, visits;
	int err = cache ? kstrtouint(text, 10, &id) : -ENODEV;

	if (err)
		return err;
	visits = count_visit(id);
	err = visits ? 0 : open_session(id);
	if (!err)
		pr_info("sessions: visit %u of %u\n", visits ?: 1, id);
	return err;
}
module_param_call(visit, set_visit, NULL, NULL, 0200);

/* The parameter's file is there before the init function and after the exit function. */
static int __init sessions_init(void)
{
	int err;

	pool = kpool_create("sessions", NULL);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	kernel_param_lock(THIS_MODULE);
	err = create_cache();
	if (err)
		cache = NULL;
	kernel_param_unlock(THIS_MODULE);
	if (err)
		kpool_destroy(pool);
	return err;
}
module_init(sessions_init);

static void __exit sessions_exit(void)
{
	unsigned int slot;

	kernel_param_lock(THIS_MODULE);
	for (slot = 0; slot < ARRAY_SIZE(slots); slot++)
		replace(slot, NULL);
	kpool_cache_destroy(cache);
	cache = NULL;
	kernel_param_unlock(THIS_MODULE);
	kpool_destroy(pool);
}
module_exit(sessions_exit);

MODULE_DESCRIPTION("A typed cache with a constructor, looked up under RCU");
MODULE_LICENSE("GPL");
