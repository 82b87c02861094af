/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * guard() and scoped_guard() of any lock, for the checker and the tests, on kernels that
 * lack them. The allocator guards only mutexes; see compat.h.
 *
 * checkpatch-ignore: MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE,COMPLEX_MACRO,SPACING, as these declare.
 */
#ifndef KPOOL_CHECK_CLEANUP_H
#define KPOOL_CHECK_CLEANUP_H

#include <linux/mutex.h>
#include <linux/spinlock.h>

#ifndef __KPOOL_HAS_GUARDS

struct kpool_locked {
	void *lock;
	unsigned long flags;
};

static __always_inline struct kpool_locked kpool_lock_mutex(struct mutex *lock)
{
	mutex_lock(lock);
	return (struct kpool_locked){ lock };
}

static __always_inline void kpool_unlock_mutex(struct kpool_locked *locked)
{
	mutex_unlock(locked->lock);
}

static __always_inline struct kpool_locked kpool_lock_spinlock_irqsave(spinlock_t *lock)
{
	struct kpool_locked locked = { lock };

	spin_lock_irqsave(lock, locked.flags);
	return locked;
}

static __always_inline void kpool_unlock_spinlock_irqsave(struct kpool_locked *locked)
{
	spin_unlock_irqrestore(locked->lock, locked->flags);
}

static __always_inline struct kpool_locked kpool_lock_raw_spinlock_irqsave(raw_spinlock_t *lock)
{
	struct kpool_locked locked = { lock };

	raw_spin_lock_irqsave(lock, locked.flags);
	return locked;
}

static __always_inline void kpool_unlock_raw_spinlock_irqsave(struct kpool_locked *locked)
{
	raw_spin_unlock_irqrestore((raw_spinlock_t *)locked->lock, locked->flags);
}

#define kpool_guard_named(kind, name) struct kpool_locked name \
	__attribute__((__cleanup__(kpool_unlock_##kind), __unused__)) = kpool_lock_##kind

#undef guard
#define guard(kind) kpool_guard_named(kind, __UNIQUE_ID(guard))
#undef scoped_guard
#define scoped_guard(kind, lock) \
	for (kpool_guard_named(kind, __scope)(lock), *__done = NULL; !__done; __done = &__scope)

#endif

#endif /* KPOOL_CHECK_CLEANUP_H */
