// SPDX-License-Identifier: BSD-2-Clause
#include "tests/bench/footprint.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/io.h"
#include "base/u64map.h"

#define MAX_PROGRAM_MAPS 64 /* the kernel's MAX_USED_MAPS */

/* The number after @name in the text of a /proc file, or 0. */
static u64 field(const char *text, const char *name)
{
	const char *found = strstr(text, name);

	return found ? strtoull(found + strlen(name), NULL, 10) : 0;
}

static u64 map_bytes(struct u64map *seen, u32 id);

static u64 inner_map_bytes(struct u64map *seen, int fd, u32 key_size)
{
	void *key __free = xmalloc(key_size);
	u64 bytes = 0;
	u32 id;

	for (void *last = NULL; !bpf_map_get_next_key(fd, last, key); last = key)
		if (!bpf_map_lookup_elem(fd, key, &id))
			bytes += map_bytes(seen, id);
	return bytes;
}

/* The size of a map and of those inside it, leaving out any that were @seen before. */
static u64 map_bytes(struct u64map *seen, u32 id)
{
	int fd __close = u64map_get(seen, id) ? -1 : bpf_map_get_fd_by_id(id);
	char info[4096];
	u64 bytes;

	if (fd < 0)
		return 0;
	u64map_insert(seen, id)->value = true;
	if (read_text(info, sizeof(info), "/proc/self/fdinfo/%d", fd) < 0)
		err(1, "cannot read the size of BPF map %u", id);
	bytes = field(info, "memlock:");

	switch (field(info, "map_type:")) {
	case BPF_MAP_TYPE_RINGBUF:
		/* Older kernels give keys and values times entries, and a ring has neither. */
		return max(bytes, field(info, "max_entries:"));
	case BPF_MAP_TYPE_ARRAY_OF_MAPS:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
		return bytes + inner_map_bytes(seen, fd, field(info, "key_size:"));
	default:
		return bytes;
	}
}

/* Returns the size of the program's maps, which need no descriptor to stay alive. */
static u64 visit_program(struct footprint *footprint, struct u64map *seen, u32 id)
{
	u32 maps[MAX_PROGRAM_MAPS];
	struct bpf_prog_info info = { .nr_map_ids = ARRAY_SIZE(maps), .map_ids = (uintptr_t)maps };
	int fd __close = bpf_prog_get_fd_by_id(id);
	u32 size = sizeof(info);
	u64 bytes = 0;

	if (fd < 0 || bpf_obj_get_info_by_fd(fd, &info, &size))
		return 0;
	for (u32 i = 0; i < info.nr_map_ids && i < ARRAY_SIZE(maps); i++)
		bytes += map_bytes(seen, maps[i]);
	if (info.type == BPF_PROG_TYPE_PERF_EVENT && !u64map_get(&footprint->samplers, id))
		u64map_insert(&footprint->samplers, id)->value = take_fd(&fd);
	return bytes;
}

static void update_bpf(struct footprint *footprint, pid_t pid)
{
	char *path __free = xasprintf("/proc/%d/fdinfo", pid);
	DIR *folder = opendir(path);
	struct u64map seen = { 0 };
	struct dirent *entry;
	char info[4096];
	u64 bytes = 0;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		if (read_text(info, sizeof(info), "%s/%s", path, entry->d_name) < 0)
			continue;
		if (field(info, "\nmap_id:"))
			bytes += map_bytes(&seen, field(info, "\nmap_id:"));
		if (field(info, "\nprog_id:"))
			bytes += visit_program(footprint, &seen, field(info, "\nprog_id:"));
	}
	footprint->maps = max(footprint->maps, bytes);
	u64map_deinit(&seen);
	closedir(folder);
}

static void update_mappings(struct footprint *footprint, pid_t pid)
{
	char *path __free = xasprintf("/proc/%d/smaps", pid);
	u64 resident = 0, mapped = 0, buffers = 0, last_end = 0, start, end, kib;
	FILE *smaps = fopen(path, "re");
	bool is_counted_apart = false, has_repeat = false;
	char line[8192];

	if (!smaps)
		return;
	while (fgets(line, sizeof(line), smaps)) {
		if (sscanf(line, "%llx-%llx", &start, &end) == 2) {
			bool is_buffer = strstr(line, "anon_inode:[perf_event]");

			has_repeat |= start < last_end;
			last_end = end;
			is_counted_apart = is_buffer || strstr(line, "anon_inode:bpf-map");
			buffers += is_buffer ? end - start : 0;
		} else if (sscanf(line, "Rss: %llu", &kib) == 1) {
			*(is_counted_apart ? &mapped : &resident) += kib * KiB;
		}
	}
	fclose(smaps);
	/* The kernel lists a mapping again if it grows between two reads, as the heap does. */
	if (has_repeat)
		return;
	footprint->resident = max(footprint->resident, resident);
	footprint->mapped = max(footprint->mapped, mapped);
	footprint->buffers = max(footprint->buffers, buffers);
}

/* The high-water mark shows a peak between two updates. */
static u64 peak_resident(const struct footprint *footprint)
{
	u64 mark = footprint->high_water;

	return max(footprint->resident, mark - min(mark, footprint->mapped));
}

void footprint_update(struct footprint *footprint, pid_t pid)
{
	char status[8192];

	update_bpf(footprint, pid);
	update_mappings(footprint, pid);
	/*
	 * While a buffer is being mapped, the mark has its pages before smaps lists it. So a mark
	 * is corrected only by the next update, or the buffer would be counted twice.
	 */
	footprint->resident = peak_resident(footprint);
	if (read_text(status, sizeof(status), "/proc/%d/status", pid) > 0)
		footprint->high_water = field(status, "VmHWM:") * KiB;
}

u64 footprint_bytes(const struct footprint *footprint)
{
	return peak_resident(footprint) + footprint->maps + footprint->buffers;
}
