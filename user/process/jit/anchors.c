// SPDX-License-Identifier: BSD-2-Clause
#include "process/jit/anchors.h"

#include <sys/stat.h>

#include "base/text.h"
#include "symbolize/binary.h"
#include "symbolize/elf/symbols.h"

#define MAX_ANCHORS 16		  /* of each kind, in a process */
#define MAX_LIBGCC_VARIABLES 4096 /* bytes of .bss; libgcc_s has a few hundred */

enum {
	DESCRIPTOR,
	REGISTER_FRAME,
	UNSEEN_OBJECTS,
	SEEN_OBJECTS,
	NR_SYMBOLS
};

/* Addresses in the file. */
struct file_anchors {
	bool is_searched;
	struct range places[NR_SYMBOLS]; /* that of REGISTER_FRAME is the .bss */
};

static void search_file(struct elf_file *file, struct file_anchors *found)
{
	struct symbol_query symbols[NR_SYMBOLS] = {
		[DESCRIPTOR] = { .name = "__jit_debug_descriptor" },
		[REGISTER_FRAME] = { .name = "__register_frame" },
		[UNSEEN_OBJECTS] = { .name = "unseen_objects" },
		[SEEN_OBJECTS] = { .name = "seen_objects" },
	};
	struct range *bss = &found->places[REGISTER_FRAME];

	elf_find_symbols(file, true, symbols, NR_SYMBOLS);
	for (size_t i = 0; i < NR_SYMBOLS; i++)
		if (symbols[i].address && (i == DESCRIPTOR || symbols[REGISTER_FRAME].address))
			found->places[i] = (struct range){ symbols[i].address,
							   symbols[i].address + sizeof(u64) };
	*bss = (struct range){};
	if (!symbols[REGISTER_FRAME].address || symbols[UNSEEN_OBJECTS].address)
		return;
	vec_for_each(segment, &file->segments)
		if (segment->p_type == PT_LOAD && segment->p_memsz > segment->p_filesz &&
		    segment->p_memsz - segment->p_filesz <= MAX_LIBGCC_VARIABLES)
			*bss = (struct range){ segment->p_vaddr + segment->p_filesz,
					       segment->p_vaddr + segment->p_memsz };
}

static const struct file_anchors *anchors_of(struct mapped_file *mapped)
{
	static const struct attachment_type type = { .size = sizeof(struct file_anchors) };
	struct file_anchors *found = attachment_get(&mapped->attachments, &type);
	int fd = binary_fd(mapped->binary);
	struct damage damage = {};
	struct elf_file file;
	struct stat st;

	if (!found->is_searched && !binary_changed(mapped->binary) && !fstat(fd, &st) &&
	    elf_file_open(&file, fd, NULL, st.st_size, &damage)) {
		search_file(&file, found);
		elf_file_close(&file);
	}
	found->is_searched = true;
	return found;
}

/* A file may have several executable mappings. */
static void add_anchor(range_list *list, struct range place, u64 bias)
{
	vec_for_each(known, list)
		if (known->start == place.start + bias)
			return;
	if (place.end && list->count < MAX_ANCHORS)
		vec_push(list, (struct range){ place.start + bias, place.end + bias });
}

/*
 * A compiler maps the start of its jitdump file as code, only so that profilers see the file. A
 * forked child inherits that mapping, but the file goes on to describe the parent.
 */
static bool is_jitdump(const struct mapped_file *file, const char *name)
{
	return file && file->is_foreign && has_prefix(base_name(file->path), name);
}

void jit_anchors_find(struct jit_anchors *anchors, const struct process *process, u32 inner_pid)
{
	char *dump_name __free = xasprintf("jit-%u.dump", inner_pid);

	vec_for_each(mapping, &process->mappings) {
		const struct file_anchors *found;
		u64 address;

		if (is_jitdump(mapping->file, dump_name))
			anchors->dump = mapping->file;
		if (!mapping_file_address(mapping, mapping->start, &address))
			continue;
		found = anchors_of(mapping->file);
		for (size_t i = 0; i < NR_SYMBOLS; i++)
			add_anchor(i == DESCRIPTOR ? &anchors->gdb : &anchors->libgcc,
				   found->places[i], mapping->start - address);
	}
	file_get(anchors->dump);
}

void jit_anchors_deinit(struct jit_anchors *anchors)
{
	vec_deinit(&anchors->gdb);
	vec_deinit(&anchors->libgcc);
	file_put(anchors->dump);
	anchors->dump = NULL;
}
