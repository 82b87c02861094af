# SPDX-License-Identifier: GPL-2.0-only
# After figures.awk: print each column's grid as a Markdown table of "kpool / kmalloc (ratio)", with
# the geometric mean and the worst of the ratios. Under init_on_alloc, a third figure is for
# memset() alone. If "data" names a file, write to it for
# grid.gnuplot a line "PANEL X Y SIZE LIVE RATIO COLUMN MEAN WORST" for each cell.

function print_grid(c,    x, y, row, line, rule, ratio, logs, worst, worst_at, cell, n, losses,
		    clearing) {
	line = sprintf("| %7s |", "bytes")
	rule = "|--:|"
	for (y = 1; y <= nr_lives; y++) {
		line = line sprintf(" %26s |", lives[y] " live")
		rule = rule "--:|"
	}
	print "\n" columns[c] "\n\n" line "\n" rule
	for (x = 1; x <= nr_sizes; x++) {
		line = sprintf("| %7d |", sizes[x])
		for (y = 1; y <= nr_lives; y++) {
			row = "grid_" sizes[x] "x" lives[y] " KPOOL"
			if (ratios(row, columns[c]) == "") {
				line = line sprintf(" %26s |", "")
				continue
			}
			clearing = values("grid_" sizes[x] "x" lives[y] " MEMSET", columns[c])
			ratio = median(ratios(row, columns[c]), 6) + 0
			line = line sprintf(" %26s |", sprintf("%s / %s%s (%.2f)",
				median(values(row, columns[c]), 0),
				median(values(rival(row), columns[c]), 0),
				clearing == "" ? "" : " / " median(clearing, 0), ratio))
			cell[++n] = c " " x " " y " " sizes[x] " " lives[y] " " ratio
			logs += log(ratio)
			losses += ratio < 1
			if (n == 1 || ratio < worst) {
				worst = ratio
				worst_at = sizes[x] " bytes by " lives[y]
			}
		}
		print line
	}
	if (!n)
		return
	printf "\nGeometric mean %.2f; worst %.2f, at %s; kpool is slower in %d of %d cells.\n",
	       exp(logs / n), worst, worst_at, losses, n
	for (x = 1; data != "" && x <= n; x++)
		print cell[x], columns[c], exp(logs / n), worst >data
}

$1 ~ /^grid_/ {
	split($1, part, /[_x]/)
	if (!seen["size", part[2]]++)
		sizes[++nr_sizes] = part[2]
	if (!seen["live", part[3]]++)
		lives[++nr_lives] = part[3]
}

END {
	for (c = 1; nr_sizes && c <= nr_columns; c++)
		print_grid(c)
}
