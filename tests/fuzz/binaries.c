// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>

#include "base/io.h"
#include "fuzz.h"
#include "runtime/runtime.h"
#include "symbolize/unwind_table.h"

#define NR_PROBES 48 /* addresses that are tried in each range */
#define MAX_SEGMENTS 4

static u64 probe(u64 start, u64 size, int index)
{
	return start + size / NR_PROBES * index + index % 4;
}

void exercise_unwind_table(const struct unwind_table *table)
{
	/* Code is often at one end of its pages, so the steps grow. */
	for (u64 offset = 0; offset < 8 * GiB; offset += 1 + offset / 8) {
		u64 address = table->base + offset, start, end;

		check(unwind_table_rule_at(table, address)->kind <= UNWIND_UNSUPPORTED);
		if (unwind_table_function_at(table, address, &start, &end))
			check(address - start < end - start);
	}
}

static void locate(struct binary *binary, u64 address, bool lines)
{
	struct location location;

	binary_locate(binary, address, lines, &location);
	check(location.count >= 1 && location.count <= MAX_INLINE_DEPTH);
	for (u32 i = 0; i < location.count; i++) {
		use_string(location.frames[i].name);
		use_string(location.frames[i].file);
		use_string(location.frames[i].short_file);
	}
}

struct visit {
	struct binary *binary;
	int count;
};

static void visit_symbol(const char *name, struct range range, void *context)
{
	struct visit *visit = context;

	use_string(name);
	if (visit->count++ < NR_PROBES)
		locate(visit->binary, range.start + (range.end - range.start) / 2, true);
}

static void search_runtime(struct binary *binary, const struct symbol_table *symbols, int fd)
{
	struct runtime *runtime __free = runtime_detect(fd);
	range_list parts = {};
	u64 function, loop = 0;

	if (!runtime)
		return;
	use_string(runtime->version);
	use_string(runtime->problem);
	function = runtime->eval_function;
	if (!function ||
	    (runtime->type->find_eval && !runtime->type->find_eval(binary, &function, &loop)))
		return;
	find_function_parts(binary, symbols, function, &parts);
	if (runtime->type->find_collector)
		runtime->type->find_collector(binary, symbols, function, &parts);
	vec_deinit(&parts);
}

/* A folder that has been removed, and so stays empty. */
static int open_empty_root(void)
{
	static int fd = -1;
	char path[] = "empty-XXXXXX";

	if (fd < 0) {
		check(mkdtemp(path));
		fd = open(path, O_PATH | O_CLOEXEC);
		check(fd >= 0 && !rmdir(path));
	}
	return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

void exercise_binary(const void *data, size_t size)
{
	int fd = open(file_holding(data, size), O_RDONLY | O_CLOEXEC), nr_segments = 0;
	struct binary *binary =
		binary_open(fd, "/input", (struct debug_search){ .root_fd = open_empty_root() });
	const struct unwind_table *table = binary_unwind_table(binary);
	struct symbol_table symbols;

	use_string(binary_build_id(binary));
	if (table)
		exercise_unwind_table(table);
	binary_list_symbols(binary, &symbols);
	search_runtime(binary, &symbols, fd);
	symbol_table_for_each(&symbols, visit_symbol, &(struct visit){ .binary = binary });
	symbol_table_deinit(&symbols);

	vec_for_each(segment, binary_segments(binary)) {
		u64 address, word;

		if (!segment->is_code || nr_segments++ >= MAX_SEGMENTS ||
		    !binary_mapping_address(binary, segment->offset, segment->size, &address))
			continue;
		binary_read_address(binary, address, &word, sizeof(word));
		for (int i = 0; i < NR_PROBES; i++)
			locate(binary, probe(address, segment->size, i), true);
	}
	binary_close(binary);
}
