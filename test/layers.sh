#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# layers.sh BUILD: print each include or call that goes up a layer, and each cycle of includes.
# BUILD is a copy of the tree in which kpool.ko has been built; calls are read from its objects.

set -euo pipefail
cd "$1"

# Lowest first. The headers at the top of module/ are below them all, and main.c and embed.c above.
layers='install core block cache reclaim pool arena serve check tools'
# The allocator may call what this header declares, although check/ defines it.
hooks=module/check/hooks.h

# Print "FILE HEADER" for each include of one of kpool's own headers.
includes() {
	grep -rE --include='*.[ch]' '^#include ("|<kpool)' include module |
		sed -E 's,:#include "(.*)", module/\1,; s,:#include <(.*)>, include/\1,'
}

# Print "FILE DEFINING_FILE SYMBOL" for each use of a symbol that another file of kpool.ko defines.
uses() {
	find module -name '*.c' ! -path 'module/tools/*' | sed 's/c$/o/' | xargs nm -A -g | sed 's/\.o:[0-9a-f]*/.c /' |
		awk '$2 == "U" { used[$1 " " $3] } $2 != "U" { home[$3] = $1 }
		     END { for (use in used) if (split(use, u) && u[2] in home) print u[1], home[u[2]], u[2] }'
}

{ includes && uses; } | awk -v layers="$layers" -v header=$hooks \
	-v hooks="$(grep -o 'kpool_[a-z_]*(' $hooks)" '
	function layer(path,    part) {
		if (path ~ /^include/)
			return -1
		if (path == "module/install/embed.c")
			return count + 1
		return split(path, part, "/") > 2 ? rank[part[2]] : path ~ /\.h$/ ? 0 : count + 1
	}
	BEGIN { count = split(layers, name); for (i = 1; i <= count; i++) rank[name[i]] = i }
	layer($1) == "" { print $1 " is in no layer" }
	layer($2) > layer($1) && $2 != header && !(NF == 3 && index(hooks, $3 "(")) {
		print $1 " goes up a layer, to " $2 (NF == 3 ? " for " $3 : "")
	}'

# tsort names the files of a cycle, and fails.
includes | tsort >/dev/null
