/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decodes DIEs by their unit's table of abbreviations. Nearly all DIEs are of no interest to us, so
 * the table is compiled for skipping them.
 */
#pragma once

#include "symbolize/dwarf/form.h"
#include "symbolize/elf/part_reader.h"

/* The attributes that we use. A standard one and its GNU forerunner are the same here. */
enum attribute {
	AT_IGNORED,
	AT_NAME,
	AT_LINKAGE_NAME,
	AT_ABSTRACT_ORIGIN,
	AT_SPECIFICATION,
	AT_LOW_PC,
	AT_HIGH_PC,
	AT_RANGES,
	AT_CALL_FILE,
	AT_CALL_LINE,
	AT_LANGUAGE,
	AT_STMT_LIST,
	AT_COMP_DIR,
	AT_DWO_NAME,
	AT_DWO_ID,
	AT_STR_OFFSETS_BASE,
	AT_ADDR_BASE,
	AT_RNGLISTS_BASE,
	AT_GNU_RANGES_BASE,
	NR_ATTRIBUTES,
};

struct die {
	struct value values[NR_ATTRIBUTES];
};

/* One attribute of an abbreviation. */
struct field {
	u32 constant; /* for DW_FORM_implicit_const */
	u16 form;
	u8 attribute; /* enum attribute */
	u8 size;      /* from form_size() */
};

struct abbrev {
	u32 code;
	u32 first, count; /* its fields in the table */
	u32 size;	  /* of the fields whose size is fixed */
	u16 tag;
	bool has_children;
	bool has_code; /* it has address ranges */
	bool is_fixed; /* @size covers every field */
};

/* A zeroed table is empty. */
struct abbrev_table {
	VEC(struct abbrev) abbrevs; /* sorted by code */
	VEC(struct field) fields;
	u64 offset;
	struct encoding encoding;
	bool is_whole;
	bool has_inlined_calls; /* among all abbreviations, even if the table is not whole */
};

/*
 * Makes @table that at @offset of @section, which costs nothing if it is that already. Unless
 * @only_code is 0, the table may lack all other abbreviations. Returns NULL, or what is wrong.
 */
const char *abbrev_table_read(struct abbrev_table *table, struct part_reader *section, u64 offset,
			      struct encoding encoding, u64 only_code);
void abbrev_table_deinit(struct abbrev_table *table);

/* The slow paths of die_begin() and die_skip(). */
const struct abbrev *abbrev_search(struct cursor *data, const struct abbrev_table *table, u64 code);
void die_skip_fields(struct cursor *data, const struct abbrev_table *table,
		     const struct abbrev *abbrev);

/*
 * Reads the code that a DIE starts with. Returns NULL at the end of a list of children, and after
 * an error of @data. Otherwise, die_read() or die_skip() must consume the attributes.
 */
static inline const struct abbrev *die_begin(struct cursor *data, const struct abbrev_table *table)
{
	u64 code = cursor_uleb128(data);

	if (!code)
		return NULL;
	/* Compilers number their abbreviations from 1, without gaps. */
	if (code <= table->abbrevs.count && table->abbrevs.items[code - 1].code == code)
		return &table->abbrevs.items[code - 1];
	return abbrev_search(data, table, code);
}

void die_read(struct cursor *data, const struct abbrev_table *table, const struct abbrev *abbrev,
	      struct die *die);

static inline void die_skip(struct cursor *data, const struct abbrev_table *table,
			    const struct abbrev *abbrev)
{
	if (abbrev->is_fixed)
		cursor_bytes(data, abbrev->size);
	else
		die_skip_fields(data, table, abbrev);
}
