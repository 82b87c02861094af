// SPDX-License-Identifier: GPL-2.0-only
/*
 * What "kpool-wrap watch" links into a module.
 *
 * kpool knows whose allocation it is by the return address. A built module may end a
 * function with a jump to kmalloc(), and that address is then its caller's. So its
 * allocations go through these stubs, which are in the module and make a real call.
 *
 * These macros define functions, which checkpatch takes for statements.
 * checkpatch-ignore: MACRO_ARG_UNUSED,MACRO_ARG_REUSE,MACRO_WITH_FLOW_CONTROL
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON
 * checkpatch-ignore: AVOID_EXTERNS, as each stub declares the one function that it calls.
 */
#include "tools/stub.h"

__KPOOL_REQUEST(&__kpool_wrapped, __KPOOL_WATCH_STUBBED);

#define STUB(symbol, type, params)						\
	extern typeof(symbol) __kpool_watch_##symbol;				\
	KPOOL_WRAPPER(__kpool_stub_##symbol, symbol, notrace type, params)	\
	{									\
		return __kpool_watch_##symbol params;				\
	}									\
	KPOOL_KEEP(__kpool_stub_##symbol)

#define STUB_FORMAT(symbol, type, params)					\
	extern typeof(kvasprintf) __kpool_watch_kvasprintf;			\
	KPOOL_WRAPPER(__kpool_stub_##symbol, symbol, notrace type, params)	\
	{									\
		va_list args;							\
		type result;							\
										\
		va_start(args, text);						\
		result = __kpool_watch_kvasprintf(gfp, text, args);		\
		va_end(args);							\
		return result;							\
	}									\
	KPOOL_KEEP(__kpool_stub_##symbol)

/* A free finds its module by the object's record, and needs no stub. */
#define NO_STUB(symbol, type, params) KPOOL_STRAIGHT(__kpool_watch_##symbol, symbol)

#define STUB_ALLOC		STUB
#define STUB_BULK		STUB
#define STUB_CACHE		STUB
#define STUB_KMALLOC		STUB
#define STUB_KMALLOC_IN		STUB
#define STUB_KVMALLOC		STUB
#define STUB_NOLOCK		STUB
#define STUB_REALLOC		STUB
#define STUB_USER		STUB
#define STUB_FREE		NO_STUB
#define STUB_FREE_BULK		NO_STUB
#define STUB_FREE_CACHE		NO_STUB
#define STUB_FREE_NOLOCK	NO_STUB
#define STUB_FREE_RCU		NO_STUB

#define __KPOOL_IMPORT(symbol, licence, kind, served, type, params, what) \
	STUB_##kind(symbol, type, params)
#include "install/imports.h"

MODULE_DESCRIPTION("What kpool-wrap links into a module to watch it");
