// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/inflater.h"

#include <endian.h>
#include <libdeflate.h>
#include <string.h>

#include "base/alloc.h"

#define INPUT_SIZE (16 * KiB)
#define INPUT_MARGIN 32		/* more than one round of decode() reads */
#define MAX_HEADER_SIZE 1024	/* of a block, with its code lengths */
#define MIN_MEAN_BLOCK_SIZE 128 /* of output */
#define SPARE_BLOCKS 64

#define MAX_CODE_BITS 15
#define NR_LITERALS 256
#define NR_LENGTH_SYMBOLS 288 /* the literals, the end of a block, and the lengths of matches */
#define NR_DISTANCE_SYMBOLS 32
#define NR_HEADER_SYMBOLS 19

/* A table is indexed by this many bits. Each longer code may need a subtable for the rest. */
#define LENGTH_BITS 11
#define DISTANCE_BITS 8
#define HEADER_BITS 7
#define TABLE_SIZE(bits, symbols) ((1 << (bits)) + ((symbols) << (MAX_CODE_BITS - (bits))))

/*
 * The parts of a table's entry. The lowest byte says how many bits to consume, so that it can serve
 * as the count of a shift: those of the code and the extra bits that follow it. The code's own
 * number comes next, or the number of bits that index the subtable.
 */
#define CODE_BITS_SHIFT 8
#define IS_LITERAL 0x1000
#define IS_SUBTABLE 0x2000
#define IS_END 0x4000
#define IS_INVALID 0x8000
#define VALUE_SHIFT 16 /* a literal, the base of a length or a distance, or a subtable's index */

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
	u32 distances[TABLE_SIZE(DISTANCE_BITS, NR_DISTANCE_SYMBOLS)];
	u32 lengths[TABLE_SIZE(LENGTH_BITS, NR_LENGTH_SYMBOLS)];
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

static inline u32 low_bits(u64 word, u32 count)
{
	return word & ((1ULL << count) - 1);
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

/* These three give a symbol's entry, with only its extra bits as the bits to consume. */
static u32 length_entry(u32 symbol)
{
	u32 step = symbol - NR_LITERALS - 1, extra = step < 8 ? 0 : step / 4 - 1;

	if (symbol < NR_LITERALS)
		return symbol << VALUE_SHIFT | IS_LITERAL;
	if (symbol == NR_LITERALS)
		return IS_END;
	if (step >= 28)
		return step == 28 ? 258 << VALUE_SHIFT : IS_INVALID;
	return (3 + (extra ? (4 + step % 4) << extra : step)) << VALUE_SHIFT | extra;
}

static u32 distance_entry(u32 symbol)
{
	u32 extra = symbol < 4 ? 0 : symbol / 2 - 1;

	if (symbol >= 30)
		return IS_INVALID;
	return (1 + (extra ? (2 + symbol % 2) << extra : symbol)) << VALUE_SHIFT | extra;
}

static u32 header_entry(u32 symbol)
{
	return symbol << VALUE_SHIFT;
}

/* Huffman codes are packed from their highest bit, unlike all other numbers. */
static u32 reverse(u32 code, u32 size)
{
	code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
	code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
	code = (code & 0x0f0f) << 4 | (code >> 4 & 0x0f0f);
	return __builtin_bswap16(code) >> (16 - size);
}

static void fill(u32 *table, u32 table_bits, u32 code, u32 code_bits, u32 entry)
{
	for (; code < 1U << table_bits; code += 1U << code_bits)
		table[code] = entry;
}

/* Builds the table of a canonical Huffman code, in which the symbols' codes have these @sizes. */
static bool build_table(u32 *table, u32 bits, const u8 *sizes, u32 count, u32 (*entry_of)(u32))
{
	u32 counts[MAX_CODE_BITS + 1] = {}, codes[MAX_CODE_BITS + 1], code = 0;
	u32 used = 1U << bits, sub_bits = 0;

	for (u32 symbol = 0; symbol < count; symbol++)
		counts[sizes[symbol]]++;
	for (u32 size = 1; size <= MAX_CODE_BITS; size++) {
		codes[size] = code * 2;
		code = codes[size] + counts[size];
		if (code > 1U << size)
			return false;
		if (counts[size] && size > bits)
			sub_bits = size - bits;
	}
	fill(table, bits, 0, 0, IS_INVALID);
	for (u32 symbol = 0; symbol < count; symbol++) {
		u32 size = sizes[symbol], *part = table, part_bits = bits;

		if (!size)
			continue;
		code = reverse(codes[size]++, size);
		if (size > bits) {
			u32 *link = &table[low_bits(code, bits)];

			if (!(*link & IS_SUBTABLE)) {
				*link = used << VALUE_SHIFT | IS_SUBTABLE |
					sub_bits << CODE_BITS_SHIFT | bits;
				fill(table + used, sub_bits, 0, 0, IS_INVALID);
				used += 1U << sub_bits;
			}
			part += *link >> VALUE_SHIFT;
			part_bits = sub_bits;
			code >>= bits;
			size -= bits;
		}
		fill(part, part_bits, code, size,
		     entry_of(symbol) + (size << CODE_BITS_SHIFT) + size);
	}
	return true;
}

static bool build_tables(struct inflater *inflater, const u8 *sizes, u32 nr_lengths,
			 u32 nr_distances)
{
	return build_table(inflater->lengths, LENGTH_BITS, sizes, nr_lengths, length_entry) &&
	       build_table(inflater->distances, DISTANCE_BITS, sizes + nr_lengths, nr_distances,
			   distance_entry);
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
	return build_table(table, HEADER_BITS, sizes, NR_HEADER_SYMBOLS, header_entry) &&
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

static inline u32 look_in_subtable(struct bits *bits, const u32 *table, u32 entry)
{
	consume(bits, entry);
	return table[(entry >> VALUE_SHIFT) + low_bits(bits->word, entry >> CODE_BITS_SHIFT & 0xf)];
}

/* Returns the next entry. */
static inline u32 put_literal(struct bits *bits, const u32 *lengths, u32 entry, u8 *out)
{
	consume(bits, entry);
	*out = entry >> VALUE_SHIFT;
	return lengths[low_bits(bits->word, LENGTH_BITS)];
}

/* Consumes a length or a distance. */
static inline u32 take_value(struct bits *bits, u32 entry)
{
	u32 extra = low_bits(bits->word, (u8)entry) >> (entry >> CODE_BITS_SHIFT & 0xf);

	consume(bits, entry);
	return (entry >> VALUE_SHIFT) + extra;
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

/*
 * Decodes until the block or the loaded input ends, or @limit is reached. Nearly all the time is
 * spent here, mostly on mispredicted branches, so the next entry is always looked up early. A round
 * starts with 56 bits, of which a match needs at most 48.
 */
static u8 *decode(struct inflater *inflater, const u8 *history, u8 *out, const u8 *limit)
{
	const u8 *input_limit = inflater->input + INPUT_SIZE - INPUT_MARGIN;
	const u32 *lengths = inflater->lengths, *distances = inflater->distances;
	struct bits bits = inflater->bits;
	u32 entry, length, distance;

	refill(&bits);
	entry = lengths[low_bits(bits.word, LENGTH_BITS)];
	while (out < limit && bits.next < input_limit) {
		if (entry & IS_LITERAL) {
			entry = put_literal(&bits, lengths, entry, out++);
			if (entry & IS_LITERAL) {
				entry = put_literal(&bits, lengths, entry, out++);
				refill(&bits);
				continue;
			}
			refill(&bits);
		}
		if (__builtin_expect(entry & (IS_SUBTABLE | IS_END | IS_INVALID), 0)) {
			if (entry & IS_SUBTABLE)
				entry = look_in_subtable(&bits, lengths, entry);
			if (entry & IS_LITERAL) {
				entry = put_literal(&bits, lengths, entry, out++);
				refill(&bits);
				continue;
			}
			if (entry & (IS_END | IS_INVALID)) {
				consume(&bits, entry);
				inflater->phase = entry & IS_END ? end_block(inflater) : FAILED;
				break;
			}
		}
		length = take_value(&bits, entry);
		entry = distances[low_bits(bits.word, DISTANCE_BITS)];
		if (__builtin_expect(entry & IS_SUBTABLE, 0))
			entry = look_in_subtable(&bits, distances, entry);
		distance = take_value(&bits, entry);
		/* An invalid entry gives the distance 0, which wraps around here. */
		if (__builtin_expect(distance - 1ULL >= (size_t)(out - history), 0)) {
			inflater->phase = FAILED;
			break;
		}
		refill(&bits);
		entry = lengths[low_bits(bits.word, LENGTH_BITS)];
		copy_match(out, distance, length);
		out += length;
	}
	inflater->bits = bits;
	return out;
}

/* Reads one header or checksum, or some of a block's data. */
static u8 *advance(struct inflater *inflater, const u8 *history, u8 *out, const u8 *limit)
{
	u8 *end = out;

	if (!need_input(inflater, inflater->phase == AT_BLOCK ? MAX_HEADER_SIZE : 16))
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

/* A block of ten bits costs as much as a kilobyte of output, so their number is limited. */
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
