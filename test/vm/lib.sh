# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# Paths and helpers that every harness script shares. Source it.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
VM=$TOP/test/vm
OUT=$(realpath -m "${KPOOL_OUT:-$TOP/.build}")
CACHE=${KPOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kpool}

# The harness runs kbuild itself, so an outer make's variables must not reach it.
unset MAKEFLAGS MFLAGS MAKELEVEL

say() { printf '%s\n' "$*" >&2; }

die() {
	say "error: $*"
	exit 1
}

# verdict NAME COMMAND...: print PASS or FAIL for COMMAND. A failure sets $status.
verdict() {
	if "${@:2}"; then
		echo "PASS $1"
	else
		echo "FAIL $1"
		status=1
	fi
}

# steps_of SET...: print the commands of each set in steps.txt.
steps_of() {
	local set

	for set; do
		awk -v set="$set" '$1 "" == set { sub(/^[^\t ]+[\t ]+/, ""); print; found = 1 }
			END { exit !found }' "$TOP/test/steps.txt" ||
			die "test/steps.txt has no set '$set'"
	done
}

# need PACKAGE[:PROGRAM]...: install what is missing, or name it where there is no apt.
need() {
	local spec missing=() sudo=()

	if [ ! -e /etc/debian_version ]; then
		for spec in "$@"; do
			[[ $spec != *:* ]] || command -v "${spec#*:}" >/dev/null || missing+=("${spec#*:}")
		done
		[ ${#missing[@]} = 0 ] || die "install these programs first: ${missing[*]}"
		return
	fi
	for spec in "${@%%:*}"; do
		[ "$(dpkg-query -Wf '${db:Status-Status}' "$spec" 2>/dev/null)" = installed ] ||
			missing+=("$spec")
	done
	[ ${#missing[@]} != 0 ] || return 0
	say "Installing missing packages: ${missing[*]}"
	[ "$(id -u)" = 0 ] || sudo=(sudo)
	# Steps run side by side, and apt fails where it could wait for its lock.
	flock "$VM" "${sudo[@]}" apt-get -qq update >&2 ||
		say "Some package lists are out of date; going on."
	flock "$VM" "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq install --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# precompile KERNEL_DIR BUILD_DIR: if PRECOMPILE is 1, have KMAKE use precompile.sh, with gcc only.
# It also drops debug information, which no test reads, and W=1's kernel-doc; "make lint" runs that.
precompile() {
	[ "${PRECOMPILE-}" != 1 ] || [ -n "${LLVM-}" ] ||
		KMAKE+=('CONFIG_DEBUG_INFO=' 'CONFIG_DEBUG_INFO_BTF_MODULES=' 'cmd_checkdoc='
			--eval="%.o: private CC := $2/test/vm/precompile.sh $2/headers-${1##*/} \$(CC)")
}

# Have "kpool-sweep --vm" find what it needs, and emulate its guest, as every other test does.
use_virtme() {
	need qemu-system-x86:qemu-system-x86_64 python3:python3 file:file kmod iproute2 procps:pgrep
	PATH=$("$VM/fetch.sh" virtme ng)/bin:$("$VM/fetch.sh" busybox amd64):$PATH
	export KPOOL_VIRTME_OPTIONS=--disable-kvm
}

# cached DIR COMMAND...: have COMMAND fill DIR, once. A run that did not finish is redone.
cached() {
	local dir=$1

	shift
	[ ! -e "$dir/.complete" ] || return 0
	mkdir -p "$(dirname "$dir")"
	(
		flock 9
		[ ! -e "$dir/.complete" ] || exit 0
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir"
		"$@" >&2
		touch .complete
	) 9>"$dir.lock"
}
