// SPDX-License-Identifier: BSD-2-Clause
/* The search for PyPy's layout, on made-up data whose code objects have their fields in any order.
 */
#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/cursor.h"
#include "base/io.h"
#include "runtime/pypy/eval.h"
#include "runtime/pypy/fields.h"
#include "tests/unit/unit.h"

#define BASE 0x2000000ULL
#define NR_WORDS 65536
#define NR_HANDLES 512
#define NR_FIELDS 24

enum {
	STRING_TYPE = 0x100,
	CODE_TYPE = 0x200,
	WEAK_TYPE = 0x300,
	ARRAY_TYPE = 0x400
};

/* The fields that there are of each code object; the rest are 0. */
enum {
	ID,
	NAME,
	PATH,
	LINE,
	QUALIFIED,
	FLAGS,
	STACK_SIZE,
	BYTECODE,
	SPARE,
	NR_ROLES
};

struct build {
	u64 words[NR_WORDS];
	size_t used;
	size_t fields[NR_ROLES];
	bool has_qualified;
	int twin; /* a role that SPARE repeats, or SPARE */
	u64 handles;
	u64 threads;
};

static u64 *word(struct build *build, u64 address)
{
	return &build->words[(address - BASE) / 8];
}

static u64 allocate(struct build *build, u32 type, size_t nr_words)
{
	u64 address = BASE + 8 * build->used;

	build->used += nr_words;
	assert_true(build->used <= NR_WORDS);
	*word(build, address) = 3ULL << 32 | type;
	return address;
}

static u64 add_string(struct build *build, const char *format, size_t number)
{
	u64 address = allocate(build, STRING_TYPE, 7);

	word(build, address)[2] = snprintf((char *)&word(build, address)[3], 32, format, number);
	return address;
}

static u64 add_code(struct build *build, size_t number)
{
	u64 values[NR_ROLES] = {
		[ID] = 8 + 4 * number,
		[NAME] = add_string(build, number % 3 ? "run_%zu" : "__call%zu__", number),
		[PATH] = add_string(build, "<builtin>/app%zu.py", number % 7),
		[LINE] = 1 + random_below(1500),
		[FLAGS] = 0x43 + 0x10 * random_below(3),
		[STACK_SIZE] = random_below(12),
		[BYTECODE] = add_string(build, "d\1S%zu", number),
	};
	u64 address;

	if (build->has_qualified)
		values[QUALIFIED] =
			add_string(build, number % 3 ? "run_%zu" : "A.__call%zu__", number);
	values[SPARE] = values[build->twin];
	address = allocate(build, CODE_TYPE, NR_FIELDS);
	for (size_t role = 0; role < NR_ROLES; role++)
		word(build, address)[build->fields[role]] = values[role];
	return address;
}

static struct build *make_build(bool has_qualified, int twin)
{
	struct build *build = xcalloc(1, sizeof(*build));
	u64 array, dead, taken = 1;

	build->used = 1 + random_below(12000);
	build->has_qualified = has_qualified;
	build->twin = twin;
	for (size_t role = 0; role < NR_ROLES; role++) {
		while (taken >> build->fields[role] & 1)
			build->fields[role] = random_below(NR_FIELDS);
		taken |= 1ULL << build->fields[role];
	}
	build->handles = allocate(build, 0, 1);
	array = *word(build, build->handles) = allocate(build, ARRAY_TYPE, 2 + NR_HANDLES);
	word(build, array)[1] = NR_HANDLES;
	dead = allocate(build, WEAK_TYPE, 2);
	for (size_t i = 0; i < NR_HANDLES; i++) {
		u64 handle = random_below(3) ? allocate(build, WEAK_TYPE, 2) : dead;

		word(build, array)[2 + i] = handle;
		if (handle != dead)
			word(build, handle)[1] = add_code(build, NR_HANDLES - i);
	}
	build->threads = allocate(build, 0, 10);
	*word(build, build->threads) = (u32)-1;
	word(build, build->threads)[2] = word(build, build->threads)[3] = build->threads;
	return build;
}

/* @size may be less than the data claims to have. */
static const char *search(const struct build *build, size_t size, struct pypy_layout *layout,
			  bool *is_qualified)
{
	int fd __close = memfd_create("pypy", 0);

	assert_int_equal(write(fd, build->words, size), size);
	return pypy_find_layout((struct pypy_data){ fd, 0, { BASE, BASE + sizeof(build->words) } },
				layout, is_qualified);
}

static void check_layout(const struct build *build, const struct pypy_layout *layout,
			 bool is_qualified)
{
	assert_int_equal(layout->code.type, CODE_TYPE);
	assert_int_equal(layout->code.string_type, STRING_TYPE);
	assert_int_equal(layout->code.id, 8 * build->fields[ID]);
	assert_int_equal(layout->code.name, 8 * build->fields[is_qualified ? QUALIFIED : NAME]);
	assert_int_equal(layout->code.file, 8 * build->fields[PATH]);
	assert_int_equal(layout->code.first_line, 8 * build->fields[LINE]);
}

static void fields_in_any_order(void **state)
{
	for (int round = 0; round < 100; round++) {
		struct build *build __free = make_build(round % 2, SPARE);
		struct pypy_layout layout;
		bool is_qualified;

		assert_null(search(build, sizeof(build->words), &layout, &is_qualified));
		assert_int_equal(layout.handles, build->handles);
		assert_int_equal(layout.threads, build->threads);
		assert_int_equal(is_qualified, build->has_qualified);
		check_layout(build, &layout, is_qualified);
	}
}

static void ambiguous_fields_are_refused(void **state)
{
	for (int twin = ID; twin <= LINE; twin++) {
		struct build *build __free = make_build(false, twin);
		struct pypy_layout layout;
		bool is_qualified;

		assert_non_null(search(build, sizeof(build->words), &layout, &is_qualified));
	}
}

static void missing_parts_are_refused(void **state)
{
	struct build *build __free = make_build(false, SPARE);
	struct pypy_layout layout;
	bool is_qualified;

	assert_non_null(search(build, build->threads - BASE, &layout, &is_qualified));
	*word(build, build->threads) = 0;
	assert_non_null(
		strstr(search(build, sizeof(build->words), &layout, &is_qualified), "threads"));
	*word(build, build->handles) = 0;
	assert_non_null(
		strstr(search(build, sizeof(build->words), &layout, &is_qualified), "code"));
}

static void damage_gives_the_right_fields_or_none(void **state)
{
	for (int round = 0; round < 200; round++) {
		struct build *build __free = make_build(round % 2, SPARE);
		struct pypy_layout layout;
		bool is_qualified;

		for (int i = 0; i < round; i++)
			build->words[random_below(build->used)] =
				i % 2 ? random_u64() : BASE + random_below(sizeof(build->words));
		if (!search(build, sizeof(build->words), &layout, &is_qualified))
			check_layout(build, &layout, is_qualified);
	}
}

static bool makes_entry(u16 machine, const struct cursor pieces[3], size_t omitted, size_t gap)
{
	u8 code[256] = {};
	size_t at = 0;

	for (size_t i = 0; i < 3; i++) {
		struct cursor piece = pieces[i];
		size_t size = cursor_left(&piece);

		if (i != omitted)
			memcpy(code + at, cursor_bytes(&piece, size), size);
		at += size + (i < 2 ? gap : 0);
	}
	return pypy_makes_entry(machine, code, at);
}

#define CODE(text) cursor_over(text, sizeof(text) - 1)

/* Each loads a frame's code object and that one's ID, and stores the entry's kind. */
static void eval_functions(void **state)
{
	const struct {
		u16 machine;
		struct cursor pieces[3];
	} builds[] = {
		/* mov 64(%rdx), %rax; mov 80(%rax), %r14; movq $1, 16(%rbp) */
		{ EM_X86_64,
		  { CODE("\x48\x8b\x42\x40"), CODE("\x4c\x8b\x70\x50"),
		    CODE("\x48\xc7\x45\x10\1\0\0\0") } },
		/* mov 56(%r13), %r12; mov 64(%r12), %r14; movq $1, 16(%r12) */
		{ EM_X86_64,
		  { CODE("\x4d\x8b\x65\x38"), CODE("\x4d\x8b\x74\x24\x40"),
		    CODE("\x49\xc7\x44\x24\x10\1\0\0\0") } },
		/* ldr x1, [x0, #56]; ldr x24, [x1, #72]; str x2, [x20, #16] */
		{ EM_AARCH64,
		  { CODE("\x01\x1c\x40\xf9"), CODE("\x38\x24\x40\xf9"),
		    CODE("\x82\x0a\x00\xf9") } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		const struct cursor *pieces = builds[i].pieces;
		const struct cursor unrelated[] = { pieces[1], pieces[1], pieces[2] };

		for (size_t omitted = 0; omitted <= 3; omitted++)
			assert_int_equal(makes_entry(builds[i].machine, pieces, omitted, 0),
					 omitted == 3);
		assert_true(makes_entry(builds[i].machine, pieces, 3, 12));
		assert_false(makes_entry(builds[i].machine, pieces, 3, 64));
		assert_false(makes_entry(builds[i].machine, unrelated, 3, 0));
		assert_false(makes_entry(EM_PPC64, pieces, 3, 0));
	}
}

/* As the JIT describes a field, behind an empty gap of any size. */
static void add_field(struct build *build, const char *name, u64 size, u64 offset, u64 parent)
{
	u64 string = allocate(build, STRING_TYPE, 16 + random_below(9000));
	u64 field[] = { size, size == 8 ? offset / 8 - 1 : 30, string, offset, parent };

	word(build, string)[2] = sprintf((char *)&word(build, string)[3], "%s", name);
	memcpy(word(build, allocate(build, 0, ARRAY_SIZE(field))), field, sizeof(field));
}

static struct pypy_layout search_fields(const struct build *build)
{
	int fd __close = memfd_create("pypy", 0);
	struct pypy_layout layout = {};

	assert_int_equal(write(fd, build->words, sizeof(build->words)), sizeof(build->words));
	pypy_find_fields((struct pypy_data){ fd, 0, { BASE, BASE + sizeof(build->words) } },
			 &layout);
	return layout;
}

static void frame_fields_are_found_all_or_none(void **state)
{
	struct build *build __free = xcalloc(1, sizeof(*build));
	u64 structure = allocate(build, 0, 8);
	struct pypy_layout layout;

	word(build, structure)[6] = WEAK_TYPE;
	add_field(build, "pypy.interpreter.pyframe.PyFrame.inst_pycode_too", 8, 16, 0);
	add_field(build, "pypy.interpreter.pyframe.PyFrame.inst_pycode", 8, 56, 0);
	add_field(build, "pypy.interpreter.pyframe.PyFrame.inst_f_backref", 8, 24, 0);
	add_field(build, "pypy.interpreter.eval.Code.inst_hidden_applevel", 1, 33, 0);
	add_field(build, "JitVirtualRef.virtual_token", 8, 8, structure);
	assert_int_equal(search_fields(build).chain.code, 0);

	add_field(build, "pypy.interpreter.executioncontext.ExecutionContext.inst_topframeref", 8,
		  128, 0);
	layout = search_fields(build);
	assert_int_equal(layout.chain.top, 128);
	assert_int_equal(layout.chain.back, 24);
	assert_int_equal(layout.chain.code, 56);
	assert_int_equal(layout.chain.reference_type, WEAK_TYPE);
	assert_int_equal(layout.code.is_hidden, 33);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_in_any_order),
		cmocka_unit_test(ambiguous_fields_are_refused),
		cmocka_unit_test(missing_parts_are_refused),
		cmocka_unit_test(damage_gives_the_right_fields_or_none),
		cmocka_unit_test(frame_fields_are_found_all_or_none),
		cmocka_unit_test(eval_functions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
