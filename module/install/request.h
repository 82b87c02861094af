/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How a module asks to be watched or served. Its table of parameters is the one
 * place where kpool can find that before the init function runs, so the request is
 * a parameter with no file in sysfs. This includes none of the kernel's headers.
 *
 * checkpatch-ignore: CONST_STRUCT,MACRO_ARG_REUSE, as it only declares that struct and an address.
 */
#ifndef __KPOOL_REQUEST_H
#define __KPOOL_REQUEST_H

#define __KPOOL_SERVE		1
#define __KPOOL_WATCH		2
#define __KPOOL_WATCH_STUBBED	3	/* by kpool-wrap: it calls through tools/watch-stub.c */

struct kernel_param_ops;
struct module;

/* The layout of &struct kernel_param. */
struct __kpool_request {
	const char *name;
	struct module *module;
	const struct kernel_param_ops *ops;
	unsigned short permissions;
	signed char mode;
	unsigned char flags;
	void *argument;
};

extern const struct kernel_param_ops __kpool_request_ops;

/* The section must have the flags that moduleparam.h gives it. */
#if defined(CONFIG_ALPHA) || defined(CONFIG_IA64) || defined(CONFIG_PPC64)
#define __kpool_request_const
#else
#define __kpool_request_const const
#endif

/* Nobody can set a parameter that has "=" in its name. */
#define __KPOOL_REQUEST(module, mode)						\
	static __kpool_request_const struct __kpool_request __kpool_request	\
	__used __section("__param") __aligned(sizeof(void *)) = {		\
		"kpool=", module, &__kpool_request_ops, 0, mode, 0, module	\
	}

#endif /* __KPOOL_REQUEST_H */
