// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/symbols.h"

#include "frame.h"
#include "symbolize/elf/mini_debug.h"

#define MAX_GNU_HASH_SIZE (16 * MiB)

/* Where a symbol table and its strings are in the file. */
struct source {
	u64 symbols, symbols_size;
	u64 strings, strings_size;
	bool is_dynamic;
};

/* Appends the strings to the table's names, with every @VERSION cut off. */
static bool read_names(struct elf_file *file, const struct source *source,
		       struct symbol_table *table)
{
	u64 size = source->strings_size;
	char *names, *at;

	if (!elf_check_part(file, source->strings, size))
		return false;
	names = vec_extend(&table->names, size + 1);
	names[size] = '\0';
	if (!elf_copy(file, names, source->strings, size)) {
		table->names.count -= size + 1;
		return false;
	}
	for (at = names; (at = memchr(at, '@', names + size - at));)
		*at = '\0';
	return true;
}

static bool names_code(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (symbol->st_shndx == SHN_UNDEF || !name[0])
		return false;
	/*
	 * Assembly may give a function a size but no type. A symbol with neither is a label, like
	 * arm64's $x.
	 */
	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && symbol->st_size && name[0] != '$');
}

static enum symbol_scope scope_of(const struct elf_file *file, const GElf_Sym *symbol,
				  const struct source *source)
{
	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
		return SYMBOL_LOCAL;
	/*
	 * Prefer __vdso_clock_gettime to its weak alias clock_gettime, with which the C library's
	 * function would seem to call itself.
	 */
	if (file->fd < 0 && source->is_dynamic && GELF_ST_BIND(symbol->st_info) == STB_WEAK)
		return SYMBOL_GLOBAL;
	return source->is_dynamic ? SYMBOL_EXPORTED : SYMBOL_GLOBAL;
}

static u64 symbol_size(const struct elf_file *file)
{
	return gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
}

static bool read_source(struct elf_file *file, const struct source *source,
			struct symbol_table *table)
{
	size_t names = table->names.count;
	Elf_Data *symbols;
	GElf_Sym symbol;

	if (source->symbols_size > MAX_SYMBOLS * symbol_size(file)) {
		damage_note(file->damage, "it has more than %u symbols", MAX_SYMBOLS);
		return false;
	}
	symbols = elf_read(file, source->symbols, source->symbols_size, ELF_T_SYM);
	if (!symbols || !read_names(file, source, table))
		return false;
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		if (symbol.st_name >= source->strings_size)
			damage_note(file->damage, "the name of symbol %d is out of range", i);
		else if (table->with_data ?
				 symbol.st_shndx != SHN_UNDEF :
				 names_code(&symbol, table->names.items + names + symbol.st_name))
			symbol_table_add(table, symbol.st_value, symbol.st_size,
					 names + symbol.st_name, scope_of(file, &symbol, source));
	}
	return true;
}

/* Adds the symbols of the first section of @type. Returns false if none can be read. */
static bool read_section(struct elf_file *file, u32 type, struct symbol_table *table)
{
	struct elf_section section = {};
	GElf_Shdr strings;

	do {
		if (!elf_next_section(file, &section))
			return false;
	} while (section.header.sh_type != type);

	if (gelf_getshdr(elf_getscn(file->elf, section.header.sh_link), &strings) &&
	    strings.sh_type == SHT_STRTAB &&
	    !((section.header.sh_flags | strings.sh_flags) & SHF_COMPRESSED)) {
		struct source source = { section.header.sh_offset, section.header.sh_size,
					 strings.sh_offset, strings.sh_size, type == SHT_DYNSYM };

		return read_source(file, &source, table);
	}
	damage_note(file->damage, "a symbol table has no readable string table");
	return false;
}

/*
 * Counts the dynamic symbols from .gnu.hash. The last symbol ends the chain of the highest bucket,
 * and a chain ends with an odd word.
 */
static u64 count_by_gnu_hash(struct elf_file *file, u64 address)
{
	struct cursor hash = elf_read_address(file, address, MAX_GNU_HASH_SIZE);
	u64 buckets = cursor_u32(&hash), first = cursor_u32(&hash), filter = cursor_u32(&hash);
	u64 last = 0;

	cursor_u32(&hash); /* the Bloom filter's shift */
	cursor_bytes(&hash, filter * gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT));
	for (; buckets && !hash.error; buckets--)
		last = max(last, cursor_u32(&hash));
	if (last < first)
		return 0;
	cursor_bytes(&hash, (last - first) * sizeof(u32));
	while (!hash.error && !(cursor_u32(&hash) & 1))
		last++;
	if (!hash.error)
		return last + 1;
	damage_note(file->damage, ".gnu.hash+%#zx: %s", hash.position, hash.error);
	return 0;
}

static u64 count_by_hash(struct elf_file *file, u64 address)
{
	struct cursor hash = elf_read_address(file, address, 2 * sizeof(u32));

	cursor_u32(&hash); /* the number of buckets */
	return cursor_u32(&hash);
}

/*
 * Reads the dynamic symbols of a file without section headers. Only the hash table tells how many
 * symbols there are.
 */
static void read_dynamic_segment(struct elf_file *file, struct symbol_table *table)
{
	Elf_Data *dynamic = elf_read_dynamic(file);
	u64 symbols = elf_dynamic_value(dynamic, DT_SYMTAB);
	u64 strings = elf_dynamic_value(dynamic, DT_STRTAB);
	struct source source = { .is_dynamic = true };
	u64 hash;

	if (!symbols || !strings || !elf_offset_of(file, symbols, &source.symbols) ||
	    !elf_offset_of(file, strings, &source.strings))
		return;
	source.strings_size = elf_dynamic_value(dynamic, DT_STRSZ);
	if ((hash = elf_dynamic_value(dynamic, DT_HASH)))
		source.symbols_size = count_by_hash(file, hash) * symbol_size(file);
	else if ((hash = elf_dynamic_value(dynamic, DT_GNU_HASH)))
		source.symbols_size = count_by_gnu_hash(file, hash) * symbol_size(file);
	read_source(file, &source, table);
}

/* Returns the target of the jump that the function at @address starts with, or 0. */
static u64 thunk_target(struct elf_file *file, u64 address)
{
	struct cursor code = elf_read_address(file, address, sizeof(u32));

	if (cursor_u32(&code) == ARCH_LANDING_PAD)
		address += sizeof(u32);
	code = elf_read_address(file, address, sizeof(u64));
	return arch_jump_target(cursor_unsigned(&code, sizeof(u64)), address);
}

/*
 * Some kernels' vDSO exports only a jump to a function whose own name has been stripped. The jump
 * leaves no frame, so its target is given the exported name too.
 */
static void name_thunk_targets(struct elf_file *file, struct symbol_table *table)
{
	for (size_t i = table->pending.count; i--;) {
		struct symbol thunk = table->pending.items[i];
		u64 target = thunk_target(file, table->code.start + thunk.start);

		if (target && target - (table->code.start + thunk.start) >= thunk.end - thunk.start)
			symbol_table_add(table, target, 0, thunk.name, thunk.scope);
	}
}

static void read_tables(struct elf_file *file, struct elf_file *debug, struct symbol_table *table)
{
	struct elf_file mini;

	if (!read_section(file, SHT_DYNSYM, table))
		read_dynamic_segment(file, table);
	if (file->image)
		name_thunk_targets(file, table);
	/* The debug file's .symtab includes whatever .symtab the binary has kept. */
	if (debug && read_section(debug, SHT_SYMTAB, table))
		return;
	if (!read_section(file, SHT_SYMTAB, table) && mini_debug_open(&mini, file)) {
		read_section(&mini, SHT_SYMTAB, table);
		elf_file_close(&mini);
	}
}

void elf_read_symbols(struct elf_file *file, struct elf_file *debug, struct symbol_table *table)
{
	table->code = file->code;
	read_tables(file, debug, table);
}

void elf_read_all_symbols(struct elf_file *file, struct elf_file *debug, struct symbol_table *table)
{
	*table = (struct symbol_table){ .code = { 0, ~0U }, .with_data = true };
	read_tables(file, debug, table);
}

static void answer_queries(const struct symbol_table *table, struct symbol_query *queries,
			   size_t count)
{
	const char *names = table->names.items;

	for (struct symbol_query *query = queries; query < queries + count; query++) {
		size_t length = strlen(query->name);

		/* Mangled names start alike, so the end is compared first. */
		vec_for_each(symbol, &table->pending) {
			if (symbol->name + length >= table->names.count ||
			    names[symbol->name + length] ||
			    strcmp(names + symbol->name, query->name))
				continue;
			query->address = symbol->start;
			query->size = symbol->end - symbol->start;
		}
	}
}

void elf_find_symbols(struct elf_file *file, bool in_symtab, struct symbol_query *queries,
		      size_t count)
{
	struct symbol_table table = { .code = { 0, ~0U }, .with_data = true };

	if (!file->exports.with_data) {
		file->exports = table;
		if (!read_section(file, SHT_DYNSYM, &file->exports))
			read_dynamic_segment(file, &file->exports);
	}
	answer_queries(&file->exports, queries, count);
	if (in_symtab)
		read_section(file, SHT_SYMTAB, &table);
	answer_queries(&table, queries, count);
	symbol_table_deinit(&table);
}
