// SPDX-License-Identifier: BSD-2-Clause
/*
 * The entries form a stack of runs, with the newest on top. A run is sorted and has no overlaps.
 * Each line is a new run, and the top two merge while they stand for equally many lines, as the
 * bits of a counter carry. So n lines cost O(n log n), however they are spread over updates.
 */
#include "symbolize/perf_map.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/log.h"
#include "base/text.h"
#include "base/vec.h"

#define CHUNK_SIZE (64 * KiB)
#define FINGERPRINT_SIZE 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct entry {
	u64 start, end;
	u32 name; /* where it is in the map's names */
};

struct perf_map {
	char *name;
	u64 not_before;
	int dir_fd;
	uid_t owner;

	struct stat seen; /* at the last update */
	u64 offset;	  /* how much has been read */
	u64 fingerprint;  /* of that much */
	size_t line_length;
	char line[PERF_MAP_MAX_LINE + 1];
	bool skip_line; /* its start was not read */
	bool warned;
	bool changed;

	VEC(struct entry) entries;
	VEC(size_t) runs; /* the first entry of each */
	VEC(char) names;
	u32 nr_lines;
};

struct perf_map *perf_map_open(int dir_fd, const char *name, uid_t owner, u64 not_before)
{
	struct perf_map *map = xcalloc(1, sizeof(*map));

	map->dir_fd = dir_fd;
	map->name = xstrdup(name);
	map->owner = owner;
	map->not_before = not_before;
	return map;
}

static void drop_entries(struct perf_map *map)
{
	map->changed |= map->nr_lines > 0;
	map->nr_lines = 0;
	vec_deinit(&map->entries);
	vec_deinit(&map->runs);
	vec_deinit(&map->names);
}

void perf_map_close(struct perf_map *map)
{
	if (!map)
		return;
	drop_entries(map);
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
	drop_entries(map);
}

/* The result is built above the two runs, and then moved down. */
static void merge_top_runs(struct perf_map *map)
{
	size_t middle = map->runs.items[--map->runs.count], first = *vec_last(&map->runs);
	size_t end = map->entries.count;
	struct entry *all, *old, *new, *out;
	u64 done = 0;

	if (map->entries.items[middle - 1].end <= map->entries.items[middle].start)
		return;
	/* Each new entry can split an old one in two. */
	all = vec_reserve(&map->entries, end + (end - first) + (end - middle));
	old = all + first;
	new = all + middle;
	out = all + end;
	while (old < all + middle || new < all + end) {
		u64 from = old < all + middle ? max(old->start, done) : ~0ULL;
		u64 limit = new < all + end ? new->start : ~0ULL;

		if (old < all + middle && old->end <= done) {
			old++;
		} else if (from < limit) {
			done = min(old->end, limit);
			*out++ = (struct entry){ from, done, old->name };
		} else {
			done = new->end;
			*out++ = *new ++;
		}
	}
	map->entries.count = first + (out - (all + end));
	memmove(all + first, all + end, (map->entries.count - first) * sizeof(*all));
}

static void add_entry(struct perf_map *map, u64 start, u64 end, const char *name)
{
	size_t size = strlen(name) + 1;

	if (map->nr_lines == PERF_MAP_MAX_ENTRIES || map->names.count + size > PERF_MAP_MAX_SIZE)
		drop_for_size(map);
	vec_push(&map->runs, map->entries.count);
	vec_push(&map->entries, (struct entry){ start, end, map->names.count });
	vec_append(&map->names, name, size);
	for (u32 carry = map->nr_lines++; carry & 1; carry >>= 1)
		merge_top_runs(map);
	map->changed = true;
}

/* Passes a number and the blanks after it. */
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

static void parse_line(struct perf_map *map, char *line, size_t length)
{
	u64 start, size;

	while (length && isspace((u8)line[length - 1]))
		length--;
	line[length] = '\0';
	if (has_prefix(line, BYTE_ORDER_MARK))
		line += strlen(BYTE_ORDER_MARK);
	line += strspn(line, " \t");
	if (parse_hex(&line, &start) && parse_hex(&line, &size) && start + size > start && *line)
		add_entry(map, start, start + size, line);
}

static void parse_chunk(struct perf_map *map, const char *data, const char *end)
{
	while (data < end) {
		const char *newline = memchr(data, '\n', end - data);
		size_t length = (newline ?: end) - data;

		length = min(length, PERF_MAP_MAX_LINE - map->line_length);
		memcpy(map->line + map->line_length, data, length);
		map->line_length += length;
		if (!newline)
			return;
		if (!map->skip_line)
			parse_line(map, map->line, map->line_length);
		map->line_length = 0;
		map->skip_line = false;
		data = newline + 1;
	}
}

static void restart_at(struct perf_map *map, u64 offset)
{
	drop_entries(map);
	map->offset = offset;
	map->line_length = 0;
	map->skip_line = offset > 0;
}

/* Both ends of the first @size bytes, which tell a file that grew from one that was rewritten. */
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

/* Anyone can write to /tmp, and a link there could make us show the lines of a private file. */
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
	read_file(map);
	return map->changed;
}

const char *perf_map_name(const struct perf_map *map, u64 address)
{
	size_t end = map->entries.count;

	for (size_t run = map->runs.count; run--; end = map->runs.items[run]) {
		const struct entry *entries = map->entries.items + map->runs.items[run];
		size_t count = end - map->runs.items[run];
		size_t at = partition_point(count, i, entries[i].end <= address);

		if (at < count && entries[at].start <= address)
			return map->names.items + entries[at].name;
	}
	return NULL;
}
