// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/vdso_unwind.h"

#include "frame.h"
#include "symbolize/elf_symbols.h"
#include "symbolize/unwind_builder.h"

static bool is_frameless(struct elf_file *file, struct range function)
{
	for (u64 address = function.start; address < function.end; address += ARCH_INSN_ALIGNMENT) {
		struct cursor bytes = elf_read_address(file, address, sizeof(u64));
		u64 code = cursor_unsigned(&bytes, sizeof(u64));

		if (bytes.error || arch_may_use_stack(code) || arch_hint(code) == HINT_SIGRETURN)
			return false;
	}
	return true;
}

static int compare_starts(const void *a, const void *b)
{
	return compare(((const struct symbol *)a)->start, ((const struct symbol *)b)->start);
}

bool vdso_unwind_table(struct elf_file *file, struct unwind_table *table)
{
	struct symbol_table symbols = {};
	struct unwind_builder builder;
	u64 end = 0;

	elf_read_symbols(file, NULL, &symbols);
	vec_sort(&symbols.pending, compare_starts);
	unwind_builder_init(&builder);
	vec_for_each(symbol, &symbols.pending) {
		struct range function = { symbols.code.start + symbol->start,
					  symbols.code.start + symbol->end };

		if (function.start < end || function.start >= function.end ||
		    !is_frameless(file, function))
			continue;
		unwind_builder_begin(&builder, function);
		unwind_builder_add(&builder, function, &ARCH_RULE_NO_FRAME);
		end = function.end;
	}
	symbol_table_deinit(&symbols);
	return unwind_builder_finish(&builder, table);
}
