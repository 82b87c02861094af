// SPDX-License-Identifier: GPL-2.0-only
/* Copying and formatting into a new object. */
#include <linux/uaccess.h>

#include "pool/route.h"

void *kpool_memdup(struct kpool *pool, const void *src, size_t size, gfp_t gfp)
{
	void *copy = kpool_alloc_for(pool, size, gfp, _RET_IP_);

	return ZERO_OR_NULL_PTR(copy) ? copy : memcpy(copy, src, size);
}
EXPORT_SYMBOL_GPL(kpool_memdup);

static char *terminated_copy(struct kpool *pool, const char *s, size_t length, gfp_t gfp,
			     unsigned long caller)
{
	char *copy = kpool_alloc_for(pool, length + 1, gfp, caller);

	if (copy) {
		memcpy(copy, s, length);
		copy[length] = '\0';
	}
	return copy;
}

char *kpool_strdup(struct kpool *pool, const char *s, gfp_t gfp)
{
	return s ? terminated_copy(pool, s, strlen(s), gfp, _RET_IP_) : NULL;
}
EXPORT_SYMBOL_GPL(kpool_strdup);

char *kpool_strndup(struct kpool *pool, const char *s, size_t max, gfp_t gfp)
{
	return s ? terminated_copy(pool, s, strnlen(s, max), gfp, _RET_IP_) : NULL;
}
EXPORT_SYMBOL_GPL(kpool_strndup);

static __printf(4, 0) char *format(struct kpool *pool, gfp_t gfp, unsigned long caller,
				   const char *fmt, va_list args)
{
	va_list again;
	size_t size;
	char *s;

	va_copy(again, args);
	size = (size_t)vsnprintf(NULL, 0, fmt, again) + 1;
	va_end(again);

	s = kpool_alloc_for(pool, size, gfp, caller);
	if (s)
		vsnprintf(s, size, fmt, args);
	return s;
}

char *kpool_vasprintf(struct kpool *pool, gfp_t gfp, const char *fmt, va_list args)
{
	return format(pool, gfp, _RET_IP_, fmt, args);
}
EXPORT_SYMBOL_GPL(kpool_vasprintf);

char *kpool_asprintf(struct kpool *pool, gfp_t gfp, const char *fmt, ...)
{
	va_list args;
	char *s;

	va_start(args, fmt);
	s = format(pool, gfp, _RET_IP_, fmt, args);
	va_end(args);
	return s;
}
EXPORT_SYMBOL_GPL(kpool_asprintf);

void *kpool_memdup_user(struct kpool *pool, const void __user *src, size_t size)
{
	/* A user chose the size, so a failure is no news for the log. */
	const gfp_t gfp = GFP_USER | __GFP_NOWARN;
	void *copy;

	/* Callers of memdup_user() rely on this bound, and often check none of their own. */
	if (size > KMALLOC_MAX_SIZE) {
		kpool_account_fail(&pool->account, size, gfp, _RET_IP_);
		return ERR_PTR(-ENOMEM);
	}
	copy = kpool_alloc_for(pool, size, gfp, _RET_IP_);
	if (!copy)
		return ERR_PTR(-ENOMEM);
	if (copy_from_user(copy, src, size)) {
		kpool_free_slow(copy, _RET_IP_);
		return ERR_PTR(-EFAULT);
	}
	return copy;
}
EXPORT_SYMBOL_GPL(kpool_memdup_user);
