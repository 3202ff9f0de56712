// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "symbolize/perf_map.h"
#include "unit.h"

static struct perf_map *map;
static unsigned int warnings;

static void count_warning(enum log_level level, const char *line)
{
	warnings++;
}

static void start_with(uid_t owner, u64 not_before)
{
	perf_map_close(map);
	shell("rm -rf $T/map $T/other");
	map = perf_map_open(open(scratch_path("."), O_PATH), "map", owner, not_before);
	log_set_handler(count_warning, LOG_WARNING);
	warnings = 0;
}

static void start(void)
{
	start_with(geteuid(), 0);
}

static FILE *open_map(const char *mode)
{
	FILE *file = fopen(scratch_path("map"), mode);

	assert_non_null(file);
	return file;
}

static bool update_with(const char *mode, const char *text)
{
	FILE *file = open_map(mode);

	fputs(text, file);
	fclose(file);
	return perf_map_update(map);
}

static const char *name_now(u64 address)
{
	return perf_map_find(map, address, ~0ULL).name;
}

#define assert_name(address, name) assert_string_equal(name_now(address) ?: "", name)

static void forms_of_a_line(void **state)
{
	start();
	assert_true(update_with("w", "\xef\xbb\xbf"
				     "100 10 JS:*first /a b.js:1:2\n"
				     "\n"
				     "0x0000000000000200 0X1A void A.b(int, long)\r\n"
				     "  300\t10\t tabs \n"
				     "400 10\n400 10 \n400 0 empty\n400 -1 negative\n"
				     "400 1g letter\n400 0x prefix\n# 400 10 comment\n"
				     "400 ffffffffffffffff wraps\n10000000000000400 10 wide\n"));
	assert_name(0xff, "");
	assert_name(0x100, "JS:first /a b.js:1:2");
	assert_name(0x110, "");
	assert_name(0x219, "void A.b(int, long)");
	assert_name(0x300, "tabs");
	assert_name(0x400, "");
	assert_int_equal(warnings, 0);
}

static void tiers_of_a_function_have_one_name(void **state)
{
	start();
	assert_true(update_with("w", "0 1 JS:~f a.js:1\n1 1 JS:^f a.js:1\n2 1 JS:+'f a.js:1\n"
				     "3 1 JS:f a.js:1\n4 1 LazyCompile:*f a.js:1\n"
				     "5 1 Function:^f a.js:1\n6 1 InterpretedFunction:f a.js:1\n"
				     "7 1 RegExp:^f\n"));
	for (u64 address = 0; address < 7; address++)
		assert_name(address, "JS:f a.js:1");
	assert_name(7, "RegExp:^f");
}

static void partial_line_waits_for_its_end(void **state)
{
	start();
	assert_false(perf_map_update(map));
	assert_false(update_with("w", "100 1"));
	assert_false(update_with("a", "0 na"));
	assert_name(0x100, "");
	assert_true(update_with("a", "me\n"));
	assert_name(0x10f, "name");
	assert_false(perf_map_update(map));
}

static void long_line_is_cut(void **state)
{
	char *text __free = xasprintf("100 10 %0200000d\n200 10 next\n", 0);

	start();
	update_with("w", text);
	assert_int_equal(strlen(name_now(0x100)), PERF_MAP_MAX_LINE - strlen("100 10 "));
	assert_name(0x200, "next");
}

static void rewritten_replaced_and_deleted(void **state)
{
	start();
	update_with("w", "100 10 first\n");
	assert_true(update_with("w", "200 10 one that is longer\n"));
	assert_name(0x100, "");
	assert_name(0x200, "one that is longer");
	assert_true(update_with("w", "300 10 short\n"));
	assert_name(0x200, "");
	shell("echo 400 10 moved >$T/other && mv $T/other $T/map");
	assert_true(perf_map_update(map));
	assert_name(0x300, "");
	shell("rm $T/map");
	assert_false(perf_map_update(map));
	assert_name(0x400, "moved");
}

static void later_lines_win(void **state)
{
	static u32 model[4096 + 256];
	u32 line = 0;

	start();
	for (int update = 0; update < 100; update++) {
		FILE *file = open_map("a");

		for (u64 count = 1 + random_below(40); count; count--) {
			u64 from = random_below(4096),
			    size = 1 + random_below(1 << random_below(9));

			fprintf(file, "%llx %llx %u\n", from, size, ++line);
			while (size--)
				model[from + size] = line;
		}
		fclose(file);
		assert_true(perf_map_update(map));
		for (size_t i = 0; i < ARRAY_SIZE(model); i++)
			assert_int_equal(strtoul(name_now(i) ?: "0", NULL, 10), model[i]);
	}
}

static const char *name_at(u64 address, u64 time)
{
	struct perf_map_match match = perf_map_find(map, address, time);

	return match.is_ambiguous ? "?" : match.name ?: "";
}

static void earlier_lines_name_earlier_times(void **state)
{
	static u32 models[100][1024 + 256];
	u64 times[ARRAY_SIZE(models)];

	start();
	for (u32 line = 0; line < ARRAY_SIZE(models); line++) {
		u64 from = random_below(1024), size = 1 + random_below(256);
		char *text __free = xasprintf("%llx %llx %u\n", from, size, line + 1);

		if (line)
			memcpy(models[line], models[line - 1], sizeof(*models));
		while (size--)
			models[line][from + size] = line + 1;
		update_with("a", text);
		times[line] = now_ns();
		update_with("a", "0 1 tick\n"); /* an update from before the next line is written */
	}
	for (size_t line = 0; line < ARRAY_SIZE(models); line++)
		for (size_t i = 1; i < ARRAY_SIZE(*models); i++)
			assert_int_equal(strtoul(name_at(i, times[line]), NULL, 10),
					 models[line][i]);
}

static void undated_lines_are_ambiguous_where_they_differ(void **state)
{
	u64 before = now_ns(), between;

	start();
	update_with("w", "100 10 old\n200 10 same\n300 10 one\n308 10 other\n");
	between = now_ns();
	update_with("a", "108 10 new\n200 10 same\n");
	assert_string_equal(name_at(0x100, between), "old");
	assert_string_equal(name_at(0x108, between), "?");
	assert_string_equal(name_at(0x110, between), "new");
	assert_string_equal(name_at(0x200, between), "same");
	assert_string_equal(name_at(0x108, now_ns()), "new");
	assert_string_equal(perf_map_find_next(map, 0x108, before).name, "old");
	assert_false(perf_map_find_next(map, 0x108, before).is_ambiguous);
	assert_true(perf_map_find_next(map, 0x308, before).is_ambiguous);
}

static u64 scattered(u64 line)
{
	return (line * 0x9e3779b1 & 0xffffffff) << 4;
}

static void half_a_million_lines_in_many_updates(void **state)
{
	FILE *file;

	start();
	file = open_map("w");
	for (u64 line = 1; line <= 500000; line++) {
		fprintf(file, "%llx 10 %llu\n", scattered(line), line);
		if (line % 100 == 0 && !fflush(file))
			assert_true(perf_map_update(map));
	}
	fclose(file);
	for (u64 line = 1; line <= 500000; line += 97)
		assert_int_equal(strtoul(name_now(scattered(line)) ?: "0", NULL, 10), line);
}

static void too_many_lines_keep_the_newest(void **state)
{
	start();
	shell("(echo 1 1 old; seq -f '%%.0f0 1 x' %u; echo 2 1 new) >$T/map", PERF_MAP_MAX_ENTRIES);
	assert_true(perf_map_update(map));
	assert_name(1, "");
	assert_name(2, "new");
	assert_int_equal(warnings, 1);
}

static void too_large_keeps_the_end(void **state)
{
	start();
	shell("echo 1 1 old >$T/map && truncate -s 64G $T/map");
	assert_true(update_with("a", "\n2 1 new\n"));
	assert_name(1, "");
	assert_name(2, "new");
	assert_int_equal(warnings, 1);
}

static void expect_refusal(void)
{
	assert_false(perf_map_update(map));
	shell("touch -h $T/map");
	assert_false(perf_map_update(map));
	assert_name(0x100, "");
	assert_int_equal(warnings, 1);
}

static void only_a_plain_file_is_trusted(void **state)
{
	static const char *const makers[] = { "mkfifo map", "mkdir map", "ln -s other map",
					      "ln other map" };

	for (size_t i = 0; i < ARRAY_SIZE(makers); i++) {
		start();
		shell("cd $T && echo 100 10 name >other && %s", makers[i]);
		expect_refusal();
	}
}

static void device_is_not_trusted(void **state)
{
	start();
	if (!shell_succeeds("mknod $T/map c 1 5 2>/dev/null"))
		skip();
	expect_refusal();
}

static void file_of_another_user_is_not_trusted(void **state)
{
	start_with(geteuid() + 1, 0);
	shell("echo 100 10 name >$T/map");
	if (!geteuid())
		shell("chown 2 $T/map");
	expect_refusal();
}

static void file_of_an_earlier_process_is_not_trusted(void **state)
{
	start_with(geteuid(), clock_ns(CLOCK_REALTIME) - 60 * NSEC_PER_SEC);
	shell("echo 100 10 stale >$T/map && touch -d '1 hour ago' $T/map");
	assert_false(perf_map_update(map));
	assert_true(update_with("w", "200 10 fresh\n"));
	assert_name(0x100, "");
	assert_name(0x200, "fresh");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(forms_of_a_line),
		cmocka_unit_test(tiers_of_a_function_have_one_name),
		cmocka_unit_test(partial_line_waits_for_its_end),
		cmocka_unit_test(long_line_is_cut),
		cmocka_unit_test(rewritten_replaced_and_deleted),
		cmocka_unit_test(later_lines_win),
		cmocka_unit_test(earlier_lines_name_earlier_times),
		cmocka_unit_test(undated_lines_are_ambiguous_where_they_differ),
		cmocka_unit_test(half_a_million_lines_in_many_updates),
		cmocka_unit_test(too_many_lines_keep_the_newest),
		cmocka_unit_test(too_large_keeps_the_end),
		cmocka_unit_test(only_a_plain_file_is_trusted),
		cmocka_unit_test(device_is_not_trusted),
		cmocka_unit_test(file_of_another_user_is_not_trusted),
		cmocka_unit_test(file_of_an_earlier_process_is_not_trusted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
