// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/binary.h"

#include "base/io.h"
#include "base/log.h"
#include "base/u64map.h"
#include "frame.h"
#include "symbolize/demangle.h"
#include "symbolize/dwarf/debug_info.h"
#include "symbolize/elf/ada_units.h"
#include "symbolize/elf/build_id.h"
#include "symbolize/elf/debug_file.h"
#include "symbolize/elf/symbols.h"
#include "symbolize/go/table.h"
#include "symbolize/unwind/from_elf.h"

enum fact {
	FACT_SEGMENTS,
	FACT_BUILD_ID,
	FACT_GO_TABLE,
	/* The facts from here on also use the separate debug file. */
	FACT_UNWIND_TABLE,
	FACT_SYMBOLS,
	FACT_ADA_UNITS,
	FACT_DEBUG_INFO,
};

#define NR_FACTS (FACT_DEBUG_INFO + 1)

struct binary {
	char *path;
	int fd; /* -1 for an image */
	const void *image;
	struct debug_search search;
	struct file_stamp stamp;
	bool tried[NR_FACTS];
	bool warned;
	bool searched;		  /* the debug file has been searched for */
	bool debug_file_is_stale; /* it has changed, and stays open only for @debug_info */
	struct debug_file debug_file;
	struct demangler demangler;
	struct u64map demangled; /* names, by the address of the mangled name */
	size_t demangled_size;
	struct u64map code; /* the cache of binary_code_at(), by offset */
	segment_list segments, loads;
	struct build_id build_id;
	struct range skipped;
	struct unwind_table unwind;
	struct symbol_table symbols;
	struct ada_units ada_units;
	struct go_table *go;
	struct debug_info *debug_info;
};

static void read_segments(struct binary *binary, struct elf_file *file)
{
	vec_for_each(header, &file->segments) {
		struct segment segment = { header->p_offset, header->p_filesz, header->p_vaddr,
					   elf_segment_is_code(header) };

		if (header->p_type != PT_LOAD)
			continue;
		vec_push(&binary->loads, segment);
		if (segment.is_code || !(header->p_flags & PF_W))
			vec_push(&binary->segments, segment);
	}
}

static bool has_section(struct elf_file *file, const char *name)
{
	struct elf_section section;

	return elf_section_by_name(file, name, &section);
}

/* The linker's stubs, in as many of these sections as follow each other. */
static struct range find_plt(struct elf_file *file)
{
	struct elf_section section = {};
	struct range plt = {};

	while (elf_next_section(file, &section)) {
		if (elf_section_is(file, &section, ".plt") ||
		    elf_section_is(file, &section, ".plt.got") ||
		    elf_section_is(file, &section, ".plt.sec")) {
			plt.start = plt.end ? plt.start : section.header.sh_addr;
			plt.end = section.header.sh_addr + section.header.sh_size;
		} else if (plt.end) {
			break;
		}
	}
	return plt;
}

static void read_debug_info(struct binary *binary, struct elf_file *file, struct elf_file *debug)
{
	bool by_gold = has_section(file, ".note.gnu.gold-version");
	struct dwarf_source source = {
		.path = binary->path,
		.search = &binary->search,
		.filter = { .code = file->code,
			    .gold_functions = by_gold ? &binary->unwind : NULL },
	};

	if (debug && has_section(debug, ".debug_info")) {
		source.file = binary->debug_file;
	} else if (has_section(file, ".debug_info")) {
		source.file = (struct debug_file){ binary->path, binary->fd, binary->stamp };
		source.image = binary->image;
	} else {
		return;
	}
	source.plt = find_plt(file);
	binary->debug_info = debug_info_new(&source);
}

static void free_fact(struct binary *binary, enum fact fact)
{
	switch (fact) {
	case FACT_SEGMENTS:
		vec_deinit(&binary->segments);
		vec_deinit(&binary->loads);
		break;
	case FACT_BUILD_ID:
		binary->build_id.hex[0] = '\0';
		break;
	case FACT_GO_TABLE:
		go_table_free(binary->go);
		binary->go = NULL;
		break;
	case FACT_UNWIND_TABLE:
		unwind_table_deinit(&binary->unwind);
		break;
	case FACT_SYMBOLS:
		symbol_table_deinit(&binary->symbols);
		break;
	case FACT_ADA_UNITS:
		ada_units_deinit(&binary->ada_units);
		break;
	case FACT_DEBUG_INFO:
		debug_info_free(binary->debug_info);
		binary->debug_info = NULL;
		break;
	}
}

static bool uses_debug_file(enum fact fact)
{
	return fact >= FACT_UNWIND_TABLE;
}

static bool open_debug_file(struct binary *binary, struct elf_file *file, struct elf_file *debug)
{
	if (!binary->searched &&
	    !(has_section(file, ".debug_info") && has_section(file, ".symtab")))
		debug_file_find(&binary->debug_file, &binary->search, binary->path, file);
	binary->searched = true;
	return !binary->debug_file_is_stale &&
	       debug_file_open(&binary->debug_file, debug, file->damage);
}

static void read_fact(struct binary *binary, enum fact fact, struct damage *damage)
{
	struct elf_file file, separate = {}, *debug = NULL;

	if (!elf_file_open(&file, binary->fd, binary->image, binary->stamp.size, damage)) {
		if (fact == FACT_SEGMENTS && !damage->found)
			log_debug("%s is not an ELF file", binary->path);
		return;
	}
	if (uses_debug_file(fact) && open_debug_file(binary, &file, &separate))
		debug = &separate;
	switch (fact) {
	case FACT_SEGMENTS:
		read_segments(binary, &file);
		break;
	case FACT_BUILD_ID:
		elf_read_build_id(&file, &binary->build_id);
		break;
	case FACT_GO_TABLE:
		binary->go = go_table_read(&file);
		break;
	case FACT_UNWIND_TABLE:
		elf_read_unwind_table(&file, debug, binary->skipped, &binary->unwind);
		break;
	case FACT_SYMBOLS:
		elf_read_symbols(&file, debug, &binary->symbols);
		break;
	case FACT_ADA_UNITS:
		ada_units_read(&binary->ada_units, &file, debug, &binary->symbols);
		break;
	case FACT_DEBUG_INFO:
		read_debug_info(binary, &file, debug);
		break;
	}
	elf_file_close(&separate);
	elf_file_close(&file);
}

static void warn_once(struct binary *binary, const struct damage *damage)
{
	if (damage->found && !binary->warned) {
		binary->warned = true;
		log_warning("%s: %s; some of its frames may be missing or unnamed", binary->path,
			    damage->first.message);
	}
}

/* Reads @fact on first use. What was read from a file that changed meanwhile is discarded. */
static void load_fact(struct binary *binary, enum fact fact)
{
	struct damage damage;

	if (binary->tried[fact])
		return;
	binary->tried[fact] = true;
	damage.found = false;
	if (!binary_changed(binary))
		read_fact(binary, fact, &damage);
	if (uses_debug_file(fact) && !binary->debug_file_is_stale &&
	    debug_file_changed(&binary->debug_file)) {
		free_fact(binary, fact);
		damage.found = false;
		damage_note(&damage, "%s changed while it was in use", binary->debug_file.path);
		binary->debug_file_is_stale = true;
		read_fact(binary, fact, &damage);
	}
	if (binary_changed(binary)) {
		free_fact(binary, fact);
		damage.found = false; /* the change explains any damage found */
		damage_note(&damage, "it changed while it was in use");
	}
	warn_once(binary, &damage);
}

struct binary *binary_from_memory(const void *image, size_t size, const char *name)
{
	struct binary *binary = xmalloc(sizeof(*binary));

	*binary = (struct binary){ .path = xstrdup(name), .fd = -1, .image = image };
	binary->stamp.size = size;
	binary->search.root_fd = -1;
	return binary;
}

struct binary *binary_open(int fd, const char *path, struct debug_search search)
{
	struct binary *binary = binary_from_memory(NULL, 0, path);

	binary->fd = fd;
	binary->search = search;
	if (file_stamp_take(&binary->stamp, fd))
		file_stamp_add_fingerprint(&binary->stamp, fd);
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	binary_forget(binary);
	debug_file_deinit(&binary->debug_file);
	close_fd(&binary->search.root_fd);
	close_fd(&binary->fd);
	free(binary->path);
	free(binary);
}

int binary_fd(const struct binary *binary)
{
	return binary->fd;
}

u64 binary_modified(const struct binary *binary)
{
	return binary->stamp.modified;
}

bool binary_changed(const struct binary *binary)
{
	return !binary->image && file_stamp_changed(&binary->stamp, binary->fd);
}

bool binary_read(const struct binary *binary, u64 offset, void *buffer, size_t size)
{
	if (offset > binary->stamp.size || size > binary->stamp.size - offset)
		return false;
	if (binary->image)
		return memcpy(buffer, (const char *)binary->image + offset, size);
	return !read_at(binary->fd, buffer, size, offset) && !binary_changed(binary);
}

u64 binary_code_at(struct binary *binary, u64 offset)
{
	u64 code = u64map_get(&binary->code, offset);

	if (code)
		return code;
	if (!binary_read(binary, offset, &code, sizeof(code)) || !code)
		return 0;
	return u64map_insert(&binary->code, offset)->value = code;
}

const segment_list *binary_segments(struct binary *binary)
{
	load_fact(binary, FACT_SEGMENTS);
	return &binary->segments;
}

const segment_list *binary_loads(struct binary *binary)
{
	load_fact(binary, FACT_SEGMENTS);
	return &binary->loads;
}

bool binary_read_address(struct binary *binary, u64 address, void *buffer, size_t size)
{
	load_fact(binary, FACT_SEGMENTS);
	vec_for_each(segment, &binary->segments)
		if (address - segment->address < segment->size)
			return binary_read(binary, address - segment->address + segment->offset,
					   buffer, size);
	return false;
}

/*
 * A mapping starts at a page boundary, which may lie before its segment and inside another. So the
 * mapped segment is taken to be the executable segment that overlaps the mapping most.
 */
bool binary_mapping_address(struct binary *binary, u64 offset, u64 size, u64 *address)
{
	u64 most = 0;

	load_fact(binary, FACT_SEGMENTS);
	vec_for_each(segment, &binary->segments) {
		u64 start = max(offset, segment->offset);
		u64 end = min(offset + size, segment->offset + segment->size);

		if (segment->is_code && start < end && end - start > most) {
			most = end - start;
			*address = segment->address - segment->offset + offset;
		}
	}
	return most;
}

const char *binary_build_id(struct binary *binary)
{
	load_fact(binary, FACT_BUILD_ID);
	return binary->build_id.hex;
}

void binary_skip_gap(struct binary *binary, struct range gap)
{
	binary->skipped = gap;
}

const struct unwind_table *binary_unwind_table(struct binary *binary)
{
	load_fact(binary, FACT_UNWIND_TABLE);
	return binary->unwind.words ? &binary->unwind : NULL;
}

static bool find_function(struct binary *binary, u64 address, struct function *function)
{
	const struct unwind_table *unwind = binary_unwind_table(binary);
	u64 end;

	if (!binary->tried[FACT_SYMBOLS]) {
		load_fact(binary, FACT_SYMBOLS);
		/* Sort only now that the ELF files are closed, to reuse their memory. */
		symbol_table_finish(&binary->symbols, unwind);
	}
	return symbol_table_find(&binary->symbols, address, function) ||
	       (unwind && unwind_table_function_at(unwind, address, &function->start, &end));
}

static bool follows_system_call(struct binary *binary, u64 address)
{
	u64 code = 0;

	return binary_read_address(binary, address - ARCH_SYSCALL_SIZE, &code, ARCH_SYSCALL_SIZE) &&
	       arch_is_syscall(code);
}

static char *demangle_symbol(struct binary *binary, const char *symbol)
{
	if (!may_be_ada(symbol))
		return demangle(&binary->demangler, symbol);
	load_fact(binary, FACT_ADA_UNITS);
	return ada_units_own(&binary->ada_units, symbol) ? demangle_ada(symbol) : NULL;
}

/* Many addresses fall in one function, and demangling takes several system calls. */
static const char *name_of(struct binary *binary, const struct function *function)
{
	u64 key = (uintptr_t)function->name;
	char *name = u64map_get_pointer(&binary->demangled, key);

	if (name)
		return name;
	name = function->name ? demangle_symbol(binary, function->name) : NULL;
	if (!name)
		return function->name;
	binary->demangled_size += strlen(name) + 1;
	return u64map_insert(&binary->demangled, key)->pointer = name;
}

static void locate_by_symbol(struct binary *binary, u64 address, struct location *location)
{
	struct function function = { .start = address };

	/*
	 * If a system call is a function's last instruction, as in sigreturn, a thread in that call
	 * has its PC just past the function.
	 */
	if (!find_function(binary, address, &function) && follows_system_call(binary, address))
		find_function(binary, address - 1, &function);
	location->start = function.start;
	location->count = 1;
	location->frames[0] = (struct source_frame){ .name = name_of(binary, &function) };
}

bool binary_is_go(struct binary *binary)
{
	load_fact(binary, FACT_GO_TABLE);
	return binary->go;
}

/* Fills @location without DWARF. Returns whether DWARF may add to it, and if so fills @query. */
static bool start_locating(struct binary *binary, u64 address, bool lines,
			   struct location *location, struct debug_query *query)
{
	struct damage damage;

	load_fact(binary, FACT_GO_TABLE);
	if (binary->go && go_table_locate(binary->go, address, lines, location))
		return false;
	locate_by_symbol(binary, address, location);
	damage.found = false;
	if (binary->demangler.overruns)
		damage_note(&damage, COSTLY_NAMES_MESSAGE);
	warn_once(binary, &damage);
	load_fact(binary, FACT_DEBUG_INFO);
	*query = (struct debug_query){ binary->debug_info, address, lines,
				       .needs_name = !location->frames[0].name };
	return query->info && debug_info_may_cover(query->info, address);
}

static void finish_locating(struct binary *binary, const struct debug_query *query,
			    struct location *location)
{
	struct damage damage;

	damage.found = false;
	debug_info_locate(query, location, &damage);
	warn_once(binary, &damage);
}

void binary_locate(struct binary *binary, u64 address, bool lines, struct location *location)
{
	struct debug_query query;

	if (start_locating(binary, address, lines, location, &query))
		finish_locating(binary, &query, location);
}

bool binary_try_locate(struct binary *binary, u64 address, bool lines, struct location *location,
		       struct debug_query *query)
{
	struct damage damage;

	damage.found = false;
	if (start_locating(binary, address, lines, location, query) &&
	    !debug_info_try_locate(query, location, &damage))
		return false;
	warn_once(binary, &damage);
	return true;
}

const char *binary_function_name(struct binary *binary, u64 address)
{
	struct debug_query query;
	struct location location;

	if (start_locating(binary, address, false, &location, &query) && query.needs_name)
		finish_locating(binary, &query, &location);
	return location.frames[0].name;
}

void binary_list_symbols(struct binary *binary, struct symbol_table *all)
{
	struct symbol_table kept = binary->symbols;
	bool tried = binary->tried[FACT_SYMBOLS];

	/* The cached table has lost its aliases, so set it aside and read the symbols again. */
	binary->symbols = (struct symbol_table){};
	binary->tried[FACT_SYMBOLS] = false;
	load_fact(binary, FACT_SYMBOLS);
	*all = binary->symbols;
	binary->symbols = kept;
	binary->tried[FACT_SYMBOLS] = tried;
}

size_t binary_memory(const struct binary *binary)
{
	return (binary->segments.capacity + binary->loads.capacity) * sizeof(struct segment) +
	       (binary->code.capacity + binary->demangled.capacity +
		binary->ada_units.by_hash.capacity) *
		       sizeof(struct u64map_slot) +
	       (binary->unwind.words ? unwind_table_size(&binary->unwind) : 0) +
	       binary->demangled_size + binary->symbols.names.capacity +
	       binary->symbols.ranges.capacity * sizeof(struct symbol_range) +
	       go_table_memory(binary->go) + debug_info_memory(binary->debug_info);
}

void binary_forget(struct binary *binary)
{
	for (int fact = 0; fact < NR_FACTS; fact++)
		free_fact(binary, fact);
	memset(binary->tried, 0, sizeof(binary->tried));
	u64map_deinit(&binary->code);
	u64map_for_each(slot, &binary->demangled)
		free(slot->pointer);
	u64map_deinit(&binary->demangled);
	binary->demangled_size = 0;
}
