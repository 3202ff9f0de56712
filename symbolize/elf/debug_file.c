// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/debug_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <zlib.h>

#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "symbolize/elf/build_id.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"
#define CRC_STEP (256 * KiB)

/* The state of one search. Once a file is found, further calls of try() do nothing. */
struct lookup {
	const struct debug_search *search;
	bool (*accept)(struct elf_file *candidate, void *context);
	void *context;
	struct debug_file *found;
	struct damage damage; /* found in the candidate files */
};

/* What a candidate must match. */
struct identity {
	struct build_id id; /* empty if unknown */
	u32 crc;
};

#define for_each_debug_dir(dir, lookup) \
	for (const char *const *dir = (lookup)->search->dirs; dir && *dir; dir++)

static void examine(struct lookup *lookup, int root_fd, const char *path)
{
	int fd __close = open_regular_in(root_fd, path);
	struct damage damage = {};
	struct elf_file file;
	struct file_stamp stamp;

	if (fd < 0 || !file_stamp_take(&stamp, fd)) {
		if (errno != ENOENT && errno != ENOTDIR)
			log_debug("cannot open %s as a regular file: %m", path);
		return;
	}
	if (elf_file_open(&file, fd, NULL, stamp.size, &damage) &&
	    lookup->accept(&file, lookup->context))
		*lookup->found = (struct debug_file){ xstrdup(path), take_fd(&fd), stamp };
	else if (damage.found)
		damage_note(&lookup->damage, "%s: %s", path, damage.first.message);
	else
		log_debug("%s is from another build", path);
	elf_file_close(&file);
}

enum roots {
	OUR_ROOT,
	BOTH_ROOTS, /* the binary's root, and then ours */
};

static __printf(3, 4) void try(struct lookup *lookup, enum roots roots, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (length < 0 || length >= PATH_MAX)
		return;
	if (!lookup->found->path && roots == BOTH_ROOTS && lookup->search->root_fd >= 0)
		examine(lookup, lookup->search->root_fd, path);
	if (!lookup->found->path)
		examine(lookup, AT_FDCWD, path);
}

/* Returns the directory of @path with its trailing slash, so that a name can be appended. */
static char *folder_of(const char *path)
{
	return xstrndup(path, base_name(path) - path);
}

static void try_build_id(struct lookup *lookup, const struct build_id *id)
{
	try(lookup, BOTH_ROOTS, SYSTEM_DEBUG_DIR "/.build-id/%.2s/%s.debug", id->hex, id->hex + 2);
	for_each_debug_dir(dir, lookup)
		try(lookup, OUR_ROOT, "%s/.build-id/%.2s/%s.debug", *dir, id->hex, id->hex + 2);
}

static void try_debug_dirs(struct lookup *lookup, const char *folder, const char *name)
{
	for_each_debug_dir(dir, lookup)
	{
		try(lookup, OUR_ROOT, "%s/%s", *dir, name);
		try(lookup, OUR_ROOT, "%s/%s%s", *dir, folder, name);
	}
}

static bool has_build_id(struct elf_file *candidate, void *context)
{
	const struct identity *wanted = context;
	struct build_id id;

	return elf_read_build_id(candidate, &id) && !strcmp(id.hex, wanted->id.hex);
}

static bool has_crc(struct elf_file *candidate, void *context)
{
	const struct identity *wanted = context;
	u8 *buffer __free = xmalloc(CRC_STEP);
	struct build_id id;
	u32 crc = 0;

	if (wanted->id.hex[0] && elf_read_build_id(candidate, &id) &&
	    strcmp(id.hex, wanted->id.hex) != 0)
		return false;
	if (candidate->size > MAX_DEBUG_LINK_FILE_SIZE) {
		damage_note(candidate->damage, "it is too large to check against .gnu_debuglink");
		return false;
	}
	for (u64 at = 0; at < candidate->size; at += CRC_STEP) {
		u64 size = min(CRC_STEP, candidate->size - at);

		if (!elf_copy(candidate, buffer, at, size))
			return false;
		crc = crc32(crc, buffer, size);
	}
	return crc == wanted->crc;
}

/*
 * .gnu_debuglink holds a file name, padding to a multiple of four bytes, and a CRC. Returns the
 * name, or NULL if there is no valid link.
 */
static const char *read_debug_link(struct elf_file *binary, u32 *crc)
{
	struct elf_section section;
	struct cursor link;
	const char *name;

	if (!elf_section_by_name(binary, ".gnu_debuglink", &section))
		return NULL;
	link = elf_read_section(binary, &section);
	name = cursor_string(&link);
	cursor_seek(&link, round_up(link.position, 4));
	*crc = cursor_u32(&link);
	return link.error || !name[0] || strchr(name, '/') ? NULL : name;
}

/* Ends a search for a file that stays open. */
static bool conclude(struct lookup *lookup, struct damage *damage)
{
	if (lookup->found->path && !may_keep_fd(lookup->found->fd)) {
		damage_note(damage, "cannot keep %s open: %s%s", lookup->found->path,
			    strerror(EMFILE), errno_remedy(EMFILE));
		debug_file_deinit(lookup->found);
	}
	if (!lookup->found->path && lookup->damage.found)
		damage_note(damage, "%s", lookup->damage.first.message);
	return lookup->found->path;
}

bool debug_file_find(struct debug_file *found, const struct debug_search *search, const char *path,
		     struct elf_file *binary)
{
	struct identity wanted = {};
	struct lookup lookup = { search, has_build_id, &wanted, found, {} };
	const char *link = read_debug_link(binary, &wanted.crc);
	char *usual_name __free = xasprintf("%s.debug", base_name(path));
	char *folder __free = folder_of(path);

	if (elf_read_build_id(binary, &wanted.id))
		try_build_id(&lookup, &wanted.id);
	if (link) {
		lookup.accept = has_crc;
		try(&lookup, BOTH_ROOTS, "%s%s", folder, link);
		try(&lookup, BOTH_ROOTS, "%s.debug/%s", folder, link);
		try(&lookup, BOTH_ROOTS, SYSTEM_DEBUG_DIR "/%s%s", folder, link);
		try_debug_dirs(&lookup, folder, link);
	} else if (wanted.id.hex[0]) {
		try_debug_dirs(&lookup, folder, usual_name);
	}
	if (wanted.id.hex[0]) {
		/* Last, look for an unstripped copy of the binary. */
		lookup.accept = has_build_id;
		try_debug_dirs(&lookup, folder, base_name(path));
	}
	return conclude(&lookup, binary->damage);
}

bool debug_file_find_shared(struct debug_file *found, const struct debug_search *search,
			    const char *path, struct elf_file *file)
{
	struct identity wanted = {};
	struct lookup lookup = { search, has_build_id, &wanted, found, {} };
	char *folder __free = folder_of(path);
	struct elf_section section;
	struct cursor link;
	const char *name;

	if (!elf_section_by_name(file, ".gnu_debugaltlink", &section))
		return false;
	/* The section holds a path, and then a build ID. */
	link = elf_read_section(file, &section);
	name = cursor_string(&link);
	if (!link.error &&
	    build_id_from_bytes(&wanted.id, link.data + link.position, cursor_left(&link))) {
		try_build_id(&lookup, &wanted.id);
		try(&lookup, BOTH_ROOTS, "%s%s", name[0] == '/' ? "" : folder, name);
		free(folder);
		folder = folder_of(has_prefix(name, SYSTEM_DEBUG_DIR "/") ?
					   name + strlen(SYSTEM_DEBUG_DIR) :
					   name);
		try_debug_dirs(&lookup, folder, base_name(name));
	}
	if (conclude(&lookup, file->damage))
		return true;
	damage_note(file->damage, "part of its DWARF is in %.256s, which was not found", name);
	return false;
}

bool debug_file_find_split(const struct debug_search *search, const struct split_request *request)
{
	struct debug_file file = {};
	struct lookup lookup = { search, request->accept, request->context, &file, {} };
	char *beside __free = folder_of(request->path), *folder __free = folder_of(request->name);
	const char *name = base_name(request->name);
	bool found;

	try(&lookup, BOTH_ROOTS, "%s/%s", folder[0] == '/' ? "" : request->build_dir,
	    request->name);
	try(&lookup, BOTH_ROOTS, "%s%s", beside, name);
	try_debug_dirs(&lookup, folder, name);
	found = file.path && !debug_file_changed(&file);
	debug_file_deinit(&file);
	return found;
}

bool debug_file_open(const struct debug_file *file, struct elf_file *elf, struct damage *damage)
{
	return file->path && elf_file_open(elf, file->fd, NULL, file->stamp.size, damage);
}

bool debug_file_changed(const struct debug_file *file)
{
	return file->path && file_stamp_changed(&file->stamp, file->fd);
}

void debug_file_deinit(struct debug_file *file)
{
	if (file->path)
		close(file->fd);
	free(file->path);
	*file = (struct debug_file){};
}
