// SPDX-License-Identifier: BSD-2-Clause
/* The inflater gives back what zlib packed, from any place, and survives any input. */
#include <zlib.h>

#include "symbolize/elf/inflater.h"
#include "tests/unit/unit.h"

#define TEXT_SIZE (300 * KiB)

static u8 text[TEXT_SIZE], out[TEXT_SIZE + INFLATE_SLACK];

/* Bytes of very different frequencies, which get long codes, and matches of every kind. */
static int make_text(void **state)
{
	for (size_t at = 0; at < TEXT_SIZE;) {
		size_t distance = 1 + random_below(1ULL << random_below(16));

		if (random_below(8) || distance > at)
			text[at++] = __builtin_ctzll(random_u64() | 1 << 20) * 8 + random_below(8);
		else
			for (u64 n = random_below(1ULL << random_below(10)); n && at < TEXT_SIZE;
			     n--, at++)
				text[at] = text[at - distance];
	}
	return 0;
}

static void pack(struct bytes *packed, size_t from, size_t to, int level, int strategy)
{
	z_stream zlib = { .next_in = text + from, .avail_in = to - from };

	assert_int_equal(deflateInit2(&zlib, level, Z_DEFLATED, MAX_WBITS, 8, strategy), Z_OK);
	zlib.avail_out = deflateBound(&zlib, zlib.avail_in);
	zlib.next_out = vec_extend(packed, zlib.avail_out);
	assert_int_equal(deflate(&zlib, Z_FINISH), Z_STREAM_END);
	packed->count -= zlib.avail_out;
	deflateEnd(&zlib);
}

/* One stream for each type of block. */
static struct bytes pack_streams(size_t size)
{
	struct bytes packed = {};

	pack(&packed, 0, size / 4, 0, Z_DEFAULT_STRATEGY);
	pack(&packed, size / 4, size / 2, 6, Z_FIXED);
	pack(&packed, size / 2, size, 6, Z_DEFAULT_STRATEGY);
	return packed;
}

static bool read_packed(void *context, void *buffer, u64 offset, u64 size)
{
	const struct bytes *packed = context;

	assert_true(offset + size <= packed->count);
	return memcpy(buffer, packed->items + offset, size);
}

static bool inflates(struct bytes *packed, size_t size)
{
	struct inflater *inflater __free = inflater_new(read_packed, packed, packed->count);

	memset(out, 0xff, size);
	return inflater_run(inflater, out, out, out + size);
}

static void inflates_every_strategy(void **state)
{
	for (int strategy = Z_DEFAULT_STRATEGY; strategy <= Z_FIXED; strategy++) {
		struct bytes packed = {};

		pack(&packed, 0, TEXT_SIZE, 9, strategy);
		assert_true(inflates(&packed, TEXT_SIZE));
		assert_memory_equal(out, text, TEXT_SIZE);
		vec_deinit(&packed);
	}
}

static void resumes_anywhere(void **state)
{
	struct bytes packed = pack_streams(TEXT_SIZE);
	struct inflater_place place = {};

	memset(out, 0xff, sizeof(out));
	for (u8 *at = out; at < out + TEXT_SIZE;) {
		struct inflater *inflater __free = inflater_new(read_packed, &packed, packed.count);
		size_t done = at - out, step = 1 + random_below(1ULL << random_below(11));

		inflater_seek(inflater, place);
		at = inflater_run(inflater, at - min(done, INFLATE_WINDOW), at,
				  at + min(step, TEXT_SIZE - done));
		assert_non_null(at);
		place = inflater_tell(inflater);
		if (at == out + TEXT_SIZE)
			assert_true(inflater_finish(inflater, out, at));
	}
	assert_memory_equal(out, text, TEXT_SIZE);
	vec_deinit(&packed);
}

static void refuses_what_is_cut_off(void **state)
{
	struct bytes packed = pack_streams(2 * KiB);

	assert_true(inflates(&packed, 2 * KiB));
	assert_false(inflates(&packed, 2 * KiB + 1));
	/* The checksum and the code that ends the last block are not needed. */
	for (packed.count -= 8; packed.count; packed.count--)
		assert_false(inflates(&packed, 2 * KiB));
	vec_deinit(&packed);
}

static bool is_intact(struct bytes *packed, size_t size)
{
	struct inflater *inflater __free = inflater_new(read_packed, packed, packed->count);

	return inflater_run(inflater, out, out, out + size) == out + size &&
	       inflater_finish(inflater, out, out + size);
}

/* The first damaged byte is data of the first stream, and the second is of the last checksum. */
static void checks_each_stream_at_its_end(void **state)
{
	struct bytes packed = pack_streams(2 * KiB);
	const size_t places[] = { 100, packed.count - 1 };

	assert_true(is_intact(&packed, 2 * KiB));
	assert_false(is_intact(&packed, 100));
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		packed.items[places[i]] ^= 1;
		assert_false(is_intact(&packed, 2 * KiB));
		packed.items[places[i]] ^= 1;
	}
	vec_deinit(&packed);
}

/* Whatever zlib inflates of a damaged stream, the inflater gives too. */
static void agrees_with_zlib_on_damage(void **state)
{
	static u8 expected[4 * KiB];
	struct bytes packed = {};
	int nr_refused = 0;

	pack(&packed, 0, sizeof(expected), 6, Z_DEFAULT_STRATEGY);
	for (int round = 0; round < 2000; round++) {
		u8 *victim = &packed.items[2 + random_below(round % 2 ? 80 : packed.count - 2)];
		u8 flip = 1 << random_below(8);
		uLongf size = sizeof(expected);

		*victim ^= flip;
		uncompress(expected, &size, packed.items, packed.count);
		nr_refused += !inflates(&packed, sizeof(expected));
		assert_memory_equal(out, expected, size);
		*victim ^= flip;
	}
	assert_in_range(nr_refused, 500, 1900);
	vec_deinit(&packed);
}

static void refuses_a_flood_of_empty_blocks(void **state)
{
	struct bytes packed = {};

	for (int i = 0; i < 100; i++)
		pack(&packed, 0, 0, 6, Z_FIXED);
	pack(&packed, 0, 64 * KiB, 6, Z_FIXED);
	assert_true(inflates(&packed, 64 * KiB));
	assert_false(inflates(&packed, KiB));
	vec_deinit(&packed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(inflates_every_strategy),
		cmocka_unit_test(resumes_anywhere),
		cmocka_unit_test(refuses_what_is_cut_off),
		cmocka_unit_test(checks_each_stream_at_its_end),
		cmocka_unit_test(agrees_with_zlib_on_damage),
		cmocka_unit_test(refuses_a_flood_of_empty_blocks),
	};

	return cmocka_run_group_tests(tests, make_text, NULL);
}
