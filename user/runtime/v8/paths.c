// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/v8/paths.h"

#include <ctype.h>
#include <limits.h>

#include "base/hash.h"
#include "base/io.h"
#include "base/text.h"
#include "base/u64map.h"
#include "runtime/runtime.h"

#define FILE_URL "file://"
#define PACKAGES "/node_modules/"
#define MAX_ARGUMENTS_SIZE (16 * KiB)
#define MAX_FOLDERS 65536 /* past this, the cache is emptied */

void js_url_to_path(char *name)
{
	char *out = name;

	if (!has_prefix(name, FILE_URL "/"))
		return;
	for (const char *at = name + strlen(FILE_URL); *at && *at != '?' && *at != '#'; at++) {
		if (*at == '%' && isxdigit((u8)at[1]) && isxdigit((u8)at[2])) {
			*out++ = (char)strtol((char[]){ at[1], at[2], '\0' }, NULL, 16);
			at += 2;
		} else {
			*out++ = *at;
		}
	}
	*out = '\0';
}

/* The folder of the script that a process was started with, with the final slash. */
struct main_folder {
	u64 program_start; /* of the program that it was sought for */
	char path[PATH_MAX];
};

static bool read_link(const char *link, char *path)
{
	ssize_t size = readlink(link, path, PATH_MAX - 1);

	path[max(size, (ssize_t)0)] = '\0';
	return size > 0;
}

/* Node resolves links, and lets the ending be left out, or a folder stand for its index.js. */
static bool try_argument(const struct process *process, const char *cwd, const char *argument,
			 char *folder)
{
	static const char *const endings[] = { "", ".js", "/index.js" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		char *path __free =
			xasprintf("%s/%s%s", *argument == '/' ? "" : cwd, argument, endings[i]);
		int fd __close = open_regular_in(process_root(process), path);
		char *link __free = xasprintf("/proc/self/fd/%d", fd);

		if (fd >= 0 && read_link(link, folder)) {
			folder[base_name(folder) - folder] = '\0';
			return true;
		}
	}
	return false;
}

/* The script is the first argument that names a file, but for those that are loaded before it. */
static void find_main_folder(const struct process *process, char *folder)
{
	char *link __free = xasprintf("/proc/%u/cwd", process->pid);
	char arguments[MAX_ARGUMENTS_SIZE], cwd[PATH_MAX];
	ssize_t size = read_text(arguments, sizeof(arguments), "/proc/%u/cmdline", process->pid);
	static const char *const loaders[] = { "-r", "--require", "--import", "--*loader" };
	const char *last = arguments;

	*folder = '\0';
	if (size <= 0 || !read_link(link, cwd))
		return;
	for (const char *at; (at = last + strlen(last) + 1) < arguments + size; last = at)
		if (*at != '-' && !symbol_matches(last, loaders, ARRAY_SIZE(loaders)) &&
		    try_argument(process, cwd, at, folder))
			return;
}

static const char *main_folder_of(struct process *process)
{
	static const struct attachment_type type = { .size = sizeof(struct main_folder) };
	struct main_folder *folder = attachment_get(&process->attachments, &type);

	if (folder->program_start != process->program_start + 1)
		find_main_folder(process, folder->path);
	folder->program_start = process->program_start + 1;
	return folder->path;
}

/* Returns what follows the nearest folder that has a package.json, or NULL. */
static const char *below_package(const struct process *process, const char *path)
{
	for (const char *at = base_name(path); at > path; at--) {
		char *file __free = at[-1] == '/' ?
					    xasprintf("%.*spackage.json", (int)(at - path), path) :
					    NULL;
		int fd __close = file ? open_path_in(process_root(process), file) : -1;

		if (fd >= 0)
			return at;
	}
	return NULL;
}

static const char *find_short_file(struct process *process, const char *path)
{
	const char *below = NULL, *folder;

	for (const char *at = path; (at = strstr(at, PACKAGES)); at++)
		below = at + strlen(PACKAGES);
	below = below ?: below_package(process, path);
	if (below)
		return below;
	folder = main_folder_of(process);
	return *folder && has_prefix(path, folder) ? path + strlen(folder) : base_name(path);
}

/* The first answer stands, since a later process may have ended before it can be asked. */
const char *js_short_file(struct process *process, const char *path)
{
	static struct u64map roots; /* by a folder's hash: the length of its root, plus one */
	size_t length = base_name(path) - path;
	struct u64map_slot *slot;

	if (*path != '/')
		return path;
	if (roots.count == MAX_FOLDERS)
		u64map_deinit(&roots);
	slot = u64map_insert(&roots, hash_bytes(path, length));
	if (!slot->value)
		slot->value = find_short_file(process, path) - path + 1;
	return path + min(slot->value - 1, (u64)length); /* bounded in case of a hash collision */
}
