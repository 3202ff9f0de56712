/* SPDX-License-Identifier: BSD-2-Clause */
/* Which pages a process has, in memory or in swap. Asking does not give it any more. */
#pragma once

#include "base/types.h"

struct page_map {
	int fd;
	u64 first; /* the number of the page that the entries start at */
	u64 count;
	u64 entries[64];
};

void page_map_init(struct page_map *map, u32 tid);
void page_map_deinit(struct page_map *map);

/* True also if that cannot be told. */
bool page_map_has(struct page_map *map, u64 address);
