// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/python/source.h"

#include <fcntl.h>
#include <fnmatch.h>

#include "base/hash.h"
#include "base/io.h"
#include "base/text.h"
#include "base/u64map.h"
#include "runtime/python/outline.h"
#include "runtime/source_file.h"

#define MAX_SOURCE_SIZE (8 * MiB)

/* A cache is emptied when it grows past its limit. */
#define MAX_FOLDERS 65536
#define MAX_OUTLINES_SIZE (32 * MiB)

/* Maps a hash of a root directory and a folder in it to the result of find_root(), plus one. */
static struct u64map package_roots;

/* Maps a file's hash_identity() to its outline. */
static struct u64map outlines;
static size_t outlines_size;

static bool is_load_path(const char *folder)
{
	static const char *const patterns[] = {
		"*/site-packages",	     "*/dist-packages",
		"*/lib/python3.[0-9]",	     "*/lib64/python3.[0-9]",
		"*/lib/python3.[0-9][0-9]",  "*/lib64/python3.[0-9][0-9]",
		"*/lib/python3.[0-9][0-9]t", "*/lib64/python3.[0-9][0-9]t",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], folder, 0))
			return true;
	return false;
}

static bool is_package(int root_fd, const char *folder)
{
	char *path __free = xasprintf("%s/__init__.py", folder);
	int fd __close = folder[0] == '/' ? open_path_in(root_fd, path) : -1;

	return fd >= 0;
}

/*
 * Returns how many leading bytes of @path lie above its package or load-path root. The first
 * @length bytes of @path are its folder, with the final slash.
 */
static size_t find_root(int root_fd, const char *path, size_t length)
{
	char *folder __free = xstrndup(path, length);
	char *slash;

	while ((slash = strrchr(folder, '/'))) {
		*slash = '\0';
		if (is_load_path(folder))
			return slash + 1 - folder;
	}

	memcpy(folder, path, length);
	while ((slash = strrchr(folder, '/'))) {
		*slash = '\0';
		if (!is_package(root_fd, folder))
			return slash + 1 - folder;
	}
	return 0;
}

static u64 hash_identity(const struct stat *st)
{
	u64 identity[] = { st->st_dev, st->st_ino, st->st_ctim.tv_sec, st->st_ctim.tv_nsec };

	return hash_bytes(identity, sizeof(identity));
}

const char *python_short_file(int root_fd, const char *path)
{
	size_t length = base_name(path) - path;
	struct u64map_slot *slot;
	struct stat root = {};

	if (path[0] == '<' || !path[length])
		return path;
	if (root_fd != AT_FDCWD && fstat(root_fd, &root))
		return path + length;
	if (package_roots.count == MAX_FOLDERS)
		u64map_deinit(&package_roots);
	slot = u64map_insert(&package_roots, hash_identity(&root) + hash_bytes(path, length));
	if (!slot->value)
		slot->value = find_root(root_fd, path, length) + 1;
	return path + min(slot->value - 1, (u64)length); /* bounded in case of a hash collision */
}

static void forget_outlines(void)
{
	u64map_for_each(slot, &outlines) {
		outline_deinit(slot->pointer);
		free(slot->pointer);
	}
	u64map_deinit(&outlines);
	outlines_size = 0;
}

/* The outline of a file that cannot be read is empty. */
static struct outline *read_outline(int fd, size_t size)
{
	struct outline *outline = xcalloc(1, sizeof(*outline));
	char *source __free = xmalloc(size);

	if (!read_at(fd, source, size, 0))
		outline_scan(outline, cursor_over(source, size));
	outlines_size += sizeof(*outline) + outline->names.capacity +
			 outline->entries.capacity * sizeof(*outline->entries.items);
	return outline;
}

char *python_qualify(u64 program_start, int root_fd, const char *path, u32 line, const char *name)
{
	struct stat st;
	int fd __close = open_source_file(root_fd, path, program_start, &st);
	struct u64map_slot *slot;

	if (fd < 0 || !st.st_size || (u64)st.st_size > MAX_SOURCE_SIZE)
		return NULL;
	if (outlines_size > MAX_OUTLINES_SIZE)
		forget_outlines();
	slot = u64map_insert(&outlines, hash_identity(&st));
	if (!slot->pointer)
		slot->pointer = read_outline(fd, st.st_size);
	return outline_qualify(slot->pointer, line, name);
}

void python_qualify_code(struct code *code, int root_fd)
{
	char *name __free = code->name;

	code->name =
		python_qualify(code->program_start, root_fd, code->file, code->first_line, name) ?:
			xstrdup(name);
}
