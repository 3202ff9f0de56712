// SPDX-License-Identifier: BSD-2-Clause
/* The containers and the cursor, against plain arrays and encoders, on random input. */
#include <stdio.h>

#include "base/cursor.h"
#include "base/decimal.h"
#include "base/intern.h"
#include "base/sort.h"
#include "base/u64map.h"
#include "base/varint.h"
#include "tests/unit/unit.h"

#define ROUNDS 50000
#define KEYS 700

static void u64map_matches_an_array(void **state)
{
	u64 keys[KEYS] = { 0, ~0ULL }, values[KEYS] = {}, sum = 0;
	struct u64map map = {};
	size_t count = 0;

	for (size_t i = 2; i < KEYS; i++)
		keys[i] = i % 2 ? i << 40 : random_u64();
	for (int round = 0; round < ROUNDS; round++) {
		size_t i = random_below(KEYS);

		assert_int_equal(u64map_get(&map, keys[i]), values[i]);
		count -= !!values[i];
		values[i] = random_below(2) ? random_u64() | 1 : 0;
		count += !!values[i];
		if (values[i])
			u64map_insert(&map, keys[i])->value = values[i];
		else
			u64map_remove(&map, keys[i]);
		assert_int_equal(map.count, count);
	}
	u64map_for_each(slot, &map)
		sum += slot->key ^ slot->value;
	for (size_t i = 0; i < KEYS; i++)
		sum -= values[i] ? keys[i] ^ values[i] : 0;
	assert_int_equal(sum, 0);
	u64map_deinit(&map);
}

static void interning_numbers_values_as_they_come(void **state)
{
	struct string_table strings = {};
	struct intern_table items = {};
	u32 order[KEYS] = {}, seen = 0;

	for (int round = 0; round < ROUNDS; round++) {
		size_t i = random_below(KEYS);
		char text[11] = {};

		snprintf(text, sizeof(text), "%10zu", i);
		if (!order[i])
			order[i] = ++seen;
		assert_int_equal(intern(&items, text, sizeof(text)), order[i] - 1);
		assert_int_equal(intern_string(&strings, text), order[i] - 1);
		assert_string_equal((char *)items.items + (order[i] - 1) * sizeof(text), text);
		assert_string_equal(strings.strings.items[order[i] - 1], text);
	}
	intern_table_deinit(&items);
	string_table_deinit(&strings);
}

static void splicing_keeps_the_rest(void **state)
{
	VEC(u64) vec = {};

	for (int round = 0; round < ROUNDS / 10; round++) {
		size_t count = vec.count, at = random_below(count + 1), added = random_below(9);
		size_t removed = random_below(min(count - at, 7U) + 1);
		u64 *old = xmemdup(vec.items, count * sizeof(*old));
		u64 *hole = vec_splice(&vec, at, removed, added);

		assert_ptr_equal(hole, vec.items + at);
		for (size_t i = 0; i < added; i++)
			hole[i] = random_u64();
		assert_int_equal(vec.count, count - removed + added);
		assert_memory_equal(vec.items, old, at * sizeof(*old));
		assert_memory_equal(hole + added, old + at + removed,
				    (count - at - removed) * sizeof(*old));
		free(old);
	}
	vec_deinit(&vec);
}

static int by_value(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

static int by_both_words(const void *left, const void *right, void *context)
{
	const u32 *a = left, *b = right;

	return compare(a[0], b[0]) ?: compare(a[1], b[1]);
}

static void sort_by_key_matches_qsort(void **state)
{
	u32 items[KEYS][2], expected[KEYS][2];

	for (size_t count = 0; count < KEYS; count++) {
		u32 mask =
			random_u64() & (count % 2 ? 0x81018101 : ~0U); /* for many ties, or few */

		for (size_t i = 0; i < KEYS; i++) {
			items[i][0] = random_u64() & mask;
			items[i][1] = random_u64();
		}
		memcpy(expected, items, sizeof(items));
		qsort_r(expected, count, sizeof(*items), by_both_words, NULL);
		sort_by_key(items, count, sizeof(*items), by_both_words, NULL);
		assert_memory_equal(items, expected, sizeof(items));
	}
}

static void partition_point_counts_the_smaller(void **state)
{
	VEC(u64) vec = {};

	for (int round = 0; round < KEYS; round++) {
		u64 key = random_below(102);
		size_t smaller = 0;

		vec_for_each(item, &vec)
			smaller += *item < key;
		vec_sort(&vec, by_value);
		assert_int_equal(partition_point(vec.count, i, vec.items[i] < key), smaller);
		vec_push(&vec, random_below(100));
	}
	vec_deinit(&vec);
}

static void put_leb128(struct bytes *bytes, __int128 value, bool is_signed)
{
	for (; is_signed ? value < -64 || value > 63 : value > 127; value >>= 7)
		vec_push(bytes, value | 0x80);
	vec_push(bytes, value & 0x7f);
}

static void cursor_reads_back_what_was_written(void **state)
{
	for (int round = 0; round < ROUNDS; round++) {
		u64 value = (s64)random_u64() >> random_below(64);
		size_t size = 1 + random_below(8);
		struct bytes bytes = {};
		struct cursor cursor;

		put_leb128(&bytes, value, false);
		put_leb128(&bytes, (s64)value, true);
		put_integer(&bytes, value, size);
		put_integer(&bytes, value, 2);
		vec_append(&bytes, "text", 5);
		cursor = cursor_over(bytes.items, bytes.count);
		assert_int_equal(cursor_uleb128(&cursor), value);
		assert_int_equal(cursor_sleb128(&cursor), value);
		assert_int_equal(cursor_unsigned(&cursor, size), value & ~0ULL >> (64 - 8 * size));
		assert_int_equal(cursor_signed(&cursor, 2), (s16)value);
		assert_string_equal(cursor_string(&cursor), "text");
		assert_true(!cursor.error && !cursor_left(&cursor));
		vec_deinit(&bytes);
	}
}

static void cursor_refuses_numbers_beyond_64_bits(void **state)
{
	const __int128 limit = (__int128)1 << 63;
	const __int128 values[] = { 2 * limit, limit, -limit - 1, limit << 20 };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		struct bytes bytes = {};
		struct cursor cursor;

		put_leb128(&bytes, values[i], i > 0);
		cursor = cursor_over(bytes.items, bytes.count);
		assert_false(i ? (u64)cursor_sleb128(&cursor) : cursor_uleb128(&cursor));
		assert_non_null(cursor.error);
		vec_deinit(&bytes);
	}
}

static void sub_cursor_has_its_own_end_and_error(void **state)
{
	struct cursor whole = cursor_over("abcdef", 7), sub;

	cursor_seek(&whole, 1);
	sub = cursor_sub(&whole, 3);
	assert_int_equal(cursor_u8(&sub), 'b');
	assert_string_equal(cursor_string(&sub), "");
	assert_non_null(sub.error);
	assert_int_equal(sub.position, 2);
	assert_string_equal(cursor_string(&whole), "ef");
	sub = cursor_sub(&whole, ~0ULL);
	assert_true(whole.error && sub.error && !cursor_left(&sub));
}

static u64 read_something(struct cursor *cursor)
{
	u64 size = random_below(20) ? random_below(12) : -random_below(12);
	struct cursor sub;

	switch (random_below(6)) {
	case 0:
		return cursor_u64(cursor);
	case 1:
		return cursor_uleb128(cursor);
	case 2:
		return cursor_sleb128(cursor);
	case 3:
		return strlen(cursor_string(cursor));
	case 4:
		cursor_seek(cursor, size);
		return 0;
	default:
		sub = cursor_sub(cursor, size);
		return cursor_u32(&sub);
	}
}

static void cursor_stays_in_bounds_and_errors_stick(void **state)
{
	for (int round = 0; round < ROUNDS / 10; round++) {
		size_t size = random_below(40);
		u8 *data = xmalloc(size);
		struct cursor cursor = cursor_over(data, size), failed;

		for (size_t i = 0; i < size; i++)
			data[i] = random_below(8) ? random_u64() : 0;
		while (!cursor.error) {
			read_something(&cursor);
			assert_true(cursor.position <= cursor.end && cursor.end <= size);
		}
		failed = cursor;
		assert_int_equal(read_something(&cursor), 0);
		assert_memory_equal(&cursor, &failed, sizeof(cursor));
		free(data);
	}
}

static u64 random_of_any_size(void)
{
	return random_u64() >> random_below(64);
}

static void runs_of_numbers_match_single_ones(void **state)
{
	for (int round = 0; round < 1000; round++) {
		u64 values[40] = {}, read[ARRAY_SIZE(values)];
		size_t count = random_below(ARRAY_SIZE(values));
		byte_list run = {}, singles = {};
		struct cursor cursor;

		for (size_t i = 0; i < count; i++)
			put_uleb128(&singles, values[i] = random_of_any_size());
		put_uleb128s(&run, values, count);
		assert_int_equal(run.count, singles.count);
		assert_memory_equal(run.items, singles.items, run.count);

		cursor = cursor_over(run.items, run.count);
		memset(read, 0xff, sizeof(read));
		read_uleb128s(&cursor, read, count / 2);
		read_uleb128s(&cursor, read + count / 2, ARRAY_SIZE(read) - count / 2);
		assert_null(cursor.error);
		assert_memory_equal(read, values, sizeof(values));

		vec_push(&run, 0x80); /* a number that is cut off */
		cursor = cursor_over(run.items, run.count);
		read_uleb128s(&cursor, read, ARRAY_SIZE(read));
		assert_non_null(cursor.error);
		vec_deinit(&run);
		vec_deinit(&singles);
	}
}

static void check_decimals(u64 number)
{
	char text[DECIMAL_ROOM], expected[DECIMAL_ROOM];

	*put_decimal(text, number) = '\0';
	snprintf(expected, sizeof(expected), "%llu", number);
	assert_string_equal(text, expected);
	*put_thousandths(text, number) = '\0';
	snprintf(expected, sizeof(expected), "%llu.%03llu", number / 1000, number % 1000);
	if (!(number % 1000))
		*strchr(expected, '.') = '\0';
	assert_string_equal(text, expected);
}

static void decimals_match_printf(void **state)
{
	for (u64 i = 0, power = 1; i < 20; i++, power *= 10) {
		check_decimals(power - 1);
		check_decimals(power);
	}
	check_decimals(~0ULL);
	for (int round = 0; round < ROUNDS; round++)
		check_decimals(random_of_any_size());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(u64map_matches_an_array),
		cmocka_unit_test(interning_numbers_values_as_they_come),
		cmocka_unit_test(splicing_keeps_the_rest),
		cmocka_unit_test(partition_point_counts_the_smaller),
		cmocka_unit_test(sort_by_key_matches_qsort),
		cmocka_unit_test(cursor_reads_back_what_was_written),
		cmocka_unit_test(cursor_refuses_numbers_beyond_64_bits),
		cmocka_unit_test(sub_cursor_has_its_own_end_and_error),
		cmocka_unit_test(cursor_stays_in_bounds_and_errors_stick),
		cmocka_unit_test(runs_of_numbers_match_single_ones),
		cmocka_unit_test(decimals_match_printf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
