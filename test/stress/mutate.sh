#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# mutate.sh [KERNEL]: plant races in a copy of the tree, and show that the stress catches each.
# The default kernel is stock-6.12, which has no lock checker to do the stress's work for it.

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

kernel=${1:-stock-6.12} copy=$OUT/mutant script=run.sh status=0
need rsync:rsync perl:perl

stress() { KPOOL_OUT=$copy/out "$copy/tree/test/stress/$script" "$kernel" --timeout 240 "$@"; }

restore() {
	mkdir -p "$copy/tree"
	rsync -rlpc --delete "$TOP"/{.gitignore,Kbuild,include,module,docs,test} "$copy/tree"
}

# mutant NAME FILE EDIT [BOOT OPTION...]: EDIT is a Perl substitution on the whole of FILE.
mutant() {
	local log=$copy/out/logs/$1.log sign

	restore
	perl -0pi -e "$3 or die" "$copy/tree/$2" 2>/dev/null ||
		die "the edit for $1 no longer applies to $2; bring it up to date in $0"
	rm -f "$log"
	# A mutant that does not build or boot has not been caught.
	if ! stress "${@:4}" --name "$1" >"$copy/$1.txt" 2>&1 &&
		sign=$(grep -aE -m1 'broken: |kpool: .*(corrupt|double free)|list_.* corruption|BUG|Oops' "$log")
	then
		say "$sign"
		echo "PASS stress_catches_$1"
	else
		say "see $copy/$1.txt"
		echo "FAIL stress_catches_$1"
		status=1
	fi
}

restore
{ stress --icount && stress; } >&2 || die "the stress fails with no race planted"

# shellcheck disable=SC2016 # these are Perl's variables
mutant lock_flag_cleared_one_store_early include/kpool/internal/pcp.h \
	's/(\traw_cpu_dec\(pcp->room\);\n)\t__kpool_pcp_unlock\(pcp\);/
	   barrier(); raw_cpu_write(pcp->locked, 0); barrier(); $1 preempt_enable();/' --icount

# Interrupts stay masked, so only another CPU can get in.
# shellcheck disable=SC2016
mutant dropped_lock module/cache/bin.c \
	's/(void\ kpool_bins_put\(.*?) spin_lock_irqsave\(&bin->lock,\ flags\)
	   (.*?) spin_unlock_irqrestore\(&bin->lock,\ flags\)
	  /$1local_irq_save(flags)$2local_irq_restore(flags)/sx'

script=nolock.sh
restore
stress --icount >&2 || die "$script fails with no race planted"

mutant slot_taken_without_xchg module/pool/stock.c \
	's/object = xchg\(&cpu->slots\[--top\], NULL\);/
	   { top--; object = READ_ONCE(cpu->slots[top]); WRITE_ONCE(cpu->slots[top], NULL); }/g' --icount

# shellcheck disable=SC2016
mutant cursor_moved_without_cmpxchg module/arena/shared.c \
	's/cmpxchg\(cursor, old, (old - more - 1)\) != old/
	   ({ WRITE_ONCE(*cursor, $1); false; })/' --icount
exit $status
