// SPDX-License-Identifier: BSD-2-Clause
/* Finding CPython's cycle collector by its debug message, in programs that are built here. */
#include "runtime/cpython/gc.h"

#include <stdio.h>

#include "tests/unit/unit.h"

/* Builds a program whose function @name prints the message, and says whether that is found. */
static bool is_taken_for_collector(const char *name)
{
	FILE *source = fopen(scratch_path("program.c"), "w");
	struct symbol_table symbols;
	struct binary *binary;
	range_list parts = {};
	bool found = false;

	fprintf(source,
		"#include <stdio.h>\n"
		"int %s(int n) { return printf(\"gc: collecting generation %%d...\\n\", n) + 1; }\n"
		"int main(void) { return 0; }\n",
		name);
	fclose(source);
	shell("cd \"$T\" && gcc -O2 -o program program.c");
	binary = open_binary(scratch_path("program"));
	binary_list_symbols(binary, &symbols);
	cpython_find_collector(binary, &symbols, address_of(scratch_path("program"), "main"),
			       &parts);
	vec_for_each(part, &parts)
		found |= part->start == address_of(scratch_path("program"), name);
	assert_int_equal(parts.count, found);
	vec_deinit(&parts);
	symbol_table_deinit(&symbols);
	binary_close(binary);
	return found;
}

static void finds_the_collector(void **state)
{
	assert_true(is_taken_for_collector("gc_collect_main"));
}

/* The collector was inlined there, and the allocator's own time must not count as collection. */
static void refuses_a_function_with_other_work(void **state)
{
	assert_false(is_taken_for_collector("allocate"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_the_collector),
		cmocka_unit_test(refuses_a_function_with_other_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
