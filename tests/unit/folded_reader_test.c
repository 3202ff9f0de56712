// SPDX-License-Identifier: BSD-2-Clause
/* Folded text as people save it, what its frames are taken for, and text that is no profile. */
#include "base/line_reader.h"
#include "made_up.h"
#include "unit.h"

#define TEXT(literal) literal, sizeof(literal) - 1
#define __profile __cleanup(profile_deinit)

static struct input input;
static struct error error;

static int read_text(struct profile *profile, const void *text, size_t size)
{
	profile_init(profile);
	return read_bytes(&input, text, size, profile, &error);
}

static void expect_read_as(const void *text, size_t size, struct view view, const char *expected)
{
	struct profile profile __profile;
	char *folded __free = NULL;

	expect(!read_text(&profile, text, size), "%s: %s", (const char *)text, error.message);
	folded = fold_with(&profile, &view);
	assert_string_equal(folded, expected);
}

static void expect_text(const char *text, const char *expected)
{
	expect_read_as(text, strlen(text), (struct view){ .lines = true }, expected);
}

static void expect_refusal(const void *text, size_t size, const char *message)
{
	struct profile profile __profile;

	assert_int_not_equal(read_text(&profile, text, size), 0);
	expect(strstr(error.message, message), "'%s' lacks '%s'", error.message, message);
}

static void weights_count_in_the_order_of_lines(void **state)
{
	expect_text("p;a;b 1\np;a 7 b 1\np;a 5\np;a 3 b 1\np;a + b 1\n",
		    "p;a + b 1\np;a 3 b 1\np;a 5\np;a 7 b 1\np;a;b 1\n");
}

static void saved_in_any_way(void **state)
{
	static const char *const texts[] = {
		"p;a b 2\np;c 30\n",
		"p;a b 2\np;c 30",
		"p;a b 2\r\np;c 30\r\n",
		"p;a b 2\rp;c 30\r",
		"p;a b 2\r\r\np;c 30\r\n\032",
		"\xef\xbb\xbfp;a b 2\n\xef\xbb\xbfp;c 30\n",
		"\n \t\np;a b 2\n\n\np;c 30\n\n",
		"p;a b\t2\np;c \t 30\n",
		"  p;a b 2  \n\tp;c 30\t\n",
		"# by perf\n#\n## samples: 32\n#p;off\n# p;off 7\np;a b 2\np;c 30\n",
		"p;c 10\np;a b 2\np;none 0\np;c 020\n",
		"p;a b 2.0\np;c 3e1\n",
		"p;a b 200E-2\np;c 3.0e+01\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		expect_text(texts[i], "p;a b 2\np;c 30\n");
}

static void utf16_of_either_order(void **state)
{
	/* A pair of surrogates, a lone one, and U+010A and U+4E00, with the bytes of \n and NUL. */
	static const u16 units[] = u"\ufeffp;\U0001f525;\xd83d;\u010a\u4e00 2\r\np;größe 3";

	for (int form = 0; form < 2; form++) {
		struct bytes bytes = {};

		for (const u16 *unit = units; *unit; unit++)
			put_integer(&bytes, form ? __builtin_bswap16(*unit) : *unit, 2);
		expect_read_as(bytes.items, bytes.count, (struct view){},
			       "p;größe 3\np;\U0001f525;\ufffd;\u010a\u4e00 2\n");
		expect_refusal(bytes.items, bytes.count - 1, "line 2: it ends in the middle");
		/* Without its BOM. */
		expect_refusal(bytes.items + 2, bytes.count - 2, "needs a byte order mark");
		vec_deinit(&bytes);
	}
}

static void odd_lines(void **state)
{
	expect_text("main 5\nmain;f 1\n", "main 5\nmain;f 1\n");
	expect_text(" 5\n", "[unnamed] 5\n");
	expect_text("p;;f; 5\n", "p;;f; 5\n");
	expect_text("#1;f 5\n", "#1;f 5\n");
	expect_text("p;caf\xe9;\033[2J 5\n", "p;caf?;?[2J 5\n");
	expect_text("p;job 2 5\np;f 1\n", "p;f 1\np;job_2 5\n");
	expect_text("p 4000000000000000001\n", "p 4000000000000000001\n");
}

static void fractions_keep_the_total(void **state)
{
	VEC(char) text = {};
	struct profile profile __profile;
	u64 hundredths = 0;

	expect_text("p;a 0.4\np;b 1.7\np;a 0.4\np;c .5\np;a 0.4\np;d 5.6\n",
		    "p;a 1\np;b 2\np;d 6\n");
	for (int i = 0; i < 10000; i++) {
		u64 count = random_below(150);
		char *line __free = xasprintf("p;f%d %llu.%02llu\n", i, count / 100, count % 100);

		vec_append(&text, line, strlen(line));
		hundredths += count;
	}
	assert_int_equal(read_text(&profile, text.items, text.count), 0);
	assert_in_range(profile_total_weight(&profile) * 100, hundredths - 50, hundredths + 50);
	vec_deinit(&text);
}

static void a_bad_line_is_named(void **state)
{
	static const char *const words[] = { "",    "x",  "1,5",   "1,000", "0x10", "inf",
					     "nan", "1e", "1.2.3", ".",	    "-",    "5%" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		char *text __free = xasprintf("p 1\r\n\r\np;f %s\r\n", words[i]);

		expect_refusal(text, strlen(text), ", line 3: expected a stack and its count");
		assert_memory_equal(error.message, input.name, strlen(input.name));
	}
	expect_refusal(TEXT("p 1\n12\n"), "line 2: expected");
	expect_refusal(TEXT("p 1\rp -1\r"), "line 2: its count is negative");
	expect_refusal(TEXT("p 1\np;\0f 1\n"), "line 2: it holds a NUL");
	expect_refusal(TEXT("p 1e9999\n"), "line 1: the counts are too large");
	expect_refusal(TEXT("p 4e18\nq 4e18\n"), "line 2: the counts are too large");
	expect_refusal(TEXT("p;a 1 2\np;b 0 3.5\n"), "two counts on every line");
	expect_refusal(TEXT("\n# nothing\n"), "holds no stacks");
}

static void lines_have_limits(void **state)
{
	char *text __free = xmalloc(MAX_LINE_SIZE + 1);
	struct profile profile __profile;

	memset(text, ';', MAX_LINE_SIZE + 1);
	expect_refusal(text, MAX_LINE_SIZE + 1, "line 1: it is longer than the limit of 32 MiB");
	memcpy(text + MAX_STACK_DEPTH, " 1", sizeof(" 1"));
	expect_refusal(text, strlen(text), "line 1: it has more than the limit of 131072 frames");
	assert_int_equal(read_text(&profile, text + 1, strlen(text + 1)), 0);
}

static void frames_get_their_kinds(void **state)
{
	static const struct {
		const char *text;
		enum frame_kind kind;
		const char *name; /* NULL for all of the text */
		const char *file;
		u64 line;
		const char *module;
	} cases[] = {
		{ "vfs_read_[k]", .kind = FRAME_KERNEL, "vfs_read", .module = "[kernel]" },
		{ "peek (src/a.c:12)_[i]", .kind = FRAME_INLINED, "peek", "src/a.c", 12 },
		{ "JS:*f (a.js)_[j]", .kind = FRAME_JIT, "JS:*f (a.js)" },
		{ "vm_run [eval]", .kind = FRAME_EVAL, "vm_run" },
		{ "[truncated]", .kind = FRAME_TRUNCATED },
		{ "[gc]", .kind = FRAME_GC },
		{ "[interpreter lock]", .kind = FRAME_STATE },
		{ "[running]", .kind = FRAME_NATIVE },
		{ "libstdc++.so.6+0x4a20", .kind = FRAME_NATIVE, .module = "libstdc++.so.6" },
		{ "parse (src/a.c:41)", .kind = FRAME_NATIVE, "parse", "src/a.c", 41 },
		{ "size() const (vector:9)", .kind = FRAME_NATIVE, "size() const", "vector", 9 },
		{ "Shop.total (shop/cart.py)", .kind = FRAME_INTERPRETED, "Shop.total",
		  "shop/cart.py" },
		{ "block (2 levels) in f (a (1).rb:7)", .kind = FRAME_INTERPRETED,
		  "block (2 levels) in f", "a (1).rb", 7 },
		{ "_load (<frozen importlib._bootstrap>)", .kind = FRAME_INTERPRETED, "_load",
		  "<frozen importlib._bootstrap>" },
		{ "f ((eval at a.rb:3))", .kind = FRAME_INTERPRETED, "f", "(eval at a.rb:3)" },
		{ "f (a.py:0)", .kind = FRAME_INTERPRETED, "f", "a.py:0" },
		{ "fib (fib.pol:2)", .kind = FRAME_INTERPRETED, "fib", "fib.pol", 2 },
		{ "run (gunicorn)", .kind = FRAME_INTERPRETED, "run",
		  "gunicorn" }, /* by the <module> below */
		{ .text = "f(int, char)" },
		{ .text = "operator() (int)" },
		{ .text = "log (char const*, ...)" },
		{ .text = "void (*get<int>()) (std::pair<a.b, c>)" },
		{ .text = "std::function<void (int)>::operator()(int)" },
		{ .text = "(anonymous namespace)::f()" },
		{ .text = "main.(*T).run" },
		{ .text = "read (libc.so.6)" },
		{ .text = "inflate (/usr/lib/libz.so)" },
		{ .text = "parse (a.c)" },
		{ .text = "operator+0xg" },
		{ .text = "f a.py)" },
	};

	for (__auto_type c = cases; c < cases + ARRAY_SIZE(cases); c++) {
		char *text __free = xasprintf("p;<module> (gunicorn);%s 1\n", c->text);
		struct profile profile __profile;
		const struct frame *frame;

		expect_text(text, text);
		read_text(&profile, text, strlen(text));
		frame = profile_frame(&profile,
				      profile_stack(&profile, profile.stacks.count - 1)->frame);
		expect(frame->kind == c->kind, "%s is of kind %u", c->text, frame->kind);
		assert_string_equal(profile_string(&profile, frame->name), c->name ?: c->text);
		assert_string_equal(profile_string(&profile, frame->short_file), c->file ?: "");
		assert_int_equal(frame->line, c->line);
		assert_string_equal(
			profile_string(&profile, profile_module(&profile, frame->module)->path),
			c->module ?: "");
	}
}

static void ids_count_only_on_every_line(void **state)
{
	struct view pids = { .group_by = GROUP_BY_PID, .threads = true };

	expect_read_as(TEXT("p/1;a/b/2;f 1\np/1;/3 2\n"), pids, "p/1;/3 2\np/1;a/b/2;f 1\n");
	expect_read_as(TEXT("p/1;a/b/2;f 1\np/4;/3;f 2\n"), (struct view){}, "p;f 3\n");
	expect_text("ksoftirqd/1;t/2 1\np;f 1\n", "ksoftirqd/1;t/2 1\np;f 1\n");
	expect_text("p;t/2 1\np 1\n", "p 1\np;t/2 1\n");
	expect_text("swapper/0;t/02 1\n", "swapper/0;t/02 1\n");
	expect_text("/pods/7;f 1\n", "/pods/7;f 1\n");
}

static void any_frame_is_spelled_the_same_again(void **state)
{
	static const char *const pieces[] = { "f",    " (",	    "(",    ")",    ")",
					      ":",    "7",	    ":7)",  "0",    ".py",
					      ".c",   "<",	    ">",    "_[k]", "_[i]",
					      "_[j]", " [eval]",    "[gc]", "+0x1", ";",
					      "/",    "99999999999" };

	for (int i = 0; i < 20000; i++) {
		char text[256], *end = stpcpy(text, "p;f;");

		for (u64 count = random_below(10); count--;)
			end = stpcpy(end, pieces[random_below(ARRAY_SIZE(pieces))]);
		stpcpy(end, " 1\n");
		expect_text(text, text);
	}
}

static void a_whole_profile_comes_back(void **state)
{
	struct profile profile __profile;
	char *text __free = NULL;

	make_up_profile(&profile, 1000000, 500);
	make_up_samples(&profile, 5000);
	text = fold_profile(&profile);
	expect_read_as(text, strlen(text), (struct view){ .threads = true, .lines = true }, text);
}

static void only_binary_data_is_called_binary(void **state)
{
	static const char *const texts[] = { "<module> (a.py:1);f x\n", "{main};f x\n",
					     "[unknown];f x\n",		"BZh;f x\n",
					     "p;\033[1m\033[2J x\n",	"PP;PP;PP;PP" };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		expect_refusal(texts[i], strlen(texts[i]),
			       "line 1: expected a stack and its count");
	expect_refusal(TEXT("\n\4\b\1\20\2\x32\0\x48\5"), "is binary data");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(saved_in_any_way),
		cmocka_unit_test(weights_count_in_the_order_of_lines),
		cmocka_unit_test(utf16_of_either_order),
		cmocka_unit_test(odd_lines),
		cmocka_unit_test(fractions_keep_the_total),
		cmocka_unit_test(a_bad_line_is_named),
		cmocka_unit_test(lines_have_limits),
		cmocka_unit_test(frames_get_their_kinds),
		cmocka_unit_test(ids_count_only_on_every_line),
		cmocka_unit_test(any_frame_is_spelled_the_same_again),
		cmocka_unit_test(a_whole_profile_comes_back),
		cmocka_unit_test(only_binary_data_is_called_binary),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
