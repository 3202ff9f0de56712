/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Loads the programs of a BPF object one at a time, each pruned for its own constants, and creates
 * the maps that they turn out to use. libbpf opens the object, but does not load it: it can load an
 * object only once and only whole, and it first parses all the kernel's BTF, which takes longer
 * than everything here. Instead, the kernel relocates the offsets of its fields itself.
 *
 * Failures return -1 and set errno. Programs may be loaded on several threads at once.
 */
#pragma once

#include <pthread.h>

#include "source/bpf/loader/bytecode.h"

struct loader {
	struct bpf_object *object;
	struct bytecode code;
	pthread_mutex_t lock; /* for @maps */
	VEC(struct loader_map {
		struct bpf_map *definition;
		int fd;	      /* -1 until the map is needed */
		int inner_fd; /* of a map of maps: the template, which stays the caller's */
	})
	maps;
};

/* @object has been opened from @image, and must outlive the loader. Call deinit even on failure. */
int loader_init(struct loader *loader, struct bpf_object *object, const void *image, size_t size);
void loader_deinit(struct loader *loader);

void loader_set_template(struct loader *loader, const struct bpf_map *map, int inner_fd);

/* Returns the descriptor of @map, which stays the loader's. */
int loader_map_fd(struct loader *loader, const struct bpf_map *map);

/* Puts the object's .bss in the place of the memory that libbpf has set aside for it. */
int loader_share_bss(struct loader *loader);

/* What the maps that exist take up in the kernel. */
u64 loader_map_memory(struct loader *loader);

/*
 * Returns the descriptor of a new instance of @program, for which .rodata holds @constants.
 * @attach_id is the kernel's BTF ID of the hook for a tracing program, and otherwise 0.
 */
int loader_load(struct loader *loader, const struct bpf_program *program, const void *constants,
		u32 attach_id);
