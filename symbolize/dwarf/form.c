// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/form.h"

u8 form_size(u16 form, struct encoding encoding)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return encoding.address_size;
	case DW_FORM_ref_addr:
		return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
	case DW_FORM_sec_offset:
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_line_strp:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return encoding.offset_size;
	default:
		return VARIABLE_SIZE;
	}
}

static u64 read_variable(struct cursor *data, u16 form)
{
	size_t start = data->position;

	switch (form) {
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		return cursor_uleb128(data);
	case DW_FORM_sdata:
		return cursor_sleb128(data);
	case DW_FORM_string:
		cursor_string(data);
		return start;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		cursor_bytes(data, cursor_uleb128(data));
		return 0;
	case DW_FORM_block1:
		cursor_bytes(data, cursor_u8(data));
		return 0;
	case DW_FORM_block2:
		cursor_bytes(data, cursor_u16(data));
		return 0;
	case DW_FORM_block4:
		cursor_bytes(data, cursor_u32(data));
		return 0;
	default:
		cursor_fail(data, "a value has an unknown form");
		return 0;
	}
}

struct value form_read(struct cursor *data, u16 form, struct encoding encoding)
{
	u8 size;

	if (form == DW_FORM_indirect)
		form = cursor_uleb128(data);
	size = form_size(form, encoding);
	return (struct value){
		.number = size == VARIABLE_SIZE ? read_variable(data, form) :
						  cursor_unsigned(data, size),
		.form = form,
	};
}

u64 form_read_preamble(struct cursor *data, struct encoding *encoding)
{
	u64 length = cursor_u32(data), size;

	encoding->offset_size = sizeof(u32);
	if (length == DWARF3_LENGTH_64_BIT) {
		encoding->offset_size = sizeof(u64);
		length = cursor_u64(data);
	}
	size = data->position + length;
	encoding->version = cursor_u16(data);
	return data->error || length >= DWARF3_LENGTH_MIN_ESCAPE_CODE ? 0 : size;
}
