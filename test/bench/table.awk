# SPDX-License-Identifier: GPL-2.0-only
# From files of "WORKLOAD PEER VALUE UNIT", print the figures in the given unit as a Markdown table.
# Each file is a column, and files whose names differ only after an "@" are boots of one column.
# Costs are also compared with kmalloc's in the same boot, or with kmem_cache's if it has none.

function median(list, digits, spread,    v, n, i, j, t) {
	n = split(list, v, " ")
	for (i = 2; i <= n; i++)
		for (j = i; j > 1 && v[j - 1] + 0 > v[j] + 0; j--) {
			t = v[j]; v[j] = v[j - 1]; v[j - 1] = t
		}
	t = sprintf("%." digits "f", (v[int((n + 1) / 2)] + v[int(n / 2) + 1]) / 2)
	return spread && n > 1 ? sprintf("%s, %.1f-%.1f", t, v[1], v[n]) : t
}

function cell(row, column,    part, boot, base, values, ratios) {
	split(row, part, " ")
	for (boot in column_of) {
		if (column_of[boot] != column || !((boot, row) in value))
			continue
		values = values " " value[boot, row]
		base = part[1] ((boot, part[1] " KMALLOC") in value ? " KMALLOC" : " KMEM_CACHE")
		if (unit == "ns" && part[2] ~ /^(KPOOL|ARENA)/)
			ratios = ratios " " value[boot, base] / value[boot, row]
	}
	if (values == "")
		return "-"
	return median(values, unit == "times_asked" ? 3 : 1) \
	       (ratios == "" ? "" : " (" median(ratios, 2, 1) ")")
}

$4 == unit {
	column = FILENAME
	gsub(/^\.\/|(@[0-9]+)?\.txt$/, "", column)
	column_of[FILENAME] = column
	if (!seen[column]++)
		columns[++nr_columns] = column
	if (!seen[$1 " " $2]++)
		rows[++nr_rows] = $1 " " $2
	value[FILENAME, $1 " " $2] = $3
}

END {
	line = sprintf("| %-12s | %-11s |", "workload", "peer")
	rule = "|---|---|"
	for (c = 1; c <= nr_columns; c++) {
		line = line sprintf(" %22s |", columns[c])
		rule = rule "--:|"
	}
	print line "\n" rule
	for (r = 1; r <= nr_rows; r++) {
		split(rows[r], name, " ")
		line = sprintf("| %-12s | %-11s |", name[1], tolower(name[2]))
		for (c = 1; c <= nr_columns; c++)
			line = line sprintf(" %22s |", cell(rows[r], columns[c]))
		print line
	}
}
