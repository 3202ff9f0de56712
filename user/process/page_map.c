// SPDX-License-Identifier: BSD-2-Clause
#include "process/page_map.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/io.h"

#define PAGE_IS_SWAPPED (1ULL << 62)
#define PAGE_IS_PRESENT (1ULL << 63)

void page_map_init(struct page_map *map, u32 tid)
{
	char *path __free = xasprintf("/proc/%u/pagemap", tid);

	map->fd = open(path, O_RDONLY | O_CLOEXEC);
	map->count = 0;
}

void page_map_deinit(struct page_map *map)
{
	close_fd(&map->fd);
}

bool page_map_has(struct page_map *map, u64 address)
{
	u64 page = address / getpagesize();

	if (page - map->first >= map->count) {
		ssize_t size = pread(map->fd, map->entries, sizeof(map->entries),
				     (off_t)(page * sizeof(u64)));

		map->first = page;
		map->count = size > 0 ? size / sizeof(u64) : 0;
	}
	return !map->count || map->entries[page - map->first] & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED);
}
