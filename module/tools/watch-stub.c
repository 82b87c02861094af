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
 * checkpatch-ignore: MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON,COMPLEX_MACRO
 * checkpatch-ignore: AVOID_EXTERNS, as each stub declares the one function that it calls.
 */
#include "install/prototypes.h"
#include "tools/stub.h"

__KPOOL_REQUEST(&__kpool_wrapped, __KPOOL_WATCH_STUBBED);

#define STUB_WITH(symbol, type, params, prepare)				\
	extern typeof(symbol) __kpool_watch_##symbol;				\
	KPOOL_WRAPPER(__kpool_stub_##symbol, symbol, notrace type, params)	\
	{									\
		prepare;							\
		return __kpool_watch_##symbol params;				\
	}									\
	KPOOL_KEEP(__kpool_stub_##symbol)

#define PLAIN(symbol, type, params, what)	STUB_WITH(symbol, type, params, (void)0)
#define NAMED(symbol, type, params, what) \
	STUB_WITH(symbol, type, params, KPOOL_FORMAT_NAME(text))
#define QUEUE(symbol, type, params, what) \
	STUB_WITH(symbol, type, params, KPOOL_FORMAT_NAME(count))

/* The row of the function that takes a va_list has come before. */
#define FORMAT_TO(symbol, type, params, with_args)				\
	KPOOL_WRAPPER(__kpool_stub_##symbol, symbol, notrace type, params)	\
	{									\
		va_list args;							\
		type result;							\
										\
		va_start(args, text);						\
		result = __kpool_watch_##with_args;				\
		va_end(args);							\
		return result;							\
	}									\
	KPOOL_KEEP(__kpool_stub_##symbol)

/* A free finds its module by the object's record, and needs no stub. */
#define NONE(symbol, type, params, what)	KPOOL_STRAIGHT(__kpool_watch_##symbol, symbol)

/* The kinds that do not get a plain stub. */
#define STUB_ASK		~, NONE
#define STUB_FAILS_FORMAT	~, FORMAT_TO
#define STUB_FAILS_NAMED	~, NAMED
#define STUB_FORMAT		~, FORMAT_TO
#define STUB_FREE		~, NONE
#define STUB_WORKQUEUE		~, QUEUE

#define STUB_OF(...)		__KPOOL_THIRD(~, __VA_ARGS__, PLAIN, ~)
#define __KPOOL_IMPORT(symbol, licence, kind, served, type, params, what) \
	STUB_OF(STUB_##kind)(symbol, type, params, what)
#include "install/imports.h"
#include "install/failable.h"

MODULE_DESCRIPTION("What kpool-wrap links into a module to watch it");
