# SPDX-License-Identifier: GPL-2.0-only
# After figures.awk: print the figures in the given unit, but for the grid's, as a Markdown table.
# Costs are also compared with their rival's in the same boot.

function cell(row, column,    list) {
	if (values(row, column) == "")
		return "-"
	list = unit == "ns" ? ratios(row, column) : ""
	return median(values(row, column), unit == "times_asked" ? 3 : 1) \
	       (list == "" ? "" : " (" median(list, 2, 1) ")")
}

END {
	line = sprintf("| %-20s | %-15s |", "workload", "peer")
	rule = "|---|---|"
	for (c = 1; c <= nr_columns; c++) {
		line = line sprintf(" %22s |", columns[c])
		rule = rule "--:|"
	}
	print line "\n" rule
	for (r = 1; r <= nr_rows; r++) {
		if (unit_of[rows[r]] != unit || rows[r] ~ /^grid_/)
			continue
		split(rows[r], name, " ")
		line = sprintf("| %-20s | %-15s |", name[1], tolower(name[2]))
		for (c = 1; c <= nr_columns; c++)
			line = line sprintf(" %22s |", cell(rows[r], columns[c]))
		print line
	}
}
