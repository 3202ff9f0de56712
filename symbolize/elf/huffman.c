// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/huffman.h"

#include <string.h>

#define NR_LITERALS 256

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

static void fill(u32 *table, u32 table_bits, u32 code, u32 size, u32 entry)
{
	for (; code < 1U << table_bits; code += 1U << size)
		table[code] = entry;
}

static u32 with_code(u32 entry, u32 size)
{
	return entry + (size << CODE_BITS_SHIFT) + size;
}

/* The symbols in the order of their codes. Those with codes of size n start at @starts[n]. */
struct code_order {
	u16 starts[MAX_CODE_BITS + 2];
	u16 symbols[NR_LENGTH_SYMBOLS];
	u32 max_size;
};

static void sort_symbols(struct code_order *order, const u8 *sizes, u32 count)
{
	*order = (struct code_order){};
	for (u32 symbol = 0; symbol < count; symbol++) {
		order->starts[sizes[symbol]]++;
		order->max_size = max(order->max_size, (u32)sizes[symbol]);
	}
	for (u32 size = 1; size < ARRAY_SIZE(order->starts); size++)
		order->starts[size] += order->starts[size - 1];
	for (u32 symbol = count; symbol--;)
		order->symbols[--order->starts[sizes[symbol]]] = symbol;
}

/* The table starts with one entry, and is doubled before the codes of each size are entered. */
static bool build_table(u32 *table, u32 bits, const u8 *sizes, u32 count, u32 (*entry_of)(u32))
{
	u32 code = 0, used = 1U << bits;
	struct code_order order;

	sort_symbols(&order, sizes, count);
	table[0] = IS_INVALID;
	for (u32 size = 1; size <= MAX_CODE_BITS; size++, code *= 2) {
		if (code + order.starts[size + 1] - order.starts[size] > 1U << size)
			return false;
		if (size <= bits)
			memcpy(table + (1U << size) / 2, table, (sizeof(*table) << size) / 2);
		for (u32 i = order.starts[size]; i < order.starts[size + 1]; i++) {
			u32 entry = entry_of(order.symbols[i]), index = reverse(code++, size);
			u32 *slot = &table[low_bits(index, bits)], sub_bits = order.max_size - bits;

			if (size <= bits) {
				*slot = with_code(entry, size);
				continue;
			}
			if (!(*slot & IS_SUBTABLE)) {
				*slot = used << VALUE_SHIFT | IS_SUBTABLE |
					sub_bits << CODE_BITS_SHIFT | bits;
				fill(table + used, sub_bits, 0, 0, IS_INVALID);
				used += 1U << sub_bits;
			}
			fill(table + (*slot >> VALUE_SHIFT), sub_bits, index >> bits, size - bits,
			     with_code(entry, size - bits));
		}
	}
	return true;
}

bool huffman_build(struct huffman_tables *tables, const u8 *sizes, u32 nr_lengths, u32 nr_distances)
{
	return build_table(tables->lengths, LENGTH_BITS, sizes, nr_lengths, length_entry) &&
	       build_table(tables->distances, DISTANCE_BITS, sizes + nr_lengths, nr_distances,
			   distance_entry);
}

bool huffman_build_header(u32 table[1 << HEADER_BITS], const u8 sizes[NR_HEADER_SYMBOLS])
{
	return build_table(table, HEADER_BITS, sizes, NR_HEADER_SYMBOLS, header_entry);
}
