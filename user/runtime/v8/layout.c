// SPDX-License-Identifier: BSD-2-Clause
/*
 * V8 exports some of its offsets for debuggers, as variables named v8dbg_*. Each release lacks
 * others, and renames the rest. So the offsets are listed here by release, and only the numbers
 * that a build's options can change are taken from the file.
 *
 * In V8's source, the objects are in its .tq files, code.h and deoptimization-data.h; the isolate
 * in isolate-data.h and thread-local-top.h; and the opcodes in translation-opcode.h.
 */
#include "runtime/v8/layout.h"

#include <dwarf.h>

#include "bpf/runtime/v8/arch.h"
#include "runtime/find_tls.h"
#include "symbolize/elf/symbols.h"

#define MIN_BUILTINS_SIZE (512 * KiB)
#define MAX_RODATA_SIZE (128 * MiB)

#define UNTIL_12                                                                              \
	.shared_builtin = 8, .shared_name = 16, .shared_script = 32, .shared_literal_id = 52, \
	.scope_flags = 12, .scope_locals = 32, .module_scope = 3, .deopt_literals = 32
#define UNTIL_11                                                                    \
	UNTIL_12, .function_shared = 24, .bytecode_positions = 32, .code_data = 16, \
		  .code_positions = 24, .code_flags = 48
#define FROM_12                                                            \
	.function_shared = 32, .script_url = 112, .has_module_word = true, \
	.bytecode_positions = 24, .code_data = 8, .code_positions = 16

static const struct release {
	u32 major, minor;
	/* From an isolate's current context, whose own offset depends on the build. */
	s32 exit_fp, entry_sp;
	struct v8_layout layout;
	const char *translation; /* a digit for each opcode: how many operands it has */
} releases[] = {
	{ .major = 10,
	  .minor = 2,
	  .exit_fp = 104,
	  .entry_sp = 136,
	  .layout = { UNTIL_11, .script_url = 104, .isolate_has_key = true, .isolate_fast_fp = 256,
		      .isolate_fast_pc = 264 } },
	{ .major = 11,
	  .minor = 3,
	  .exit_fp = 104,
	  .entry_sp = 136,
	  .layout = { UNTIL_11, .script_url = 112, .code_size = 56, .isolate_fast_fp = 232,
		      .isolate_fast_pc = 240 } },
	{ .major = 12,
	  .minor = 4,
	  .exit_fp = -16,
	  .entry_sp = 136,
	  .layout = { UNTIL_12, FROM_12, .isolate_fast_fp = 240, .isolate_fast_pc = 248 },
	  .translation = "5333213432103311111111111111111101111121" },
	{ .major = 13,
	  .minor = 6,
	  .exit_fp = -16,
	  .entry_sp = 136,
	  .layout = { FROM_12, .shared_builtin = 16, .shared_name = 24, .shared_script = 40,
		      .shared_literal_id = 60, .scope_flags = 8, .scope_locals = 48,
		      .scope_position = 32, .module_scope = 5, .deopt_literals = 40,
		      .safepoints_count = 4, .wraps_shared = true, .isolate_fast_fp = 296,
		      .isolate_fast_pc = 288, .saves_fast_call = true },
	  .translation = "643321343331003311101111111111111111101111121" },
};

enum wanted_symbol {
	SMI_SHIFT,
	SHARED_TYPE,
	SCOPE_TYPE,
	SCRIPT_TYPE,
	DEBUG_INFO_TYPE,
	BYTECODE_TYPE,
	CODE_TYPE,
	INTERPRETED_FRAME,
	BASELINE_KIND,
	BYTECODE_DATA,
	IN_CONTEXT,
	/* The rest may be absent. */
	WASM_FRAME,
	CODE_HEADER,
	CODE_FLAGS,
	CODE_SIZE,
	/* From Node 24 on, these may not be exported. */
	BUILTINS_GETTER,
	BYTECODE_SIZES,
	NR_SYMBOLS,
};

static const struct symbol_query queries[NR_SYMBOLS] = {
	[SMI_SHIFT] = { .name = "v8dbg_SmiShiftSize" },
	[SHARED_TYPE] = { .name = "v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE" },
	[SCOPE_TYPE] = { .name = "v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE" },
	[SCRIPT_TYPE] = { .name = "v8dbg_type_Script__SCRIPT_TYPE" },
	[DEBUG_INFO_TYPE] = { .name = "v8dbg_type_DebugInfo__DEBUG_INFO_TYPE" },
	[BYTECODE_TYPE] = { .name = "v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE" },
	[CODE_TYPE] = { .name = "v8dbg_type_Code__CODE_TYPE" },
	[INTERPRETED_FRAME] = { .name = "v8dbg_frametype_InterpretedFrame" },
	[BASELINE_KIND] = { .name = "v8dbg_CodeKindBaseline" },
	[BYTECODE_DATA] = { .name = "v8dbg_class_BytecodeArray__data__uintptr_t" },
	[IN_CONTEXT] = { .name = "_ZN2v87Isolate9InContextEv" },
	[WASM_FRAME] = { .name = "v8dbg_frametype_WasmFrame" },
	[CODE_HEADER] = { .name = "v8dbg_class_Code__instruction_start__uintptr_t" },
	[CODE_FLAGS] = { .name = "v8dbg_class_Code__flags__uint32_t" },
	[CODE_SIZE] = { .name = "v8dbg_class_Code__instruction_size__int" },
	[BUILTINS_GETTER] = { .name = "_ZNK2v88internal7Isolate18embedded_blob_codeEv" },
	[BYTECODE_SIZES] = { .name = "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE" },
};

int v8_read_int(struct elf_file *file, u64 address)
{
	int value = 0; /* if it is in .bss */

	elf_copy_address(file, &value, address, sizeof(value));
	return address ? value : -1;
}

static u32 field_of_getter(struct elf_file *file, u64 address)
{
	u32 code[V8_GETTER_WORDS] = {};

	return address && elf_copy_address(file, code, address, sizeof(code)) ?
		       arch_v8_field_of(code) :
		       0;
}

/*
 * The builtins have no symbols in a stripped file. But they have no unwind entries either, and no
 * other gap in the sorted table of those comes near their size.
 */
static struct range find_builtins(struct elf_file *file)
{
	static const u8 usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				    DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const GElf_Phdr *segment = elf_segment_by_type(file, PT_GNU_EH_FRAME);
	u64 function = 0, entry = 0;
	struct range gap = {};
	struct cursor table;
	const u8 *header;

	if (!segment)
		return gap;
	table = elf_read_address(file, segment->p_vaddr, segment->p_filesz);
	header = cursor_bytes(&table, sizeof(usual) + 2 * sizeof(u32));
	if (!header || memcmp(header, usual, sizeof(usual)))
		return gap;
	while (cursor_left(&table) >= 2 * sizeof(u32)) {
		u64 next = segment->p_vaddr + cursor_signed(&table, sizeof(u32));
		u32 size;

		/* An entry has its length, its CIE, its function, and then that function's size. */
		if (function && next - function > max(gap.end - gap.start, MIN_BUILTINS_SIZE) &&
		    elf_copy_address(file, &size, entry + 3 * sizeof(u32), sizeof(size)) &&
		    function + size + (gap.end - gap.start) < next)
			gap = (struct range){ function + size, next };
		function = next;
		entry = segment->p_vaddr + cursor_signed(&table, sizeof(u32));
	}
	return gap;
}

/*
 * The tables of the bytecodes' sizes, for a file without their symbol. There is one for each width
 * of operands, and each starts with the debugger's bytecodes, which are the same in every release.
 */
static void find_bytecode_sizes(struct elf_file *file, struct symbol_query *tables)
{
	static const u8 narrow[] = { 1, 1, 1, 1, 1, 2, 3, 4, 5, 5, 6 };
	static const u8 wide[] = { 1, 1, 1, 1, 1, 3, 5, 7, 9, 7, 9 };
	const size_t overlap = V8_MAX_BYTECODES + sizeof(wide);
	struct elf_section rodata;
	u8 chunk[32 * KiB];

	if (!elf_section_by_name(file, ".rodata", &rodata))
		return;
	for (u64 at = 0; at < min((u64)rodata.header.sh_size, MAX_RODATA_SIZE);
	     at += sizeof(chunk) - overlap) {
		u64 size = elf_copy_address(file, chunk, rodata.header.sh_addr + at, sizeof(chunk));
		const u8 *first = memmem(chunk, size, narrow, sizeof(narrow));
		const u8 *second =
			first ? memmem(first, chunk + size - first, wide, sizeof(wide)) : NULL;

		if (second) {
			tables->address = rodata.header.sh_addr + at + (first - chunk);
			tables->size = (u64)(second - first) * V8_OPERAND_WIDTHS;
			return;
		}
	}
}

static void take_constants(struct v8_layout *layout, const int *values)
{
	layout->shared_type = values[SHARED_TYPE];
	layout->scope_type = values[SCOPE_TYPE];
	layout->script_type = values[SCRIPT_TYPE];
	layout->debug_info_type = values[DEBUG_INFO_TYPE];
	layout->bytecode_type = values[BYTECODE_TYPE];
	layout->code_type = values[CODE_TYPE];
	layout->interpreted_frame = values[INTERPRETED_FRAME];
	layout->wasm_frame = values[values[WASM_FRAME] < 0 ? INTERPRETED_FRAME : WASM_FRAME];
	layout->baseline_kind = values[BASELINE_KIND];
	layout->bytecode_data = values[BYTECODE_DATA];
	layout->code_header = max(values[CODE_HEADER], 0);
	if (values[CODE_FLAGS] > 0)
		layout->code_flags = values[CODE_FLAGS];
	if (values[CODE_SIZE] > 0)
		layout->code_size = values[CODE_SIZE];
}

static const char *fill_release(struct runtime *runtime, struct elf_file *file,
				const struct release *release)
{
	struct v8_layout *layout = &runtime->layout.v8;
	struct symbol_query symbols[NR_SYMBOLS];
	int values[NR_SYMBOLS];
	struct range builtins;
	u64 context, offset;

	memcpy(symbols, queries, sizeof(symbols));
	elf_find_symbols(file, false, symbols, NR_SYMBOLS);
	if (!symbols[BYTECODE_SIZES].address)
		elf_find_symbols(file, true, &symbols[BUILTINS_GETTER],
				 NR_SYMBOLS - BUILTINS_GETTER);
	for (size_t i = 0; i < NR_SYMBOLS; i++) {
		if (i < WASM_FRAME && !symbols[i].address)
			return "this V8 does not export its layout";
		values[i] = v8_read_int(file, symbols[i].address);
	}
	if (values[SMI_SHIFT] != 31)
		return "this V8 compresses its pointers";
	context = field_of_getter(file, symbols[IN_CONTEXT].address);
	builtins = find_builtins(file);
	if (!context || builtins.end - builtins.start < MIN_BUILTINS_SIZE ||
	    builtins.end > UINT32_MAX ||
	    elf_offset_of(file, builtins.start, &offset) < builtins.end - builtins.start)
		return "the builtins or the isolate of this V8 cannot be found";

	memcpy(layout, &release->layout, sizeof(*layout));
	if (!layout->isolate_has_key && !find_tls(&layout->tls, file))
		return "its thread-local variables cannot be found";
	take_constants(layout, values);
	for (const char *digit = release->translation; digit && *digit; digit++)
		layout->nr_operands[layout->nr_opcodes++] = *digit - '0';
	layout->builtins = builtins.start;
	layout->builtins_size = builtins.end - builtins.start;
	layout->isolate_builtins = field_of_getter(file, symbols[BUILTINS_GETTER].address);
	layout->isolate_exit_fp = context + release->exit_fp;
	layout->isolate_entry_sp = context + release->entry_sp;
	if (!symbols[BYTECODE_SIZES].address)
		find_bytecode_sizes(file, &symbols[BYTECODE_SIZES]);
	layout->bytecode_sizes = symbols[BYTECODE_SIZES].address;
	if (symbols[BYTECODE_SIZES].size / V8_OPERAND_WIDTHS < V8_MAX_BYTECODES)
		layout->nr_bytecodes = symbols[BYTECODE_SIZES].size / V8_OPERAND_WIDTHS;
	runtime->generated = (struct range){ offset, offset + layout->builtins_size };
	return NULL;
}

const char *v8_fill_layout(struct runtime *runtime, struct elf_file *file, u32 major, u32 minor)
{
	for (size_t i = 0; i < ARRAY_SIZE(releases); i++)
		if (releases[i].major == major && releases[i].minor == minor)
			return fill_release(runtime, file, &releases[i]);
	return "only the V8 of Node 18, 20, 22 and 24 can be read";
}
