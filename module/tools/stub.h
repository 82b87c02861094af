/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the two stub modules share. kpool-wrap links one of them into a module that
 * is already built. That brings in the request, and the versions of kpool's symbols.
 *
 * These macros make declarations, which checkpatch takes for statements.
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON,MACRO_ARG_REUSE
 */
#ifndef KPOOL_TOOLS_STUB_H
#define KPOOL_TOOLS_STUB_H

#include <kpool/internal/release.h>

#include "install/request.h"
#include "install/wrapper.h"

/* Taking a function's address imports it, or keeps it callable by pointer under IBT. */
#define KPOOL_KEEP(name)	static typeof(name) *const name##_kept __used = name;

/* kpool-wrap points the module's calls of @symbol straight to kpool.ko's @name. */
#define KPOOL_STRAIGHT(name, symbol) \
	extern typeof(symbol) name; \
	KPOOL_KEEP(name)

/* kpool-wrap points this to the module that it wraps. */
extern struct module __kpool_wrapped __weak;

static const char *const built_for __used = &__KPOOL_RELEASE;

MODULE_LICENSE("GPL");

#endif /* KPOOL_TOOLS_STUB_H */
