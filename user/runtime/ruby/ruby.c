// SPDX-License-Identifier: BSD-2-Clause
#include <stdio.h>

#include "base/text.h"
#include "bpf/runtime/ruby/arch.h"
#include "runtime/registry.h"
#include "runtime/ruby/c_methods.h"
#include "runtime/ruby/eval.h"
#include "runtime/ruby/layout.h"
#include "runtime/ruby/names.h"
#include "runtime/ruby/splice.h"
#include "runtime/runtime.h"
#include "symbolize/elf/symbols.h"

#define MAX_ZJIT_CANDIDATES 16

enum {
	VERSION_TEXT,
	API_VERSION,
	DURING_GC,
	GC_COUNT,
	ISEQ_EVAL,
	VM_EXEC,
	NR_SYMBOLS
};

/* Sets runtime->version. Returns the release, or 0 if ruby_version and ruby_api_version differ. */
static u32 find_release(struct elf_file *file, const struct symbol_query *symbols,
			struct runtime *runtime)
{
	struct cursor text = elf_read_address(file, symbols[VERSION_TEXT].address, 16);
	struct cursor api = elf_read_address(file, symbols[API_VERSION].address, 2 * sizeof(u32));
	u32 major = cursor_u32(&api), minor = cursor_u32(&api);
	char start[32];

	snprintf(runtime->version, sizeof(runtime->version), "%s", cursor_string(&text));
	snprintf(start, sizeof(start), "%u.%u.", major, minor);
	return strncmp(runtime->version, start, strlen(start)) ? 0 : RUBY(major, minor);
}

static bool detect(struct elf_file *file, struct runtime *runtime)
{
	struct symbol_query symbols[NR_SYMBOLS] = {
		[VERSION_TEXT] = { .name = "ruby_version" },
		[API_VERSION] = { .name = "ruby_api_version" },
		[DURING_GC] = { .name = "rb_during_gc" },
		[GC_COUNT] = { .name = "rb_gc_count" },
		[ISEQ_EVAL] = { .name = "rb_iseq_eval" },
		[VM_EXEC] = { .name = "rb_vm_exec" },
	};

	elf_find_symbols(file, false, symbols, NR_SYMBOLS);
	if (!symbols[VERSION_TEXT].address || !symbols[ISEQ_EVAL].address)
		return false;
	runtime->release = find_release(file, symbols, runtime);
	runtime->eval_function = symbols[VM_EXEC].address ?: symbols[ISEQ_EVAL].address;
	runtime->problem = ruby_fill_layout(&runtime->layout.ruby, file, runtime->release,
					    symbols[DURING_GC].address, &symbols[GC_COUNT]);
	return true;
}

/*
 * ZJIT's code region starts with its entry trampoline. If the process cannot be read, for example
 * because it has exited, YJIT is assumed.
 */
static u32 jit_variant(const struct process *process, u64 time)
{
	u64 code, end = 0, nr_tried = 0;

	vec_for_each(mapping, &process->mappings) {
		if (!ARCH_ZJIT_FIRST_CODE || mapping->file)
			continue;
		if (mapping->start != end && nr_tried++ < MAX_ZJIT_CANDIDATES &&
		    memory_read(memory_of(process->pid, time), &code, sizeof(code),
				mapping->start) &&
		    code == ARCH_ZJIT_FIRST_CODE)
			return RUBY_ZJIT;
		end = mapping->end;
	}
	return RUBY_YJIT;
}

/*
 * Reads a string that BPF could not. Ruby's file is tried first, since it outlives the process. The
 * names of a C extension are not in that file, and come from the process's memory.
 */
static bool fetch_text(struct memory memory, struct binary *binary, u64 bias,
		       struct ruby_text wanted, char **text)
{
	size_t size = min(wanted.size, (u64)MAX_CODE_TEXT);
	char bytes[MAX_CODE_TEXT];

	if (!size)
		return true;
	if (!binary_read_address(binary, wanted.address - bias, bytes, size) &&
	    !memory_read(memory, bytes, size, wanted.address))
		return false;
	free(*text);
	*text = xstrndup(bytes, size);
	return true;
}

static bool fetch_code(struct code *code, struct memory memory, const struct runtime_sample *sample)
{
	struct binary *binary = sample->mapped->file->binary;
	struct ruby_unread unread;

	if (code->lines_size != sizeof(unread))
		return true;
	memcpy(&unread, code->lines, sizeof(unread));
	return fetch_text(memory, binary, unread.bias, unread.name, &code->name) &&
	       fetch_text(memory, binary, unread.bias, unread.file, &code->file) &&
	       fetch_text(memory, binary, unread.bias, unread.scope, &code->scope);
}

/*
 * Returns whether backtraces show this built-in Ruby method like a C method, without a file. From
 * 4.0 they show all <internal:...> methods so, and in 3.4 only YJIT's replacements for C methods.
 */
static bool passes_for_c(const struct runtime *runtime, const struct code *code)
{
	static const char *const stand_ins[] = { "Array#each", "Array#map", "Array#select",
						 "Integer#downto" };

	return has_prefix(code->file, "<internal:") &&
	       (runtime->layout.ruby.hides_internal ||
		symbol_matches(code->name, stand_ins, ARRAY_SIZE(stand_ins)));
}

/*
 * Ruby compiles some syntax, such as "->" and "alias", into calls of the C methods of a hidden
 * object, FrozenCore. The program's source has no such calls, and TracePoint leaves them out. The
 * object has a name only from 4.0.
 */
static bool is_vm_core_method(const struct code *code)
{
	if (*code->file)
		return false;
	if (*code->scope)
		return !strcmp(code->scope, "RubyVM::FrozenCore");
	return has_prefix(code->name, "core#") || !strcmp(code->name, "lambda") ||
	       !strcmp(code->name, "proc");
}

static void finish_code(const struct runtime *runtime, struct code *code, int root_fd)
{
	char *label __free = code->name;

	code->hidden = is_vm_core_method(code);
	code->name = ruby_qualify(label, code->scope, code->flags & RUBY_CODE_SINGLETON);
	if (passes_for_c(runtime, code))
		*code->file = '\0';
	code->short_file = ruby_short_file(root_fd, code->file);
}

const struct runtime_type ruby_runtime = {
	.name = "ruby",
	.title = "CRuby",
	.kind = RUNTIME_ruby,
	.file_prefix = "ruby",
	.detect = detect,
	.splice = ruby_splice,
	.jit_variant = jit_variant,
	.find_eval = ruby_find_eval,
	.fetch_code = fetch_code,
	.finish_code = finish_code,
	.place_callees = ruby_place_c_methods,
	.is_plumbing = ruby_is_plumbing,
};
