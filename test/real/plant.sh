#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# plant.sh MODULE: plant two leaks in the copy of its sources in this directory, one in its init
# function and one on another error path. Neither leaks unless an allocation fails.

# The substitutions are Perl's.
# shellcheck disable=SC2016
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

# plant FILE SUBSTITUTION
plant() {
	perl -0777 -pi -e "$2 or \$missed = 1; END { \$? = 1 if \$missed }" "$1" ||
		die "this no longer applies to $1: $2"
}

# plant_in_init FILE FUNCTION: for one that allocates nothing, and so has no such path to spoil.
plant_in_init() {
	plant "$1" 's/__init '"$2"'\(void\)\n\{\n\tint err;\n\K/
	void *first = kmalloc(24, GFP_KERNEL);
	void *second = kmalloc(40, GFP_KERNEL);

	if (!second)
		return -ENOMEM;
	kfree(first);
	kfree(second);
/'
}

case $1 in
overlay)
	plant_in_init super.c ovl_init
	plant readdir.c 's/= ovl_dir_read_merged\(dentry, &cache[^}]*\K\t\tkfree\(cache\);\n//'
	;;
bridge)
	plant_in_init br.c br_init
	plant br_if.c 's/\tp = kzalloc.*\n.*\n.*ENOMEM.*\n/\tvoid *scratch = kmalloc(72, GFP_KERNEL);
$&\tkfree(scratch);\n/'
	;;
dm-snapshot)
	plant dm-snap.c 's/for _dm_origins"\);\n\K\t\tkfree\(_origins\);\n//'
	plant dm-snap.c 's/\nbad_features:\n\K\tkfree\(s\);\n//'
	;;
esac
