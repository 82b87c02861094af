#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# precompile.sh DIR COMPILER [ARG...]: compile as kbuild asks, but with the kernel's largest headers
# precompiled, since parsing them is most of the work. DIR keeps one copy for each set of flags.
#
# That hides a missing #include. sparse does not go through here and finds it, as the matrix does.

set -eu
dir=$1
shift
source=${*: -1}

# pr_fmt() has to be defined ahead of those headers, and a module's imports renamed.
if [[ $source != *.c || $* != *' -c '* || $* == *-D__KPOOL_MODE=* ]] ||
	grep -q 'define pr_fmt' "$source"; then
	exec "$@"
fi

# gcc refuses precompiled headers if a macro on the command line differs, so names come after them.
command=() shared=() names='' previous=''
for arg in "${@:2}"; do
	case $previous:$arg in
	*:-DKBUILD_*NAME=* | *:-D__KBUILD_MODNAME=*)
		arg=${arg#-D}
		names+="#define ${arg/=/ }"$'\n'
		continue
		;;
	*:-include | -include:* | *:-[co] | -o:* | *:-Wp,-M* | *:"$source" | *:-I"${dir%/*}"*) ;;
	*) shared+=("$arg") ;;
	esac
	command+=("$arg") previous=$arg
done

headers=$dir/$(cksum <<<"${shared[*]}" | tr ' ' -).h
mkdir -p "$dir"
{
	flock 9
	if [ ! -e "$headers.gch" ]; then
		{
			echo '#define KBUILD_MODNAME "precompiled"'
			printf '#include <linux/%s.h>\n' kconfig compiler_types module mm slab vmalloc
			echo '#undef KBUILD_MODNAME'
		} >"$headers"
		"$1" "${shared[@]}" -x c-header -o "$headers.new" "$headers"
		mv "$headers.new" "$headers.gch"
	fi
} 9>"$headers.lock"

named=$dir/${source//\//-}.h
echo "$names" >"$named"
exec "$1" -include "$headers" -include "$named" "${command[@]}"
