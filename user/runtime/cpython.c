// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/runtime.h"

static bool detect(struct elf_file *file, struct runtime *runtime)
{
	return false;
}

const struct runtime_type cpython_runtime = { .name = "cpython",
					      .kind = RUNTIME_CPYTHON,
					      .detect = detect };
