// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/cpython/gc.h"

#include "symbolize/string_users.h"

/*
 * The collector's function is not exported, and has been called collect(), gc_collect_main() and
 * _PyGC_Collect(). But in every release it is the only function that prints this message, under
 * gc.DEBUG_STATS.
 */
#define DEBUG_MESSAGE "gc: collecting generation %d...\n"

struct check {
	const range_list *parts;
	bool has_other_work;
};

/*
 * Rejects a function whose symbol is not the collector's. If the collector were inlined into an
 * allocator or the eval function, all their time would count as collection.
 */
static void check_name(const char *name, struct range range, void *context)
{
	struct check *check = context;

	vec_for_each(part, check->parts)
		if (range.start == part->start && !strcasestr(name, "collect") &&
		    !strstr(name, "RunGC"))
			check->has_other_work = true;
}

void cpython_find_collector(struct binary *binary, const struct symbol_table *symbols,
			    u64 eval_function, range_list *parts)
{
	u64 users[MAX_STRING_USERS];
	size_t count = find_string_users(binary, DEBUG_MESSAGE, eval_function, users);

	for (size_t i = 0; i < count; i++) {
		range_list found = {};
		struct check check = { .parts = &found };

		find_function_parts(binary, symbols, users[i], &found);
		symbol_table_for_each(symbols, check_name, &check);
		if (!check.has_other_work)
			vec_append(parts, found.items, found.count);
		vec_deinit(&found);
	}
}
