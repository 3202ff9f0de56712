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
	bool has_inlined_calls;
};

/*
 * Makes @table that at @offset of @section, which costs nothing if it is that already. Returns
 * NULL, or what is wrong with the table.
 */
const char *abbrev_table_read(struct abbrev_table *table, struct part_reader *section, u64 offset,
			      struct encoding encoding);
void abbrev_table_deinit(struct abbrev_table *table);

/*
 * Reads the code that a DIE starts with. Returns NULL at the end of a list of children, and after
 * an error of @data. Otherwise, one of the other two functions must consume the attributes.
 */
const struct abbrev *die_begin(struct cursor *data, const struct abbrev_table *table);
void die_read(struct cursor *data, const struct abbrev_table *table, const struct abbrev *abbrev,
	      struct die *die);
void die_skip(struct cursor *data, const struct abbrev_table *table, const struct abbrev *abbrev);
