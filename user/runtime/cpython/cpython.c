// SPDX-License-Identifier: BSD-2-Clause
#include <stdio.h>

#include "base/text.h"
#include "runtime/cpython/gc.h"
#include "runtime/cpython/greenlet.h"
#include "runtime/cpython/layout.h"
#include "runtime/cpython/lines.h"
#include "runtime/cpython/plumbing.h"
#include "runtime/cpython/splice.h"
#include "runtime/python/source.h"
#include "runtime/runtime.h"
#include "symbolize/elf/symbols.h"

#define FINAL_RELEASE 0xf0

enum {
	RUNTIME,
	EVAL_FUNCTION,
	CODE_TYPE,
	PY_VERSION,
	NEW_IN_3_9,
	NEW_IN_3_10,
	NEW_IN_3_11,
	NR_SYMBOLS
};

/* Py_Version came with 3.11. Earlier releases are told apart by the symbols that they export. */
static u32 find_version(struct elf_file *file, const struct symbol_query *symbols)
{
	struct cursor version;

	if (symbols[PY_VERSION].address) {
		version = elf_read_address(file, symbols[PY_VERSION].address, sizeof(u32));
		return cursor_u32(&version);
	}
	if (symbols[NEW_IN_3_11].address || !symbols[NEW_IN_3_9].address)
		return 0;
	return PYTHON(symbols[NEW_IN_3_10].address ? 10 : 9) | FINAL_RELEASE;
}

static void name_version(struct runtime *runtime, u32 version, bool is_free_threaded)
{
	char *text = runtime->version;
	size_t size = sizeof(runtime->version);

	if (!version)
		snprintf(text, size, "unknown");
	else if (version < PYTHON(11))
		snprintf(text, size, "%u.%u", version >> 24, version >> 16 & 0xff);
	else
		snprintf(text, size, "%u.%u.%u%s", version >> 24, version >> 16 & 0xff,
			 version >> 8 & 0xff, is_free_threaded ? " free-threaded" : "");
}

/*
 * A program that refers to libpython's data may get its own copy by a copy relocation, and that
 * copy is then the one in use. This returns the address of a word that the dynamic linker points at
 * the live copy of @address, or 0. It takes the lowest such word, because the words that never
 * change after relocation come before .data.
 */
static u64 find_pointer(Elf_Data *relocations, Elf_Data *symbols, u64 address)
{
	GElf_Rela relocation;
	GElf_Sym symbol;
	u64 first = 0;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		if (!relocation.r_addend && (!first || relocation.r_offset < first) &&
		    gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol) &&
		    symbol.st_value == address && relocation.r_offset != address)
			first = relocation.r_offset;
	return first;
}

static void find_pointers(struct elf_file *file, struct cpython_layout *layout)
{
	struct elf_section rela, dynsym;
	Elf_Data *relocations, *symbols;

	if (!elf_section_by_name(file, ".rela.dyn", &rela) ||
	    !elf_section_by_name(file, ".dynsym", &dynsym))
		return;
	relocations = elf_read(file, rela.header.sh_offset, rela.header.sh_size, ELF_T_RELA);
	symbols = elf_read(file, dynsym.header.sh_offset, dynsym.header.sh_size, ELF_T_SYM);
	layout->runtime_pointer = find_pointer(relocations, symbols, layout->runtime);
	layout->code_type_pointer = find_pointer(relocations, symbols, layout->code_type);
}

static bool detect(struct elf_file *file, struct runtime *runtime)
{
	struct symbol_query symbols[NR_SYMBOLS] = {
		[RUNTIME] = { .name = "_PyRuntime" },
		[EVAL_FUNCTION] = { .name = "_PyEval_EvalFrameDefault" },
		[CODE_TYPE] = { .name = "PyCode_Type" },
		[PY_VERSION] = { .name = "Py_Version" },
		[NEW_IN_3_9] = { .name = "PyCMethod_New" },
		[NEW_IN_3_10] = { .name = "PyIter_Send" },
		[NEW_IN_3_11] = { .name = "PyType_GetQualName" },
	};
	struct cpython_layout *layout = &runtime->layout.cpython;
	struct elf_section section;
	struct cursor offsets;
	u32 version;

	elf_find_symbols(file, elf_section_by_name(file, ".PyRuntime", &section), symbols,
			 NR_SYMBOLS);
	/* A program that links to libpython may have copies of the data, but never of the code. */
	if (!symbols[EVAL_FUNCTION].address || !symbols[CODE_TYPE].address)
		return false;

	version = symbols[RUNTIME].address ? find_version(file, symbols) : 0;
	offsets = elf_read_address(file, symbols[RUNTIME].address, MAX_DEBUG_OFFSETS_SIZE);
	name_version(runtime, version, cpython_is_free_threaded(offsets));
	runtime->release = version & ~0xffffU;
	runtime->eval_function = symbols[EVAL_FUNCTION].address;
	runtime->problem = cpython_fill_layout(layout, version, offsets);
	layout->runtime = symbols[RUNTIME].address;
	layout->runtime_size = symbols[RUNTIME].size;
	layout->code_type = symbols[CODE_TYPE].address;
	layout->eval_function = runtime->eval_function;
	find_pointers(file, layout);
	return true;
}

static void finish_code(const struct runtime *runtime, struct code *code, int root_fd)
{
	/* From 3.13, __init__() may run above an _Py_InitCleanup frame, which checks its result. */
	code->hidden = !strcmp(code->name, "__init__") && !strcmp(code->file, "__init__");
	code->short_file = python_short_file(root_fd, code->file);
	if (runtime->release < PYTHON(11))
		python_qualify_code(code, root_fd);
}

static u32 line_at(const struct runtime *runtime, const struct code *code, u32 position)
{
	return cpython_line_at(runtime->release, cursor_over(code->lines, code->lines_size),
			       code->first_line, position);
}

/* "Thread-1", and from 3.10 "Thread-1 (target)". */
static bool is_default_thread_name(const char *name)
{
	const char *number = has_prefix(name, "Thread-") ? name + strlen("Thread-") : "";
	const char *rest = number + strspn(number, "0123456789");

	return rest != number && (!*rest || has_prefix(rest, " ("));
}

const struct runtime_type cpython_runtime = {
	.name = "cpython",
	.title = "CPython",
	.kind = RUNTIME_cpython,
	.file_prefix = "python",
	.detect = detect,
	.splice = cpython_splice,
	.cut_walk = cpython_cut_walk,
	.find_collector = cpython_find_collector,
	.finish_code = finish_code,
	.line_at = line_at,
	.is_plumbing = cpython_is_plumbing,
	.is_eval_part = cpython_is_eval_part,
	.is_default_thread_name = is_default_thread_name,
};
