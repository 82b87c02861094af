#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# plant.sh [--together] [BUG...]: plant each bug in a copy of the tree, and show that the KUnit case
# named for it fails. A BUG may be a glob; the default is all. The cases must pass without the bugs.
#
#   --together   plant them all in one build and boot: quicker, but one bug may fail another's case.
#                Leave free_keeps_the_header_valid out, as it exhausts the guest's memory.
#   KERNEL=NAME  default 7.3, where calls are inline
#
# When the code moves, this names the substitution that no longer applies.

# shellcheck disable=SC2016,SC2317 # the variables are Perl's, and the table calls bug
# shellcheck source=test/vm/lib.sh
. "$(dirname "$0")/../vm/lib.sh"

# bug NAME SUITE.CASE FILE EDIT: EDIT is a Perl substitution on the whole of FILE.
table() {
	# Cleanup that is skipped.
	bug dead_cpu_keeps_arena_pages hotplug.offline_cpu_keeps_no_arena_pages \
		module/cache/pcp.c \
		's/detach_all\(&detached, cpu\);/cache->raw ? (void)(detached.all = true) : $&/'
	bug destroy_keeps_the_handler oom.destroyed_pool_calls_no_handler \
		module/pool/create.c 's/kpool_set_oom_handler\(pool, NULL\);//'
	bug free_keeps_the_header_valid harden.freed_object_leaves_no_valid_header \
		module/block/raw.h 's/kpool_index_remove\(block\);//'

	# A secret that reaches the caller.
	bug bulk_leaves_the_link secret.bulk_alloc_leaves_no_link_in_an_object \
		module/pool/bulk.c 's/__kpool_write_nocheck\(head, 0\);//'
	bug inline_leaves_the_link secret.inline_alloc_leaves_no_link_in_an_object \
		include/kpool/internal/inline.h \
		's/WRITE_ONCE\(object\[0\], 0\);/if (want_init_on_alloc(gfp)) { $& }/'
	bug refill_leaves_the_link secret.refill_leaves_no_link_in_an_object \
		module/pool/route.c \
		's/return kpool_class_post_alloc/if (!want_init_on_alloc(req->gfp)) { return entry; } $&/'

	# A check of corruption that is not made.
	bug free_ignores_the_seal harden.free_of_an_object_with_a_damaged_header_is_reported_and_ignored \
		module/block/raw.h 's/header->seal == kpool_header_seal\(p, info->owner\) &&//'
	bug free_takes_the_middle_of_a_page \
		harden.free_of_the_middle_of_a_run_of_pages_is_reported_and_ignored \
		module/block/raw.h 's/if \(offset_in_page\(p\)\)/if (false)/'
	bug block_takes_an_object_twice harden.double_free_across_a_shrink_is_reported_and_frees_no_block \
		module/cache/bin.c 's/if \(block->nr_free && block->head == head\)/if (false)/'

	# A rule of typed caches that is broken.
	bug typed_alignment_stops_at_64 cache.every_alignment_is_honoured \
		module/cache/cache.c 's/8, options->align \?:/8, min_t(size_t, options->align, 64) ?:/'
	bug typed_name_outlives_its_cache \
		cache_create.name_in_use_in_the_pool_gets_a_suffix_until_it_is_released \
		module/pool/cache.c 's/kpool_name_release\(cache->name, pool\);\n}/}/'
	bug typed_own_block_is_not_constructed \
		cache_ctor.object_with_a_block_of_its_own_is_constructed_each_time \
		module/pool/route.c 's/if \(cache->ctor\)/if (false)/'
	bug typed_free_takes_any_cache cache_misuse.object_freed_to_the_wrong_cache_goes_to_its_own \
		module/cache/cache.h 's/named && named != actual/named && !actual/'
	bug typed_block_skips_rcu cache_rcu.block_stays_whole_and_charged_under_a_reader \
		module/cache/bin.c 's/cost && bin->cache->typesafe/false/'
	bug typed_own_block_skips_rcu cache_rcu.own_block_stays_whole_and_charged_under_a_reader \
		module/cache/cache.c 's/if \(cache->typesafe\)/if (false)/'
	bug typed_debug_object_skips_rcu cache_rcu.debug_object_stays_whole_and_charged_under_a_reader \
		module/check/guard.c 's/ \|\| \(cache && cache->typesafe\)//'
	bug typed_mempool_keeps_no_reserve mempool.reserve_is_objects_of_the_cache \
		module/pool/cache.c 's/mempool_create\(min_nr,/mempool_create(!!min_nr,/'

	# A rule of kmalloc's family that is broken.
	bug family_calloc_does_not_clear copy.calloc_clears_memory_that_was_used \
		include/kpool/family.h 's/gfp \| __GFP_ZERO/gfp/'
	bug family_string_is_not_terminated copy.strings_of_any_length_are_whole_and_terminated \
		module/pool/alloc.c 's/copy\[length\] = [^;]*;/copy[length] = length == 63;/'
	bug family_fault_leaks_the_copy copy.memdup_user_keeps_nothing_after_a_fault \
		module/pool/alloc.c 's/kpool_free_slow\(copy, _RET_IP_\);//'
	bug family_owns_trusts_the_seal owns.kmalloc_object_behind_a_forged_header_is_not_owned \
		module/block/raw.h 's/ \|\| !kpool_index_has\(p\)//'
	bug family_owns_misses_debug_objects owns.every_kind_of_object_is_owned_and_freed \
		module/pool/free.c 's/!kpool_guard_find\(p, NULL, &size, 0\)/($& \&\& false)/'
	bug family_index_does_not_grow owns.many_atomic_accounted_objects_are_all_owned \
		module/block/index.c 's/READ_ONCE\(\*entry\) \?/READ_ONCE(*entry) || !gfpflags_allow_blocking(gfp) ?/'
	bug family_free_skips_rcu free_rcu.object_is_whole_under_a_reader_and_shrink_waits \
		module/block/defer.c 's/synchronize_rcu(_expedited)?\(\);/barrier();/g'
	bug family_debug_free_skips_rcu free_rcu.debug_object_is_whole_under_a_reader_and_shrink_waits \
		module/pool/free.c 's/\.rcu = true/.rcu = false/'
	bug family_far_head_is_not_found free_rcu.every_kind_of_object_is_freed_from_every_context \
		module/pool/free.c 's/head - p < __KPOOL_RCU_OFFSET_MAX/$& - 8/'
	bug family_secret_stays sensitive.every_kind_of_object_is_cleared_and_freed \
		module/pool/free.c 's/size - from\)/(size - from) \/ 2)/'
	bug family_wipe_takes_the_link sensitive.immediate_double_free_is_reported_and_ignored \
		module/pool/free.c 's/\? 0 : sizeof\(long\)/? 0 : 0/'
	bug family_roundup_passes_max_small roundup.rounded_size_costs_no_more_whatever_is_small \
		module/pool/alloc.c 's/min\((kpool_class_size\(size\)), pool->head.max_small\)/$1/'
	bug family_roundup_forgets_the_header roundup.rounded_size_costs_no_more \
		module/pool/alloc.c 's/return kpool_raw_cost\(rounded.*/return rounded + 8;/'
	bug family_bad_node_is_not_reported node.node_that_cannot_exist_is_reported_and_refused \
		module/pool/alloc.c 's/kpool_misuse\(pool, "there is no node %d", node\);//'

	# A type-safe cache at its pool's limit.
	bug limit_ignores_deferred_blocks cache_limit.sleeping_caller_waits_for_the_blocks_that_were_freed \
		module/reclaim/oom.c 's/kpool_defer_wait\(pool, KPOOL_WAIT\)/false/g'
	bug limit_evicts_in_vain cache_limit.eviction_stops_once_a_grace_period_would_make_room \
		module/reclaim/oom.c 's/>= need;/>= need && false;/'
	bug limit_hides_a_double_free cache_limit.double_free_of_a_deferred_block_is_reported_and_ignored \
		module/pool/free.c 's/kpool_misuse\(kpool_owner_pool\(&info\), "double free of object[^;]*;//'

	# A block that is kept or reused when it must not be, or is not when it should be.
	bug idle_block_is_not_cleared idle.reused_block_is_cleared_for_gfp_zero \
		module/pool/route.h 's/if \(clear\)/if (false)/'
	bug idle_block_is_not_cleared_for_an_arena \
		idle.objects_bytes_do_not_reach_an_arena_that_must_be_clear \
		module/arena/bump.c 's/\n\treturn kpool_arena_zero\(block, size, gfp\)/return block/'
	bug idle_block_is_any_size idle.object_takes_a_block_of_at_most_a_quarter_more \
		module/cache/idle.h 's/bytes \/ 4 :/bytes :/'
	bug idle_block_crowds_a_limit idle.object_under_a_limit_takes_no_spare_pages \
		module/cache/idle.c 's/ \|\| kpool_limit\(pool\)//'
	bug idle_block_makes_growth_move idle.object_grows_in_place_into_a_larger_block \
		module/pool/realloc.c 's/ \+ kpool_idle_spare\(cost\)//'
	bug idle_block_is_a_cgroups idle.cgroups_block_is_not_kept \
		module/block/raw.h 's/\(gfp & __GFP_ACCOUNT\) && !pool->memcg/false/'
	bug idle_peaks_add_up idle.idle_blocks_of_other_sizes_go_back_before_the_pool_grows \
		module/pool/route.c 's/IDLE_MAX \/ 8/IDLE_MAX/'
	bug idle_wide_blocks_ignore_the_limit growth.only_a_large_cache_with_no_limit_takes_wide_blocks \
		module/cache/bin.c 's/ && !kpool_limit\(cache->pool\)//'
	bug idle_growth_gets_no_room growth.object_that_grows_by_small_steps_seldom_moves \
		module/pool/realloc.c 's/req->size > old->held \/ 3/false/'
	bug idle_growth_ignores_the_limit growth.spare_room_does_not_crowd_a_limit \
		module/pool/realloc.c 's/limit \? room : SIZE_MAX/SIZE_MAX/'

	# A figure that is wrong only in a race.
	bug peak_counts_refused_requests corner.refused_request_sets_no_peak_for_another_cpu \
		module/core/account.h 's/held -= .* - answered;/(void)answered;/'
}

copy=$OUT/planted together='' status=0 names=()
declare -A cases files edits
[ "${1-}" != --together ] || { together=1 && shift; }
wanted=("${@:-*}")
need rsync:rsync perl:perl

bug() {
	local pattern

	for pattern in "${wanted[@]}"; do
		# shellcheck disable=SC2053
		[[ $1 == $pattern ]] || continue
		names+=("$1")
		cases[$1]=$2 files[$1]=$3 edits[$1]=$4
		break
	done
}

# plant BUG...: in a fresh copy.
plant() {
	local name

	mkdir -p "$copy/tree"
	rsync -rlpc --delete "$TOP"/{.gitignore,Kbuild,include,module,docs,test} "$copy/tree"
	for name; do
		if [ ! -f "$copy/tree/${files[$name]}" ] ||
			! perl -0pi -e "${edits[$name]} or die" "$copy/tree/${files[$name]}" 2>/dev/null; then
			die "the edit for $name no longer applies to ${files[$name]}; bring it up to date in $0"
		fi
	done
}

# try BUG...: the case of each must run to its end and fail, which a crash or a bad build does not.
try() {
	local name suites='' log=$copy/out/logs/$1.log

	plant "$@"
	for name; do suites+=${cases[$name]%%.*},; done
	rm -f "$log"
	KPOOL_OUT=$copy/out TEST=$suites "$copy/tree/test/vm/kunit.sh" "${KERNEL:-7.3}" --quick \
		--append init_on_alloc=0 --name "$1" >"$copy/$1.txt" 2>&1 || true
	for name; do
		if grep -asqE "not ok [0-9]+ (- )?${cases[$name]#*.}\$" "$log"; then
			echo "PASS kunit_catches_$name"
		else
			say "see $copy/$1.txt"
			echo "FAIL kunit_catches_$name"
			status=1
		fi
	done
}

table
[ ${#names[@]} != 0 ] || die "no bug matches: $*"
if [ -n "$together" ]; then
	try "${names[@]}"
else
	# Find a stale edit before the first boot.
	for each in "${names[@]}"; do plant "$each"; done
	for each in "${names[@]}"; do try "$each"; done
fi
exit $status
