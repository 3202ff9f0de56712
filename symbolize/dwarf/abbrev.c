// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/abbrev.h"

/* A table does not say how long it is, so it is read in growing parts. */
#define FIRST_PART_SIZE (8 * KiB)
#define MAX_TABLE_SIZE (8 * MiB)

static enum attribute attribute_of(u64 name)
{
	static const u8 standard[] = {
		[DW_AT_name] = AT_NAME,
		[DW_AT_linkage_name] = AT_LINKAGE_NAME,
		[DW_AT_abstract_origin] = AT_ABSTRACT_ORIGIN,
		[DW_AT_specification] = AT_SPECIFICATION,
		[DW_AT_low_pc] = AT_LOW_PC,
		[DW_AT_high_pc] = AT_HIGH_PC,
		[DW_AT_ranges] = AT_RANGES,
		[DW_AT_call_file] = AT_CALL_FILE,
		[DW_AT_call_line] = AT_CALL_LINE,
		[DW_AT_language] = AT_LANGUAGE,
		[DW_AT_stmt_list] = AT_STMT_LIST,
		[DW_AT_comp_dir] = AT_COMP_DIR,
		[DW_AT_dwo_name] = AT_DWO_NAME,
		[DW_AT_str_offsets_base] = AT_STR_OFFSETS_BASE,
		[DW_AT_addr_base] = AT_ADDR_BASE,
		[DW_AT_rnglists_base] = AT_RNGLISTS_BASE,
	};

	if (name < ARRAY_SIZE(standard))
		return standard[name];
	switch (name) {
	case DW_AT_MIPS_linkage_name:
		return AT_LINKAGE_NAME;
	case DW_AT_GNU_dwo_name:
		return AT_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return AT_DWO_ID;
	case DW_AT_GNU_addr_base:
		return AT_ADDR_BASE;
	case DW_AT_GNU_ranges_base:
		return AT_GNU_RANGES_BASE;
	default:
		return AT_IGNORED;
	}
}

static void read_abbrev(struct abbrev_table *table, struct cursor *data, u32 code, u16 tag)
{
	struct abbrev abbrev = {
		.code = code, .tag = tag, .first = table->fields.count, .is_fixed = true
	};

	abbrev.has_children = cursor_u8(data);
	for (;; abbrev.count++) {
		u64 name = cursor_uleb128(data);
		struct field field = { .form = cursor_uleb128(data) };

		if (!name && !field.form)
			break;
		if (field.form == DW_FORM_implicit_const)
			field.constant = cursor_sleb128(data);
		field.attribute = attribute_of(name);
		field.size = form_size(field.form, table->encoding);
		if (field.size == VARIABLE_SIZE)
			abbrev.is_fixed = false;
		else
			abbrev.size += field.size;
		abbrev.has_code |= field.attribute == AT_HIGH_PC || field.attribute == AT_RANGES;
		vec_push(&table->fields, field);
	}
	vec_push(&table->abbrevs, abbrev);
}

static void skip_abbrev(struct cursor *data)
{
	u64 name, form;

	cursor_u8(data);
	do {
		name = cursor_uleb128(data);
		form = cursor_uleb128(data);
		if (form == DW_FORM_implicit_const)
			cursor_sleb128(data);
	} while (name || form);
}

static int by_code(const void *left, const void *right)
{
	const struct abbrev *a = left, *b = right;

	return compare(a->code, b->code);
}

static void read_abbrevs(struct abbrev_table *table, struct cursor *data, u64 only_code)
{
	bool is_sorted = true;
	u32 code, last = 0;

	table->abbrevs.count = table->fields.count = 0;
	table->has_inlined_calls = false;
	for (; (code = cursor_uleb128(data)); last = code) {
		u16 tag = cursor_uleb128(data);

		if (!only_code || code == only_code)
			read_abbrev(table, data, code, tag);
		else
			skip_abbrev(data);
		table->has_inlined_calls |= tag == DW_TAG_inlined_subroutine;
		is_sorted &= code > last;
	}
	if (!is_sorted)
		vec_sort(&table->abbrevs, by_code);
}

const char *abbrev_table_read(struct abbrev_table *table, struct part_reader *section, u64 offset,
			      struct encoding encoding, u64 only_code)
{
	if (table->abbrevs.count && table->offset == offset &&
	    !memcmp(&table->encoding, &encoding, sizeof(encoding))) {
		if (table->is_whole)
			return NULL;
		only_code = 0; /* dwz has many units share a table */
	}
	table->is_whole = !only_code;
	table->offset = offset;
	table->encoding = encoding;
	for (u64 size = FIRST_PART_SIZE;; size *= 4) {
		struct cursor data = part_read(section, offset, size);
		bool may_go_on = data.end == size && size < MAX_TABLE_SIZE;

		read_abbrevs(table, &data, only_code);
		if (!data.error)
			return NULL;
		table->abbrevs.count = 0;
		if (!may_go_on)
			return data.error;
	}
}

void abbrev_table_deinit(struct abbrev_table *table)
{
	vec_deinit(&table->abbrevs);
	vec_deinit(&table->fields);
}

const struct abbrev *abbrev_search(struct cursor *data, const struct abbrev_table *table, u64 code)
{
	const struct abbrev *abbrevs = table->abbrevs.items;
	size_t at = partition_point(table->abbrevs.count, i, abbrevs[i].code < code);

	if (at < table->abbrevs.count && abbrevs[at].code == code)
		return &abbrevs[at];
	cursor_fail(data, "a DIE has an unknown abbreviation");
	return NULL;
}

void die_read(struct cursor *data, const struct abbrev_table *table, const struct abbrev *abbrev,
	      struct die *die)
{
	*die = (struct die){};
	for (u32 i = 0; i < abbrev->count; i++) {
		const struct field *field = &table->fields.items[abbrev->first + i];

		if (field->size == VARIABLE_SIZE)
			die->values[field->attribute] =
				form_read(data, field->form, table->encoding);
		else if (field->attribute == AT_IGNORED)
			cursor_bytes(data, field->size);
		else
			die->values[field->attribute] = (struct value){
				field->constant + cursor_unsigned(data, field->size), field->form
			};
	}
}

void die_skip_fields(struct cursor *data, const struct abbrev_table *table,
		     const struct abbrev *abbrev)
{
	u32 fixed = 0;

	for (u32 i = 0; i < abbrev->count; i++) {
		const struct field *field = &table->fields.items[abbrev->first + i];

		if (field->size != VARIABLE_SIZE) {
			fixed += field->size;
			continue;
		}
		cursor_bytes(data, fixed);
		form_read(data, field->form, table->encoding);
		fixed = 0;
	}
	cursor_bytes(data, fixed);
}
