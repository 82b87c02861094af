# SPDX-License-Identifier: GPL-2.0-only
# Read files of "WORKLOAD PEER VALUE UNIT" for the scripts that print them. Each file is a column,
# and files whose names differ only after an "@" are boots of one column. A row is "WORKLOAD PEER".

function median(list, digits, spread,    v, n, i, j, t) {
	n = split(list, v, " ")
	for (i = 2; i <= n; i++)
		for (j = i; j > 1 && v[j - 1] + 0 > v[j] + 0; j--) {
			t = v[j]; v[j] = v[j - 1]; v[j - 1] = t
		}
	t = sprintf("%." digits "f", (v[int((n + 1) / 2)] + v[int(n / 2) + 1]) / 2)
	return spread && n > 1 ? sprintf("%s, %.1f-%.1f", t, v[1], v[n]) : t
}

# The row that one of kpool's is compared with: kmalloc's, with a variable size or no lock if
# kpool's has, or else kmem_cache's. Any other row has none.
function rival(row,    name) {
	split(row, name, " ")
	if (name[2] !~ /^(KPOOL|ARENA|SERVED)/)
		return ""
	if (name[2] ~ /_NOLOCK$/)
		return name[1] " KMALLOC_NOLOCK"
	if (name[2] ~ /_VAR$/ && (name[1] " KMALLOC_VAR") in unit_of)
		return name[1] " KMALLOC_VAR"
	return name[1] ((name[1] " KMALLOC") in unit_of ? " KMALLOC" : " KMEM_CACHE")
}

# A list of the row's value in each boot of the column.
function values(row, column,    boot, list) {
	for (boot in column_of)
		if (column_of[boot] == column && (boot, row) in value)
			list = list " " value[boot, row]
	return list
}

# A list of the rival's value divided by the row's, in each boot of the column.
function ratios(row, column,    boot, list) {
	for (boot in column_of)
		if (column_of[boot] == column && (boot, row) in value && value[boot, row] > 0 &&
		    (boot, rival(row)) in value)
			list = list " " value[boot, rival(row)] / value[boot, row]
	return list
}

{
	column = FILENAME
	gsub(/^\.\/|(@[0-9]+)?\.txt$/, "", column)
	column_of[FILENAME] = column
	if (!seen[column]++)
		columns[++nr_columns] = column
	if (!(($1 " " $2) in unit_of))
		rows[++nr_rows] = $1 " " $2
	unit_of[$1 " " $2] = $4
	value[FILENAME, $1 " " $2] = $3 + 0
}
