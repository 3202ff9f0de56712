// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/ada_units.h"

#include <ctype.h>

#include "base/hash.h"
#include "base/text.h"
#include "symbolize/elf/symbols.h"

#define SUBPROGRAM_PREFIX "_ada_" /* of a unit that is a procedure or a function */
#define MAX_NAME_SIZE 1024

bool may_be_ada(const char *symbol)
{
	return has_prefix(symbol, SUBPROGRAM_PREFIX) ||
	       (islower((u8)symbol[0]) && strstr(symbol, "__"));
}

/* Hashes the name of the top-level unit that @symbol, of @length bytes, starts with. */
static u64 unit_key(const char *symbol, size_t length)
{
	const char *end = symbol + length;

	if (length > strlen(SUBPROGRAM_PREFIX) && has_prefix(symbol, SUBPROGRAM_PREFIX))
		symbol += strlen(SUBPROGRAM_PREFIX);
	end = memmem(symbol, end - symbol, "__", 2) ?: end;
	return hash_bytes(symbol, end - symbol);
}

static void add_unit(struct ada_units *units, const char *symbol, size_t length)
{
	u64map_insert(&units->by_hash, unit_key(symbol, length))->value = true;
}

/*
 * A unit's name appears in the symbol of its source file, and in the symbols of its elaboration
 * counter and its elaboration code.
 */
static void visit_symbol(const char *name, struct range range, void *units)
{
	size_t length = strnlen(name, MAX_NAME_SIZE);

	if (length == MAX_NAME_SIZE)
		return;
	if (has_suffix(name, ".adb") || has_suffix(name, ".ads")) {
		/* Shop.Cart is in shop-cart.adb, but Ada.Tags in a-tags.adb. */
		if (name[1] != '-')
			add_unit(units, name, strcspn(name, "-~."));
	} else if (has_suffix(name, "_E")) {
		add_unit(units, name, length - strlen("_E"));
	} else if (has_prefix(name, SUBPROGRAM_PREFIX) || strstr(name, "___elab")) {
		add_unit(units, name, length);
	}
}

/* @table's names are whole ELF string tables, so they also name source files and imports. */
static bool has_traces_of_gnat(const struct symbol_table *table)
{
	static const char *const traces[] = { "__gnat_", "___elab", ".adb" };

	for (size_t i = 0; table->names.count && i < ARRAY_SIZE(traces); i++)
		if (memmem(table->names.items, table->names.count, traces[i], strlen(traces[i])))
			return true;
	return false;
}

void ada_units_read(struct ada_units *units, struct elf_file *file, struct elf_file *debug,
		    const struct symbol_table *functions)
{
	static const char *const predefined[] = { "ada", "gnat", "interfaces", "system" };
	struct symbol_table all = {};

	if (!has_traces_of_gnat(functions))
		return;
	elf_read_all_symbols(file, debug, &all);
	symbol_table_for_each(&all, visit_symbol, units);
	symbol_table_deinit(&all);
	for (size_t i = 0; units->by_hash.count && i < ARRAY_SIZE(predefined); i++)
		add_unit(units, predefined[i], strlen(predefined[i]));
}

bool ada_units_own(const struct ada_units *units, const char *symbol)
{
	return u64map_get(&units->by_hash, unit_key(symbol, strcspn(symbol, ".")));
}

void ada_units_deinit(struct ada_units *units)
{
	u64map_deinit(&units->by_hash);
}
