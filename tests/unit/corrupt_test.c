// SPDX-License-Identifier: BSD-2-Clause
/* A damaged file gives one warning at most, and any unwind table made from it is well formed. */
#include <elf.h>
#include <fcntl.h>

#include "base/io.h"
#include "base/text.h"
#include "symbolize/unwind/table.h"
#include "tests/unit/unit.h"

#define ROUNDS 2500
#define SECTION_ROUNDS 400

/* Checks the properties of a table that the BPF program relies on. */
static void check_layout(const struct unwind_table *table)
{
	const u32 *pages = table->words, *rows = pages + table->nr_pages + 1;

	assert_int_equal(pages[0], 0);
	assert_int_equal(pages[table->nr_pages], table->nr_rows);
	assert_int_equal(unwind_row_address(rows[0]), 0);
	assert_int_equal(unwind_row_rule(rows[table->nr_rows - 1]), 0);
	for (u32 page = 0; page < table->nr_pages; page++) {
		assert_true(pages[page] <= pages[page + 1]);
		for (u32 i = pages[page]; i < pages[page + 1]; i++) {
			assert_true(unwind_row_rule(rows[i]) < table->nr_rules);
			assert_true(i == pages[page] ||
				    unwind_row_address(rows[i - 1]) < unwind_row_address(rows[i]));
		}
	}
}

static void check_location(const struct location *location, u64 address)
{
	assert_true(location->start <= address);
	assert_in_range(location->count, 1, MAX_INLINE_DEPTH);
	for (u32 i = 0; i < location->count; i++) {
		const struct source_frame *frame = &location->frames[i];

		assert_true(frame->name ? strlen(frame->name) : !i);
		assert_true(!frame->file || has_suffix(frame->file, frame->short_file));
	}
}

/* Reads every kind of fact from the file, and returns whether any address had a name. */
static bool examine(const char *path)
{
	struct binary *binary = open_binary(path);
	bool named = false;
	u64 start = 0;

	binary_mapping_address(binary, 0, 16 * KiB, &start);
	if (binary_unwind_table(binary))
		check_layout(binary_unwind_table(binary));
	for (u64 address = start; address < start + 8 * KiB; address += 15) {
		const struct location *location = locate(binary, address, true);

		check_location(location, address);
		named |= !!location->frames[0].name;
	}
	binary_close(binary);
	assert_in_range(nr_warnings, 0, 1);
	return named;
}

static const char *write_victim(const void *data, size_t size, u64 file_size)
{
	const char *path = scratch_path("victim");
	int fd __close = open(path, O_WRONLY | O_CREAT, 0600);

	assert_int_equal(write(fd, data, size), size);
	assert_false(ftruncate(fd, file_size));
	return path;
}

static void mutate(u8 *data, const struct bytes *original, struct range part)
{
	static const u64 extremes[] = { 0, ~0ULL, 1ULL << 63, 1ULL << 31, 0x7fffffff, 0xffff };
	u64 value = random_below(2) ? random_u64() : extremes[random_below(ARRAY_SIZE(extremes))];
	size_t size = 1U << random_below(4), at;

	/* Much of a small file is padding. */
	do
		at = part.start + random_below(part.end - part.start);
	while (!original->items[at]);
	at = round_down(at, size);
	memcpy(data + at, &value, min(size, original->count - at));
}

static void survive_mutations(const char *path)
{
	struct bytes original = read_file(path);
	unsigned int warned = 0, named = 0;

	for (int round = 0; round < ROUNDS; round++) {
		u8 *data = xmemdup(original.items, original.count);

		for (u64 n = 1 + random_below(16); n; n--)
			mutate(data, &original, (struct range){ 0, original.count });
		named += examine(write_victim(data, original.count, original.count));
		warned += nr_warnings;
		free(data);
	}
	/* The mutations must reach the parsers, but most must leave part of the file usable. */
	assert_in_range(warned, ROUNDS / 10, ROUNDS - 1);
	assert_in_range(named, ROUNDS / 2, ROUNDS - 1);
	vec_deinit(&original);
}

static void mutated(void **state)
{
	survive_mutations(build_specimen("specimen", ""));
}

static void mutated_with_compressed_debug_frame(void **state)
{
	survive_mutations(build_specimen("specimen", "-g -gz -fno-asynchronous-unwind-tables"));
}

static void mutated_without_sections(void **state)
{
	const char *path = build_specimen("specimen", "-s -rdynamic");

	remove_section_headers(path);
	survive_mutations(path);
}

/* Damages @path in place, between two of its sections, and examines @program. */
static void survive_mutated_sections(const char *program, const char *path, const char *first,
				     const char *last)
{
	struct range a = section_of(path, first), b = section_of(path, last);
	struct range part = { min(a.start, b.start), max(a.end, b.end) };
	struct bytes original = read_file(path);
	int fd __close = open(path, O_WRONLY);
	unsigned int warned = 0;

	for (int round = 0; round < SECTION_ROUNDS; round++) {
		u8 *data __free = xmemdup(original.items, original.count);

		for (u64 n = 1 + random_below(16); n; n--)
			mutate(data, &original, part);
		assert_int_equal(pwrite(fd, data, original.count, 0), original.count);
		/* The symbols are outside the damaged sections, so names are still found. */
		assert_true(examine(program));
		warned += nr_warnings;
	}
	assert_true(warned > SECTION_ROUNDS / 20);
	vec_deinit(&original);
}

static void mutated_dwarf(void **state)
{
	const char *path = build_nested("nested", *state);

	survive_mutated_sections(path, path, ".debug_info", ".debug_line");
}

static void mutated_split_dwarf(void **state)
{
	survive_mutated_sections(build_nested("nested", *state), scratch_path("nested.dwo"),
				 ".debug_info.dwo", ".debug_abbrev.dwo");
}

static void mutated_mini_debug_info(void **state)
{
	const char *path = build_specimen("specimen", "-rdynamic");

	pack_mini_debug_info(path, "cat");
	survive_mutated_sections(path, path, ".gnu_debugdata", ".gnu_debugdata");
}

static void truncated(void **state)
{
	struct bytes file = read_file(build_specimen("specimen", ""));

	for (size_t size = 0; size < file.count; size += 1 + random_below(size / 64 + 1)) {
		examine(write_victim(file.items, size, size));
		expect(nr_warnings == (size >= SELFMAG), "%u warnings at %zu", nr_warnings, size);
	}
	vec_deinit(&file);
}

static void not_elf_is_no_warning(void **state)
{
	assert_false(examine("tests/unit/specimen.c"));
	assert_int_equal(nr_warnings, 0);
}

static void sparse_with_a_billion_sections(void **state)
{
	struct bytes file = read_file(build_specimen("specimen", ""));
	Elf64_Ehdr *header = (void *)file.items;
	Elf64_Shdr *first = (void *)(file.items + header->e_shoff);

	header->e_shnum = 0;
	first->sh_size = 1U << 30;
	assert_false(examine(write_victim(file.items, file.count, 65 * GiB)));
	assert_int_equal(nr_warnings, 1);
	vec_deinit(&file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mutated),
		cmocka_unit_test(mutated_with_compressed_debug_frame),
		cmocka_unit_test(mutated_without_sections),
		built_with(mutated_dwarf, "gcc -gdwarf-4"),
		built_with(mutated_dwarf, "gcc -gdwarf-5"),
		built_with(mutated_dwarf, "gcc -g -gz=zlib-gnu"),
		built_with(mutated_dwarf, "clang -gdwarf-5"),
		built_with(mutated_split_dwarf, "gcc -gdwarf-4 -gsplit-dwarf"),
		built_with(mutated_split_dwarf, "clang -gdwarf-5 -gsplit-dwarf"),
		cmocka_unit_test(mutated_mini_debug_info),
		cmocka_unit_test(truncated),
		cmocka_unit_test(not_elf_is_no_warning),
		cmocka_unit_test(sparse_with_a_billion_sections),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
