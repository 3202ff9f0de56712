// SPDX-License-Identifier: BSD-2-Clause
/* Compares Go's own tables with the DWARF of the same program, built by the go in $PATH. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "frame.h"
#include "symbolize/go/function.h"
#include "symbolize/go/table.h"
#include "symbolize/unwind/cfi.h"
#include "symbolize/unwind/from_elf.h"
#include "unit.h"

#define NR_ADDRESSES 3000

static struct damage damage;
static struct location location;

static void build(const char *name, const char *flags)
{
	if (!shell_succeeds("command -v go >/dev/null"))
		skip();
	shell("test -e $T/%s || GOFLAGS= GOTOOLCHAIN=local GOPROXY=off GOARCH=%s "
	      "go build %s -o $T/%s tests/programs/go/work.go",
	      name, strcmp(ARCH_NAME, "x86_64") ? ARCH_NAME : "amd64", flags, name);
}

static void open_image(struct elf_file *file, struct bytes image)
{
	damage = (struct damage){};
	assert_true(elf_file_open(file, -1, image.items, image.count, &damage));
}

static void open_program(struct elf_file *file, const char *name)
{
	struct bytes image = read_file(scratch_path(name));

	open_image(file, image);
	vec_deinit(&image);
}

static bool same_way_to_caller(const struct unwind_rule *a, const struct unwind_rule *b)
{
	return a->kind == b->kind && a->cfa_reg == b->cfa_reg && a->cfa_offset == b->cfa_offset &&
	       !memcmp(&a->save[UNWIND_RA], &b->save[UNWIND_RA], sizeof(a->save[0]));
}

/* With a link register, .debug_frame also counts the space taken on the system stack. */
static bool counts_another_stack(const struct go_function *function, const struct unwind_rule *ours,
				 const struct unwind_rule *theirs)
{
	return ARCH_REG_LR != UNWIND_NO_REG && function->flags & GO_WRITES_SP &&
	       theirs->cfa_offset > ours->cfa_offset;
}

/* Only the runtime may differ: there .debug_frame knows nothing of signals and other stacks. */
static void rows_agree_with_debug_frame(void **state)
{
	struct unwind_table ours, theirs;
	struct go_function function;
	struct elf_section section;
	struct cfi_input input = {};
	struct go_module module;
	struct elf_file file;
	u64 same = 0, different = 0;

	build("plain", "-ldflags=-compressdwarf=false");
	open_program(&file, "plain");
	assert_true(elf_section_by_name(&file, ".debug_frame", &section));
	input.debug_frame = elf_read_section(&file, &section);
	input.code = file.code;
	assert_true(cfi_compile(&input, &theirs, &damage));
	assert_true(go_module_read(&file, &module));
	assert_true(cfi_compile(&(struct cfi_input){ .go = &module, .code = file.code }, &ours,
				&damage));

	for (u64 at = file.code.start; at < file.code.end; at++) {
		const struct unwind_rule *rule = unwind_table_rule_at(&ours, at);
		const struct unwind_rule *expected = unwind_table_rule_at(&theirs, at);
		const char *name;

		if (!go_function_at(&module, at, &function) || rule->kind == UNWIND_NONE)
			continue;
		if (same_way_to_caller(rule, expected)) {
			same++;
			continue;
		}
		name = go_string(&module, GO_NAMES, function.name);
		expect((rule->kind != UNWIND_CFA || rule->cfa_reg != ARCH_REG_SP ||
			expected->kind == UNWIND_OUTERMOST ||
			counts_another_stack(&function, rule, expected)) &&
			       (has_prefix(name, "runtime.") || function.flags),
		       "%s differs at %#llx", name, at);
		different++;
	}
	print_message("# %llu bytes agree, %llu are special\n", same, different);
	assert_true(same > 300000 && different < same / 50);
	assert_false(damage.found);
	unwind_table_deinit(&ours);
	unwind_table_deinit(&theirs);
	go_module_deinit(&module);
	elf_file_close(&file);
}

/* From Go 1.17, the symbol of a function in assembly has a suffix. */
static enum unwind_kind kind_at(const struct unwind_table *table, const char *name)
{
	char *suffixed __free = xasprintf("%s.abi0", name);
	bool is_suffixed = shell_succeeds("nm $T/plain | grep -q ' %s$'", suffixed);
	u64 address = address_of(scratch_path("plain"), is_suffixed ? suffixed : name);

	return unwind_table_rule_at(table, address)->kind;
}

static void roots_end_a_stack(void **state)
{
	struct unwind_table table;
	struct elf_file file;

	build("plain", "-ldflags=-compressdwarf=false");
	open_program(&file, "plain");
	assert_true(elf_read_unwind_table(&file, NULL, (struct range){}, &table));
	assert_int_equal(kind_at(&table, "main.main"), UNWIND_CFA);
	assert_int_equal(kind_at(&table, "runtime.goexit"), UNWIND_OUTERMOST);
	assert_int_equal(kind_at(&table, "runtime.mstart"), UNWIND_OUTERMOST);
	assert_int_equal(kind_at(&table, "runtime.morestack"), UNWIND_GO);
	unwind_table_deinit(&table);
	elf_file_close(&file);
}

/* llvm-symbolizer gives two lines for each frame, from the innermost, and then an empty one. */
static void expect_frames(FILE *answers, u64 address)
{
	char name[4096], place[4096];
	u32 left = location.count;

	while (fgets(name, sizeof(name), answers) && *name != '\n') {
		const struct source_frame *frame = &location.frames[left ? --left : 0];
		char *ours __free = xasprintf("%s:%u:", base_name(frame->file ?: ""), frame->line);

		assert_non_null(fgets(place, sizeof(place), answers));
		/* The two spell type arguments differently. */
		expect(!strncmp(name, frame->name, strcspn(frame->name, "[")) &&
			       has_prefix(base_name(place), ours),
		       "%#llx is %s at %s, not %s%s", address, frame->name, ours, name, place);
	}
	expect(!left, "%#llx has too many frames", address);
}

static bool is_compiled_go(struct go_table *table, u64 address)
{
	return go_table_locate(table, address, true, &location) && location.frames[0].file &&
	       has_suffix(location.frames[0].file, ".go");
}

static void frames_agree_with_dwarf(void **state)
{
	u64 addresses[NR_ADDRESSES];
	struct go_table *table;
	struct elf_file file;
	int nr_inlined = 0;
	FILE *stream;

	if (!shell_succeeds("command -v llvm-symbolizer >/dev/null"))
		skip();
	build("plain", "-ldflags=-compressdwarf=false");
	open_program(&file, "plain");
	table = go_table_read(&file);
	assert_non_null(table);
	stream = fopen(scratch_path("addresses"), "w");
	for (int i = 0, tries = 0; i < NR_ADDRESSES; tries++) {
		assert_true(tries < 10 * NR_ADDRESSES);
		addresses[i] = file.code.start + random_below(file.code.end - file.code.start);
		if (is_compiled_go(table, addresses[i]))
			fprintf(stream, "%#llx\n", addresses[i++]);
	}
	fclose(stream);
	elf_file_close(&file);

	shell("llvm-symbolizer --obj=$T/plain <$T/addresses >$T/answers");
	stream = fopen(scratch_path("answers"), "r");
	for (int i = 0; i < NR_ADDRESSES; i++) {
		assert_true(is_compiled_go(table, addresses[i]));
		expect_frames(stream, addresses[i]);
		nr_inlined += location.count > 1;
	}
	fclose(stream);
	assert_true(nr_inlined > NR_ADDRESSES / 20);
	go_table_free(table);
}

/* Somewhere in the program, main.outer has main.inlined within it. */
static void expect_inlined_call(const char *name)
{
	struct go_table *table;
	struct elf_file file;
	bool found = false;

	open_program(&file, name);
	table = go_table_read(&file);
	assert_non_null(table);
	for (u64 at = file.code.end; at > file.code.start && !found; at--)
		found = go_table_locate(table, at, true, &location) && location.count == 2 &&
			!strcmp(location.frames[0].name, "main.outer");
	assert_true(found);
	assert_string_equal(location.frames[1].name, "main.inlined");
	assert_string_equal(location.frames[1].short_file, "main/work.go");
	assert_false(go_table_locate(table, file.code.end, true, &location));
	assert_false(damage.found);
	go_table_free(table);
	elf_file_close(&file);
}

static void without_section_headers(void **state)
{
	build("stripped", "-ldflags='-s -w'");
	shell("cp $T/stripped $T/bare");
	remove_section_headers(scratch_path("bare"));
	expect_inlined_call("bare");
}

/* As lld leaves them: the pointers of moduledata are 0 until they are relocated. */
static void pointers_only_in_relocations(void **state)
{
	struct elf_section section;
	struct cursor relocations;
	struct elf_file file;
	u64 offset, zero = 0;
	int fd;

	build("pie", "-buildmode=pie -ldflags='-s -w'");
	open_program(&file, "pie");
	assert_true(elf_section_by_name(&file, ".rela", &section) ||
		    elf_section_by_name(&file, ".rela.dyn", &section));
	fd = open(scratch_path("pie"), O_WRONLY);
	for (relocations = elf_read_section(&file, &section); cursor_left(&relocations);) {
		if (elf_offset_of(&file, cursor_u64(&relocations), &offset))
			assert_int_equal(pwrite(fd, &zero, sizeof(zero), offset), sizeof(zero));
		cursor_bytes(&relocations, 2 * sizeof(u64));
	}
	close(fd);
	elf_file_close(&file);
	expect_inlined_call("pie");
}

/* The installed go writes only one format of the tables, so the files are generated. */
static void every_format_has_its_inlined_calls(void **state)
{
	static const char *const formats[] = { "GO_1_16, 62", "GO_1_18, 62", "GO_1_20, 62",
					       "GO_1_20, 62, from_1_27=True" };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct go_table *table;
		struct elf_file file;

		shell("cd tests/fuzz && python3 -Bc 'from seed_go import *; "
		      "open(1, \"wb\").write(go_file(%s))' >$T/made",
		      formats[i]);
		open_program(&file, "made");
		table = go_table_read(&file);
		assert_non_null(table);
		assert_true(go_table_locate(table, 0x400100 + 16, false, &location));
		assert_int_equal(location.count, 3);
		assert_string_equal(location.frames[2].name, "net/http.(*conn).serve");
		go_table_free(table);
		elf_file_close(&file);
	}
}

static void c_is_not_go(void **state)
{
	struct elf_file file;

	shell("cp /bin/sh $T/c");
	remove_section_headers(scratch_path("c"));
	open_program(&file, "c");
	assert_null(go_table_read(&file));
	assert_false(damage.found);
	elf_file_close(&file);
}

static void corrupt_tables_are_survived(void **state)
{
	struct elf_section section;
	struct elf_file file;
	int nr_read = 0;

	build("stripped", "-ldflags='-s -w'");
	open_program(&file, "stripped");
	assert_true(elf_section_by_name(&file, ".gopclntab", &section));
	elf_file_close(&file);
	for (int round = 0; round < 40; round++) {
		struct bytes image = read_file(scratch_path("stripped"));
		struct unwind_table rows;
		struct go_table *table;

		for (u64 count = 1 << random_below(12); count; count--)
			image.items[section.header.sh_offset +
				    random_below(section.header.sh_size)] = random_u64();
		open_image(&file, image);
		if (elf_read_unwind_table(&file, NULL, (struct range){}, &rows))
			unwind_table_deinit(&rows);
		table = go_table_read(&file);
		for (u64 at = file.code.start; table && at < file.code.end; at += 211)
			if (go_table_locate(table, at, true, &location))
				assert_in_range(location.count, 1, MAX_INLINE_DEPTH);
		nr_read += table != NULL;
		go_table_free(table);
		elf_file_close(&file);
		vec_deinit(&image);
	}
	assert_in_range(nr_read, 1, 39);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_agree_with_debug_frame),
		cmocka_unit_test(roots_end_a_stack),
		cmocka_unit_test(frames_agree_with_dwarf),
		cmocka_unit_test(without_section_headers),
		cmocka_unit_test(pointers_only_in_relocations),
		cmocka_unit_test(every_format_has_its_inlined_calls),
		cmocka_unit_test(c_is_not_go),
		cmocka_unit_test(corrupt_tables_are_survived),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
