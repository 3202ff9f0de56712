// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/split.h"

struct candidate {
	const struct dwarf_unit *skeleton;
	const struct code_filter *filter;
	struct unit_outline *outline;
};

static bool find_unit(struct dwarf_unit *unit, struct dwarf_file *file, u64 id)
{
	for (u64 offset = 0; offset < file->sections[DWARF_INFO].end; offset += unit->size) {
		if (dwarf_unit_open(unit, file, offset) && unit->id == id)
			return true;
		if (!unit->size || file->budget->is_spent)
			break;
	}
	return false;
}

static bool accept_unit(struct elf_file *elf, void *context)
{
	struct candidate *candidate = context;
	const struct dwarf_unit *skeleton = candidate->skeleton;
	struct dwarf_file file;
	struct dwarf_unit unit;

	if (dwarf_file_init(&file, elf, NULL, ".dwo", skeleton->file->budget) &&
	    find_unit(&unit, &file, skeleton->id)) {
		unit.binary = skeleton->file;
		unit.addr_base = skeleton->addr_base;
		unit.ranges_base = skeleton->root.values[AT_GNU_RANGES_BASE].number;
		unit.base_address = skeleton->base_address;
		candidate->outline = outline_read(&unit, candidate->filter);
	}
	dwarf_file_deinit(&file);
	/* The search does not report the damage of a file that is accepted. */
	if (elf->damage->found) {
		outline_free(candidate->outline);
		candidate->outline = NULL;
	}
	return candidate->outline;
}

struct unit_outline *split_unit_read(const struct dwarf_unit *skeleton,
				     const struct code_filter *filter,
				     const struct debug_search *search, const char *path)
{
	struct candidate candidate = { .skeleton = skeleton, .filter = filter };
	struct split_request request = {
		.path = path,
		.build_dir = dwarf_root_string(skeleton, AT_COMP_DIR) ?: "",
		.name = dwarf_root_string(skeleton, AT_DWO_NAME),
		.accept = accept_unit,
		.context = &candidate,
	};

	if (skeleton->id && debug_file_find_split(search, &request))
		return candidate.outline;
	outline_free(candidate.outline);
	damage_note(&skeleton->file->budget->damage,
		    "part of its DWARF is in %.256s, which is missing or unusable", request.name);
	return NULL;
}
