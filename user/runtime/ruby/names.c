// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/ruby/names.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/alloc.h"
#include "base/io.h"
#include "base/text.h"
#include "base/vec.h"

#define MAX_PROJECT_DEPTH 16

/* Returns false for a temporary class name, and for a name inside an anonymous module. */
static bool is_constant_path(const char *scope)
{
	if (!*scope || islower((u8)*scope))
		return false;
	for (; *scope; scope++)
		if (isascii(*scope) && !isalnum((u8)*scope) && !strchr("_:.", *scope))
			return false;
	return true;
}

/* A block of <class:Shop> belongs to no method, even once define_method has made it one. */
static bool is_in_method(const char *label)
{
	const char *bracket = strchr(label, '<');

	return !(bracket && isalpha((u8)bracket[1])) && !has_suffix(label, "singleton class");
}

char *ruby_qualify(const char *label, const char *scope, bool is_singleton)
{
	const char *space = strrchr(label, ' '), *method = space ? space + 1 : label;

	if (!*label || !is_constant_path(scope) || !is_in_method(label))
		return xstrdup(label);
	return xasprintf("%.*s%s%c%s", (int)(method - label), label, scope,
			 is_singleton ? '.' : '#', method);
}

static bool matches_end(const char *folder, const char *pattern)
{
	const char *end = folder + strlen(folder);

	for (const char *slash = pattern; end && (slash = strchr(slash, '/')); slash++)
		end = memrchr(folder, '/', end - folder);
	return end && !fnmatch(pattern, end, FNM_PATHNAME);
}

static bool is_load_path(const char *folder)
{
	static const char *const patterns[] = {
		"/ruby/[0-9].[0-9]*",	"/ruby/[0-9].[0-9]*/*-linux*",
		"/*_ruby/[0-9].[0-9]*", "/*_ruby/[0-9].[0-9]*/*-linux*",
		"/site_ruby",		"/vendor_ruby",
		"/share/ruby",		"/gems/*-[0-9a-f]*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (matches_end(folder, patterns[i]))
			return true;
	return false;
}

static bool has_gemfile(int root_fd, const char *folder)
{
	char *path __free = xasprintf("%s/Gemfile", folder);
	int fd __close = open_path_in(root_fd, path);

	return fd >= 0;
}

/* A project's lib folder. The system's lib folders do not count: they hold whole applications. */
static bool is_library(const char *folder)
{
	return has_suffix(folder, "/lib") && !has_suffix(folder, "/var/lib") &&
	       !has_suffix(folder, "/usr/lib") && !has_suffix(folder, "/usr/local/lib");
}

static const char *from_root(const char *path, const char *root)
{
	path += strlen(root) + 1;
	return has_prefix(path, "lib/") ? path + strlen("lib/") : path;
}

const char *ruby_short_file(int root_fd, const char *path)
{
	const char *in_library = NULL;
	char *folder __free = xstrdup(path);
	char *slash;

	if (*path == '<' || *path == '(')
		return path;
	while ((slash = strrchr(folder, '/'))) {
		*slash = '\0';
		if (is_load_path(folder))
			return from_root(path, folder);
	}

	memcpy(folder, path, strlen(path) + 1);
	for (int i = 0; i < MAX_PROJECT_DEPTH && (slash = strrchr(folder, '/')); i++) {
		*slash = '\0';
		if (*path == '/' && has_gemfile(root_fd, folder))
			return from_root(path, folder);
		if (!in_library && is_library(folder))
			in_library = path + strlen(folder) + 1;
	}
	return in_library ?: base_name(path);
}
