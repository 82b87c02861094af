# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# The word-count example.

# shellcheck source=test/guest/helpers.sh
. /helpers.sh

WORDS=/dev/wordcount

counts() { sort -k2 $WORDS | squeezed -; }
clear_words() { put 1 /sys/class/misc/wordcount/clear; }
live() { echo "$(pool_stat wordcount objects) $(pool_stat wordcount arena_bytes)"; }

words_split_across_writes_count_once() {
	printf ' to be\tor  not\nto\000be' >/tmp/text
	for bytes in 1 2 3 7 100; do
		dd if=/tmp/text of=$WORDS bs=$bytes status=none
		expect "$(counts)" = '2 be,1 not,1 or,2 to'
		clear_words
		expect "$(live)" = '0 0'
	done
}

writers_do_not_mix_their_words() {
	exec 3>$WORDS 4>$WORDS
	printf le >&3
	printf rig >&4
	printf ft >&3
	printf 'ht ' >&4
	exec 3>&- 4>&-
	expect "$(counts)" = '1 left,1 right'
	clear_words
}

overlong_word_undoes_its_write() {
	longest=$(printf %0255d 0)
	send "old $longest" $WORDS
	before=$(live)
	for end in ' more ' ''; do
		failed_with 'Invalid argument' send "old $(seq 300) old ${longest}x$end" $WORDS
		expect "$(counts)" = "1 $longest,1 old"
		expect "$(live)" = "$before"
	done
	clear_words
}

refused_allocation_undoes_its_write() {
	send old $WORDS
	before=$(live)
	put 96K $POOLS/wordcount/limit
	failed_with 'Cannot allocate memory' send "old $(seq 2000) " $WORDS
	expect "$(counts) $(live)" = "1 old $before"
	send 'old new' $WORDS
	expect "$(counts)" = '1 new,2 old'
}

# A write takes two buffers, and a node, a string and an action for each new word.
fail_each_walks_every_error_path() {
	send old $WORDS
	/fail-each.sh wordcount sh -c "echo old new new newer 2>/dev/null >$WORDS" >/tmp/walk
	expect "$(grep -c 'failed: status 1$' /tmp/walk) $(wc -l </tmp/walk)" = '8 8'
	expect "$(counts)" = '2 new,1 newer,2 old'
	expect "$(pool_stat wordcount failures) $(pool_stat wordcount errors)" = '8 0'
	expect "$(cat $POOLS/wordcount/fail_nth)" = 0
	clear_words
	expect "$(live)" = '0 0'
}

insmod /kpool.ko
insmod /wordcount.ko
check words_split_across_writes_count_once writers_do_not_mix_their_words \
	overlong_word_undoes_its_write refused_allocation_undoes_its_write
rmmod wordcount
put wordcount /sys/module/kpool/parameters/debug
insmod /wordcount.ko
check fail_each_walks_every_error_path
rmmod wordcount kpool
