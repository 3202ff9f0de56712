// SPDX-License-Identifier: BSD-2-Clause
/* The tables, on profiles whose figures are known. */
#include <unistd.h>

#include "format/format.h"
#include "format/input.h"
#include "made_up.h"
#include "report/idle.h"
#include "report/tally.h"
#include "report/text/columns.h"
#include "unit.h"

#define MSEC 1000000

static const struct metadata unknown,
	at_100_hz = { .period = 10 * MSEC, .event = "cpu-clock" },
	at_400_hz = { .period = 2500000, .event = "cpu-clock" },
	faults = { .values[WEIGHT].unit = UNIT_EVENTS, .event = "page-faults" };

static void write_file(const char *name, const char *text)
{
	FILE *file = fopen(name, "w");

	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

static void read_folded(struct profile *profile, const struct metadata *metadata, const char *text)
{
	struct input input;
	struct error error;

	write_file("input", text);
	profile_init(profile);
	expect(!input_read(&input, "input", 0, profile, &error), "%s", error.message);
	profile->metadata = *metadata;
}

static char *written(const struct format *format, const struct profile *before,
		     const struct profile *profile, struct view view)
{
	char *text __free = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (before)
		format->write_diff(out, before, profile, &view);
	else
		format->write(out, profile, &view);
	fclose(out);
	return xstrdup(text);
}

static char *table_of(const struct format *format, const struct metadata *metadata,
		      struct view view, const char *folded)
{
	struct profile profile;
	char *text;

	read_folded(&profile, metadata, folded);
	text = written(format, NULL, &profile, view);
	profile_deinit(&profile);
	return text;
}

static char *diff_of(const struct format *format, struct view view,
		     const struct metadata *old_metadata, const char *old,
		     const struct metadata *new_metadata, const char *new)
{
	struct profile before, after;
	char *text;

	read_folded(&before, old_metadata, old);
	read_folded(&after, new_metadata, new);
	text = written(format, &before, &after, view);
	profile_deinit(&before);
	profile_deinit(&after);
	return text;
}

/* These two free @text. */
static void expect_text(char *text, const char *expected)
{
	expect(!strcmp(text, expected), "got:\n%s\nexpected:\n%s", text, expected);
	free(text);
}

static void expect_part(char *text, const char *part)
{
	expect(strstr(text, part), "got:\n%s\nwithout:\n%s", text, part);
	free(text);
}

static const struct view plain;
static const char recursive[] = "p;main;a;b;a;b 50\np;main;a 30\np;main;read_[k] 20\n";

static void top_counts_recursion_once(void **state)
{
	expect_text(table_of(&top_format, &at_100_hz, plain, recursive),
		    "CPU time: 1000.0ms in 100 samples at 100 Hz\n\n"
		    "  SELF%      SELF   TOTAL%     TOTAL  FUNCTION\n"
		    " 50.00%   500.0ms   50.00%   500.0ms  b\n"
		    " 30.00%   300.0ms   80.00%   800.0ms  a\n"
		    " 20.00%   200.0ms   20.00%   200.0ms  read_[k]\n"
		    "  0.00%     0.0ms  100.00%  1000.0ms  main\n");
}

static void top_says_what_it_leaves_out(void **state)
{
	expect_text(table_of(&top_format, &faults, (struct view){ .limit = 1, .kernel_only = true },
			     recursive),
		    "page-faults: 100\n\n"
		    "  SELF%   SELF   TOTAL%  TOTAL  FUNCTION\n"
		    " 80.00%     80   80.00%     80  [no frames]\n"
		    "Not shown: 1 row, with 20.00% of SELF\n");
}

static void top_follows_the_view(void **state)
{
	const char *folded = "p/1;t/2;f (a.c:1) 1\np/1;t/3;f (a.c:2) 3\n";

	expect_part(table_of(&top_format, &faults, plain, folded), "4  100.00%      4  f\n");
	expect_part(table_of(&top_format, &faults, (struct view){ .lines = true }, folded),
		    "3   75.00%      3  f (a.c:2)\n");
	expect_part(table_of(&top_format, &faults, (struct view){ .threads = true }, folded),
		    "1   25.00%      1  p t/2: f\n");
	expect_part(table_of(&top_format, &unknown, plain, "main;f 3\nmain 1\n"),
		    " 25.00%      1  100.00%      4  main\n");
}

static void top_finds_the_runtime_in_folded_text(void **state)
{
	const char *folded = "p;vm+0x10;run;f (a.py);vm+0x20;vm+0x30 3\n"
			     "p;vm+0x10;run;f (a.py);vm+0x20;libz.so.1+0x30 1\n";

	expect_part(table_of(&top_format, &unknown, plain, folded),
		    " 75.00%      3  100.00%      4  f (a.py)\n"
		    " 25.00%      1   25.00%      1  f (a.py) > [libz.so.1]\n");
}

static void tree_indents_only_at_forks(void **state)
{
	const char *folded = "p;main;run;a;r;r;r;leaf 500\np;main;run;a;r 96\np;main;run;b;c 397\n"
			     "p;main;run;x 1\np;main;run;y 2\np;main;z 3\nq;main 1\n";

	expect_text(table_of(&tree_format, &unknown, plain, folded),
		    "Samples: 1000\n"
		    "Under each function are its callees; those below 0.5% are pruned\n\n"
		    " TOTAL%  TOTAL    SELF%   SELF  FUNCTION\n"
		    " 99.90%    999    0.00%      0  p\n"
		    " 99.90%    999    0.00%      0  main\n"
		    "  0.30%      3    0.30%      3  |- [1 pruned]\n"
		    " 99.60%    996    0.00%      0  run\n"
		    " 59.60%    596    0.00%      0  |- a\n"
		    " 59.60%    596    9.60%     96  |  r [3 deep]\n"
		    " 50.00%    500   50.00%    500  |  leaf\n"
		    " 39.70%    397    0.00%      0  |- b\n"
		    " 39.70%    397   39.70%    397  |  c\n"
		    "  0.30%      3    0.30%      3  `- [2 pruned]\n\n"
		    "  0.10%      1    0.10%      1  [1 pruned]\n");
}

static void process_and_function_of_one_name(void **state)
{
	struct view inverted = { .invert = true };

	expect_part(table_of(&tree_format, &unknown, plain, "f;f;f 1\n"),
		    "0  f\n100.00%      1  100.00%      1  f [2 deep]\n");
	expect_part(table_of(&tree_format, &unknown, plain, "a;f 1\nf;f 9\n"),
		    "0  f\n 90.00%      9   90.00%      9  f\n");
	expect_part(table_of(&tree_format, &unknown, inverted, "f;leaf 3\np;f;leaf 1\n"),
		    " 75.00%      3  |- f\n 25.00%      1  `- f\n 25.00%      1     p\n");
	expect_part(table_of(&top_format, &unknown, plain, "f;g;f 2\n"),
		    "100.00%      2  100.00%      2  f\n");
}

static void inverted_tree_shows_callers(void **state)
{
	expect_text(table_of(&tree_format, &unknown, (struct view){ .invert = true, .limit = 4 },
			     "p;a;copy 6\np;b;copy 3\np;c 1\n"),
		    "Samples: 10\n"
		    "Under each function are its callers; all but the heaviest 4 are pruned\n\n"
		    " TOTAL%  TOTAL  FUNCTION\n"
		    " 90.00%      9  copy\n"
		    " 60.00%      6  |- a\n"
		    " 60.00%      6  |  p\n"
		    " 30.00%      3  `- b\n"
		    " 30.00%      3     `- [1 pruned]\n\n"
		    " 10.00%      1  [1 pruned]\n");
}

static void inverted_folded_text_starts_at_the_leaf(void **state)
{
	struct view view = { .invert = true };

	expect_text(table_of(&folded_format, &unknown, view, "p;main;;zé 2\nworker 1;ab 3\n"),
		    "ab;worker_1 3\nzé;;main;p 2\n");
	expect_text(diff_of(&folded_format, view, &unknown, "p;a;b 1\n", &unknown, "p;a;b 2\n"),
		    "b;a;p 1 2\n");
}

static void many_forks_start_again_from_the_left(void **state)
{
	char *folded __free = NULL;
	size_t size;
	FILE *out = open_memstream(&folded, &size);

	for (int depth = 1; depth <= 34; depth++) {
		fputc('p', out);
		for (int i = 0; i < depth; i++)
			fprintf(out, ";f%d", i);
		fputs(";leaf 1\n", out);
	}
	fclose(out);
	expect_part(table_of(&tree_format, &unknown, plain, folded), "0  [+32] |- f33\n");
}

/* Of the column of selves, which is the @column'th from 0. */
static u64 sum_of_selves(char *text, int column)
{
	char *rest = strstr(text, "FUNCTION\n");
	u64 sum = 0;

	while (rest) {
		char *line = strsep(&rest, "\n");

		for (int i = 0; i < column; i++) {
			line += strspn(line, " ");
			line += strcspn(line, " ");
		}
		sum += strtoull(line, NULL, 10);
	}
	free(text);
	return sum;
}

static void selves_add_up_to_the_total(void **state)
{
	struct ranking ranking;
	bool *is_idle __free = NULL;
	struct profile profile;

	make_up_profile(&profile, MSEC, 2000);
	make_up_samples(&profile, 30000);
	profile.metadata = faults;
	assert_int_equal(sum_of_selves(written(&tree_format, NULL, &profile, plain), 3), 30000);
	for (u64 limit = 1; limit < 100000; limit *= 7)
		assert_int_equal(sum_of_selves(written(&tree_format, NULL, &profile,
						       (struct view){ .limit = limit }),
					       3),
				 30000);
	assert_int_equal(
		sum_of_selves(written(&top_format, NULL, &profile, (struct view){ .limit = 9999 }),
			      1),
		30000);

	is_idle = find_idle_sites(&profile);
	ranking_init(&ranking, &profile, &plain, is_idle);
	tally_trim(&ranking.active, 10);
	assert_int_equal(ranking.active.weights.count, 11);
	assert_int_equal(ranking.active.total, 30000);
	ranking_deinit(&ranking);
	profile_deinit(&profile);
}

static void source_shows_hot_lines_in_context(void **state)
{
	write_file("a.py",
		   "\xef\xbb\xbfone\r\n\xe6\x97\xa5\tx\033[31m\xff\r\n3\n4\n5\n6\n7\n8\n9\n10\n"
		   "11\n12");
	expect_text(table_of(&source_format, &unknown, plain,
			     "p;f (a.py:11);f (a.py:11);f (a.py:2);native 6\np;f (a.py:11) 2\n"
			     "p;g (gone.c:7) 1\np;native 1\n"),
		    "Samples: 10\n\n"
		    "a.py: 80.00% total, 80.00% self\n"
		    "  TOTAL    SELF   LINE\n"
		    "                     1  one\n"
		    " 60.00%  60.00%      2  \xe6\x97\xa5      x?[31m?\n"
		    "                     3  3\n"
		    "                     4  4\n"
		    "                     5  5\n"
		    "                   ...\n"
		    "                     8  8\n"
		    "                     9  9\n"
		    "                    10  10\n"
		    " 80.00%  20.00%     11  11\n"
		    "                    12  12\n\n"
		    "gone.c: 10.00% total, 10.00% self\n"
		    "No text: No such file or directory\n"
		    "  TOTAL    SELF   LINE\n"
		    " 10.00%  10.00%      7  [in g]\n\n"
		    "No source line: 10.00%; native code needs debug information (-g), and folded "
		    "text --lines\n");
	expect_part(table_of(&source_format, &unknown, (struct view){ .limit = 1 },
			     "p;f (a.py:900) 3\np;f (a.py:1) 1\n"),
		    " 75.00%  75.00%    900  [in f]\n"
		    "The file ends at line 12, so it is not the one that ran\n\n"
		    "Not shown: lines with 25.00% of SELF\n");
}

static void source_reads_only_text_files(void **state)
{
	static const char *const cases[][2] = {
		{ "fifo", "not a regular file" },   { "zero", "not a regular file" },
		{ "folder", "not a regular file" }, { "made", "not a regular file" },
		{ "huge", "larger than 32 MiB" },   { "binary", "not text" },
	};

	shell("mkfifo fifo.c && ln -s /dev/zero zero.c && mkdir folder.c && truncate -s 33M huge.c && "
	      "ln -s /proc/self/status made.c && truncate -s 9 binary.c");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *folded __free = xasprintf("p;f (%s.c:1) 1\n", cases[i][0]);
		char *expected __free =
			xasprintf("%s\n  TOTAL    SELF   LINE\n100.00%% 100.00%%      1  [in f]\n",
				  cases[i][1]);

		expect_part(table_of(&source_format, &unknown, plain, folded), expected);
	}
}

static void wide_text_is_cut_between_characters(void **state)
{
	static const char *const cuts[] = { "",
					    ".",
					    "..",
					    "...",
					    "a...",
					    "a...",
					    "a\xe6\x97\xa5...",
					    "a\xe6\x97\xa5\xe6\x9c\xacyz" };

	for (size_t columns = 0; columns < ARRAY_SIZE(cuts); columns++) {
		char *text = xstrdup(cuts[ARRAY_SIZE(cuts) - 1]);

		cut_to_columns(text, columns);
		expect_text(text, cuts[columns]);
	}
}

static void diff_scales_rates(void **state)
{
	const char *old = "p;main;same 10\np;main;slow 10\np;main;old 5\n";
	const char *new = "p;main;same 40\np;main;slow 100\np;main;new 8\n";

	expect_text(diff_of(&top_format, plain, &at_100_hz, old, &at_400_hz, new),
		    "CPU time: 250.0ms before, 370.0ms after, +120.0ms (+48.0%)\n\n"
		    "-------------- SELF ---------------  --------- TOTAL ----------\n"
		    "  BEFORE    AFTER   CHANGE  CHANGE%    BEFORE    AFTER   CHANGE  FUNCTION\n"
		    " 100.0ms  250.0ms +150.0ms  +150.0%   100.0ms  250.0ms +150.0ms  slow\n"
		    "  50.0ms    0.0ms  -50.0ms     gone    50.0ms    0.0ms  -50.0ms  old\n"
		    "   0.0ms   20.0ms  +20.0ms      new     0.0ms   20.0ms  +20.0ms  new\n"
		    "   0.0ms    0.0ms    0.0ms        -   250.0ms  370.0ms +120.0ms  main\n");
	expect_text(diff_of(&folded_format, plain, &at_100_hz, old, &at_400_hz, new),
		    "p;main;new 0 8\np;main;old 20 0\np;main;same 40 40\np;main;slow 40 100\n");
}

static void change_that_rounds_to_nothing_has_no_sign(void **state)
{
	const struct metadata at_401_hz = { .period = 2493765, .event = "cpu-clock" };

	expect_part(diff_of(&top_format, plain, &at_100_hz, "p;a 1\n", &at_401_hz, "p;a 4\n"),
		    "10.0ms before, 10.0ms after, 0.0ms (-0.2%)");
}

static void normalized_diff_compares_shares(void **state)
{
	struct view view = { .normalize = true };

	expect_part(
		diff_of(&top_format, view, &faults, "p;a 1\np;b 2\n", &faults, "p;a 7\np;b 14\n"),
		"No function changed\n");
	expect_part(
		diff_of(&top_format, view, &faults, "p;a 1\np;b 3\n", &faults, "p;a 50\np;b 50\n"),
		"  25.00%   50.00%  +25.00%  +100.0%");
	/* Each 1 is 1.25, and the four come to 5. */
	expect_text(diff_of(&folded_format, view, &faults, "p;a 1\np;b 1\np;c 1\np;d 1\n", &faults,
			    "p;a 5\n"),
		    "p;a 1 5\np;b 2 0\np;c 1 0\np;d 1 0\n");
}

static void diff_compares_unnamed_frames_by_library(void **state)
{
	expect_text(
		diff_of(&folded_format, plain, &unknown,
			"p;libz.so.1.2.13+0x10;libz.so.1.2.13+0x20;libc++.so+0x1 3\n"
			"p;[vdso]+0x7a0;operator+0xyz 1\n",
			&unknown,
			"p;libz.so.1.3+0x4a;libc++.so+0x2 4\np;libz.so.1.3+0x5;libc++.so+0x3 1\n"),
		"p;[libz.so.1];[libc++.so] 3 5\np;[vdso];operator+0xyz 1 0\n");
}

static void empty_profiles_make_tables(void **state)
{
	struct profile empty, some;

	profile_init(&empty);
	read_folded(&some, &unknown, "p;a 2\n");
	expect_part(written(&top_format, NULL, &empty, plain), "Samples: 0\n");
	expect_part(written(&tree_format, NULL, &empty, plain), "Samples: 0\n");
	expect_text(written(&source_format, NULL, &empty, plain), "Samples: 0\n");
	empty.metadata = at_100_hz;
	expect_part(written(&top_format, NULL, &empty, plain), "Samples: 0\n");
	empty.metadata = unknown;
	expect_part(written(&top_format, &empty, &some, plain), "0 before, 2 after, +2\n");
	expect_text(written(&folded_format, &some, &empty, (struct view){ .normalize = true }),
		    "p;a 2 0\n");
	profile_deinit(&empty);
	profile_deinit(&some);
}

static int enter_scratch_folder(void **state)
{
	return chdir(scratch_path("."));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(top_counts_recursion_once),
		cmocka_unit_test(top_says_what_it_leaves_out),
		cmocka_unit_test(top_follows_the_view),
		cmocka_unit_test(top_finds_the_runtime_in_folded_text),
		cmocka_unit_test(tree_indents_only_at_forks),
		cmocka_unit_test(process_and_function_of_one_name),
		cmocka_unit_test(inverted_tree_shows_callers),
		cmocka_unit_test(inverted_folded_text_starts_at_the_leaf),
		cmocka_unit_test(many_forks_start_again_from_the_left),
		cmocka_unit_test(selves_add_up_to_the_total),
		cmocka_unit_test(source_shows_hot_lines_in_context),
		cmocka_unit_test(source_reads_only_text_files),
		cmocka_unit_test(wide_text_is_cut_between_characters),
		cmocka_unit_test(diff_scales_rates),
		cmocka_unit_test(change_that_rounds_to_nothing_has_no_sign),
		cmocka_unit_test(normalized_diff_compares_shares),
		cmocka_unit_test(diff_compares_unnamed_frames_by_library),
		cmocka_unit_test(empty_profiles_make_tables),
	};

	return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}
