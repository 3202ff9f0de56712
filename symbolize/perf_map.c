// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/perf_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file_growth.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "symbolize/range_layers.h"

#define CHUNK_SIZE (64 * KiB)
#define FINGERPRINT_SIZE 4096
#define MAX_LINES_VISITED 4096 /* for one address */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct perf_map {
	char *name;
	u64 not_before;
	int dir_fd;
	uid_t owner;

	struct stat seen; /* the file's status at the last update */
	u64 offset;	  /* how many bytes have been read */
	u64 fingerprint;  /* of the first @offset bytes */
	size_t line_length;
	char line[PERF_MAP_MAX_LINE + 1];
	bool skip_line; /* the start of the current line was not read */
	bool warned;
	bool changed;

	struct file_growth growth;
	struct file_write write; /* the write that added the last line */

	VEC(struct perf_map_line) lines;
	size_t nr_old_lines;	    /* lines from before the last update */
	struct range_layers layers; /* a layer for each line */
	VEC(char) names;
};

struct perf_map *perf_map_open(int dir_fd, const char *name, uid_t owner, u64 not_before)
{
	struct perf_map *map = xcalloc(1, sizeof(*map));

	map->dir_fd = dir_fd;
	map->name = xstrdup(name);
	map->owner = owner;
	map->not_before = not_before;
	file_growth_init(&map->growth, dir_fd, map->name);
	return map;
}

void perf_map_watch(struct perf_map *map)
{
	file_growth_watch(&map->growth);
}

static void drop_lines(struct perf_map *map)
{
	map->changed |= map->lines.count > 0;
	map->nr_old_lines = 0;
	vec_deinit(&map->lines);
	range_layers_deinit(&map->layers);
	vec_deinit(&map->names);
}

void perf_map_close(struct perf_map *map)
{
	if (!map)
		return;
	drop_lines(map);
	file_growth_deinit(&map->growth);
	close_fd(&map->dir_fd);
	free(map->name);
	free(map);
}

static void warn_once(struct perf_map *map, const char *what, const char *why)
{
	if (!map->warned)
		log_warning("%s %s: %s", what, map->name, why);
	map->warned = true;
}

static void drop_for_size(struct perf_map *map)
{
	warn_once(map, "using only the end of", "it is too large, so some JIT code has no name");
	drop_lines(map);
}

/* @size is the file offset of the line's end, by which the line is dated. */
static void add_line(struct perf_map *map, struct range range, const char *name, u64 size)
{
	size_t name_size = strlen(name) + 1;

	if (map->lines.count == PERF_MAP_MAX_ENTRIES ||
	    map->layers.pairs.count > PERF_MAP_MAX_OVERLAPS ||
	    map->names.count + name_size > PERF_MAP_MAX_SIZE)
		drop_for_size(map);
	if (size > map->write.size)
		map->write = file_growth_take(&map->growth, size);
	vec_push(&map->lines, (struct perf_map_line){ range, map->write.earliest, map->write.latest,
						      map->names.count });
	vec_append(&map->names, name, name_size);
	range_layers_add(&map->layers, range);
	map->changed = true;
}

/*
 * Node marks each tier of a function's code, as in JS:*f and JS:^f, and before release 20 also has
 * other tags for it. Returns the one name of them all, which is written over @name.
 */
static char *without_tier(char *name)
{
	static const char *const tags[] = { "JS:", "LazyCompile:", "Function:",
					    "InterpretedFunction:" };

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		if (has_prefix(name, tags[i])) {
			name += strlen(tags[i]);
			name += strspn(name, "~^+*'");
			return memcpy(name - strlen(tags[0]), tags[0], strlen(tags[0]));
		}
	}
	return name;
}

/* Parses a hexadecimal number, and advances *@text past it and the blanks that must follow. */
static bool parse_hex(char **text, u64 *number)
{
	if (!isxdigit((u8)(*text)[0]))
		return false;
	errno = 0;
	*number = strtoull(*text, text, 16);
	if (errno || !isblank((u8)(*text)[0]))
		return false;
	*text += strspn(*text, " \t");
	return true;
}

static void parse_line(struct perf_map *map, char *line, size_t length, u64 end_offset)
{
	u64 start, size;

	while (length && isspace((u8)line[length - 1]))
		length--;
	line[length] = '\0';
	if (has_prefix(line, BYTE_ORDER_MARK))
		line += strlen(BYTE_ORDER_MARK);
	line += strspn(line, " \t");
	if (parse_hex(&line, &start) && parse_hex(&line, &size) && start + size > start && *line)
		add_line(map, (struct range){ start, start + size }, without_tier(line),
			 end_offset);
}

/* @chunk was read from the file at @map->offset. */
static void parse_chunk(struct perf_map *map, const char *chunk, const char *end)
{
	for (const char *data = chunk; data < end;) {
		const char *newline = memchr(data, '\n', end - data);
		size_t length = (newline ?: end) - data;

		length = min(length, PERF_MAP_MAX_LINE - map->line_length);
		memcpy(map->line + map->line_length, data, length);
		map->line_length += length;
		if (!newline)
			return;
		if (!map->skip_line)
			parse_line(map, map->line, map->line_length,
				   map->offset + (newline + 1 - chunk));
		map->line_length = 0;
		map->skip_line = false;
		data = newline + 1;
	}
}

static void restart_at(struct perf_map *map, u64 offset)
{
	drop_lines(map);
	map->offset = offset;
	map->write.size = 0;
	map->line_length = 0;
	map->skip_line = offset > 0;
}

/* Hashes both ends of the first @size bytes, to tell a file that grew from a rewritten one. */
static u64 fingerprint(int fd, u64 size)
{
	size_t part = min(size, (u64)FINGERPRINT_SIZE);
	char ends[2 * FINGERPRINT_SIZE];

	if (read_at(fd, ends, part, 0) || read_at(fd, ends + part, part, size - part))
		return 0;
	return hash_bytes(ends, 2 * part);
}

static void read_lines(struct perf_map *map, int fd, u64 size)
{
	char *chunk __free = xmalloc(CHUNK_SIZE);

	if (size <= map->offset || fingerprint(fd, map->offset) != map->fingerprint)
		restart_at(map, 0);
	if (size - map->offset > PERF_MAP_MAX_SIZE) {
		drop_for_size(map);
		restart_at(map, size - PERF_MAP_MAX_SIZE);
	}
	while (map->offset < size) {
		size_t length = min(size - map->offset, CHUNK_SIZE);

		if (read_at(fd, chunk, length, map->offset))
			break;
		parse_chunk(map, chunk, chunk + length);
		map->offset += length;
	}
	map->fingerprint = fingerprint(fd, map->offset);
}

/* Anyone can write to /tmp, and a link there could make us reveal the lines of a private file. */
static const char *reason_to_distrust(const struct perf_map *map, const struct stat *st)
{
	if (!S_ISREG(st->st_mode))
		return "it is not a regular file";
	if (st->st_nlink > 1)
		return "it has more than one link";
	if (st->st_uid != map->owner && st->st_uid != 0)
		return "it belongs to neither the process's user nor root";
	return NULL;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static void read_file(struct perf_map *map)
{
	int path_fd __close = openat(map->dir_fd, map->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	int fd __close = -1;
	const char *refusal;
	struct stat st;

	if (path_fd < 0 || fstat(path_fd, &st))
		return;
	refusal = reason_to_distrust(map, &st);
	if (refusal || !is_same_file(&st, &map->seen))
		restart_at(map, 0);
	map->seen = st;
	if (refusal) {
		warn_once(map, "ignoring", refusal);
	} else if (timespec_ns(st.st_mtim) < map->not_before) {
		log_debug("ignoring %s: it is older than the process", map->name);
	} else {
		fd = reopen_regular(path_fd);
		if (fd < 0)
			warn_once(map, "cannot read", strerror(errno));
		else
			read_lines(map, fd, st.st_size);
	}
}

bool perf_map_update(struct perf_map *map)
{
	struct stat st;

	if (fstatat(map->dir_fd, map->name, &st, AT_SYMLINK_NOFOLLOW))
		return false;
	if (is_same_file(&st, &map->seen) && st.st_size == map->seen.st_size &&
	    timespec_ns(st.st_ctim) == timespec_ns(map->seen.st_ctim))
		return false;
	map->changed = false;
	map->nr_old_lines = map->lines.count;
	read_file(map);
	return map->changed;
}

const struct perf_map_line *perf_map_new_lines(const struct perf_map *map, size_t *count)
{
	*count = map->lines.count - map->nr_old_lines;
	return *count ? map->lines.items + map->nr_old_lines : NULL;
}

bool perf_map_has_lines_before(const struct perf_map *map, u64 time)
{
	return map->lines.count && map->lines.items[0].latest <= time;
}

bool perf_map_has_lines_after(const struct perf_map *map, u64 time)
{
	return map->lines.count && vec_last(&map->lines)->earliest >= time;
}

struct search {
	const struct perf_map *map;
	u64 time;
	u32 nr_visited;
	struct perf_map_match match;
};

static void add_candidate(struct search *search, const struct perf_map_line *line)
{
	const char *name = search->map->names.items + line->name;
	struct perf_map_match *match = &search->match;

	if (match->line) {
		match->is_ambiguous |= strcmp(match->name, name) != 0;
		return;
	}
	match->line = line;
	match->name = name;
}

static bool count_visit(struct search *search)
{
	search->match.is_ambiguous |= ++search->nr_visited == MAX_LINES_VISITED;
	return search->nr_visited < MAX_LINES_VISITED;
}

/*
 * The candidates are the lines that may have been written by the time of the search, from the
 * newest down to the first that certainly was.
 */
static bool visit_earlier(u32 number, void *context)
{
	struct search *search = context;
	const struct perf_map_line *line = &search->map->lines.items[number];

	if (line->earliest < search->time)
		add_candidate(search, line);
	return line->latest > search->time && count_visit(search);
}

/*
 * The candidates are all the lines of the first write after the time of the search, because a
 * runtime that buffers its output writes several lines at once.
 */
static bool visit_later(u32 number, void *context)
{
	struct search *search = context;
	const struct perf_map_line *line = &search->map->lines.items[number];

	if (line->latest <= search->time)
		return false;
	if (search->match.line && search->match.line->earliest != line->earliest)
		search->match = (struct perf_map_match){};
	add_candidate(search, line);
	return count_visit(search);
}

struct perf_map_match perf_map_find(const struct perf_map *map, u64 address, u64 time)
{
	struct search search = { .map = map, .time = time };

	range_layers_visit(&map->layers, address, visit_earlier, &search);
	return search.match;
}

struct perf_map_match perf_map_find_next(const struct perf_map *map, u64 address, u64 time)
{
	struct search search = { .map = map, .time = time };

	range_layers_visit(&map->layers, address, visit_later, &search);
	return search.match;
}
