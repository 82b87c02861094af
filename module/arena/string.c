// SPDX-License-Identifier: GPL-2.0-only
/* Copying and formatting into an arena. */
#include "arena/arena.h"

void *kpool_arena_memdup(struct kpool_arena *arena, const void *src, size_t size, gfp_t gfp)
{
	void *copy = kpool_arena_alloc_for(arena, size, 8, gfp, _RET_IP_);

	return ZERO_OR_NULL_PTR(copy) ? copy : memcpy(copy, src, size);
}
EXPORT_SYMBOL_GPL(kpool_arena_memdup);

char *kpool_arena_strndup(struct kpool_arena *arena, const char *s, size_t max, gfp_t gfp)
{
	size_t length = s ? strnlen(s, max) : 0;
	char *copy = s ? kpool_arena_alloc_for(arena, length + 1, 1, gfp, _RET_IP_) : NULL;

	if (copy) {
		memcpy(copy, s, length);
		copy[length] = '\0';
	}
	return copy;
}
EXPORT_SYMBOL_GPL(kpool_arena_strndup);

char *kpool_arena_asprintf(struct kpool_arena *arena, gfp_t gfp, const char *fmt, ...)
{
	va_list args;
	size_t size;
	char *s;

	va_start(args, fmt);
	size = (size_t)vsnprintf(NULL, 0, fmt, args) + 1;
	va_end(args);

	s = kpool_arena_alloc_for(arena, size, 1, gfp, _RET_IP_);
	if (s) {
		va_start(args, fmt);
		vsnprintf(s, size, fmt, args);
		va_end(args);
	}
	return s;
}
EXPORT_SYMBOL_GPL(kpool_arena_asprintf);
