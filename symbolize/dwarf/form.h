/* SPDX-License-Identifier: BSD-2-Clause */
/* DWARF's forms, which say how a value is encoded, and the header that units and line tables share.
 */
#pragma once

#include <dwarf.h>

#include "base/cursor.h"

#define VARIABLE_SIZE 0xff

/* What the sizes of some forms depend on. */
struct encoding {
	u16 version;
	u8 offset_size;
	u8 address_size;
};

/* @number is the position in the cursor for DW_FORM_string, and 0 for a block. */
struct value {
	u64 number;
	u16 form; /* 0 if there is no value */
};

/* Returns how many bytes every value of @form takes, or VARIABLE_SIZE. */
u8 form_size(u16 form, struct encoding encoding);

/* An unknown form is an error of @data. */
struct value form_read(struct cursor *data, u16 form, struct encoding encoding);

/*
 * Reads the length and the version that a unit or a line table starts with. Returns the size of the
 * whole, or 0 if that is invalid.
 */
u64 form_read_preamble(struct cursor *data, struct encoding *encoding);

static inline bool encoding_is_known(struct encoding encoding)
{
	return encoding.version >= 2 && encoding.version <= 5 &&
	       (encoding.address_size == 4 || encoding.address_size == 8);
}
