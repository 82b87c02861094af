#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# check-path.sh PATH ADVICE: fail if PATH has a character that kbuild takes for make's or the
# shell's syntax. Its own errors would name some fragment of the path, and not the cause.

case $1 in
*[[:space:]]*) found='a space' ;;
*) found=$(printf %s "$1" | LC_ALL=C tr -cd ':$%"'\'',()&;*?\\|<>`' | sed 's/\(.\).*/the character \1/') ;;
esac
[ -n "$found" ] || exit 0
printf "error: the kernel's build system cannot use a path with %s in it: %s\n%s\n" \
	"$found" "$1" "$2" >&2
exit 1
