# SPDX-License-Identifier: GPL-2.0-only
# Draw performance.svg from the instruction counts in the current directory.

set terminal svg size 820,620 font "sans,12" background "white" noenhanced
set output "performance.svg"
set style data histogram
set style histogram clustered gap 1
set style fill solid noborder
set border 3
set tics nomirror
set grid ytics
set xrange [-0.6:5.6]
set yrange [0:*]
set ylabel "instructions"
set key below horizontal reverse Left samplen 1

# Rows of "WORKLOAD KMALLOC KPOOL".
rows(file) = sprintf("< awk '$1 ~ /^(pair|burst|churn_256|trace|arena_1000|arena_10)$/ { \
	if ($2 ~ /^(KPOOL|ARENA)$/) ours = $3; if ($2 == \"KMALLOC\") print $1, $3, ours }' ./%s", file)

set multiplot layout 2,1 title "Instructions for an allocation and its free; fewer is better"
do for [kernel in "stock-6.12 7.3"] {
	set title kernel
	plot rows(kernel.",init=0.txt") using 2:xtic(1) title "kmalloc" lc "#777777", \
	     "" using 3 title "kpool" lc "#0b6fb8", \
	     rows(kernel.",init=1.txt") using 2 title "kmalloc, init_on_alloc" lc "#bbbbbb", \
	     "" using 3 title "kpool, init_on_alloc" lc "#7fbde8"
}
unset multiplot
