# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The guest's side of "make demo".

# shellcheck source=test/vm/guest/lib.sh
. /lib.sh

heading() { printf '\n== %s\n' "$*"; }

show() {
	for file; do
		printf '\n$ cat %s\n' "$KPOOL/$file"
		cat "$KPOOL/$file"
	done
}

insmod /kpool.ko
insmod /wordcount.ko
heading "kpool $(cat /sys/module/kpool/version) and wordcount are loaded in Linux $(uname -r)"

name='your file'
if [ ! -e /input ]; then
	name=/proc/kallsyms
	cat $name >/input
fi
heading "Writing $name, $(wc -c </input) bytes, to /dev/wordcount, which splits at ASCII spaces"
cat /input >/dev/wordcount ||
	fail "wordcount refused a write: the words do not fit in the guest's memory"
cat /dev/wordcount >/tmp/counts
awk '{ all += $1 } END { printf "%d words, %d of them different\n", all, NR }' /tmp/counts
awk '$1 > 1' /tmp/counts | sort -rn | head -n 5 | awk '{ printf "%8d %s\n", $1, $2 }'

heading "Checking that against tr and awk"
tr '\000-\040' '\n' </input | awk '
	FILENAME == "/tmp/counts" { left[$2] += $1; next }
	NF { left[$1]-- }
	END { for (word in left) if (left[word]) exit 1 }' /tmp/counts - || fail "the counts differ"
echo "Every count agrees."

heading "The pool while it is full"
show summary pools/wordcount/stats pools/wordcount/classes
expect "$(pool_stat wordcount objects)" = "$(wc -l </tmp/counts)"

heading "After wordcount lets go of its words"
put 1 /sys/class/misc/wordcount/clear
show summary pools/wordcount/classes

heading "After a write of 1 to pools/wordcount/shrink"
put 1 $KPOOL/pools/wordcount/shrink
show summary
expect "$(pool_stat wordcount bytes_held)" = 0

rmmod wordcount

add=/sys/module/leaky/parameters/add
heading "leaky is a plain module, built with KPOOL_WATCH := y. Adding ada, bob, and ada again"
insmod /leaky.ko
put ada $add
put bob $add
refused put ada $add
show pools/leaky/calls

heading "Unloading it shows what the refusal leaked"
# The console would mix the kernel's lines with these.
dmesg -n 1
rmmod leaky
dmesg | sed -n 's/.*\(kpool: leaky: \)/\1/p'
logged 'leaked 5 bytes in 1 objects, allocated by new_account'
dmesg -n 7

rmmod kpool
