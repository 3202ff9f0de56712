// SPDX-License-Identifier: BSD-2-Clause
/*
 * Inlined calls and lines come from every form of DWARF, wherever it is kept, but never from the
 * debug file of another build.
 */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/io.h"
#include "symbolize/dwarf/debug_info.h"
#include "symbolize/dwarf/source_path.h"
#include "symbolize/elf/part_reader.h"
#include "symbolize/unwind/table.h"
#include "tests/unit/unit.h"

#define CHAIN "shop::checkout;shop::pay;shop::till::Drawer<int>::open"
#define CHAIN_WITH_LINES                                              \
	"shop::checkout src/nested.cc:28;shop::pay src/nested.cc:21;" \
	"shop::till::Drawer<int>::open src/nested.cc:12"
#define BUILD_ID " -Wl,--build-id=0xabcdef01"
#define BY_BUILD_ID ".build-id/ab/cdef01.debug"

static u64 mark;

static const char *describe(struct binary *binary, u64 address, bool lines)
{
	const struct location *location = locate(binary, address, lines);
	static char text[1024];
	FILE *out = fmemopen(text, sizeof(text), "w");

	for (u32 i = 0; i < location->count; i++) {
		const struct source_frame *frame = &location->frames[i];

		fprintf(out, "%s%s", i ? ";" : "", frame->name ?: "?");
		if (frame->file)
			fprintf(out, " %s:%u", frame->short_file, frame->line);
	}
	fclose(out);
	return text;
}

static void assert_mark(struct binary *binary, const char *chain, unsigned int warnings)
{
	assert_string_equal(describe(binary, mark, true), chain);
	binary_forget(binary);
	assert_int_equal(binary_memory(binary), 0);
	assert_string_equal(describe(binary, mark, true), chain);
	assert_int_equal(nr_warnings, warnings);
	binary_close(binary);
}

static const char *build(const char *compiler)
{
	const char *path;

	shell("rm -rf \"$T\"/*");
	path = build_nested("nested", compiler);
	mark = address_of(path, "mark");
	return path;
}

static void finds_inlined_calls(void **state)
{
	struct binary *binary = open_binary(build(*state));
	size_t without_lines;

	assert_string_equal(describe(binary, mark, false), CHAIN);
	without_lines = binary_memory(binary);
	assert_string_equal(locate(binary, mark, true)->frames[2].file,
			    scratch_path("src/nested.cc"));
	assert_true(binary_memory(binary) > without_lines);
	assert_string_equal(describe(binary, mark, false), CHAIN);
	assert_mark(binary, CHAIN_WITH_LINES, 0);
}

static void qualifies_what_has_no_linkage_name(void **state)
{
	const char *path = build("gcc -g");
	struct binary *binary = open_binary(path);

	assert_string_equal(describe(binary, address_of(path, "local_mark"), false),
			    "main;(anonymous namespace)::local;"
			    "(anonymous namespace)::local::{lambda}::operator()");
	binary_close(binary);
}

/*
 * The discarded functions are long enough to reach from address 0 into main(). main() is on line 3,
 * and all their lines come later.
 */
static void ignores_discarded_functions(void **state)
{
	FILE *source = fopen(scratch_path("dropped.c"), "w");
	const char *path = scratch_path("dropped");
	struct binary *binary;
	u64 start;

	fputs("volatile int v;\n#define TEN(x) x x x x x x x x x x\n"
	      "int main(void) { TEN(TEN(v++;)) }\n"
	      "static inline __attribute__((always_inline)) void step(int n) { v += n; }\n",
	      source);
	for (int function = 0; function < 8; function++) {
		fprintf(source, "void dropped_%d(void) {\n", function);
		for (int line = 0; line < 50; line++)
			fprintf(source, "step(%d);\n", function * 1000 + line);
		fputs("}\n", source);
	}
	fputs("void longest(void) {\nTEN(TEN(TEN(step(1);)))\n}\n", source);
	fclose(source);
	shell("cd \"$T\" && %s -O2 -fPIE -pie -Wl,--gc-sections dropped.c -o dropped && "
	      "! nm dropped | grep -q longest",
	      (const char *)*state);
	binary = open_binary(path);
	start = address_of(path, "main");
	for (u64 address = start; address < start + 400; address++)
		assert_string_equal(describe(binary, address, true), "main dropped.c:3");
	assert_int_equal(nr_warnings, 0);
	binary_close(binary);
}

static void finds_hundreds_of_inlined_calls(void **state)
{
	const char *path = scratch_path("deep");
	const struct location *location;
	struct binary *binary;

	shell("cd \"$T\" && { echo 'static inline void f0(void) { asm(\"mark: nop\"); }'; "
	      "for i in $(seq 200); do echo \"static inline __attribute__((always_inline)) "
	      "void f$i(void) { f$((i - 1))(); asm(\\\"nop\\\"); }\"; done; "
	      "echo 'int main(void) { f200(); }'; } | gcc -O2 -g -xc - -o deep");
	binary = open_binary(path);
	location = locate(binary, address_of(path, "mark"), false);
	assert_int_equal(location->count, 202);
	assert_string_equal(location->frames[201].name, "f0");
	binary_close(binary);
}

/* Unit N has the functions first_N and second_N, with the labels mark_first_N and mark_second_N. */
static const char *build_units(void)
{
	shell("cd \"$T\" && rm -rf ./* && for n in 0 1 2; do "
	      "for f in first_$n second_$n; do echo \"static inline __attribute__((always_inline)) "
	      "void in_$f(void) { asm(\\\"mark_$f: nop\\\"); } void $f(void) { in_$f(); }\"; "
	      "done >$n.c; done && gcc -O2 -g -gz -shared -nostdlib ?.c -o units");
	return scratch_path("units");
}

/* Returns the name of the innermost frame, or NULL if DWARF must first be read for @query. */
static const char *try_mark(struct binary *binary, const char *label, struct debug_query *query)
{
	static struct location location;

	if (!binary_try_locate(binary, address_of(scratch_path("units"), label), false, &location,
			       query))
		return NULL;
	return location.frames[location.count - 1].name;
}

static void reads_only_what_is_prefetched(void **state)
{
	struct binary *binary = open_binary(build_units());
	struct debug_query queries[2], other;

	assert_null(try_mark(binary, "mark_first_1", &queries[0]));
	debug_info_prefetch(queries, 1);
	assert_string_equal(try_mark(binary, "mark_first_1", &other), "in_first_1");
	assert_null(try_mark(binary, "mark_first_2", &queries[0]));
	assert_null(try_mark(binary, "mark_second_1", &queries[1]));
	debug_info_prefetch(queries, 2);
	assert_string_equal(try_mark(binary, "mark_first_1", &other), "in_first_1");
	assert_string_equal(try_mark(binary, "mark_second_1", &other), "in_second_1");
	assert_string_equal(try_mark(binary, "mark_second_2", &other), "in_second_2");

	/* A unit that has not been read is lost with its file. */
	assert_null(try_mark(binary, "mark_first_0", &queries[0]));
	shell("echo >>\"$T/units\"");
	debug_info_prefetch(queries, 1);
	assert_string_equal(try_mark(binary, "mark_first_0", &other), "first_0");
	assert_string_equal(try_mark(binary, "mark_second_2", &other), "in_second_2");
	assert_int_equal(nr_warnings, 1);
	binary_close(binary);
}

static void assert_part(struct part_reader *reader, const struct bytes *text, u64 offset, u64 size)
{
	struct cursor part = part_read(reader, offset, size);

	assert_int_equal(part.end, min(size, text->count - offset));
	assert_memory_equal(part.data, text->items + offset, part.end);
}

/* The state is a compression that objcopy knows. */
static void reads_any_part_of_a_section(void **state)
{
	struct elf_section section;
	struct part_reader reader;
	struct damage damage = {};
	struct elf_file file;
	struct bytes text;
	int fd __close = -1;

	shell("cd \"$T\" && seq 300000 >text && echo | gcc -xc -c - -o parts && "
	      "objcopy --add-section .debug_x=text parts");
	if (!shell_succeeds("objcopy --compress-debug-sections=%s \"$T/parts\"", (char *)*state))
		skip();
	fd = open(scratch_path("parts"), O_RDONLY);
	assert_true(elf_file_open(&file, fd, NULL, lseek(fd, 0, SEEK_END), &damage));
	assert_true(elf_section_by_name(&file, ".debug_x", &section));
	part_reader_init(&reader, &file, &section, NULL);
	text = read_file(scratch_path("text"));
	/* libelf knows zstd from elfutils 0.189. */
	if (reader.storage.method != STORED_OTHER || part_read(&reader, 0, 1).end) {
		assert_part(&reader, &text, text.count - 10, 100);
		for (int i = 0; i < 100; i++) {
			assert_part(&reader, &text, random_below(text.count),
				    1 + random_below(1ULL << random_below(19)));
			if (i % 8 == 0)
				part_reader_trim(&reader);
		}
		part_reader_trim(&reader);
		assert_true(reader.whole.data || part_reader_memory(&reader) < text.count / 8);
		assert_true(reader.storage.method != STORED_ZLIB || reader.checkpoints.count > 2);
	} else {
		assert_true(damage.found);
	}
	vec_deinit(&text);
	part_reader_deinit(&reader);
	elf_file_close(&file);
}

/* Leaves the program in $T/root/bin, and its debug file in $T/nested.debug. */
static void build_and_strip(const char *compiler, bool link)
{
	build(compiler);
	shell("cd \"$T\" && mkdir -p root/bin && objcopy --only-keep-debug nested nested.debug && "
	      "objcopy -S %s nested root/bin/nested",
	      link ? "--add-gnu-debuglink=nested.debug" : "");
}

static void place(const char *file, const char *at)
{
	shell("cd \"$T\" && rm -rf dir root/usr root/bin/.debug root/bin/*.debug && "
	      "install -D %s %s",
	      file, at);
}

/* Opens the program as /bin/nested in a container, with one --debug-dir. */
static struct binary *open_contained(void)
{
	static const char *dirs[2];
	struct debug_search search = { open(scratch_path("root"), O_PATH), dirs };

	dirs[0] = scratch_path("dir");
	binary_close(open_binary(scratch_path("root/bin/nested"))); /* resets the warnings */
	return binary_open(open(scratch_path("root/bin/nested"), O_RDONLY), "/bin/nested", search);
}

static void try_places(const char *const *places, const char *other_build)
{
	shell("cd \"$T\" && %s", other_build);
	for (; *places; places++) {
		place("nested.debug", *places);
		assert_mark(open_contained(), CHAIN_WITH_LINES, 0);
		place("other.debug", *places);
		assert_mark(open_contained(), "?", 0);
	}
}

static void by_build_id(void **state)
{
	static const char *const places[] = { "root/usr/lib/debug/" BY_BUILD_ID,
					      "dir/" BY_BUILD_ID,
					      "dir/nested.debug",
					      "dir/bin/nested.debug",
					      "dir/bin/nested",
					      NULL };

	build_and_strip("gcc -g" BUILD_ID, false);
	try_places(places, "gcc -O2 nested.o -Wl,--build-id=0xabcdef02 -o other.debug");
}

static void by_debug_link(void **state)
{
	static const char *const places[] = { "root/bin/nested.debug",
					      "root/bin/.debug/nested.debug",
					      "root/usr/lib/debug/bin/nested.debug",
					      "dir/nested.debug",
					      "dir/bin/nested.debug",
					      NULL };

	build_and_strip("gcc -g -Wl,--build-id=none", true);
	try_places(places, "cp nested.debug other.debug && echo >> other.debug");
	place("nested.debug", places[0]);
	assert_mark(open_binary(scratch_path("root/bin/nested")), CHAIN_WITH_LINES, 0);
}

static void unwinds_by_the_debug_file(void **state)
{
	struct binary *binary;

	build_and_strip("gcc -g -gz=zlib-gnu -fno-exceptions -fno-asynchronous-unwind-tables "
			"-fno-unwind-tables",
			true);
	place("nested.debug", "dir/nested.debug");
	binary = open_contained();
	assert_int_equal(unwind_table_rule_at(binary_unwind_table(binary), mark)->kind, UNWIND_CFA);
	binary_close(binary);
}

/* The last link leads to the right debug file, but that is outside the container. */
static void skips_what_is_no_regular_file(void **state)
{
	static const char *const makers[] = { "mkfifo", "mkdir", "ln -s /dev/zero",
					      "ln -s nested.debug", "ln -s \"$T/nested.debug\"" };

	build_and_strip("gcc -g", true);
	for (size_t i = 0; i < ARRAY_SIZE(makers); i++) {
		shell("cd \"$T/root/bin\" && rm -rf nested.debug && %s nested.debug", makers[i]);
		assert_mark(open_contained(), "?", 0);
		if (i < ARRAY_SIZE(makers) - 1)
			assert_mark(open_binary(scratch_path("root/bin/nested")), "?", 0);
	}
}

static void searches_once_and_notices_shrinking(void **state)
{
	struct binary *deleted, *shrunk;

	build_and_strip("gcc -g" BUILD_ID, false);
	place("nested.debug", "dir/" BY_BUILD_ID);
	deleted = open_contained();
	binary_unwind_table(deleted);
	place("nested.debug", "dir/" BY_BUILD_ID);
	shrunk = open_contained();
	binary_unwind_table(shrunk);
	shell("truncate -s 2000 \"$T/dir/" BY_BUILD_ID "\"");
	assert_mark(deleted, CHAIN_WITH_LINES, 0);
	assert_mark(shrunk, "?", 1);
}

static void follows_dwz(void **state)
{
	build_and_strip("gcc -g" BUILD_ID, false);
	shell("cd \"$T\" && cp nested.debug twin && "
	      "dwz -m common -M /usr/lib/debug/.dwz/common nested.debug twin");
	place("nested.debug", "dir/" BY_BUILD_ID);
	shell("cd \"$T\" && install -D common root/usr/lib/debug/.dwz/common");
	assert_mark(open_contained(), CHAIN_WITH_LINES, 0);
	shell("cd \"$T\" && mv root/usr/lib/debug/.dwz dir");
	assert_mark(open_contained(), CHAIN_WITH_LINES, 0);
	shell("cd \"$T\" && cp twin dir/.dwz/common");
	assert_mark(open_contained(), "shop::checkout src/nested.cc:28", 1);
}

static void leaves_spare_descriptors(void **state)
{
	const char *path = build("gcc -g");
	struct rlimit usual, tight;
	struct binary *binary;
	const char *chain;
	int next_fd;

	shell("cd \"$T\" && cp nested twin && dwz -m \"$T/common\" nested twin");
	binary = open_binary(path);
	next_fd = open("/", O_PATH);
	close(next_fd);
	getrlimit(RLIMIT_NOFILE, &usual);
	tight = (struct rlimit){ next_fd + SPARE_FDS, usual.rlim_max };
	setrlimit(RLIMIT_NOFILE, &tight);
	chain = describe(binary, mark, false);
	setrlimit(RLIMIT_NOFILE, &usual);
	assert_string_equal(chain, "shop::checkout");
	binary_forget(binary);
	assert_mark(binary, CHAIN_WITH_LINES, 1);
}

/* Opening one of these FIFOs would block for ever. */
static void survives_fifos_named_by_dwarf(void **state)
{
	const char *path = build("gcc -g");

	shell("cd \"$T\" && cp nested twin && dwz -m \"$T/common\" nested twin && "
	      "rm common && mkfifo common");
	assert_mark(open_binary(path), "shop::checkout src/nested.cc:28", 1);
	build("gcc -g -gsplit-dwarf");
	shell("cd \"$T\" && rm nested.dwo && mkfifo nested.dwo");
	assert_mark(open_binary(path), "shop::checkout", 1);
}

static void refuses_a_split_unit_of_another_build(void **state)
{
	const char *path = build("gcc -g -gsplit-dwarf");

	build_nested("other", "gcc -g -gsplit-dwarf -Dpay=steal");
	shell("cd \"$T\" && mv other.dwo nested.dwo");
	assert_mark(open_binary(path), "shop::checkout", 1);
}

static void skips_too_much_dwarf(void **state)
{
	const char *path = build("gcc -g -gz");
	u64 at = section_of(path, ".debug_info").start + offsetof(Elf64_Chdr, ch_size);
	int fd __close = open(path, O_WRONLY);
	u64 size = MAX_DWARF_SIZE + 1;

	assert_int_equal(pwrite(fd, &size, sizeof(size), at), sizeof(size));
	assert_mark(open_binary(path), "shop::checkout", 1);
}

/* Leaves the zlib stream valid but for its checksum, as most damage to the strings does. */
static void spoil_checksum(const char *path, const char *section)
{
	off_t at = (off_t)section_of(path, section).end - 1;
	int fd __close = open(path, O_RDWR);
	u8 byte;

	assert_int_equal(pread(fd, &byte, 1, at), 1);
	byte ^= 1;
	assert_int_equal(pwrite(fd, &byte, 1, at), 1);
}

static void refuses_names_that_fail_their_checksum(void **state)
{
	const char *path = build("gcc -g -gz");

	spoil_checksum(path, ".debug_str");
	assert_mark(open_binary(path), "shop::checkout src/nested.cc:28", 1);
	build("gcc -g -gsplit-dwarf");
	shell("objcopy --compress-debug-sections=zlib \"$T/nested.dwo\"");
	spoil_checksum(scratch_path("nested.dwo"), ".debug_str.dwo");
	assert_mark(open_binary(path), "shop::checkout", 1);
}

static void reads_mini_debug_info(void **state)
{
	const char *path = build("gcc");

	pack_mini_debug_info(path, "cat");
	assert_mark(open_binary(path), "shop::checkout", 0);
	pack_mini_debug_info(build("gcc"), "{ cat; head -c 129M /dev/zero; }");
	assert_mark(open_binary(path), "?", 1);
}

static void shortens_paths(void **state)
{
	static const char *const cases[][4] = {
		{ "/b/x-1.0", "./src/a.c", "/b/x-1.0/src/a.c", "src/a.c" },
		{ "/b/x/build", "../src//a.c", "/b/x/src/a.c", "src/a.c" },
		{ "/b/x", "/b/xy/a.c", "/b/xy/a.c", "xy/a.c" },
		{ "/b/x", "/opt/a.h", "/opt/a.h", "/opt/a.h" },
		{ "./malloc", "./malloc/arena.c", "malloc/arena.c", "malloc/arena.c" },
		{ "./io", "../sysdeps/read.c", "sysdeps/read.c", "sysdeps/read.c" },
		{ "", "../../a.c", "../../a.c", "../../a.c" },
		{ "/b", "/usr/bin/../include/c++/map", "/usr/include/c++/map", "c++/map" },
		{ "/b", "/rustc/59807616/library/a.rs", "/rustc/59807616/library/a.rs",
		  "library/a.rs" },
		{ "/c/registry/src/i/log-1.0", "a.rs", "/c/registry/src/i/log-1.0/a.rs",
		  "log-1.0/a.rs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *path __free = source_path(cases[i][0], cases[i][1]);

		assert_string_equal(path, cases[i][2]);
		assert_string_equal(short_source_path(cases[i][0], path), cases[i][3]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		built_with(finds_inlined_calls, "gcc -gdwarf-2"),
		built_with(finds_inlined_calls, "gcc -gdwarf-4"),
		built_with(finds_inlined_calls, "gcc -gdwarf-5 -gz"),
		built_with(finds_inlined_calls, "gcc -g -gz=zlib-gnu"),
		built_with(finds_inlined_calls, "gcc -g -flto"),
		built_with(finds_inlined_calls, "gcc -gdwarf-4 -gsplit-dwarf"),
		built_with(finds_inlined_calls, "gcc -gdwarf-5 -gsplit-dwarf"),
		built_with(finds_inlined_calls, "clang -gdwarf-4"),
		built_with(finds_inlined_calls, "clang -gdwarf-5"),
		built_with(finds_inlined_calls, "clang -g -flto -fuse-ld=lld -w"),
		built_with(finds_inlined_calls, "clang -gdwarf-4 -gsplit-dwarf"),
		built_with(finds_inlined_calls, "clang -gdwarf-5 -gsplit-dwarf"),
		cmocka_unit_test(qualifies_what_has_no_linkage_name),
		built_with(ignores_discarded_functions, "gcc -gdwarf-4 -ffunction-sections"),
		built_with(ignores_discarded_functions, "gcc -g -fuse-ld=gold"),
		built_with(ignores_discarded_functions, "gcc -g -fuse-ld=mold"),
		built_with(ignores_discarded_functions,
			   "clang -g -gdwarf64 -ffunction-sections -fuse-ld=lld"),
		cmocka_unit_test(finds_hundreds_of_inlined_calls),
		cmocka_unit_test(reads_only_what_is_prefetched),
		built_with(reads_any_part_of_a_section, "none"),
		built_with(reads_any_part_of_a_section, "zlib"),
		built_with(reads_any_part_of_a_section, "zlib-gnu"),
		built_with(reads_any_part_of_a_section, "zstd"),
		cmocka_unit_test(by_build_id),
		cmocka_unit_test(by_debug_link),
		cmocka_unit_test(unwinds_by_the_debug_file),
		cmocka_unit_test(skips_what_is_no_regular_file),
		cmocka_unit_test(searches_once_and_notices_shrinking),
		cmocka_unit_test(follows_dwz),
		cmocka_unit_test(leaves_spare_descriptors),
		cmocka_unit_test(survives_fifos_named_by_dwarf),
		cmocka_unit_test(refuses_a_split_unit_of_another_build),
		cmocka_unit_test(skips_too_much_dwarf),
		cmocka_unit_test(refuses_names_that_fail_their_checksum),
		cmocka_unit_test(reads_mini_debug_info),
		cmocka_unit_test(shortens_paths),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
