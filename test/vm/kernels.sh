# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# The kernels that the harness knows. Source it after lib.sh.

# describe_kernel NAME: set SERIES, CONFIGS (none for a stock kernel), GUEST_ARCH, LLVM and
# KMAKE.
describe_kernel() {
	GUEST_ARCH=x86_64 LLVM=''
	case ${1,,} in
	stock-5.10 | stock-6.1 | stock-6.12 | generic-6.12) SERIES=${1#*-} CONFIGS=() ;;
	# Debian's headers and gcc 14, with nothing to boot.
	headers-amd64) SERIES=7.3 CONFIGS=() ;;
	headers-riscv64 | headers-s390x | headers-ppc64el) SERIES=6.12 CONFIGS=() ;;
	# Debian's headers of one series, with the version number of the other.
	misnumbered-5.10 | misnumbered-7.3) SERIES=${1#*-} CONFIGS=() ;;
	5.10) SERIES=5.10 CONFIGS=(base pc smp lockdep slub) ;;
	6.1) SERIES=6.1 CONFIGS=(base pc smp lockdep slub) ;;
	6.12) SERIES=6.12 CONFIGS=(base pc smp lockdep debug outside) ;;
	7.3) SERIES=7.3 CONFIGS=(base pc smp speed) ;;
	rt) SERIES=7.3 CONFIGS=(base pc smp lockdep rt outside) ;;
	real-7.3) SERIES=7.3 CONFIGS=(base pc smp lockdep real) ;;
	kcsan) SERIES=6.12 CONFIGS=(base pc smp kcsan) ;;
	up) SERIES=7.3 CONFIGS=(base pc up) ;;
	i386) SERIES=6.12 CONFIGS=(base pc smp i386) GUEST_ARCH=i386 ;;
	arm64) SERIES=6.12 CONFIGS=(base smp arm64) GUEST_ARCH=arm64 ;;
	clang) SERIES=6.12 CONFIGS=(base smp android) GUEST_ARCH=arm64 LLVM=-19 ;;
	kmsan) SERIES=6.12 CONFIGS=(base pc kmsan) LLVM=-19 ;;
	uml-7.3) SERIES=7.3 CONFIGS=(base uml) GUEST_ARCH=um ;;
	uml-smp) SERIES=7.3 CONFIGS=(base uml uml-smp) GUEST_ARCH=um ;;
	*) die "no kernel is named '$1'; there are 5.10 6.1 6.12 7.3 rt kcsan up i386 arm64" \
		"clang kmsan real-7.3 stock-5.10 stock-6.1 stock-6.12 generic-6.12 uml-7.3 uml-smp" \
		"headers-amd64 headers-riscv64 headers-s390x headers-ppc64el" \
		"misnumbered-5.10 misnumbered-7.3" ;;
	esac
	KMAKE=(make -j"$(nproc)" ARCH="$GUEST_ARCH")
	if [[ ${1,,} == @(headers|misnumbered)-* ]]; then
		# Debug information takes time, and BTF a pahole as new as the compiler.
		KMAKE+=(CONFIG_DEBUG_INFO= CONFIG_DEBUG_INFO_BTF_MODULES=)
	elif [ -n "$LLVM" ]; then
		KMAKE+=(LLVM="$LLVM")
	elif [ "$GUEST_ARCH" = arm64 ]; then
		KMAKE+=(CROSS_COMPILE=aarch64-linux-gnu-)
	fi
}
