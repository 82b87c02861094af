# SPDX-License-Identifier: GPL-2.0-only
# Draw NAME.svg, a heat map for each panel in the NAME.dat that grid.awk wrote. The caller sets
# "name" and "heading".

data = name.".dat"
stats data using 1 nooutput
panels = int(STATS_max)
stats data using 2:3 nooutput

set terminal svg size 900,(40 + 170 * panels) font "sans,12" background "white" noenhanced
set output name.".svg"
unset key
unset colorbox
set border 0
set tics scale 0
set xtics font ",9"
set xrange [0.5:STATS_max_x + 0.5]
set yrange [STATS_max_y + 0.5:0.5]
set xlabel "bytes" offset 0,0.6
set ylabel "live objects"

# The colour goes by the ratio's logarithm: red where kpool loses, and blue where it wins.
set cbrange [-3:3]
set palette defined (-3 "#e0603f", 0 "#f7f7f7", 3 "#4a9bd6")

cells(panel) = sprintf("< awk '$1 == %d' %s", panel, data)
caption(panel) = system(sprintf("awk '$1 == %d { sub(/,init=0/, \"\", $7); \
	sub(/,init=1/, \" with init_on_alloc\", $7); \
	printf \"%%s: geometric mean %%.2f, worst %%.2f\", $7, $8, $9; exit }' %s", panel, data))

set multiplot layout panels,1 title heading."; above 1, kpool is faster"
do for [panel = 1:panels] {
	set title caption(panel) offset 0,-0.7
	plot cells(panel) using 2:3:(0.48):(0.46):(log($6) / log(2)):xtic(4):ytic(5) \
		with boxxyerror fill solid noborder linecolor palette, \
	     cells(panel) using 2:3:(sprintf($6 < 10 ? "%.2f" : "%.0f", $6)) with labels
}
unset multiplot
