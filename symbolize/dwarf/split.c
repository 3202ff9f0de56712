// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/split.h"

#include <dwarf.h>

#include "symbolize/elf/debug_file.h"

#define RNGLISTS_HEADER_SIZE 12 /* an array of 32-bit offsets follows */

struct candidate {
	struct split_unit *unit;
	Dwarf_Die *skeleton;
	const struct dwarf_image *whole;
	u64 limit;
};

const char *split_unit_name(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &attribute) ?:
					dwarf_attr(unit, DW_AT_GNU_dwo_name, &attribute));
}

/* Returns a cursor at the raw value of @attribute, which belongs to a DIE in @image. */
static struct cursor raw_value(const struct dwarf_image *image, const Dwarf_Attribute *attribute)
{
	struct cursor info = image->sections[DWARF_INFO];

	cursor_seek(&info, attribute->valp - info.data);
	return info;
}

/*
 * Points the split unit's section @which at the unit's part of the binary's section. The skeleton's
 * attribute @name says where that part starts.
 */
static void share_section(struct candidate *candidate, enum dwarf_section which, unsigned int name)
{
	struct cursor section = candidate->whole->sections[which];
	Dwarf_Attribute attribute;

	if (dwarf_attr(candidate->skeleton, name, &attribute)) {
		struct cursor value = raw_value(candidate->whole, &attribute);

		cursor_seek(&section, cursor_u32(&value));
	}
	candidate->unit->image.sections[which] =
		cursor_over(section.data + section.position, cursor_left(&section));
}

static uint64_t unit_id(Dwarf_CU *cu)
{
	uint64_t id = 0;

	dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	return id;
}

static bool find_unit(struct split_unit *unit, u64 id)
{
	Dwarf_CU *cu = NULL;

	while (!dwarf_get_units(unit->image.dwarf, cu, &cu, NULL, NULL, &unit->die, NULL))
		if (id && unit_id(cu) == id)
			return true;
	return false;
}

static bool accept_unit(struct elf_file *file, void *context)
{
	struct candidate *candidate = context;
	struct split_unit *unit = candidate->unit;

	if (!dwarf_image_read(&unit->image, file, DWARF_SPLIT, candidate->limit))
		return false;
	share_section(candidate, DWARF_ADDR,
		      unit->version < 5 ? DW_AT_GNU_addr_base : DW_AT_addr_base);
	share_section(candidate, DWARF_RANGES, DW_AT_GNU_ranges_base);
	if (dwarf_image_begin(&unit->image) && find_unit(unit, unit_id(candidate->skeleton->cu)))
		return true;
	dwarf_image_deinit(&unit->image);
	return false;
}

struct split_unit *split_unit_open(Dwarf_Die *skeleton, const struct dwarf_image *whole,
				   const struct debug_search *search, const char *path, u64 limit)
{
	struct split_unit *unit = xcalloc(1, sizeof(*unit));
	struct candidate candidate = { unit, skeleton, whole, limit };
	Dwarf_Attribute attribute;
	struct split_request request = {
		.path = path,
		.build_dir =
			dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute)) ?: "",
		.name = split_unit_name(skeleton),
		.accept = accept_unit,
		.context = &candidate,
	};

	dwarf_cu_info(skeleton->cu, &unit->version, NULL, NULL, NULL, NULL, NULL, NULL);
	dwarf_lowpc(skeleton, &unit->base);
	if (debug_file_find_split(search, &request))
		return unit;
	split_unit_close(unit);
	return NULL;
}

void split_unit_close(struct split_unit *unit)
{
	if (unit)
		dwarf_image_deinit(&unit->image);
	free(unit);
}

/* Returns the offset at which a DWARF 5 range list starts, or 0. */
static ptrdiff_t list_offset(const struct split_unit *unit, const Dwarf_Attribute *attribute)
{
	struct cursor value = raw_value(&unit->image, attribute);
	struct cursor lists = unit->image.sections[DWARF_RNGLISTS];
	u64 offset;

	if (attribute->form != DW_FORM_rnglistx)
		return cursor_u32(&value);
	cursor_seek(&lists, RNGLISTS_HEADER_SIZE + sizeof(u32) * cursor_uleb128(&value));
	offset = cursor_u32(&lists);
	return lists.error ? 0 : (ptrdiff_t)(RNGLISTS_HEADER_SIZE + offset);
}

/*
 * At the start of a range list, libdw takes the base address from the split unit, which has none.
 * Later in the list it takes *@base. So for DWARF 5 we find the start of the list ourselves. In
 * DWARF 4 every entry is relative to the base, so we add the base to the first result.
 */
ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t offset,
			    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
	Dwarf_Attribute attribute;

	if (offset || !dwarf_attr(die, DW_AT_ranges, &attribute))
		return dwarf_ranges(die, offset, base, start, end);
	if (unit->version >= 5) {
		*base = unit->base;
		offset = list_offset(unit, &attribute);
		return offset ? dwarf_ranges(die, offset, base, start, end) : -1;
	}
	offset = dwarf_ranges(die, 0, base, start, end);
	if (offset > 0 && !*base) {
		*base = unit->base;
		*start += unit->base;
		*end += unit->base;
	}
	return offset;
}
