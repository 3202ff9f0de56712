// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>

#include "base/io.h"
#include "fuzz.h"
#include "symbolize/dwarf/debug_info.h"
#include "symbolize/unwind/table.h"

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
	struct debug_query query;
	struct location location;

	if (!binary_try_locate(binary, address, lines, &location, &query))
		debug_info_prefetch(&query, 1);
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

static const char *input_path;

/*
 * Takes the place of open_regular_in(). The input is its own debug file, split unit and dwz file,
 * so their parsers are reached too, and no path that a mutation makes up is opened.
 */
int __wrap_open_regular_in(int root_fd, const char *path);
int __wrap_open_regular_in(int root_fd, const char *path)
{
	if (!strstr(path, "/.build-id/"))
		return open(input_path, O_RDONLY | O_CLOEXEC);
	errno = ENOENT;
	return -1;
}

struct binary *open_binary(const void *data, size_t size)
{
	input_path = file_holding(data, size);
	return binary_open(open(input_path, O_RDONLY | O_CLOEXEC), "/input",
			   (struct debug_search){ .root_fd = -1 });
}

void exercise_binary(const void *data, size_t size)
{
	struct binary *binary = open_binary(data, size);
	const struct unwind_table *table = binary_unwind_table(binary);
	struct symbol_table symbols;
	int nr_segments = 0;

	use_string(binary_build_id(binary));
	if (table)
		exercise_unwind_table(table);
	binary_list_symbols(binary, &symbols);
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
