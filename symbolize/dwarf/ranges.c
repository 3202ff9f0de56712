// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/ranges.h"

static struct cursor find_list(const struct dwarf_unit *unit, struct value value)
{
	u8 size = unit->encoding.offset_size;
	struct cursor lists;

	if (unit->encoding.version < 5)
		return dwarf_file_at(unit->binary, DWARF_RANGES, unit->ranges_base + value.number);
	if (value.form != DW_FORM_rnglistx)
		return dwarf_file_at(unit->file, DWARF_RNGLISTS, value.number);
	lists = dwarf_file_at(unit->file, DWARF_RNGLISTS,
			      unit->rnglists_base + value.number * size);
	cursor_seek(&lists, unit->rnglists_base + cursor_unsigned(&lists, size));
	return lists;
}

struct range_reader ranges_of(const struct dwarf_unit *unit, const struct die *die)
{
	struct range_reader reader = { .unit = unit, .base = unit->base_address };
	struct value high = die->values[AT_HIGH_PC];

	if (high.form && dwarf_address(unit, die->values[AT_LOW_PC], &reader.single.start)) {
		if (!dwarf_address(unit, high, &reader.single.end))
			reader.single.end = reader.single.start + high.number;
	} else if (die->values[AT_RANGES].form) {
		reader.list = find_list(unit, die->values[AT_RANGES]);
	}
	return reader;
}

enum entry_kind {
	ENTRY_END,
	ENTRY_BASE,
	ENTRY_RANGE,
};

static u64 read_address(struct range_reader *reader)
{
	return cursor_unsigned(&reader->list, reader->unit->encoding.address_size);
}

static u64 read_indexed(struct range_reader *reader)
{
	return dwarf_indexed_address(reader->unit, cursor_uleb128(&reader->list));
}

/* Offsets from the base of discarded code must not be taken for addresses of live code. */
static struct range from_base(const struct range_reader *reader, u64 start, u64 end)
{
	if (reader->base >= ~1ULL)
		return (struct range){};
	return (struct range){ reader->base + start, reader->base + end };
}

static enum entry_kind read_dwarf4_entry(struct range_reader *reader, struct range *range)
{
	u64 selects_base = reader->unit->encoding.address_size == sizeof(u64) ? ~0ULL : ~0U;
	u64 start = read_address(reader), end = read_address(reader);

	if (start == selects_base) {
		reader->base = end;
		return ENTRY_BASE;
	}
	*range = from_base(reader, start, end);
	return start || end ? ENTRY_RANGE : ENTRY_END;
}

static enum entry_kind read_dwarf5_entry(struct range_reader *reader, struct range *range)
{
	struct cursor *list = &reader->list;
	u8 kind = cursor_u8(list);

	switch (kind) {
	case DW_RLE_end_of_list:
		return ENTRY_END;
	case DW_RLE_base_address:
	case DW_RLE_base_addressx:
		reader->base =
			kind == DW_RLE_base_address ? read_address(reader) : read_indexed(reader);
		return ENTRY_BASE;
	case DW_RLE_offset_pair:
		range->start = cursor_uleb128(list);
		*range = from_base(reader, range->start, cursor_uleb128(list));
		return ENTRY_RANGE;
	case DW_RLE_start_end:
	case DW_RLE_start_length:
		range->start = read_address(reader);
		range->end = kind == DW_RLE_start_end ? read_address(reader) :
							range->start + cursor_uleb128(list);
		return ENTRY_RANGE;
	case DW_RLE_startx_endx:
	case DW_RLE_startx_length:
		range->start = read_indexed(reader);
		range->end = kind == DW_RLE_startx_endx ? read_indexed(reader) :
							  range->start + cursor_uleb128(list);
		return ENTRY_RANGE;
	default:
		cursor_fail(list, "an entry is of an unknown kind");
		return ENTRY_END;
	}
}

bool ranges_next(struct range_reader *reader, struct range *range)
{
	struct budget *budget = reader->unit->file->budget;
	enum entry_kind kind = ENTRY_BASE;

	if (reader->single.end) {
		*range = reader->single;
		reader->single.end = 0;
		return true;
	}
	while (kind == ENTRY_BASE && reader->list.data && budget_step(budget, 1))
		kind = reader->unit->encoding.version < 5 ? read_dwarf4_entry(reader, range) :
							    read_dwarf5_entry(reader, range);
	if (reader->list.error)
		budget_note_corrupt(budget, "a range list", reader->list.error);
	return kind == ENTRY_RANGE && !reader->list.error;
}
