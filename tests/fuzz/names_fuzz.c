// SPDX-License-Identifier: BSD-2-Clause
/* Text that names code. The first byte picks a perf map, a line of /proc, a path or a symbol. */
#include <fcntl.h>

#include "base/io.h"
#include "base/utf8.h"
#include "fuzz.h"
#include "process/find_file.h"
#include "runtime/python/source.h"
#include "runtimes/list.h"
#include "symbolize/demangle.h"
#include "symbolize/dwarf/source_path.h"
#include "symbolize/perf_map.h"

#ifdef HAS_RUNTIME_ruby
#include "runtime/ruby/names.h"
#endif

#define MAP_NAME "perf.map"

static struct perf_map *open_map(void)
{
	return perf_map_open(open(".", O_PATH | O_CLOEXEC), MAP_NAME, geteuid(), 0);
}

static void check_same_name(const struct perf_map *a, const struct perf_map *b, u64 address)
{
	check(!strcmp(perf_map_find(a, address, ~0ULL).name ?: "",
		      perf_map_find(b, address, ~0ULL).name ?: ""));
}

/* A map that is read as it grows must give the names of one that is read at once. */
static void read_perf_map(const char *text, size_t size)
{
	int fd __close = open(MAP_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct perf_map *growing = open_map(), *whole = open_map();

	for (size_t done = 0, part; done < size; done += part) {
		part = min(size - done, size / 3 + 1);
		check(write(fd, text + done, part) == (ssize_t)part);
		perf_map_update(growing);
	}
	perf_map_update(whole);
	for (const char *line = text; line; line = strchr(line + 1, '\n')) {
		char *rest;
		u64 start = strtoull(line, &rest, 16), end = start + strtoull(rest, NULL, 16);

		check_same_name(growing, whole, start);
		check_same_name(growing, whole, end - 1);
		check_same_name(growing, whole, end);
		if (!*line)
			break;
	}
	perf_map_close(growing);
	perf_map_close(whole);
	check(!unlink(MAP_NAME));
}

static void read_proc_line(char *text)
{
	struct mapping_report report;
	struct task_stat stat;

	procfs_parse_stat(text, &stat);
	if (procfs_parse_mapping(text, EXECUTABLE_MAPPINGS, &report))
		free(mapped_path(&report));
}

static void check_is_end(const char *end, const char *path)
{
	check(end >= path && end <= path + strlen(path));
}

/* The folder of a build, a space, and the path of a source file. */
static void read_path(char *text)
{
	int root_fd __close = open(".", O_PATH | O_CLOEXEC);
	const char *build_dir = strsep(&text, " "), *file = text ?: "";
	char *path __free = source_path(build_dir, file);

	check_is_end(short_source_path(build_dir, path), path);
	check_is_end(python_short_file(root_fd, file), file);
#ifdef HAS_RUNTIME_ruby
	check_is_end(ruby_short_file(root_fd, file), file);
#endif
}

static void read_symbol(char *text)
{
	char *name __free = demangle(&(struct demangler){}, text);

	use_string(name);
	free(demangle_ada(text));
#ifdef HAS_RUNTIME_ruby
	free(ruby_qualify(text, "Shop", true));
#endif
	make_printable(text);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cursor input = cursor_over(data, size);
	u8 kind = cursor_u8(&input);
	char *text __free = rest_as_text(input);

	if (kind == 'm')
		read_perf_map(text, size - 1);
	else if (kind == 'p')
		read_proc_line(text);
	else if (kind == 'f')
		read_path(text);
	else
		read_symbol(text);
	return 0;
}
