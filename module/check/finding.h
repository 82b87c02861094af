/* SPDX-License-Identifier: GPL-2.0-only */
/* Findings: the rows of the file "findings". docs/debugfs.md has their format. */
#ifndef KPOOL_CHECK_FINDING_H
#define KPOOL_CHECK_FINDING_H

#include "block/sanitize.h"
#include "check/record.h"

struct kpool_finding {
	const char *what;		/* a constant word, such as "double-free" */
	struct kpool_account *account;
	const struct kpool_site *site;	/* who allocated, or NULL */
	const char *freed_by;		/* or NULL */
	unsigned long caller;		/* who has met it, on the present stack; or 0 */
	unsigned long count, bytes;
};

int kpool_findings_start(void);
void kpool_findings_init(void);
void kpool_findings_exit(void);

/* These may be called wherever printk() may, but not under a record's lock. */
__printf(2, 3) __cold void kpool_finding_add(const struct kpool_finding *finding,
					     const char *fmt, ...);
__printf(5, 6) __cold void kpool_report(const char *what, const struct kpool_record *record,
					const char *freed_by, unsigned long caller,
					const char *fmt, ...);

/* The first byte from @from up to @to that is not @byte, or NULL. */
static inline void *kpool_find_damage(void *from, void *to, u8 byte)
{
	void *found;

	kpool_mark_init(from, to - from);
	kasan_disable_current();
	found = memchr_inv(from, byte, to - from);
	kasan_enable_current();
	return found;
}

#endif /* KPOOL_CHECK_FINDING_H */
