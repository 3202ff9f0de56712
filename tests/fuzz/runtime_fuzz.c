// SPDX-License-Identifier: BSD-2-Clause
/* An ELF file that may be an interpreter: its version, its layout, and its eval function. */
#include <fcntl.h>

#include "base/io.h"
#include "fuzz.h"
#include "runtime/runtime.h"

static void find_functions(struct binary *binary, const struct runtime *runtime)
{
	u64 function = runtime->eval_function, loop = 0;
	struct symbol_table symbols;
	range_list parts = {};

	if (runtime->type->find_eval && !runtime->type->find_eval(binary, &function, &loop))
		return;
	binary_list_symbols(binary, &symbols);
	find_function_parts(binary, &symbols, function, &parts);
	if (runtime->type->find_collector)
		runtime->type->find_collector(binary, &symbols, function, &parts);
	vec_for_each(part, &parts)
		check(part->start < part->end);
	vec_deinit(&parts);
	symbol_table_deinit(&symbols);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd __close = open(file_holding(data, size), O_RDONLY | O_CLOEXEC);
	struct runtime *runtime __free = runtime_detect(fd);
	struct binary *binary;

	if (!runtime)
		return 0;
	use_string(runtime->version);
	use_string(runtime->problem);
	binary = open_binary(data, size);
	if (runtime->eval_function)
		find_functions(binary, runtime);
	binary_close(binary);
	return 0;
}
