#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What kpool-sweep learns from the modules' files in its directory DIR. Both commands read frames,
# one a line, as "function+offset/size[module]"; one that is no return address begins with "=".
#
#   sweep-source.sh lines DIR             print each frame that has a line, a tab, and "file:line"
#   sweep-source.sh sites DIR MODULE...   print the allocating call sites that are not among them

# awk's programs are in single quotes.
# shellcheck disable=SC2016
set -euo pipefail
export LC_ALL=C

here=$(dirname "$0") dir=$2
objdump=${CROSS_COMPILE-}objdump addr2line=${CROSS_COMPILE-}addr2line
table=$here/imports.h
[ -e "$table" ] || table=$here/../install/imports.h

HEX='function hex(text,    i, value) {
	sub(/^0x/, "", text)
	for (i = 1; i <= length(text); i++)
		value = value * 16 + index("123456789abcdef", substr(text, i, 1))
	return value
}'

# locate FILE MODULE: print "SECTION ADDRESS FRAME" for each of its frames in $dir/asked.
locate() {
	"$objdump" -t "$1" | awk -v tag="[$2]" "$HEX"'
		FILENAME == "-" && split($0, half, "\t") == 2 {
			n = ++count[$NF]
			section[$NF, n] = word[split(half[1], word, " ")]
			start[$NF, n] = hex($1)
			split(half[2], word, " ")
			size[$NF, n] = hex(word[1])
		}
		FILENAME != "-" && index($0, tag) && split($0, part, "[+/[]") == 4 {
			name = part[1]
			sub(/^=/, "", name)
			# Of static functions with one name, take the largest that fits.
			best = 1
			for (n = 2; n <= count[name]; n++)
				if (size[name, n] <= hex(part[3]) &&
				    (size[name, n] > size[name, best] || size[name, best] > hex(part[3])))
					best = n
			if (count[name]) print section[name, best], start[name, best] + hex(part[2]), $0
		}' - "$dir/asked"
}

# An address may be in inlined functions, some from the kernel's headers. Of the lines that are the
# module's own, take the innermost and the outermost.
lines_in_section() {
	awk -v section="$2" '$1 == section { printf "%x\n", $2 - ($3 !~ /^=/) }' "$dir/located" |
		"$addr2line" -ai -e "$1" -j "$2" | awk -v section="$2" '
		FILENAME != "-" { if ($1 == section) frame[++frames] = $3; next }
		/^0x[0-9a-f]+$/ { n++; next }
		{ sub(/ \(discriminator [0-9]+\)$/, "") }
		!/:[1-9][0-9]*$/ || /(^|\/)include\/[^\/]+\/.*\.h:/ { next }
		{
			while (sub(/\/\.\//, "/")) ;
			if (index($0, ENVIRON["PWD"] "/") == 1)
				$0 = substr($0, length(ENVIRON["PWD"]) + 2)
			else
				sub(/.*\//, "")
			gsub(/[\001-\037]/, " ")
			if (n in inner) outer[n] = ", " $0; else inner[n] = $0
		}
		END { for (n in inner) print frame[n] "\t" inner[n] outer[n] }' "$dir/located" -
}

lines() {
	local file name section

	for file in "$dir"/*.original; do
		name=${file##*/}
		locate "$file" "${name%.*}" >"$dir/located"
		cut -d' ' -f1 "$dir/located" | sort -u | while read -r section; do
			lines_in_section "$file" "$section"
		done
	done
}

# calls MODULE: print "STATE FRAME FUNCTION" for each relocation to a wrapper that allocates.
# A call returns to the end of its relocation. A jump leaves no frame, so its state is unknown.
calls() {
	locate "$dir/$1.ko" "$1" >"$dir/located"
	"$objdump" -dr --no-show-raw-insn "$dir/$1.ko" | awk -v module="$1" "$HEX"'
		FILENAME ~ /imports.h$/ {
			if (split($0, row, "[(, ]+") > 2 && row[3] ~ /^(FREE|ASK)$/) frees[row[2]]
			next
		}
		FILENAME != "-" { reached[$1, $2]; next }
		/^Disassembly of section/ { section = substr($4, 1, length($4) - 1) }
		/^[0-9a-f]+ <.*>:$/ { start = hex($1); name = substr($2, 2, length($2) - 3) }
		$2 !~ /^R_/ { is_call = $0 ~ /[ \t](call[lq]?|bl|brasl)[ \t]/; next }
		sub(/^__kpool_(stub|watch)_/, "", $3) && name !~ /^__kpool_stub_/ {
			sub(/(_noprof)?([-+].*)?$/, "", $3)
			if ($3 in frees) next
			at = hex(substr($1, 1, length($1) - 1)) + 4
			printf "%s %s+0x%x/0xffffff[%s] %s\n", !is_call ? "unknown" : \
			       (section, at) in reached ? "reached" : "never", name, at - start, module, $3
		}' "$table" "$dir/located" -
}

sites() {
	local module

	for module; do calls "$module"; done >"$dir/calls"
	awk '$1 == "never" { print $2 }' "$dir/calls" >"$dir/asked"
	lines | awk '
		FILENAME == "-" { line[$1] = " (" substr($0, length($1) + 2) ")"; next }
		{ count[$1]++; all++ }
		$1 == "never" {
			if (count[$1] == 1) print "Allocating call sites that were never reached:"
			frame = $2
			sub(/\/.*/, "", frame)
			print "    " frame line[$2] ": " $3
		}
		END {
			printf "Call sites: %d of %d reached", count["reached"], all
			if (count["unknown"])
				printf "; %d are tail calls, which cannot be told", count["unknown"]
			print ""
		}' - "$dir/calls"
}

sort -u >"$dir/asked"
"$1" "${@:3}"
