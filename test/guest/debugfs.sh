# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The debugfs files: their formats, names and knobs.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

aligned() { expect "$(awk '{ print length }' "$1" | sort -u | wc -l)" = 1; }

stats_has_every_key_and_counts_small_and_large() {
	puppet create net
	puppet many '100 48'
	puppet few '2 8192'
	puppet arena 100
	expect "$(awk '{ print $1 }' $POOLS/net/stats | xargs)" = "blocks bytes_held bytes_peak\
 objects bytes_in_use large_objects large_bytes arena_blocks arena_bytes failures errors"
	expect "$(grep -cvE '^[a-z_]+ +[0-9]+$' $POOLS/net/stats)" = 0
	aligned $POOLS/net/stats
	expect "$(pool_stat net objects) $(pool_stat net large_objects)" = '102 2'
	expect "$(pool_stat net large_bytes)" -ge 16384
	expect "$(pool_stat net bytes_in_use)" = $((4800 + $(pool_stat net large_bytes)))
	expect "$(pool_stat net arena_blocks) $(pool_stat net arena_bytes)" = '1 4096'
	puppet destroy
}

summary_has_a_row_a_pool_that_agrees_with_stats() {
	puppet create a-name-much-longer-than-its-heading
	puppet create net
	puppet many '100 48'
	put 1M $POOLS/net/limit
	refused puppet few '1 2000000'
	aligned $KPOOL/summary
	row=$(for key in blocks bytes_held bytes_in_use bytes_peak; do pool_stat net $key; done | xargs)
	expect "$(squeezed $KPOOL/summary)" = "name blocks held in_use peak limit failures,\
default 0 0 0 0 0 0,a-name-much-longer-than-its-heading 0 0 0 0 0 0,net $row 1048576 1"
	puppet destroy
	puppet destroy
}

classes_has_a_row_a_class_in_use() {
	puppet create net
	expect "$(squeezed $POOLS/net/classes)" = 'size batch blocks live free'
	puppet many '1000 41'
	puppet few '3 256'
	aligned $POOLS/net/classes
	expect "$(awk 'NR > 1 { print $1, $4 }' $POOLS/net/classes | xargs)" = '48 1000 256 3'
	expect "$(awk '{ n += $3 } END { print n }' $POOLS/net/classes)" = "$(pool_stat net blocks)"
	puppet destroy
}

# cache_rows AWK-EXPRESSIONS: of each row of the pool net's caches, sorted, with commas between.
cache_rows() { awk "NR > 1 { print $1 }" $POOLS/net/caches | sort | paste -sd,; }

# shellcheck disable=SC2016 # awk's fields
caches_has_a_row_a_cache_that_agrees_with_stats() {
	puppet create net
	expect "$(squeezed $POOLS/net/caches)" = 'name size blocks live free'
	expect "$(stat -c %a $POOLS/net/caches)" = 444
	puppet cache 'a-name-much-longer-than-its-heading 0 131072'
	puppet cache 'flow 1000 48'
	puppet cache 'flow 3 256'
	aligned $POOLS/net/caches
	expect "$(cache_rows '$1, $2, $4')" = \
		'a-name-much-longer-than-its-heading 131072 0,flow 48 1000,flow#2 256 3'
	shrink net # or the pool's timer could change a count between the two reads
	expect "$(awk '{ n += $3 } END { print n }' $POOLS/net/caches)" = "$(pool_stat net blocks)"
	expect "$(squeezed $POOLS/net/classes)" = 'size batch blocks live free'

	puppet empty
	expect "$(awk '$1 == "flow#2" { print $4, ($5 == 16 * $3) }' $POOLS/net/caches)" = '0 1'
	puppet uncache
	shrink net
	expect "$(cache_rows '$1, $3, $4, $5')" = 'a-name-much-longer-than-its-heading 0 0 0,flow 0 0 0'
	puppet destroy
}

reports_are_read_only_so_that_lockdown_allows_them() {
	expect "$(stat -c %a $KPOOL/summary $POOLS/default/stats $POOLS/default/classes | xargs)" \
		= '444 444 444'
}

file_held_open_across_destroy_gives_an_error() {
	puppet create brief
	exec 3<$POOLS/brief/stats 4<$POOLS/brief/classes 5<>$POOLS/brief/limit 6>$POOLS/brief/shrink
	puppet destroy
	puppet create brief
	for fd in 3 4 5; do
		failed_with 'Input/output error' dd of=/dev/null <&$fd
	done
	refused echo 1 >&5
	refused echo 1 >&6
	exec 3<&- 4<&- 5<&- 6>&-
	expect "$(cat $POOLS/brief/limit)" = 0
	puppet destroy
}

device_names_appear_and_a_second_gets_a_suffix() {
	longest=$(printf %063d 7)
	for name in 0000:00:1f.2 nvme0n1 nvme0n1 nvme0n1 "$longest" "$longest"; do
		puppet create "$name"
	done
	for name in "$longest#2" "$longest" 'nvme0n1#3' 'nvme0n1#2' nvme0n1 0000:00:1f.2; do
		expect "$(pool_stat "$name" objects)" = 0
		puppet destroy
		expect ! -e "$POOLS/$name"
	done
}

bad_names_are_refused_with_the_cause() {
	for name in . .. a/b 'a b' "$(printf 'a\nb')" "$(printf 'caf\303\251')" "$(printf %064d 7)"; do
		dmesg -c >/dev/null
		failed_with 'Invalid argument' send "$name" /sys/module/puppet/parameters/create
		logged 'kpool: cannot create a pool: the name'
	done
	expect "$(ls $POOLS)" = default
}

spellings_of_a_limit_agree() {
	puppet create net
	for text in 16M 16m 16777216 16384k ' 16M ' '16M\n' ' 16777216 \n' 016777216; do
		put 0 $POOLS/net/limit
		printf %b "$text" >$POOLS/net/limit
		expect "$(cat $POOLS/net/limit)" = 16777216
	done
	put 2g $POOLS/net/limit
	expect "$(cat $POOLS/net/limit)" = 2147483648
	puppet destroy
}

doubtful_limits_are_refused_with_the_cause() {
	puppet create net
	put 1M $POOLS/net/limit
	for text in 16MB 1.5G -1 99999999999G 99999999999999999999 0x10 M; do
		refused put "$text" $POOLS/net/limit
		logged "kpool: net: limit takes .*\"$text\""
		expect "$(cat $POOLS/net/limit)" = 1048576
	done
	puppet destroy
}

limit_holds_and_cannot_go_below_what_is_live() {
	puppet create net
	put 256K $POOLS/net/limit
	refused puppet many '10000 48'
	expect "$(pool_stat net bytes_peak)" -le 262144
	failed_with 'busy' send 64K $POOLS/net/limit
	expect "$(cat $POOLS/net/limit)" = 262144
	puppet empty
	put 64K $POOLS/net/limit
	expect "$(pool_stat net bytes_held)" -le 65536
	puppet destroy
}

shrink_returns_what_every_cpu_has_cached() {
	puppet create net
	refused put yes $POOLS/net/shrink
	# The pool's timer may empty it first.
	for _ in 1 2 3 4 5; do
		for cpus in 1 2; do
			taskset $cpus sh -ec ". /helpers.sh; puppet many '500 64'; puppet empty"
		done
		held=$(pool_stat net bytes_held)
		[ "$held" = 0 ] || break
	done
	expect "$held" -gt 0
	shrink net
	expect "$(pool_stat net bytes_held) $(pool_stat net blocks)" = '0 0'
	puppet destroy
}

insmod /kpool.ko
insmod /puppet.ko
check stats_has_every_key_and_counts_small_and_large \
	summary_has_a_row_a_pool_that_agrees_with_stats \
	classes_has_a_row_a_class_in_use reports_are_read_only_so_that_lockdown_allows_them \
	file_held_open_across_destroy_gives_an_error device_names_appear_and_a_second_gets_a_suffix \
	bad_names_are_refused_with_the_cause spellings_of_a_limit_agree \
	doubtful_limits_are_refused_with_the_cause limit_holds_and_cannot_go_below_what_is_live \
	shrink_returns_what_every_cpu_has_cached caches_has_a_row_a_cache_that_agrees_with_stats
rmmod puppet kpool
