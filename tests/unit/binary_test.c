// SPDX-License-Identifier: BSD-2-Clause
/* Names, tables and addresses from real files, most of them built for the test. */
#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "frame.h"
#include "symbolize/elf/symbols.h"
#include "symbolize/unwind/from_elf.h"
#include "tests/unit/unit.h"

static void assert_function(struct binary *binary, u64 address, const char *name, u64 start)
{
	const struct location *location = locate(binary, address, false);

	assert_string_equal(location->frames[0].name ?: "(none)", name ?: "(none)");
	assert_int_equal(location->start, start);
}

static void close_without_warnings(struct binary *binary)
{
	binary_close(binary);
	assert_int_equal(nr_warnings, 0);
}

/* *@state holds the compiler flags. */
static void names_and_unwinds(void **state)
{
	const char *path = build_specimen("specimen", *state);
	struct binary *binary = open_binary(path);
	u64 hidden = address_of(path, "hidden"), exported = address_of(path, "exported");

	assert_function(binary, hidden + 4, "hidden", hidden);
	assert_function(binary, exported + 4, "exported", exported);
	assert_non_null(binary_unwind_table(binary));
	assert_int_equal(unwind_table_rule_at(binary_unwind_table(binary), hidden)->kind,
			 UNWIND_CFA);
	close_without_warnings(binary);
}

static void only_a_covering_symbol_names(void **state)
{
	const char *path = build_specimen("specimen", "");
	struct binary *binary = open_binary(path);
	u64 outer = address_of(path, "outer"), sizeless = address_of(path, "sizeless");
	u64 resolver = address_of(path, "resolve");

	assert_function(binary, outer + 15, "outer", outer);
	assert_function(binary, outer + 16, "inner", outer + 16);
	assert_function(binary, outer + 32, "outer", outer);
	assert_function(binary, outer + 79, "straddler", outer + 48);
	assert_function(binary, outer + 81, NULL, outer + 81);
	assert_function(binary, sizeless + 15, "sizeless", sizeless);
	assert_function(binary, sizeless + 20, NULL, sizeless + 16);
	assert_function(binary, sizeless + 36, NULL, sizeless + 36);
	assert_function(binary, sizeless + 50, "untyped", sizeless + 48);
	assert_function(binary, sizeless + 70, "versioned", sizeless + 64);
	assert_function(binary, resolver, "indirect", resolver);
	assert_function(binary, 0, NULL, 0);
	assert_function(binary, ~0ULL, NULL, ~0ULL);
	close_without_warnings(binary);
}

static void the_innermost_of_random_symbols_names(void **state)
{
	for (int round = 0; round < 500; round++) {
		struct symbol_table table = { .code = { 100, 300 } };
		struct range symbols[20];

		memset(vec_extend(&table.names, 1), 0, 1);
		for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
			symbols[i].start = 100 + random_below(150);
			symbols[i].end = symbols[i].start + random_below(40);
			symbol_table_add(&table, symbols[i].start,
					 symbols[i].end - symbols[i].start, 0, SYMBOL_LOCAL);
		}
		symbol_table_finish(&table, NULL);
		for (u64 address = 90; address < 310; address++) {
			struct function found = {};
			u64 start = 0;

			for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
				if (range_holds(symbols[i], address, 1))
					start = max(start, symbols[i].start);
			assert_int_equal(symbol_table_find(&table, address, &found), !!start);
			assert_int_equal(found.start, start);
		}
		symbol_table_deinit(&table);
	}
}

static void works_without_symtab_or_sections(void **state)
{
	const char *path = build_specimen("specimen", *state);
	u64 hidden = address_of(path, "hidden"), exported = address_of(path, "exported");

	shell("strip '%s'", path);
	for (int pass = 0; pass < 2; pass++) {
		struct binary *binary = open_binary(path);

		assert_function(binary, exported + 4, "exported", exported);
		assert_function(binary, hidden + 4, NULL, hidden);
		close_without_warnings(binary);
		remove_section_headers(path);
	}
}

static void open_elf(struct elf_file *file, const char *path)
{
	static struct damage damage;
	struct bytes bytes = read_file(path);

	assert_true(elf_file_open(file, -1, bytes.items, bytes.count, &damage));
	vec_deinit(&bytes);
}

static void covers_the_plt_that_lld_leaves_bare(void **state)
{
	const char *path = build_specimen("specimen", "-fuse-ld=lld");
	struct binary *binary = open_binary(path);
	struct elf_section plt;
	struct elf_file file;
	u64 last;

	open_elf(&file, path);
	assert_true(elf_section_by_name(&file, ".plt", &plt));
	last = plt.header.sh_addr + plt.header.sh_size - 1;
	assert_function(binary, last, NULL, plt.header.sh_addr);
	assert_memory_equal(unwind_table_rule_at(binary_unwind_table(binary), last),
			    &ARCH_RULE_NO_FRAME, sizeof(struct unwind_rule));
	elf_file_close(&file);
	close_without_warnings(binary);
}

static void fini_is_known_only_at_its_start(void **state)
{
	const char *path = build_specimen("specimen", "");
	struct binary *binary = open_binary(path);
	const struct unwind_table *table = binary_unwind_table(binary);
	u64 fini = address_of(path, "_fini");

	assert_memory_equal(unwind_table_rule_at(table, fini), &ARCH_RULE_NO_FRAME,
			    sizeof(struct unwind_rule));
	assert_int_equal(unwind_table_rule_at(table, fini + 4)->kind, UNWIND_UNSUPPORTED);
	assert_function(binary, fini + 4, "_fini", fini);
	close_without_warnings(binary);
}

/*
 * With lld, the code starts in the file page where the read-only segment ends, but is mapped at
 * another address.
 */
static void maps_a_shared_page_to_the_code(void **state)
{
	const char *path = build_specimen("specimen", "-fuse-ld=lld -Wl,-z,max-page-size=65536");
	u64 main_address = address_of(path, "main"), offset, address;
	struct binary *binary = open_binary(path);
	struct elf_file file;

	open_elf(&file, path);
	assert_true(elf_offset_of(&file, main_address, &offset));
	assert_int_not_equal(offset, main_address);
	for (u64 page = 4 * KiB; page <= 64 * KiB; page *= 4) {
		assert_true(
			binary_mapping_address(binary, round_down(offset, page), page, &address));
		assert_int_equal(address + offset % page, main_address);
	}
	assert_false(binary_mapping_address(binary, MiB, 4 * KiB, &address));
	elf_file_close(&file);
	close_without_warnings(binary);
}

#define DEBUG_ONLY "-g -gz -fno-asynchronous-unwind-tables -fno-unwind-tables "

static void elf32_has_names_but_no_table(void **state)
{
	const char *path = scratch_path("narrow");
	struct binary *binary;
	u64 start;

	shell("echo 'void _start(void) { for (;;); }' | clang --target=i386-linux-gnu -xc - "
	      "-nostdlib -static -fuse-ld=lld -o '%s'",
	      path);
	start = address_of(path, "_start");
	binary = open_binary(path);
	assert_null(binary_unwind_table(binary));
	assert_function(binary, start + 1, "_start", start);
	close_without_warnings(binary);
}

static void libc_has_the_names_that_users_know(void **state)
{
	static const char *const names[] = { "read", "write",	  "malloc",	   "free",
					     "open", "nanosleep", "clock_gettime", "raise" };
	void *libc = dlopen("libc.so.6", RTLD_LAZY);
	struct link_map *map;
	struct binary *binary;

	assert_false(dlinfo(libc, RTLD_DI_LINKMAP, &map));
	binary = open_binary(map->l_name);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		u64 address = (u64)dlsym(libc, names[i]) - map->l_addr;

		assert_function(binary, address + 1, names[i], address);
	}
	close_without_warnings(binary);
}

static void reads_the_vdso(void **state)
{
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr);
	struct binary *binary = binary_from_memory(image, size, "[vdso]");
	bool found = false;
	u64 start;

	assert_true(binary_mapping_address(binary, 0, size, &start));
	for (u64 address = start; address < start + size; address++)
		found |= !!strstr(locate(binary, address, false)->frames[0].name ?: "",
				  "clock_gettime");
	assert_true(found);
	binary_close(binary);
}

static void a_changed_file_gives_nothing_new(void **state)
{
	const char *path = build_specimen("specimen", "");
	struct binary *early = open_binary(path), *late = open_binary(path);
	u64 hidden = address_of(path, "hidden"), address;

	assert_function(early, hidden, "hidden", hidden);
	assert_false(binary_changed(early));
	shell("touch -d 2001-01-01 '%s'", path);
	assert_false(binary_changed(late));
	shell("printf x | dd of='%s' bs=1 seek=15 conv=notrunc status=none", path);
	assert_true(binary_changed(late));
	assert_function(late, hidden + 4, NULL, hidden + 4);
	assert_false(binary_mapping_address(late, 0, MiB, &address));
	assert_false(truncate(path, 0));
	assert_function(early, hidden + 4, "hidden", hidden);
	assert_non_null(binary_unwind_table(early));
	assert_int_equal(nr_warnings, 1);
	binary_close(early);
	binary_close(late);
}

static void code_is_read_only_once(void **state)
{
	const char *path = build_specimen("specimen", "");
	struct binary *binary = open_binary(path);
	u64 start = binary_code_at(binary, 0);

	assert_memory_equal(&start, ELFMAG, SELFMAG);
	assert_false(truncate(path, 0));
	assert_int_equal(binary_code_at(binary, 0), start);
	assert_int_equal(binary_code_at(binary, 1), 0);
	binary_forget(binary);
	assert_int_equal(binary_code_at(binary, 0), 0);
	binary_close(binary);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		built_with(names_and_unwinds, "-fPIE -pie"),
		built_with(names_and_unwinds, "-no-pie"),
		built_with(names_and_unwinds, "-static -Wl,--no-eh-frame-hdr"),
		built_with(names_and_unwinds, "-fuse-ld=lld"),
		/* mold makes every symbol local that is not exported. */
		built_with(names_and_unwinds, "-fuse-ld=mold -rdynamic"),
		built_with(names_and_unwinds, DEBUG_ONLY),
		built_with(works_without_symtab_or_sections, "-rdynamic -Wl,--hash-style=gnu"),
		built_with(works_without_symtab_or_sections, "-rdynamic -Wl,--hash-style=sysv"),
		built_with(works_without_symtab_or_sections, "-shared -fPIC -fuse-ld=lld"),
		cmocka_unit_test(only_a_covering_symbol_names),
		cmocka_unit_test(the_innermost_of_random_symbols_names),
		cmocka_unit_test(covers_the_plt_that_lld_leaves_bare),
		cmocka_unit_test(fini_is_known_only_at_its_start),
		cmocka_unit_test(maps_a_shared_page_to_the_code),
		cmocka_unit_test(elf32_has_names_but_no_table),
		cmocka_unit_test(libc_has_the_names_that_users_know),
		cmocka_unit_test(reads_the_vdso),
		cmocka_unit_test(a_changed_file_gives_nothing_new),
		cmocka_unit_test(code_is_read_only_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
