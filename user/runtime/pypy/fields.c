// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/pypy/fields.h"

#include <string.h>

#include "base/alloc.h"
#include "base/io.h"

#define SCAN_SIZE (64 * KiB)
#define MAX_NAME 80
#define MAX_OFFSET 248	  /* BPF reads no more of a frame */
#define MAX_NAMES 65536	  /* a limit on the names read; 3.9 has 2,000 candidates */
#define PARENT_TYPE_AT 48 /* the offset of the type ID in a SizeDescr */

/* The end of a FieldDescr. */
struct field {
	u64 size;
	u64 index;
	u64 name;
	u64 offset;
	u64 parent;
};

enum {
	TOP,
	BACK,
	CODE,
	TOKEN,
	HIDDEN,
	NR_FIELDS
};

static const char *const names[NR_FIELDS] = {
	[TOP] = "pypy.interpreter.executioncontext.ExecutionContext.inst_topframeref",
	[BACK] = "pypy.interpreter.pyframe.PyFrame.inst_f_backref",
	[CODE] = "pypy.interpreter.pyframe.PyFrame.inst_pycode",
	[TOKEN] = "JitVirtualRef.virtual_token",
	[HIDDEN] = "pypy.interpreter.eval.Code.inst_hidden_applevel",
};

struct search {
	struct pypy_data data;
	struct field fields[NR_FIELDS];
	size_t nr_found;
	size_t nr_names;
};

static bool read_data(const struct pypy_data *data, void *buffer, size_t size, u64 address)
{
	return address >= data->addresses.start && address < data->addresses.end &&
	       !read_at(data->fd, buffer, size, data->offset + address - data->addresses.start);
}

/* Pointers come first in a structure, so a pointer's index follows from its offset. */
static bool may_be_field(const struct field *field)
{
	u64 if_pointer = sizeof(struct pypy_header) + field->index * sizeof(u64);

	if (field->offset < sizeof(struct pypy_header) || field->offset > MAX_OFFSET)
		return false;
	return field->size == sizeof(u64) ?
		       field->offset == if_pointer :
		       field->size == sizeof(bool) && field->offset <= if_pointer;
}

static void look_at(struct search *search, const struct field *field)
{
	struct {
		struct pypy_string string;
		char text[MAX_NAME];
	} name;

	if (search->nr_names++ >= MAX_NAMES ||
	    !read_data(&search->data, &name, sizeof(name), field->name))
		return;
	for (size_t i = 0; i < NR_FIELDS; i++) {
		if (search->fields[i].size || name.string.length != strlen(names[i]) ||
		    memcmp(name.text, names[i], name.string.length))
			continue;
		search->fields[i] = *field;
		search->nr_found++;
	}
}

void pypy_find_fields(struct pypy_data data, struct pypy_layout *layout)
{
	struct search search = { .data = data };
	u64 *words __free = xmalloc(SCAN_SIZE);
	u32 type;

	for (u64 at = data.addresses.start; at < data.addresses.end && search.nr_found < NR_FIELDS;
	     at += SCAN_SIZE - sizeof(struct field)) {
		size_t size = min(data.addresses.end - at, (u64)SCAN_SIZE);

		if (!read_data(&data, words, size, at))
			break;
		for (size_t i = 0; i * sizeof(u64) + sizeof(struct field) <= size; i++)
			if (may_be_field((struct field *)&words[i]))
				look_at(&search, (struct field *)&words[i]);
	}
	if (search.nr_found < NR_FIELDS ||
	    !read_data(&data, &type, sizeof(type), search.fields[TOKEN].parent + PARENT_TYPE_AT))
		return;
	layout->code.is_hidden = search.fields[HIDDEN].offset;
	layout->chain = (struct pypy_chain_layout){ type, search.fields[TOP].offset,
						    search.fields[BACK].offset,
						    search.fields[CODE].offset };
}
