# SPDX-License-Identifier: GPL-2.0-only
# After figures.awk: print a line for each of kpool's figures in one column, but for the grid's,
# with its rival's and the second divided by the first.

END {
	format = "%-20s %-16s %12s %12s %7s  %s\n"
	for (r = 1; r <= nr_rows; r++) {
		row = rows[r]
		if (rival(row) == "" || row ~ /^grid_/)
			continue
		if (!lines++)
			printf "\n" format, "workload", "peer", "kpool", "kmalloc", "ratio", "unit"
		split(row, name, " ")
		digits = unit_of[row] == "times_asked" ? 3 : 1
		theirs = values(rival(row), column)
		list = ratios(row, column)
		printf format, name[1], tolower(name[2]), median(values(row, column), digits),
		       theirs == "" ? "-" : median(theirs, digits),
		       list == "" ? "-" : median(list, 3), unit_of[row]
	}
}
