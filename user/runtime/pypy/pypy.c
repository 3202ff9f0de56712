// SPDX-License-Identifier: BSD-2-Clause
#include <fnmatch.h>
#include <stdio.h>

#include "runtime/pypy/eval.h"
#include "runtime/pypy/fetch.h"
#include "runtime/pypy/fields.h"
#include "runtime/pypy/greenlet.h"
#include "runtime/pypy/layout.h"
#include "runtime/pypy/splice.h"
#include "runtime/python/source.h"
#include "runtime/runtime.h"
#include "symbolize/elf/symbols.h"

/*
 * The usual offset of the thread ID in pypy_threadlocal_s. Only a build that keeps that struct in
 * TLS reveals its real size.
 */
#define LOCALS_UP_TO_ID 56

#define VERSION_SEARCH_SIZE (2 * MiB)

#define START_UP_FILE "<builtin>/app_main.py"

#define HAS_QUALIFIED_NAMES 1 /* in runtime->release */

/* sys.version is "3.9.16 (...)\n[PyPy 7.3.11 with ...". @text ends with a NUL beyond @size. */
static bool parse_version(const char *text, size_t size, struct runtime *runtime)
{
	static const char mark[] = "\n[PyPy ";
	const char *found = memmem(text, size, mark, strlen(mark)), *start;
	char python[12], pypy[12];

	start = found ? memrchr(text, '\0', found - text) : NULL;
	if (!start || sscanf(start + 1, "%11[0-9.]", python) != 1 ||
	    sscanf(found + strlen(mark), "%11[0-9.]", pypy) != 1)
		return false;
	snprintf(runtime->version, sizeof(runtime->version), "%s (%s)", python, pypy);
	return true;
}

/*
 * sys.version is early in the data. The chunks that are searched overlap by more than its length.
 */
static void name_version(struct elf_file *file, const GElf_Phdr *data, struct runtime *runtime)
{
	char text[32 * KiB + 1] = "";
	size_t size = sizeof(text) - 1;

	for (u64 at = 0; at + size <= min((u64)data->p_filesz, VERSION_SEARCH_SIZE);
	     at += size - KiB)
		if (elf_copy(file, text, data->p_offset + at, size) &&
		    parse_version(text, size, runtime))
			return;
	snprintf(runtime->version, sizeof(runtime->version), "unknown");
}

/* @release is of PyPy itself, such as "7.3.12". */
static bool is_at_least(const char *version, const char *release)
{
	const char *own = strchr(version, '(');

	return own && strverscmp(own + 1, release) >= 0;
}

/*
 * The translator sorts the thread locals by name, which puts the thread ID near the end and the top
 * of the vmprof stack last. From PyPy 8.0, a free list of entries comes between them.
 */
static void place_locals(const struct elf_file *file, const char *version,
			 struct pypy_layout *layout)
{
	const GElf_Phdr *tls = elf_segment_by_type(file, PT_TLS);
	u64 from_id = (is_at_least(version, "8") ? 4 : 3) * sizeof(u64);
	u64 size = LOCALS_UP_TO_ID + from_id;

	if (tls && tls->p_memsz - size <= 64)
		size = tls->p_memsz;
	layout->locals_id = size - from_id;
	layout->locals_entry = size - sizeof(u64);
}

static const GElf_Phdr *find_data(const struct elf_file *file)
{
	const GElf_Phdr *last = NULL;

	vec_for_each(segment, &file->segments)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
			last = segment;
	return last;
}

static const char *fill_layout(struct elf_file *file, const GElf_Phdr *data,
			       struct runtime *runtime)
{
	struct pypy_layout *layout = &runtime->layout.pypy;
	struct pypy_data contents = { file->fd,
				      data->p_offset,
				      { data->p_vaddr, data->p_vaddr + data->p_filesz } };
	u16 machine = file->header.e_machine;
	bool is_qualified = false;
	const char *problem;

	if (machine != EM_X86_64 && machine != EM_AARCH64)
		return "PyPy keeps no list of its frames on this architecture";
	layout->bss_end = (data->p_vaddr + data->p_memsz) & ~7ULL;
	layout->bss_size = data->p_memsz - data->p_filesz;
	/* Until 7.3.12, a guard had the two indexes that the JIT's other descriptors have. */
	layout->guard_padding = is_at_least(runtime->version, "7.3.12") ? 0 : 2 * sizeof(u64);
	place_locals(file, runtime->version, layout);
	problem = pypy_find_layout(contents, layout, &is_qualified);
	if (!problem)
		pypy_find_fields(contents, layout);
	runtime->release = is_qualified ? HAS_QUALIFIED_NAMES : 0;
	return problem;
}

static bool detect(struct elf_file *file, struct runtime *runtime)
{
	struct symbol_query symbol = { .name = "pypy_main_startup" };
	const GElf_Phdr *data = find_data(file);

	elf_find_symbols(file, false, &symbol, 1);
	if (!symbol.address || !data)
		return false;
	name_version(file, data, runtime);
	runtime->eval_function = symbol.address;
	runtime->problem = fill_layout(file, data, runtime);
	return true;
}

/* The standard library's folder looks like a package, as it has an __init__.py. */
static const char *shorten(int root_fd, const char *path)
{
	const char *end = python_short_file(root_fd, path);

	return fnmatch("pypy3.[0-9]*/*", end, 0) ? end : strchr(end, '/') + 1;
}

static void finish_code(const struct runtime *runtime, struct code *code, int root_fd)
{
	/* PyPy hides its start-up code too, but that code has no caller to take over its time. */
	code->is_plumbing = code->flags & PYPY_CODE_HIDDEN && strcmp(code->file, START_UP_FILE);
	code->short_file = shorten(root_fd, code->file);
	if (runtime->release != HAS_QUALIFIED_NAMES)
		python_qualify_code(code, root_fd);
}

/* These functions have names only if there is a debug file. */
static bool is_plumbing(const char *name)
{
	static const char *const patterns[] = {
		/* The interpreter */
		"pypy_g_PyFrame_*",
		"pypy_g_[A-Z][A-Z][A-Z]*",
		"pypy_g_*dispatch*",
		"pypy_g_handle_bytecode*",
		"pypy_g_execute_frame*",
		"pypy_g_*portal*",
		"pypy_g_*__AccessDirect_*",
		"pypy_g_import_with_frames_removed",

		/* Calls */
		"pypy_g_*funcrun*",
		"pypy_g_*fastcall*",
		"pypy_g_*funccall*",
		"pypy_g_*_call_args*",
		"pypy_g_*call_obj_args*",
		"pypy_g_*descr_*call*",
		"pypy_g_*flat_pycall*",
		"pypy_g_BuiltinActivation_*",
		"pypy_g_call_*",
		"pypy_g__call_*",
		"pypy_g__invoke_*",
		"pypy_g_binop_*",
		"pypy_g_comparison_*",
		"pypy_g_get_and_call_*",

		/* Generators and coroutines */
		"pypy_g_GeneratorOrCoroutine_*",
		"pypy_g_GeneratorIterator_*",
		"pypy_g_next*",

		/* Into generated code and out of it */
		"pypy_g_*maybe_compile_and_run*",
		"pypy_g_execute_assembler*",
		"pypy_g_execute_token*",
		"pypy_g_assembler_call_helper*",
		"pypy_g_handle_jitexception*",
		"pypy_g_*_handle_fail*",
		"pypy_g_*[Bb]lackhole*",
		"pypy_g__run_forever",
		"pypy_g_handler_*",
		"pypy_g_bhimpl_*",
	};

	return symbol_matches(name, patterns, ARRAY_SIZE(patterns));
}

const struct runtime_type pypy_runtime = {
	.name = "pypy",
	.title = "PyPy",
	.kind = RUNTIME_pypy,
	.file_prefix = "pypy",
	.native_frames_per_call = 8, /* an interpreted call takes about seven */
	.has_empty_groups = true,
	.hides_generated_code = true,
	.detect = detect,
	.splice = pypy_splice,
	.find_eval = pypy_find_eval,
	.cut_walk = pypy_cut_walk,
	.fetch_code = pypy_fetch_code,
	.finish_code = finish_code,
	.is_plumbing = is_plumbing,
};
