// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/source_path.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/*
 * Directories of third-party sources. @folders is how many further path components only tell copies
 * apart, as a commit hash does.
 */
static const struct {
	const char *mark;
	int folders;
} packages[] = {
	{ "/rustc/", 1 },	 { "/rust/deps/", 0 },	 { "/lib/rustlib/src/rust/", 0 },
	{ "/registry/src/", 1 }, { "/usr/include/", 0 },
};

static void normalize(char *path)
{
	char *start = path + (path[0] == '/'), *out = start;
	size_t removable = 0;

	for (const char *in = start; *in; in += strspn(in, "/")) {
		size_t size = strcspn(in, "/");
		bool up = size == 2 && has_prefix(in, "..");

		if (up && removable) {
			removable--;
			out = memrchr(start, '/', out - start) ?: start;
		} else if (size > 1 || (size && in[0] != '.')) {
			removable += !up;
			if (out != start)
				*out++ = '/';
			out = (char *)memmove(out, in, size) + size;
		}
		in += size;
	}
	*out = '\0';
}

char *source_path(const char *build_dir, const char *file)
{
	size_t size = strnlen(build_dir, PATH_MAX);
	/* Some names start with the build directory already, and that may be relative. */
	bool whole =
		file[0] == '/' || !size || (!strncmp(file, build_dir, size) && file[size] == '/');
	char *path = whole ? xstrndup(file, PATH_MAX) :
			     xasprintf("%.*s/%.*s", PATH_MAX, build_dir, PATH_MAX, file);

	normalize(path);
	return path;
}

static const char *within_package(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(packages); i++) {
		const char *slash = strstr(path, packages[i].mark);

		if (slash)
			slash += strlen(packages[i].mark) - 1;
		for (int n = packages[i].folders; slash && n; n--)
			slash = strchr(slash + 1, '/');
		if (slash)
			return slash + 1;
	}
	return NULL;
}

const char *short_source_path(const char *build_dir, const char *path)
{
	const char *rest = within_package(path);

	if (rest || path[0] != '/')
		return rest ?: path;
	/*
	 * Drop the directories that @path shares with @build_dir. This also works when the build
	 * directory is a sibling of the sources.
	 */
	rest = path;
	for (size_t i = 1; path[i] && build_dir[i - 1] == path[i - 1]; i++)
		if (path[i] == '/' && (build_dir[i] == '/' || !build_dir[i]))
			rest = path + i + 1;
	return rest;
}
