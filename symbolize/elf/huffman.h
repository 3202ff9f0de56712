/* SPDX-License-Identifier: BSD-2-Clause */
/* The tables that decode the Huffman codes of a DEFLATE block, for the inflater. */
#pragma once

#include "base/types.h"

#define MAX_CODE_BITS 15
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

struct huffman_tables {
	u32 distances[TABLE_SIZE(DISTANCE_BITS, NR_DISTANCE_SYMBOLS)];
	u32 lengths[TABLE_SIZE(LENGTH_BITS, NR_LENGTH_SYMBOLS)];
};

/*
 * These build the tables of canonical codes from the @sizes of their symbols' codes, and fail if
 * there are too many of any size. The sizes of the distances follow those of the lengths.
 */
bool huffman_build(struct huffman_tables *tables, const u8 *sizes, u32 nr_lengths,
		   u32 nr_distances);
bool huffman_build_header(u32 table[1 << HEADER_BITS], const u8 sizes[NR_HEADER_SYMBOLS]);

static inline u32 low_bits(u64 word, u32 count)
{
	return word & ((1ULL << count) - 1);
}

static inline u32 code_bits(u32 entry)
{
	return entry >> CODE_BITS_SHIFT & 0xf;
}

/* The length or the distance that @word starts with, whose code has this @entry. */
static inline u32 entry_value(u32 entry, u64 word)
{
	return (entry >> VALUE_SHIFT) + (low_bits(word, (u8)entry) >> code_bits(entry));
}
