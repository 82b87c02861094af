// SPDX-License-Identifier: GPL-2.0-only
/*
 * Size classes.
 *
 * A block starts on a page, and a size that is not a class is rounded up to a
 * multiple of a greater power of two than any that divides it. So an object is
 * aligned to each power of two, up to a page, that divides its size.
 */
#include "cache/class.h"

/* Not __ro_after_init, since a module that embeds kpool may start it after its init function. */
unsigned int kpool_class_sizes[KPOOL_NR_CLASSES] __read_mostly;
u16 __kpool_class_offsets[KPOOL_MAX_SMALL / 8] __read_mostly;
EXPORT_SYMBOL_GPL(__kpool_class_offsets);

void kpool_class_init(void)
{
	unsigned int class, size = 0;

	for (class = 0; class < KPOOL_NR_CLASSES; class++) {
		unsigned int step = size < 256 ? 8 : rounddown_pow_of_two(size) / 4;

		memset16(&__kpool_class_offsets[size / 8], class * sizeof(struct __kpool_pcp),
			 step / 8);
		size += step;
		kpool_class_sizes[class] = size;
	}
}

/* Out of line, so that clearing a shorter object does not pay for finding the class's size. */
void *kpool_clear_long(void *p, size_t size)
{
	return memset(p, 0, kpool_class_size(size));
}
