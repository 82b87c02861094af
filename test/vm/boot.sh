#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# boot.sh [OPTION...] KERNEL SCRIPT [FILE...]: run SCRIPT in a guest, with the FILEs at its root,
# and fail on a failed script, a splat, a leak or a hang. Prints the path of the console's log.
#
#   --name NAME      the log is logs/NAME.log in the build directory (default: KERNEL-SCRIPT)
#   --cpus N         default 2
#   --memory MB      default 1024
#   --timeout S      default 300
#   --append ARGS    kernel arguments; VAR=value reaches SCRIPT's environment
#   --icount         count instructions as nanoseconds, and interrupt between any two
#   --one-core       let the CPUs take turns, which is cheaper on a busy host but hides races
#   --numa           two nodes
#   --memoryless     with --numa, put the last CPU on a third node, which has no memory
#   --mte            give an arm64 guest memory tags
#   --quick          turn kmemleak and its scan off, as QUICK=1 in the environment does
#   --expect REGEX   a splat that the script provokes on purpose
#   --output FILE    receive what the script writes to /dev/ttyS1 (x86)
#   --image FILE     boot this image in place of KERNEL's own
#   --show           print the console as the script runs, and not the log's path
#   --interactive    give the terminal to the guest, and judge nothing

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/vm/kernels.sh
. "$VM/kernels.sh"

name='' cpus=2 memory=1024 timeout=300 expect='' output='' image=''
icount='' one_core='' mte='' numa='' memoryless='' quick=${QUICK-} show='' interactive=''
append='loglevel=5 printk.time=0 printk.devkmsg=on panic=-1 oops=panic mitigations=off'
# Making 512 unused terminals would be a quarter of a debug kernel's boot.
append+=' pty.legacy_count=0'
while [[ ${1-} == --* ]]; do
	case $1 in
	--name | --cpus | --memory | --timeout | --expect | --output | --image)
		declare "${1#--}=$2" && shift
		;;
	--icount | --mte | --numa | --memoryless | --quick | --show | --interactive) declare "${1#--}=1" ;;
	--one-core) one_core=1 ;;
	--append) append+=" $2" && shift ;;
	*) die "boot.sh has no option $1" ;;
	esac
	shift
done
[ $# -ge 2 ] || die "usage: boot.sh [OPTION...] KERNEL SCRIPT [FILE...]"
[ -z "$memoryless" ] || ((numa && cpus >= 3)) || die "--memoryless needs --numa and three CPUs"
[ -z "$quick" ] || append+=' kmemleak=off stack_depot_disable=on'

qemu_command() {
	local node last cpu=max

	if [ "$GUEST_ARCH" = arm64 ]; then
		need qemu-system-arm:qemu-system-aarch64
		guest=(qemu-system-aarch64 -M virt -cpu cortex-a72 -append "console=ttyAMA0 $append")
		if [ -n "$mte" ]; then
			# With Debian 12's QEMU, the kernel gets a tag fault as it boots.
			guest[0]=$("$VM/fetch.sh" qemu arm)/root/usr/bin/qemu-system-aarch64
			guest+=(-M mte=on -cpu 'max,pauth=off,sve=off')
		fi
	else
		need "qemu-system-x86:qemu-system-$GUEST_ARCH"
		# A 32-bit kernel takes QEMU's default for an Athlon that is unfit for SMP, and warns.
		[ "$GUEST_ARCH" != i386 ] || cpu+=,vendor=GenuineIntel
		guest=("qemu-system-$GUEST_ARCH" -cpu "$cpu" -append "console=ttyS0 no_timer_check $append")
	fi
	guest+=(-nodefaults -display none -no-reboot -m "$memory")
	guest+=(-kernel "$image" -initrd "$initrd" -serial "${interactive:+mon:}stdio")
	[ -z "$output" ] || guest+=(-serial "file:$output")
	if [ -n "$icount" ]; then
		guest+=(-accel tcg -icount 'shift=0,sleep=off')
	elif [ -n "$one_core" ]; then
		guest+=(-accel 'tcg,thread=single')
	else
		guest+=(-accel 'tcg,thread=multi')
	fi
	guest+=(-smp "$cpus${numa:+,sockets=$((memoryless ? cpus : 2))}")
	for node in ${numa:+0 1}; do
		guest+=(-object "memory-backend-ram,id=ram$node,size=$((memory / 2))M")
		last=$(((node + 1) * cpus / 2 - 1 - node * memoryless))
		guest+=(-numa "node,memdev=ram$node,cpus=$((node * cpus / 2))-$last")
	done
	[ -z "$memoryless" ] || guest+=(-numa "node,cpus=$((cpus - 1))")
}

# Of the console, show only what lies between init's two marks.
display() {
	if [ -n "$show" ]; then
		sed -un '/guest: started/,/guest: finished/{/guest: \(started\|finished\)/!p}'
	else
		cat >/dev/null
	fi
}

# The log is the verdict, however the emulator ends.
run() {
	timeout --foreground -k 5 "$timeout" "${guest[@]}" </dev/null 2>&1 |
		stdbuf -oL tr -d '\r' | tee "$log" | display || true
}

describe_kernel "$1"
[ -n "$image" ] || image=$("$VM/kernel.sh" "$1")/image
log=$OUT/logs/${name:-$1-$(basename "$2" .sh)}.log
mkdir -p "$OUT/logs"
initrd=$(mktemp)
trap 'rm -f "$initrd"' EXIT
"$VM/pack.sh" "$GUEST_ARCH" "${@:2}" >"$initrd"

if [ "$GUEST_ARCH" = um ]; then
	read -ra guest <<<"$append"
	guest=("$image" "mem=${memory}M" "initrd=$initrd" "uml_dir=$OUT/uml"
		con=null 'con0=null,fd:1' "${guest[@]}")
	[ "$1" != uml-smp ] || guest+=("ncpus=$cpus" seccomp=on)
else
	qemu_command
fi

if [ -n "$interactive" ]; then
	timeout --foreground "$timeout" "${guest[@]}"
	exit
fi
run
# QEMU's parallel CPUs can run a stale translation of code that the kernel is patching.
for _ in 1 2; do
	grep -aqE '^(Oops: )?int3: ' "$log" || break
	mv "$log" "$log.int3"
	say "The emulator tripped on patched code (see $log.int3); booting again."
	run
done
"$VM/judge.sh" "$log" "$expect"
[ -n "$show" ] || echo "$log"
