#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Unpack Debian packages into the cache, installing nothing, and print where they are.
#
#   fetch.sh source 5.10|6.1|6.12|7.3    a kernel's source tree (KERNEL_SRC names your own)
#   fetch.sh lazy_ipi 7.3                the same, edited for User-Mode Linux with several CPUs
#   fetch.sh stock 5.10|6.1|6.12         Debian's cloud kernel: image and build/
#   fetch.sh generic 6.12                the same of its ordinary kernel, which has 9p and more modules
#   fetch.sh virtme ng                   Debian 13's virtme-ng, with virtme-run in bin/
#   fetch.sh dkms NAME                   Debian 13's NAME-dkms, with the module's sources in source/
#   fetch.sh tools PACKAGE               Debian 13's programs of that package, in root/usr
#   fetch.sh headers ARCH                build/ of Debian 13's kernel, which uses gcc 14
#   fetch.sh gcc 14                      Debian 13's compilers for those, in root/usr/bin
#   fetch.sh misnumbered 5.10|7.3        build/ of that series, which claims to be the other
#   fetch.sh qemu arm                    Debian 13's emulator, in root/usr/bin
#   fetch.sh busybox ARCH                a static busybox for a Debian architecture
#   fetch.sh sources                     the apt sources that these come from

# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2016
mirror() { apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n '1s,/$,,p'; }

sources() {
	local main security key=/usr/share/keyrings/debian-archive-keyring.gpg

	command -v apt-get >/dev/null ||
		die "Debian's kernels are fetched with apt; set KERNEL_SRC to a kernel source tree"
	need debian-archive-keyring
	main=${DEBIAN_MIRROR:-$(mirror Debian)}
	[ -n "$main" ] || die "apt knows no Debian mirror: run 'apt-get update', or set" \
		"DEBIAN_MIRROR to a mirror's URL, or KERNEL_SRC to a kernel source tree"
	security=$(mirror Debian-Security)
	echo "deb [signed-by=$key] $main bookworm main"
	echo "deb [signed-by=$key] ${security:-${main%/}-security} bookworm-security main"
}

# Point apt at package lists of our own, in ./apt, for architecture $1 and perhaps suite $2.
private_apt() {
	unset APT_CONFIG
	mkdir -p apt/lists/partial
	sources >apt/sources.list
	[ -z "${2-}" ] || sed -i "1{s/ bookworm / $2 /;q}" apt/sources.list
	cat >apt/apt.conf <<-END
		Dir::Etc::SourceList "$PWD/apt/sources.list";
		Dir::Etc::SourceParts "/dev/null";
		Dir::State::Lists "$PWD/apt/lists";
		Dir::State::Status "/dev/null";
		Dir::Cache "$PWD/apt";
		APT::Architecture "$1";
		APT::Architectures { "$1"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
	END
	export APT_CONFIG=$PWD/apt/apt.conf
	apt-get -qq update --error-on=any
}

# The packages matching $2 that package $1 depends on.
depends() { apt-cache depends "$1" | awk -v re="$2" '$1 ~ /Depends/ && $2 ~ re { print $2 }'; }

unpack() {
	local deb

	say "Downloading $*"
	apt-get -qq download "$@"
	for deb in *.deb; do
		dpkg -x "$deb" root
	done
	rm -r ./*.deb apt
}

get_source() {
	local package=linux-source-$1

	need xz-utils:xz
	if [ "$1" = 5.10 ]; then
		private_apt amd64 bullseye
	elif [ "$1" = 7.3 ]; then
		# Old versions leave the backports archive, so follow its metapackage.
		private_apt amd64 trixie-backports
		package=$(depends linux-source ^linux-source-)
	else
		private_apt amd64
	fi
	unpack "$package"
	say "Unpacking $package"
	tar -x --strip-components=1 -I 'xz -T0' -f root/usr/src/linux-source-*.tar.xz
	rm -r root
}

# With several CPUs, User-Mode Linux calls the host each time that it masks or unmasks interrupts,
# which hides what a lock costs. In this copy an IPI is blocked only once one arrives too early.
get_lazy_ipi() {
	local file=arch/um/os-Linux/smp.c

	# The copy is of hard links, which sed replaces.
	cp -al "$("$VM/fetch.sh" source "$1")"/. .
	rm -f .complete
	sed -i -e '/^void os_local_ipi_enable/i static __thread volatile int unblocked;' \
		-e 's/__local_ipi_set(1);/if (!unblocked) { unblocked = 1; & }/' \
		-e '/__local_ipi_set(0);/d' \
		-e '/^\tsignals_enabled = 0;/i unblocked = 0; if (!signals_enabled) {\
			sigaddset(&((ucontext_t *)uc)->uc_sigmask, sig);\
			pthread_sigqueue(pthread_self(), sig, si->si_value);\
			errno = save_errno; return; }' $file
	[ "$(grep -c unblocked $file)" = 3 ] || die "$file has changed, and the edit does not apply"
}

# get_stock SERIES [FLAVOUR]
get_stock() {
	local meta=linux-headers-$1-${2:-cloud-amd64} headers parts suite=''

	[ "$1" = 6.12 ] || meta=linux-headers-cloud-amd64
	[ "$1" != 5.10 ] || suite=bullseye
	private_apt amd64 $suite
	headers=$(depends "$meta" ^linux-headers-)
	mapfile -t parts < <(depends "$headers" '^linux-(kbuild|headers)-')
	unpack "$headers" "${parts[@]}" "${headers/headers/image}"
	sed -i "s, /usr/src/, $PWD/root/usr/src/," "root/usr/src/$headers/Makefile"
	sed -i 's/gcc-10$/gcc-12/' "root/usr/src/$headers/.kernelvariables"
	ln -s "root/usr/src/$headers" build
	ln -s root/boot/vmlinuz-* image
}

get_generic() {
	need kmod
	get_stock "$1" amd64
	/sbin/depmod -b root "$(basename root/lib/modules/*)"
}

# It is plain Python, and runs on Debian 12 too.
get_virtme() {
	private_apt amd64 trixie
	unpack virtme-ng
	mkdir bin
	printf '#!/bin/sh\nPYTHONPATH="%s" exec /usr/bin/python3 "%s" "$@"\n' \
		"$PWD/root/usr/lib/python3/dist-packages" "$PWD/root/usr/bin/virtme-run" >bin/virtme-run
	chmod +x bin/virtme-run
}

get_dkms() {
	private_apt amd64 trixie
	apt-cache show "$1-dkms" | sed -n 's/^Version: //p' >version
	unpack "$1-dkms"
	ln -s root/usr/src/* source
}

# Have the programs in directories $2... run on the newer C library that is unpacked in $1.
use_libraries() {
	local lib=$1/root/usr/lib/x86_64-linux-gnu file

	find "${@:2}" -type f -executable ! -name '*.so*' ! -name '*.elf' | while read -r file; do
		cmp -sn 4 "$file" /bin/sh || continue
		mv "$file" "$file.elf"
		printf '#!/bin/sh\nexec "%s" --library-path "%s" --argv0 "%s" "%s" "$@"\n' \
			"$lib/ld-linux-x86-64.so.2" "$lib" "$file" "$file.elf" >"$file"
		chmod +x "$file"
	done
}

get_gcc() {
	local packages

	private_apt amd64 trixie
	# The last two are for kbuild's tools.
	mapfile -t packages < <(apt-get -s install --no-install-recommends \
		"gcc-$1"-{x86-64,riscv64,s390x,powerpc64le}-linux-gnu libelf1t64 libdw1t64 |
		awk '$1 == "Inst" && $2 !~ /san[0-9]|^libc6-.*cross/ { print $2 }')
	unpack "${packages[@]}"
	use_libraries "$PWD" "$PWD"/root/usr/{bin,libexec}
}

get_qemu() {
	local packages

	private_apt amd64 trixie
	mapfile -t packages < <(apt-get -s install --no-install-recommends "qemu-system-$1" |
		awk -v qemu="qemu-system-$1" '$1 == "Inst" && ($2 ~ /^z?lib/ || $2 == qemu) { print $2 }')
	unpack "${packages[@]}"
	use_libraries "$PWD" "$PWD"/root/usr/bin
}

get_tools() {
	local packages

	private_apt amd64 trixie
	mapfile -t packages < <(apt-get -s install --no-install-recommends "$1" |
		awk '$1 == "Inst" && $2 ~ /^lib/ { print $2 }')
	unpack "$1" "${packages[@]}"
	use_libraries "$PWD" "$PWD"/root/usr/*bin
}

get_headers() {
	local gcc headers suite=trixie

	# Only a kernel as new as the backported one gives x86's per-CPU pointers an address space.
	[ "$1" != amd64 ] || suite=trixie-backports
	gcc=$("$VM/fetch.sh" gcc 14)
	private_apt "$1" $suite
	if [ "$1" = amd64 ]; then
		headers=$(depends linux-headers-amd64 ^linux-headers-)
	else
		# A mirror may list a port's newest update before it has the file, so take the oldest.
		headers=$(apt-cache pkgnames linux-headers-6. | sort -V |
			grep "deb13-${1/ppc64el/powerpc64le}$" | sed -n 1p)
	fi
	unpack "$headers" "$(depends "$headers" ^linux-headers-)"
	ln -s "root/usr/src/$headers" build
	private_apt amd64 $suite
	unpack "$(basename "$(dirname "$(readlink build/scripts)")")"
	use_libraries "$gcc" "$PWD"/root/usr/lib/linux-kbuild-*
	sed -i "s,\([ =]\)/usr/src/,\1$PWD/root/usr/src/," build/Makefile
	sed -i "s,CROSS_COMPILE = ,&$gcc/root/usr/bin/," build/.kernelvariables
}

get_misnumbered() {
	local real major minor

	case $1 in
	5.10) real=$("$VM/fetch.sh" stock 5.10) major=7 minor=3 ;;
	7.3) real=$("$VM/fetch.sh" headers amd64) major=5 minor=10 ;;
	*) die "only 5.10 and 7.3 can be misnumbered, not '$1'" ;;
	esac
	# The copy is of hard links, which sed replaces.
	cp -al "$real"/{root,build} .
	sed -i "s,$real/,$PWD/," build/Makefile
	sed -i -E "s/^VERSION = .*/VERSION = $major/; s/^PATCHLEVEL = .*/PATCHLEVEL = $minor/" \
		root/usr/src/*-common/Makefile
	sed -i -E "s/(_CODE) .*/\1 $((major << 16 | minor << 8))/; s/(_MAJOR) .*/\1 $major/
		s/(_PATCHLEVEL) .*/\1 $minor/" build/include/generated/uapi/linux/version.h
	sed -i "s/\b$1\./$major.$minor./" \
		build/{.kernelvariables,include/config/kernel.release,include/generated/utsrelease.h}
}

get_busybox() {
	private_apt "$1"
	unpack busybox-static
	find root -type f -path '*/bin/busybox' -exec mv {} . \;
	rm -r root
}

case ${1-} in
sources)
	sources
	;;
source | lazy_ipi | stock | generic | virtme | dkms | tools | headers | gcc | qemu | misnumbered | \
	busybox)
	if [ "$1" = source ] && [ -n "${KERNEL_SRC-}" ]; then
		[ -e "$KERNEL_SRC/Kconfig" ] || die "KERNEL_SRC=$KERNEL_SRC is not a kernel source tree"
		realpath "$KERNEL_SRC"
		exit
	fi
	cached "$CACHE/$1-$2" "get_$1" "$2"
	echo "$CACHE/$1-$2"
	;;
*)
	die "usage: fetch.sh KIND WHICH, or fetch.sh sources; its first lines list the kinds"
	;;
esac
