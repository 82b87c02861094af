# SPDX-License-Identifier: GPL-2.0-only
# Turn names.txt into a module's source. The compiler's errors name the lines of the list.

# The line without its first N words.
function after(n,    text) {
	for (text = $0; n--;)
		sub(/^[^ ]+ +/, "", text)
	return text
}

function same(value, type) { print "static_assert(__same_type(" value ", typeof(" type ")));" }

BEGIN {
	print "#include <linux/module.h>"
	print "MODULE_DESCRIPTION(\"Every C name of kpool\");\nMODULE_LICENSE(\"GPL\");"
	print "struct kpool;\nstruct kpool_cache;\nstruct item { struct rcu_head rcu; };"
	print "static int item_init(struct item *item, int argument) { return 0; }"
	print "static void item_fini(struct item *item) {}"
}
{
	print "#line " FNR " \"names.txt\""
	while (sub(/\\$/, "") && (getline more) > 0)
		$0 = $0 more
}
$1 == "header" { print "#include <" $2 ">" }
$1 == "symbol" {
	same($2, after(2))
	print "static typeof(" $2 ") *const address_" FNR " __used = &" $2 ";"
}
$1 == "field" { same("((struct " $2 " *)NULL)->" $3, after(3)) }
$1 == "type" { print "static_assert(sizeof(" after(1) "));" }
$1 == "condition" { print "#if !(" after(1) ")\n#error untrue\n#endif" }
$1 == "constant" { print "static_assert(" after(1) ");" }
$1 == "macro" {
	printf "static __used void use_%d(struct kpool *pool, struct kpool_cache *cache, ", FNR
	print "struct item *item) { " after(1) "; }"
}
$1 !~ /^(#?|header|symbol|field|type|condition|constant|macro|target)$/ &&
$1 !~ /^(parameter|tracepoint|readable|writable|keys|columns)$/ { print "#error no such kind" }
