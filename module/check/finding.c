// SPDX-License-Identifier: GPL-2.0-only
/*
 * Findings: the rows of the file "findings", and the log lines that show them.
 *
 * A finding may come from inside any kfree(), so its row is written into a buffer
 * that was made for the first tracker or sweep. Rows hold text, and so outlast the module
 * that they name. A finding that is met again only adds to its row's figures.
 */
#include <linux/debugfs.h>
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/vmalloc.h>

#include "check/finding.h"
#include "check/hooks.h"

#define KPOOL_FINDINGS_BYTES	SZ_1M
/* Room for three stacks of long names. The end of a longer row is cut off. */
#define KPOOL_ROW_MAX		SZ_4K

/* What makes two findings the same. It has no padding. */
struct kpool_finding_key {
	const char *what, *fmt;
	unsigned long frames[KPOOL_STACK_DEPTH];
	u32 site_id;
	u32 names;			/* a hash of the account's, and of who freed */
};

struct kpool_row {
	struct hlist_node node;
	struct kpool_finding_key key;
	unsigned long count, bytes;
	size_t size;			/* of the whole row, up to the next */
	char text[];			/* the columns before @count, a NUL, and the last four */
};

static DEFINE_MUTEX(file_lock);		/* held to read the rows, or to remove them */
static DEFINE_RAW_SPINLOCK(rows_lock);	/* for the next three, and to change a row */
static void *rows;
static size_t used;
static DEFINE_HASHTABLE(rows_by_key, 9);
static atomic_long_t dropped;		/* findings that had no room, or came in an NMI */
static struct dentry *findings_file;

/* Fill @frames with the present stack, from @caller outwards. */
static void save_frames(unsigned long *frames, unsigned long caller)
{
	unsigned long all[KPOOL_STACK_OWN + KPOOL_STACK_DEPTH];
	unsigned int i, nr = caller ? kpool_stack_save(all, ARRAY_SIZE(all)) : 0;

	frames[0] = caller;
	for (i = 0; i < nr && all[i] != caller; i++)
		;
	memcpy(frames, all + i, min_t(size_t, nr - i, KPOOL_STACK_DEPTH) * sizeof(*all));
}

/* Take the spaces out of the @length characters at @word, and end it with one. Returns its end. */
static char *end_word(char *word, size_t length)
{
	char *from, *to = word;

	for (from = word; from < word + length; from++)
		if (*from != ' ')
			*to++ = *from;
	if (to == word)
		*to++ = '-';
	*to++ = ' ';
	return to;
}

static void write_row(struct kpool_row *row, const struct kpool_finding *finding,
		      struct va_format *detail)
{
	const size_t max = KPOOL_ROW_MAX / 4;
	const struct kpool_site *site = finding->site;
	const unsigned long *frames = row->key.frames;
	char *to = row->text;
	size_t length = 0;
	unsigned int i;

	to += sprintf(to, "%s %s %s", finding->what, finding->account->name,
		      site && site->kind ? site->kind : "-") + 1;
	to = end_word(to, site ? kpool_site_print(to, max, site, ',') : 0);
	to = end_word(to, scnprintf(to, max / 2, "%s", finding->freed_by ?: ""));
	for (i = 0; i < KPOOL_STACK_DEPTH && frames[i]; i++)
		length += scnprintf(to + length, max - length, "%s%pS", i ? "," : "",
				    (void *)frames[i]);
	to = end_word(to, length);
	length = scnprintf(to, max / 2, "%pV", detail);
	strreplace(to, '\n', ' ');
	row->size = ALIGN(to + length + 1 - (char *)row, sizeof(long));
}

static struct kpool_row *row_for(const struct kpool_finding_key *key,
				 const struct kpool_finding *finding, struct va_format *detail)
{
	u32 hash = jhash(key, sizeof(*key), 0);
	struct kpool_row *row;

	lockdep_assert_held(&rows_lock);
	hash_for_each_possible(rows_by_key, row, node, hash)
		if (!memcmp(&row->key, key, sizeof(*key)))
			return row;
	if (used > KPOOL_FINDINGS_BYTES - KPOOL_ROW_MAX)
		return NULL;
	row = rows + used;
	*row = (struct kpool_row){ .key = *key };
	hash_add(rows_by_key, &row->node, hash);
	write_row(row, finding, detail);
	/* Pairs with findings_show(). */
	smp_store_release(&used, used + row->size);
	return row;
}

static void add(const struct kpool_finding *finding, struct va_format *detail)
{
	const char *name = finding->account->name, *freed_by = finding->freed_by ?: "";
	struct kpool_finding_key key = {
		.what = finding->what,
		.fmt = detail->fmt,
		.site_id = finding->site ? finding->site->id : 0,
		.names = jhash(name, strlen(name), jhash(freed_by, strlen(freed_by), 0)),
	};
	struct kpool_row *row = NULL;

	if (!READ_ONCE(rows))
		return;
	if (!in_nmi()) {
		save_frames(key.frames, finding->caller);
		scoped_guard(raw_spinlock_irqsave, &rows_lock) {
			row = row_for(&key, finding, detail);
			if (row) {
				WRITE_ONCE(row->count, row->count + finding->count);
				WRITE_ONCE(row->bytes, row->bytes + finding->bytes);
			}
		}
	}
	if (!row)
		atomic_long_inc(&dropped);
}

/* Add a row, and log nothing. */
void kpool_finding_add(const struct kpool_finding *finding, const char *fmt, ...)
{
	struct va_format detail = { .fmt = fmt };
	va_list args;

	va_start(args, fmt);
	detail.va = &args;
	add(finding, &detail);
	va_end(args);
}

/* Count an error, and say whether the log has room for it. */
static bool may_log(struct kpool_account *account)
{
	atomic_long_inc(&account->errors);
	return ___ratelimit(&account->misuse_rate, KBUILD_MODNAME);
}

/* Report a fault of the object of @record. @caller has met it, or is 0 if @freed_by has. */
void kpool_report(const char *what, const struct kpool_record *record, const char *freed_by,
		  unsigned long caller, const char *fmt, ...)
{
	struct kpool_account *account = record->site->tracker->account;
	struct kpool_finding finding = {
		what, account, record->site, freed_by, caller, 1, record->size
	};
	struct va_format cause = { .fmt = fmt };
	char now_in[100] = "";
	va_list args;

	va_start(args, fmt);
	cause.va = &args;
	add(&finding, &cause);
	if (may_log(account)) {
		if (caller)
			snprintf(now_in, sizeof(now_in), ", now in %pS", (void *)caller);
		pr_err("%s: %pV: %zu-byte object %p, allocated by %s%s%s%s\n", account->name,
		       &cause, record->size, record->object, kpool_next_name(record->site->names),
		       freed_by ? ", freed by " : "", freed_by ?: "", now_in);
		dump_stack();
	}
	va_end(args);
}

/* Report a fault for which there is no record. */
void (kpool_misuse)(struct kpool_account *account, const char *fmt, ...)
{
	struct kpool_finding finding = {
		.what = "misuse", .account = account, .caller = _RET_IP_, .count = 1
	};
	struct va_format cause = { .fmt = fmt };
	va_list args;

	va_start(args, fmt);
	cause.va = &args;
	add(&finding, &cause);
	if (may_log(account)) {
		pr_err("%s: %pV\n", account->name, &cause);
		dump_stack();
	}
	va_end(args);
}

static int findings_show(struct seq_file *m, void *unused)
{
	struct kpool_row *row;
	size_t end;

	guard(mutex)(&file_lock);
	/* Pairs with row_for(). */
	end = smp_load_acquire(&used);
	seq_puts(m, "finding name kind count bytes allocated_by freed_by found_in detail\n");
	for (row = rows; (void *)row < rows + end; row = (void *)row + row->size)
		seq_printf(m, "%s %lu %lu %s\n", row->text, READ_ONCE(row->count),
			   READ_ONCE(row->bytes), kpool_next_name(row->text));
	if (atomic_long_read(&dropped))
		seq_printf(m, "incomplete findings - %lu 0 - - - findings had no room in this file\n",
			   atomic_long_read(&dropped));
	return 0;
}

static int findings_open(struct inode *inode, struct file *file)
{
	return single_open(file, findings_show, NULL);
}

static const struct file_operations findings_fops = {
	.owner = THIS_MODULE,
	.open = findings_open,
	.read = seq_read,
	.write = kpool_knob_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static int findings_set(struct kpool_knob *knob, char *text)
{
	if (strcmp(text, "0"))
		return -EINVAL;
	guard(mutex)(&file_lock);
	scoped_guard(raw_spinlock_irqsave, &rows_lock) {
		used = 0;
		hash_init(rows_by_key);
	}
	atomic_long_set(&dropped, 0);
	return 0;
}

/* Make the rows' buffer, unless it exists. Calls are serialised by kpool_probes_get(). */
int kpool_findings_start(void)
{
	void *buffer = rows ?: vmalloc(KPOOL_FINDINGS_BYTES);

	guard(mutex)(&file_lock);
	scoped_guard(raw_spinlock_irqsave, &rows_lock)
		WRITE_ONCE(rows, buffer);
	return buffer ? 0 : -ENOMEM;
}

void kpool_findings_init(void)
{
	static struct kpool_knob knob = { "findings", "0, which empties it", findings_set };

	findings_file = debugfs_create_file("findings", 0600, kpool_debugfs_root, &knob,
					    &findings_fops);
}

void kpool_findings_exit(void)
{
	debugfs_remove(findings_file);
	vfree(rows);
	rows = NULL;
}
