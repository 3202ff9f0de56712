// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/unit.h"

#define USUAL_ROOT_SIZE (2 * KiB) /* with the header */

static void read_header(struct dwarf_unit *unit)
{
	struct encoding *encoding = &unit->encoding;
	struct cursor *data = &unit->data;
	u8 type = DW_UT_compile;

	if (encoding->version >= 5) {
		type = cursor_u8(data);
		encoding->address_size = cursor_u8(data);
	}
	unit->abbrev_offset = cursor_unsigned(data, encoding->offset_size);
	if (encoding->version < 5)
		encoding->address_size = cursor_u8(data);
	if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->id = cursor_u64(data);
	else if (type == DW_UT_type || type == DW_UT_split_type)
		cursor_bytes(data, sizeof(u64) + encoding->offset_size);
	if (!encoding_is_known(*encoding) || type < DW_UT_compile || type > DW_UT_split_type)
		cursor_fail(data, "its version or type is unknown");
}

static void extend(struct dwarf_unit *unit, u64 size, size_t position)
{
	unit->data = part_read(&unit->file->sections[DWARF_INFO], unit->offset, size);
	cursor_seek(&unit->data, position);
}

static void read_root(struct dwarf_unit *unit)
{
	const struct abbrev *abbrev = die_begin(&unit->data, &unit->file->abbrevs);

	if (abbrev) {
		die_read(&unit->data, &unit->file->abbrevs, abbrev, &unit->root);
		unit->has_children = abbrev->has_children;
	}
}

/* Without the attribute, a unit's entries follow the section's first header, which DWARF 4 lacks.
 */
static u64 base_of(const struct dwarf_unit *unit, enum attribute attribute, size_t extra_header)
{
	struct value base = unit->root.values[attribute];

	if (base.form || unit->encoding.version < 5)
		return base.number;
	return 2ULL * unit->encoding.offset_size + extra_header;
}

static const char *read_abbrevs(struct dwarf_unit *unit, u64 only_code)
{
	return abbrev_table_read(&unit->file->abbrevs, &unit->file->sections[DWARF_ABBREV],
				 unit->abbrev_offset, unit->encoding, only_code);
}

static const char *read_start(struct dwarf_unit *unit)
{
	struct cursor root;
	const char *error;

	read_header(unit);
	root = unit->data;
	error = root.error ?: read_abbrevs(unit, cursor_uleb128(&unit->data));
	unit->data = root;
	if (error)
		return error;
	read_root(unit);
	if (unit->data.error) {
		extend(unit, unit->size, root.position);
		read_root(unit);
	}
	return unit->data.error;
}

bool dwarf_unit_open(struct dwarf_unit *unit, struct dwarf_file *file, u64 offset)
{
	const char *error = "its length is invalid";
	u64 size;

	*unit = (struct dwarf_unit){ .file = file, .binary = file, .offset = offset };
	extend(unit, USUAL_ROOT_SIZE, 0);
	size = form_read_preamble(&unit->data, &unit->encoding);
	if (size && size <= file->sections[DWARF_INFO].end - offset) {
		unit->size = size;
		extend(unit, min(size, USUAL_ROOT_SIZE), unit->data.position);
		error = read_start(unit);
	}
	if (error)
		budget_note_corrupt(file->budget, "a unit", error);
	if (!dwarf_file_charge(file) || error)
		return false;
	unit->id = unit->id ?: unit->root.values[AT_DWO_ID].number;
	unit->str_offsets_base = base_of(unit, AT_STR_OFFSETS_BASE, 0);
	unit->addr_base = base_of(unit, AT_ADDR_BASE, 0);
	unit->rnglists_base = base_of(unit, AT_RNGLISTS_BASE, sizeof(u32));
	dwarf_address(unit, unit->root.values[AT_LOW_PC], &unit->base_address);
	return true;
}

bool dwarf_unit_read_all(struct dwarf_unit *unit)
{
	extend(unit, unit->size, unit->data.position);
	return !read_abbrevs(unit, 0);
}

/* The part reader puts a NUL after the section, so every string ends. */
static const char *string_at(struct dwarf_file *file, enum dwarf_section which, u64 offset)
{
	struct cursor strings = dwarf_file_at(file, which, offset);

	return cursor_bytes(&strings, 1) ?: "";
}

static const char *indexed_string(const struct dwarf_unit *unit, u64 index)
{
	u8 size = unit->encoding.offset_size;
	struct cursor offsets =
		dwarf_file_at(unit->file, DWARF_STR_OFFSETS, unit->str_offsets_base + index * size);
	u64 offset = cursor_unsigned(&offsets, size);

	return offsets.error ? "" : string_at(unit->file, DWARF_STR, offset);
}

const char *dwarf_string(const struct dwarf_unit *unit, struct value value, struct cursor data)
{
	switch (value.form) {
	case 0:
		return NULL;
	case DW_FORM_string:
		cursor_seek(&data, value.number);
		return cursor_string(&data);
	case DW_FORM_strp:
		return string_at(unit->file, DWARF_STR, value.number);
	case DW_FORM_line_strp:
		return string_at(unit->file, DWARF_LINE_STR, value.number);
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_strp_sup:
		return unit->file->shared ? string_at(unit->file->shared, DWARF_STR, value.number) :
					    "";
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		return indexed_string(unit, value.number);
	default:
		return "";
	}
}

u64 dwarf_indexed_address(const struct dwarf_unit *unit, u64 index)
{
	u8 size = unit->encoding.address_size;
	struct cursor addresses =
		dwarf_file_at(unit->binary, DWARF_ADDR, unit->addr_base + index * size);
	u64 address = cursor_unsigned(&addresses, size);

	if (addresses.error)
		budget_note_corrupt(unit->file->budget, ".debug_addr", addresses.error);
	return address;
}

bool dwarf_address(const struct dwarf_unit *unit, struct value value, u64 *address)
{
	switch (value.form) {
	case DW_FORM_addr:
		*address = value.number;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		*address = dwarf_indexed_address(unit, value.number);
		return true;
	default:
		return false;
	}
}
