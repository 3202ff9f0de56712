// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/runtime.h"
#include "symbolize/elf_symbols.h"

static bool detect(struct elf_file *file, struct runtime *runtime)
{
	struct symbol_query symbol = { .name = "pypy_main_startup" };

	elf_find_symbols(file, false, &symbol, 1);
	runtime->problem = "its frames cannot be read";
	runtime->jit_frames = JIT_FRAMES_PYPY;
	return symbol.address;
}

const struct runtime_type pypy_runtime = {
	.name = "pypy",
	.kind = RUNTIME_PYPY,
	.detect = detect,
};
