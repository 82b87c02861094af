/* SPDX-License-Identifier: GPL-2.0-only */
/* Ways to list a name. Each fails the build or the load if the name no longer works. */
#ifndef INTERFACE_H
#define INTERFACE_H

/*
 * These take names and types, and make declarations.
 * checkpatch-ignore: MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE,MULTISTATEMENT_MACRO_USE_DO_WHILE
 */

/* @name has this type, and the module cannot link unless it is exported. */
#define EXPORTED(name, ...)						\
	static_assert(__same_type(name, typeof(__VA_ARGS__)), #name);	\
	static typeof(name) *const address_of_##name __used = &name

#define FIELD(tag, name, ...) \
	static_assert(__same_type(((struct tag *)NULL)->name, typeof(__VA_ARGS__)), #name)

#define WORKS(truth) works(truth, #truth)
void works(bool holds, const char *claim);

/* Call the macros and inline functions of one header. */
void use_pool_h(struct kpool *pool);
void use_arena_h(struct kpool *pool);

#endif /* INTERFACE_H */
