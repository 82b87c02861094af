# SPDX-License-Identifier: GPL-2.0-only
# Print a guest's rows of figures as a table for each subject.

$1 == "scale:" {
	if (!($2 in rows)) {
		order[++subjects] = $2
		head[$2] = sprintf("%-16s %8s", $2, "count")
		for (i = 5; i < NF; i += 2)
			head[$2] = head[$2] sprintf(" %13s", $i)
	}
	rows[$2] = rows[$2] sprintf("\n  %-14s %8s", $3, $4)
	for (i = 6; i <= NF; i += 2)
		rows[$2] = rows[$2] sprintf(" %13s", $i)
}

END {
	for (i = 1; i <= subjects; i++)
		print head[order[i]] rows[order[i]] "\n"
}
