// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/runtime.h"

static bool detect(struct elf_file *file, struct runtime *runtime)
{
	return false;
}

const struct runtime_type registered_runtime = { .name = "registered",
						 .kind = RUNTIME_REGISTERED,
						 .detect = detect };
