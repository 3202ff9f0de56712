// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/expect.h"

#include <fcntl.h>
#include <limits.h>

#include "base/io.h"
#include "base/text.h"
#include "runtime/runtime.h"

#define MAX_SCRIPT_START (32 * KiB)
#define MAX_SHEBANG_DEPTH 4
#define MAX_LIBRARIES 1024

static u32 named_by(const char *name)
{
	u32 kinds = 0;

	for (const struct runtime_type *const *type = runtime_types; *type; type++)
		if ((*type)->file_prefix && has_prefix(name, (*type)->file_prefix))
			kinds |= 1U << (*type)->kind;
	return kinds;
}

static u32 nameless_kinds(void)
{
	u32 kinds = 0;

	for (const struct runtime_type *const *type = runtime_types; *type; type++)
		if (!(*type)->file_prefix)
			kinds |= 1U << (*type)->kind;
	return kinds;
}

static u32 named_in(const char *text)
{
	char *words __free = xstrdup(text);
	u32 kinds = 0;

	for (char *rest = words; rest;)
		kinds |= named_by(base_name(strsep(&rest, " \t\n;&|(`\"'")));
	return kinds;
}

/* A runtime that has no name of its own may be in any library that is not the C library. */
static u32 in_library(const char *name)
{
	static const char *const c_library[] = { "libc",       "libm", "libdl",
						 "libpthread", "ld-*", "ld64" };
	u32 kinds = has_prefix(name, "lib") ? named_by(name + strlen("lib")) : 0;

	if (kinds || symbol_matches(name, c_library, ARRAY_SIZE(c_library)))
		return kinds;
	return nameless_kinds();
}

static u32 in_libraries(int fd)
{
	struct damage damage = {};
	struct elf_file file __cleanup(elf_file_close) = {};
	Elf_Data *dynamic;
	GElf_Dyn entry;
	u32 kinds = 0;

	if (!elf_file_open(&file, fd, NULL, lseek(fd, 0, SEEK_END), &damage))
		return 0;
	dynamic = elf_read_dynamic(&file);
	for (int i = 0; i < MAX_LIBRARIES && gelf_getdyn(dynamic, i, &entry) && entry.d_tag; i++) {
		char name[PATH_MAX] = "";

		if (entry.d_tag == DT_NEEDED &&
		    elf_copy_address(&file, name,
				     elf_dynamic_value(dynamic, DT_STRTAB) + entry.d_un.d_val,
				     sizeof(name) - 1))
			kinds |= in_library(base_name(name));
	}
	return kinds;
}

/* Returns the start of the file, to be freed, or NULL if the file is no script. */
static char *read_script(int fd)
{
	char *text = xcalloc(1, MAX_SCRIPT_START);

	if (pread(fd, text, MAX_SCRIPT_START - 1, 0) > 0 && has_prefix(text, "#!"))
		return text;
	free(text);
	return NULL;
}

static u32 in_program(int fd)
{
	const struct runtime_type *type = runtime_foresee(fd);

	return type ? 1U << type->kind : in_libraries(fd);
}

/* The text of a script counts only if its interpreter, such as a shell, is no runtime. */
static u32 in_file(const char *path, int depth) /* NOLINT(misc-no-recursion): @depth bounds it */
{
	int fd __close = open_regular_in(AT_FDCWD, path);
	char *script __free = read_script(fd);
	char *body = script, *line;
	u32 kinds;

	if (!script || depth == MAX_SHEBANG_DEPTH)
		return in_program(fd);
	line = strsep(&body, "\n") + strlen("#!");
	line += strspn(line, " \t");
	kinds = named_in(line);
	kinds |= in_file(strsep(&line, " \t"), depth + 1);
	return kinds & ~nameless_kinds() ? kinds : kinds | named_in(body ?: "");
}

u32 expect_runtimes(const char *path, char *const *argv)
{
	u32 kinds = in_file(path, 0);

	while (*argv)
		kinds |= named_in(*argv++);
	return kinds;
}

static void note_mapping(const struct mapping_report *report, void *kinds)
{
	const char *name = base_name(report->path);

	*(u32 *)kinds |= named_by(has_prefix(name, "lib") ? name + strlen("lib") : name);
}

u32 expect_runtimes_of(u32 tid)
{
	u32 kinds = 0;

	procfs_for_each_mapping(tid, EXECUTABLE_MAPPINGS, note_mapping, &kinds);
	return kinds;
}
