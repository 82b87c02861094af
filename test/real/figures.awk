# SPDX-License-Identifier: GPL-2.0-only
# Print the figures in the logs of guest/measure.sh, and judge them. Set "boot" before each log.

# A figure is the least of those that were taken, and its noise is how far they are apart.
$1 == "figure" {
	key = boot SUBSEP $2 SUBSEP $3
	if (!(key in count) || $4 < count[key])
		count[key] = $4
	if ($4 > most[key])
		most[key] = $4
}

function get(boot, work, mode) {
	if (!((boot, work, mode) in count)) {
		print "FAIL figure_was_taken", boot, work, mode
		exit 1
	}
	return count[boot, work, mode]
}

function saving(boot, work) { return 100 - 100 * get(boot, work, "served") / get(boot, work, "plain") }
function noise(boot, work) { return 100 * most[boot, work, "plain"] / get(boot, work, "plain") - 100 }
function added(work, mode) { return get("on", work, mode) - get("on", work, "absent") }
function verdict(name, good) { print (good ? "PASS" : "FAIL"), name }

function both_save(work, percent) { return saving("on", work) >= percent && saving("off", work) >= percent }

function none_slower(boot) {
	return saving(boot, "churn") >= -noise(boot, "churn") && saving(boot, "copy") >= -noise(boot, "copy") &&
	       saving(boot, "learn") >= -noise(boot, "learn") && saving(boot, "list") >= 0 &&
	       saving(boot, "pair_constant") >= 0
}

function rows(title, work,    i, boot) {
	for (i = 0; i < 2; i++) {
		boot = i ? "off" : "on"
		printf "%-42s %13s %9d %9d %6.1f%% %6.1f%%\n", i ? "" : title, boot,
		       get(boot, work, "plain"), get(boot, work, "served"), saving(boot, work), noise(boot, work)
	}
}

END {
	printf "%-42s %13s %9s %9s %7s %7s\n", "Instructions", "init_on_alloc", "plain", "served",
	       "fewer", "noise"
	rows("kmalloc(56) and kfree()", "pair_constant")
	rows("the same, of a size that varies", "pair_variable")
	rows("overlayfs: list 1,000 merged entries", "list")
	rows("overlayfs: create and delete 100 files", "churn")
	rows("dm-snapshot: copy 100 chunks on write", "copy")
	rows("bridge: learn and flush 200 addresses", "learn")

	watching = get("on", "list", "watched") - get("on", "list", "plain")
	slub_debug = get("slub_debug", "list", "plain") - get("on", "list", "plain")
	printf "\nAdded to that listing: %d by watching, %d by slub_debug=FZPU\n", watching, slub_debug
	printf "Added to an unrelated kfree(): %d by watching (%d at worst), %d by kpool alone\n\n",
	       added("kfree", "watched"), added("kfree_worst", "watched"), added("kfree", "loaded")

	verdict("served_listing_saves_15_percent_with_init_on_alloc", saving("on", "list") >= 15)
	verdict("served_pair_of_a_varying_size_takes_half", both_save("pair_variable", 50))
	verdict("no_served_workload_is_slower", none_slower("on") && none_slower("off"))
	verdict("watching_costs_no_more_than_slub_debug", watching <= slub_debug)
	verdict("watching_adds_at_most_150_to_a_kfree", added("kfree", "watched") <= 150)
	verdict("kpool_alone_adds_nothing_to_a_kfree", added("kfree", "loaded") == 0)
	verdict("kfree_is_as_before_once_watching_ends", added("kfree", "after") == 0)
}
