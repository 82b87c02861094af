/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * kpool.mk puts this before every C file of a watched or served module. It renames
 * the module's imports, and leaves the kernel's macros and attributes as they are.
 * So the compiler still checks object sizes, and a free by function pointer is seen.
 *
 * It includes nothing that would keep a source file from defining pr_fmt() or DEBUG.
 *
 * checkpatch-ignore: MACRO_ARG_UNUSED, as it needs only two of the table's columns.
 * checkpatch-ignore: CAMELCASE,CONSTANT_COMPARISON,TRAILING_SEMICOLON, as it has no C code.
 */
#ifndef __KPOOL_RENAME_H
#define __KPOOL_RENAME_H

#include <kpool/internal/release.h>

#include "request.h"

#ifndef __KPOOL_KERNEL_kfree
#error "kpool needs the kernel's Module.symvers to watch or serve a module"
#endif

extern struct module __this_module;
__KPOOL_REQUEST(&__this_module, __KPOOL_MODE);

#define __KPOOL_RENAME(from, to)	_Pragma(__stringify(redefine_extname from to))
#define __KPOOL_RENAME_IF_0(from, to)
#define __KPOOL_RENAME_IF_1(from, to)	__KPOOL_RENAME(from, to)

#if __KPOOL_MODE == __KPOOL_SERVE
#define __KPOOL_IMPORT(symbol, licence, kind, served, ...) \
	__KPOOL_RENAME_IF_##served(symbol, __kpool_serve_##symbol)
#else
#define __KPOOL_IMPORT(symbol, ...)	__KPOOL_RENAME(symbol, __kpool_watch_##symbol)
#endif
#include "imports.h"
#include "failable.h"
#undef __KPOOL_IMPORT

/* FORTIFY_SOURCE calls kmemdup() by an assembler name, which the pragma does not reach. */
#if __KPOOL_MODE == __KPOOL_WATCH && defined(CONFIG_FORTIFY_SOURCE)
#define __KPOOL_IMPORT(symbol, ...)	asm(".set " #symbol ", __kpool_watch_" #symbol);
__KPOOL_ROW(kmemdup, ALLOC)
#undef __KPOOL_IMPORT
#endif

#endif /* __KPOOL_RENAME_H */
