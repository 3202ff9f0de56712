// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/inflater.h"

#include <endian.h>
#include <libdeflate.h>
#include <string.h>

#include "base/alloc.h"
#include "symbolize/elf/lookahead.h"

#define INPUT_SIZE (32 * KiB)
#define INPUT_MARGIN 32		/* more than a refill reads ahead */
#define MAX_HEADER_SIZE 1024	/* of a block, with its code lengths */
#define MIN_MEAN_BLOCK_SIZE 128 /* of output */
#define SPARE_BLOCKS 64

enum block_type {
	BLOCK_STORED,
	BLOCK_FIXED,
	BLOCK_DYNAMIC,
};

enum phase {
	AT_STREAM,
	AT_BLOCK,
	AT_CHECKSUM,
	IN_STORED_BLOCK,
	IN_CODED_BLOCK,
	FAILED,
};

struct bits {
	const u8 *next;
	u64 word;
	u32 count; /* of the bits in @word that have been taken from the input */
};

struct inflater {
	inflater_read_fn *read;
	void *context;
	u64 size;
	u64 input_offset;
	struct bits bits;
	enum phase phase;
	bool is_last_block;
	u32 checksum;
	u64 block;	/* as in struct inflater_place */
	u64 stored_end; /* of a stored block, in bits */
	u8 input[INPUT_SIZE];
	struct huffman_tables tables;
	struct lookahead ahead;
};

/* Makes at least 56 bits ready, without a branch. It reads eight bytes. */
static inline void refill(struct bits *bits)
{
	u64 word;

	memcpy(&word, bits->next, sizeof(word));
	bits->word |= le64toh(word) << bits->count;
	bits->next += (63 - bits->count) / 8;
	bits->count |= 56;
}

static inline void consume(struct bits *bits, u8 count)
{
	bits->word >>= count;
	bits->count -= count;
}

static u32 take(struct bits *bits, u8 count)
{
	u32 value;

	refill(bits);
	value = low_bits(bits->word, count);
	consume(bits, count);
	return value;
}

static u64 position(const struct inflater *inflater)
{
	return (inflater->input_offset + (inflater->bits.next - inflater->input)) * 8 -
	       inflater->bits.count;
}

/* The input is padded with zeros. Whoever consumes those is caught by is_past_end(). */
static bool load_input(struct inflater *inflater, u64 bit)
{
	u64 offset = min(bit / 8, inflater->size), size = min(inflater->size - offset, INPUT_SIZE);

	lookahead_forget(&inflater->ahead);
	inflater->input_offset = offset;
	inflater->bits = (struct bits){ .next = inflater->input };
	if (!size || !inflater->read(inflater->context, inflater->input, offset, size))
		return false;
	memset(inflater->input + size, 0, INPUT_SIZE - size);
	take(&inflater->bits, bit % 8);
	return true;
}

static bool is_past_end(const struct inflater *inflater)
{
	return position(inflater) > inflater->size * 8;
}

/* Makes sure that @size more bytes can be consumed. */
static bool need_input(struct inflater *inflater, size_t size)
{
	return inflater->bits.next + size + INPUT_MARGIN < inflater->input + INPUT_SIZE ||
	       load_input(inflater, position(inflater));
}

static bool build_tables(struct inflater *inflater, const u8 *sizes, u32 nr_lengths,
			 u32 nr_distances)
{
	if (!huffman_build(&inflater->tables, sizes, nr_lengths, nr_distances))
		return false;
	lookahead_set_codes(&inflater->ahead, &inflater->tables);
	return true;
}

static bool use_fixed_codes(struct inflater *inflater)
{
	u8 sizes[NR_LENGTH_SYMBOLS + NR_DISTANCE_SYMBOLS];

	memset(sizes, 8, NR_LENGTH_SYMBOLS);
	memset(sizes + 144, 9, 256 - 144);
	memset(sizes + 256, 7, 280 - 256);
	memset(sizes + NR_LENGTH_SYMBOLS, 5, NR_DISTANCE_SYMBOLS);
	return build_tables(inflater, sizes, NR_LENGTH_SYMBOLS, NR_DISTANCE_SYMBOLS);
}

/* The sizes of a block's codes are themselves coded, with runs. */
static bool read_sizes(struct bits *bits, const u32 *table, u8 *sizes, u32 count)
{
	for (u32 at = 0, run; at < count; at += run) {
		u32 entry, size;

		refill(bits);
		entry = table[low_bits(bits->word, HEADER_BITS)];
		consume(bits, entry);
		size = entry >> VALUE_SHIFT;
		if ((entry & IS_INVALID) || (size == 16 && !at))
			return false;
		if (size <= MAX_CODE_BITS) {
			run = 1;
		} else if (size == 16) {
			run = 3 + take(bits, 2);
			size = sizes[at - 1];
		} else {
			run = size == 17 ? 3 + take(bits, 3) : 11 + take(bits, 7);
			size = 0;
		}
		if (run > count - at)
			return false;
		memset(sizes + at, (int)size, run);
	}
	return true;
}

static bool read_dynamic_codes(struct inflater *inflater)
{
	static const u8 order[NR_HEADER_SYMBOLS] = { 16, 17, 18, 0, 8,	7, 9,  6, 10, 5,
						     11, 4,  12, 3, 13, 2, 14, 1, 15 };
	u8 sizes[NR_LENGTH_SYMBOLS + NR_DISTANCE_SYMBOLS] = {};
	struct bits *bits = &inflater->bits;
	u32 nr_lengths = 257 + take(bits, 5);
	u32 nr_distances = 1 + take(bits, 5);
	u32 nr_sizes = 4 + take(bits, 4);
	u32 table[1 << HEADER_BITS];

	for (u32 i = 0; i < nr_sizes; i++)
		sizes[order[i]] = take(bits, 3);
	return huffman_build_header(table, sizes) &&
	       read_sizes(bits, table, sizes, nr_lengths + nr_distances) &&
	       build_tables(inflater, sizes, nr_lengths, nr_distances);
}

static void skip_to_byte(struct bits *bits)
{
	consume(bits, bits->count % 8);
}

static enum phase begin_stored_block(struct inflater *inflater)
{
	u32 size;

	skip_to_byte(&inflater->bits);
	size = take(&inflater->bits, 16);
	if (take(&inflater->bits, 16) != (size ^ 0xffff))
		return FAILED;
	inflater->stored_end = position(inflater) + size * 8ULL;
	return IN_STORED_BLOCK;
}

static enum phase begin_block(struct inflater *inflater)
{
	inflater->block = position(inflater);
	inflater->is_last_block = take(&inflater->bits, 1);
	switch (take(&inflater->bits, 2)) {
	case BLOCK_STORED:
		return begin_stored_block(inflater);
	case BLOCK_FIXED:
		return use_fixed_codes(inflater) ? IN_CODED_BLOCK : FAILED;
	case BLOCK_DYNAMIC:
		return read_dynamic_codes(inflater) ? IN_CODED_BLOCK : FAILED;
	default:
		return FAILED;
	}
}

static enum phase begin_stream(struct inflater *inflater)
{
	enum {
		DEFLATE = 8,
		HAS_DICTIONARY = 0x20
	};
	u32 method = take(&inflater->bits, 8);
	u32 flags = take(&inflater->bits, 8);

	if (low_bits(method, 4) != DEFLATE || (method << 8 | flags) % 31 ||
	    (flags & HAS_DICTIONARY))
		return FAILED;
	inflater->checksum = 1; /* the Adler-32 of nothing */
	return AT_BLOCK;
}

static enum phase end_stream(struct inflater *inflater)
{
	skip_to_byte(&inflater->bits);
	return __builtin_bswap32(take(&inflater->bits, 32)) == inflater->checksum ? AT_STREAM :
										    FAILED;
}

static enum phase end_block(const struct inflater *inflater)
{
	return inflater->is_last_block ? AT_CHECKSUM : AT_BLOCK;
}

static u8 *copy_stored(struct inflater *inflater, u8 *out, const u8 *limit)
{
	struct bits *bits = &inflater->bits;
	const u8 *from = bits->next - bits->count / 8;
	size_t size = (inflater->stored_end - position(inflater)) / 8;

	if (!size) {
		inflater->phase = end_block(inflater);
		return out;
	}
	size = min(size, (size_t)(limit - out));
	size = min(size, (size_t)(inflater->input + INPUT_SIZE - from));
	*bits = (struct bits){ .next = from + size };
	return mempcpy(out, from, size);
}

/* Consumes the code at @position, and the extra bits that follow it. Returns its entry. */
static inline u32 take_code(const u8 *input, u32 *position, const u32 *table, u32 table_bits,
			    u32 *value)
{
	u64 word = bits_at(input, *position);
	u32 entry = table[low_bits(word, table_bits)];

	if (entry & IS_SUBTABLE) {
		word >>= table_bits;
		*position += table_bits;
		entry = table[(entry >> VALUE_SHIFT) + low_bits(word, code_bits(entry))];
	}
	*position += (u8)entry;
	*value = entry_value(entry, word);
	return entry;
}

/* Copies whole words where it can, and so may write past the match. */
static inline void copy_match(u8 *out, size_t distance, size_t length)
{
	const u8 *from = out - distance, *end = out + length;

	if (distance < sizeof(u64)) {
		do
			*out++ = *from++;
		while (out < end);
		return;
	}
	do {
		for (int i = 0; i < 3; i++, out += sizeof(u64), from += sizeof(u64))
			memcpy(out, from, sizeof(u64));
	} while (out < end);
}

/* Decodes one literal or match, or the end of the block. */
static u8 *decode_one(struct inflater *inflater, u32 *at, const u8 *history, u8 *out)
{
	const struct huffman_tables *tables = &inflater->tables;
	u32 value, distance;
	u32 entry = take_code(inflater->input, at, tables->lengths, LENGTH_BITS, &value);

	if (entry & IS_LITERAL) {
		*out = value;
		return out + 1;
	}
	if (entry & (IS_END | IS_INVALID)) {
		inflater->phase = entry & IS_END ? end_block(inflater) : FAILED;
		return out;
	}
	take_code(inflater->input, at, tables->distances, DISTANCE_BITS, &distance);
	/* An invalid entry gives the distance 0, which wraps around here. */
	if (distance - 1ULL >= (size_t)(out - history)) {
		inflater->phase = FAILED;
		return out;
	}
	copy_match(out, distance, value);
	return out + value;
}

/* Decodes until the block or the loaded input ends, or @limit is reached. */
static u8 *decode(struct inflater *inflater, const u8 *history, u8 *out, const u8 *limit)
{
	struct lookahead *ahead = &inflater->ahead;
	u32 at = position(inflater) - inflater->input_offset * 8;

	while (out < limit && inflater->phase == IN_CODED_BLOCK) {
		if (!lookahead_seek(ahead, at)) {
			if (at / 8 + lookahead_reach(ahead) + INPUT_MARGIN > INPUT_SIZE)
				break;
			lookahead_scan(ahead, inflater->input, at);
		}
		out = lookahead_emit(ahead, &at, history, out, limit);
		if (out < limit)
			out = decode_one(inflater, &at, history, out);
	}
	inflater->bits = (struct bits){ .next = inflater->input + at / 8 };
	take(&inflater->bits, at % 8);
	return out;
}

static size_t input_needed(const struct inflater *inflater)
{
	if (inflater->phase == IN_CODED_BLOCK)
		return lookahead_reach(&inflater->ahead);
	return inflater->phase == AT_BLOCK ? MAX_HEADER_SIZE : 16;
}

/* Reads one header or checksum, or some of a block's data. */
static u8 *advance(struct inflater *inflater, const u8 *history, u8 *out, const u8 *limit)
{
	u8 *end = out;

	if (!need_input(inflater, input_needed(inflater)))
		inflater->phase = FAILED;
	else if (inflater->phase == AT_STREAM)
		inflater->phase = begin_stream(inflater);
	else if (inflater->phase == AT_BLOCK)
		inflater->phase = begin_block(inflater);
	else if (inflater->phase == AT_CHECKSUM)
		inflater->phase = end_stream(inflater);
	else if (inflater->phase == IN_STORED_BLOCK)
		end = copy_stored(inflater, out, limit);
	else
		end = decode(inflater, history, out, limit);
	if (is_past_end(inflater))
		inflater->phase = FAILED;
	inflater->checksum = libdeflate_adler32(inflater->checksum, out, end - out);
	return end;
}

/* A block of ten bits costs as much as a few kilobytes of output, so their number is limited. */
static bool may_advance(struct inflater *inflater, size_t *blocks_left)
{
	if (inflater->phase == AT_BLOCK && !(*blocks_left)--)
		inflater->phase = FAILED;
	return inflater->phase != FAILED;
}

u8 *inflater_run(struct inflater *inflater, const u8 *history, u8 *out, const u8 *limit)
{
	size_t blocks_left = SPARE_BLOCKS + (limit - out) / MIN_MEAN_BLOCK_SIZE;

	while (out < limit && may_advance(inflater, &blocks_left))
		out = advance(inflater, history, out, limit);
	return inflater->phase == FAILED ? NULL : out;
}

bool inflater_finish(struct inflater *inflater, const u8 *history, u8 *out)
{
	size_t blocks_left = SPARE_BLOCKS;

	while (inflater->phase != AT_STREAM && may_advance(inflater, &blocks_left))
		if (advance(inflater, history, out, out + 1) != out)
			inflater->phase = FAILED;
	return inflater->phase == AT_STREAM;
}

struct inflater *inflater_new(inflater_read_fn *read, void *context, u64 size)
{
	struct inflater *inflater = xmalloc(sizeof(*inflater));

	inflater->read = read;
	inflater->context = context;
	inflater->size = size;
	inflater->block = 0;
	lookahead_init(&inflater->ahead);
	inflater_seek(inflater, (struct inflater_place){});
	return inflater;
}

size_t inflater_memory(void)
{
	return sizeof(struct inflater);
}

/*
 * Outside a block, there is no header to read, and a place's @block is the phase instead. No block
 * starts that early in the input.
 */
struct inflater_place inflater_tell(const struct inflater *inflater)
{
	u64 block = inflater->phase <= AT_CHECKSUM ? inflater->phase : inflater->block;

	return (struct inflater_place){ block, position(inflater), inflater->checksum };
}

void inflater_seek(struct inflater *inflater, struct inflater_place place)
{
	inflater->checksum = place.checksum;
	if (place.block <= AT_CHECKSUM)
		inflater->phase = (enum phase)place.block;
	else
		inflater->phase =
			load_input(inflater, place.block) ? begin_block(inflater) : FAILED;
	if (!load_input(inflater, place.next))
		inflater->phase = FAILED;
}
