# SPDX-License-Identifier: GPL-2.0-only
# Read "objdump -r -t" of wrapped modules. Count the calls that allocate, and those that can be failed.
#
# Whether an import allocates is told from its name, and not from kpool's tables. So this counts
# calls that kpool does not know, also those of other modules, and some that only may allocate.

BEGIN {
	allocates = "alloc|dup|create|clone|mkdir|_new$|_new_|^new_|asprintf|get_free_pages|getblk|^skb_cow"
	allocates = allocates "|^iget5?_locked|^d_obtain|^dentry_open|^(seq|single)_open"
	# These have such a word, and take no memory; or, as getblk() is called here, cannot fail.
	others = "memalloc|^vmalloc_to_|is_vmalloc|fallocate|clone_file_range|dedupe|^vfs_(create|mkdir)$"
	others = others "|create_files_as|d_instantiate_new|^bdev_getblk|^create_empty_buffers|^__kpool_"
	others = others "|^(unlock|discard)_new_inode|zero_new_buffers|^security_tun_dev_create"
}

/file format/ { split("", imported) }
/\*UND\*/ { imported[$NF] }
/^RELOCATION RECORDS/ { in_code = /text/ }
in_code && $2 ~ /PLT32/ {
	sub(/[-+]0x.*/, "", $3)
	if ($3 ~ /^__kpool_stub_/)
		failable++
	else if ($3 in imported && $3 ~ allocates && $3 !~ others)
		missed[$3]++
}

END {
	for (name in missed) {
		all += missed[name]
		list = list " " name ":" missed[name]
	}
	all += failable
	printf "%d of %d allocating call sites can be failed (%.1f%%). The others:%s\n",
	       failable, all, 100 * failable / all, list
	print (failable >= 0.9 * all ? "PASS" : "FAIL"), "nine_in_ten_call_sites_can_be_failed"
}
