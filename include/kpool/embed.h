/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting and stopping the copy of kpool in a module that is built with KPOOL_EMBED. */
#ifndef _KPOOL_EMBED_H
#define _KPOOL_EMBED_H

#ifdef __KPOOL_EMBED

/**
 * kpool_init() - start this module's copy of kpool
 *
 * Call it before any other use of kpool, kpool_default included. Parameters
 * that are given at load are set earlier, and so must not use kpool. Calls nest:
 * the first starts the copy, and as many calls of kpool_exit() stop it for good.
 * In a module that uses kpool.ko, this does nothing.
 *
 * Context: Process context. May sleep.
 * Return: 0, -ENOMEM, or -EINVAL if the copy has stopped.
 */
int kpool_init(void);

/**
 * kpool_exit() - stop this module's copy of kpool
 *
 * Call it last in the exit function, and last in an init function that fails
 * after kpool_init() has succeeded. Pools that are left are logged and destroyed,
 * and their live memory is lost. In a module that uses kpool.ko, this does nothing.
 *
 * Context: Process context. Sleeps.
 */
void kpool_exit(void);

#else

static inline int kpool_init(void)
{
	return 0;
}

static inline void kpool_exit(void) {}

#endif

#endif /* _KPOOL_EMBED_H */
