/* SPDX-License-Identifier: BSD-2-Clause */
/* The GNU build ID: the identifier that a linker gives a binary, and that its debug file shares. */
#pragma once

#include "symbolize/elf/file.h"

#define MAX_BUILD_ID_SIZE 64

struct build_id {
	char hex[2 * MAX_BUILD_ID_SIZE + 1];
};

/* Both functions leave @id unchanged if they fail. */
bool build_id_from_bytes(struct build_id *id, const u8 *bytes, size_t size);
bool elf_read_build_id(struct elf_file *file, struct build_id *id);
