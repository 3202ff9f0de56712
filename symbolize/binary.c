// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/binary.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/log.h"
#include "symbolize/debug_file.h"
#include "symbolize/elf_symbols.h"
#include "symbolize/elf_unwind.h"

enum fact {
	FACT_SEGMENTS,
	FACT_UNWIND_TABLE,
	FACT_SYMBOLS,
	NR_FACTS,
};

struct code_segment {
	u64 offset, size, address;
};

struct binary {
	char *path;
	int fd; /* -1 for an image */
	const void *image;
	struct debug_search search;
	u64 size;
	u64 modified;
	u64 fingerprint;
	bool tried[NR_FACTS];
	bool warned;
	VEC(struct code_segment) segments;
	struct unwind_table unwind;
	struct symbol_table symbols;
};

static void read_segments(struct binary *binary, struct elf_file *file, struct elf_file *debug)
{
	vec_for_each(segment, &file->segments)
		if (elf_segment_is_code(segment))
			vec_push(&binary->segments,
				 (struct code_segment){ segment->p_offset, segment->p_filesz,
							segment->p_vaddr });
}

static void forget_segments(struct binary *binary)
{
	vec_deinit(&binary->segments);
}

static void read_unwind_table(struct binary *binary, struct elf_file *file, struct elf_file *debug)
{
	elf_read_unwind_table(file, debug, &binary->unwind);
}

static void forget_unwind_table(struct binary *binary)
{
	unwind_table_deinit(&binary->unwind);
}

static void read_symbols(struct binary *binary, struct elf_file *file, struct elf_file *debug)
{
	elf_read_symbols(file, debug, &binary->symbols);
}

static void forget_symbols(struct binary *binary)
{
	symbol_table_deinit(&binary->symbols);
}

static const struct {
	void (*read)(struct binary *binary, struct elf_file *file, struct elf_file *debug);
	void (*forget)(struct binary *binary);
	bool uses_debug_file;
} facts[NR_FACTS] = {
	[FACT_SEGMENTS] = { read_segments, forget_segments, false },
	[FACT_UNWIND_TABLE] = { read_unwind_table, forget_unwind_table, true },
	[FACT_SYMBOLS] = { read_symbols, forget_symbols, true },
};

static void read_fact(struct binary *binary, enum fact fact, struct damage *damage)
{
	struct elf_file file, debug = {};
	bool has_debug;

	if (!elf_file_open(&file, binary->fd, binary->image, binary->size, damage)) {
		if (fact == FACT_SEGMENTS && !damage->found)
			log_debug("%s is not an ELF file", binary->path);
		return;
	}
	has_debug = facts[fact].uses_debug_file && debug_file_open(&debug, &file, SYSTEM_DEBUG_DIR);
	facts[fact].read(binary, &file, has_debug ? &debug : NULL);
	debug_file_close(&debug);
	elf_file_close(&file);
}

static void learn(struct binary *binary, enum fact fact)
{
	struct damage damage;

	if (binary->tried[fact])
		return;
	binary->tried[fact] = true;
	damage.found = false;
	if (!binary_changed(binary))
		read_fact(binary, fact, &damage);
	if (binary_changed(binary)) {
		facts[fact].forget(binary);
		damage.found = false; /* whatever was found is the work of the change */
		damage_note(&damage, "it changed while it was in use");
	}
	if (damage.found && !binary->warned) {
		binary->warned = true;
		log_warning("%s: %s; some of its frames may be missing or unnamed", binary->path,
			    damage.first.message);
	}
}

struct binary *binary_from_memory(const void *image, size_t size, const char *name)
{
	struct binary *binary = xmalloc(sizeof(*binary));

	*binary = (struct binary){ .path = xstrdup(name), .fd = -1, .image = image, .size = size };
	binary->search.root_fd = -1;
	return binary;
}

/* A hash of the file's first page if that holds its build ID, as linkers see to; or else 0. */
static u64 fingerprint(int fd)
{
	static const char build_id_note[] = "\3\0\0\0" ELF_NOTE_GNU;
	char page[4096];

	if (read_at(fd, page, sizeof(page), 0) ||
	    !memmem(page, sizeof(page), build_id_note, sizeof(build_id_note)))
		return 0;
	return hash_bytes(page, sizeof(page));
}

struct binary *binary_open(int fd, const char *path, struct debug_search search)
{
	struct binary *binary = binary_from_memory(NULL, 0, path);
	struct stat st;

	binary->fd = fd;
	binary->search = search;
	if (!fstat(fd, &st)) {
		binary->size = st.st_size;
		binary->modified = timespec_ns(st.st_mtim);
		binary->fingerprint = fingerprint(fd);
	}
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	binary_forget(binary);
	close_fd(&binary->search.root_fd);
	close_fd(&binary->fd);
	free(binary->path);
	free(binary);
}

bool binary_changed(const struct binary *binary)
{
	struct stat st;

	if (binary->image)
		return false;
	if (fstat(binary->fd, &st) || (u64)st.st_size != binary->size)
		return true;
	return timespec_ns(st.st_mtim) != binary->modified &&
	       (!binary->fingerprint || fingerprint(binary->fd) != binary->fingerprint);
}

bool binary_read(const struct binary *binary, u64 offset, void *buffer, size_t size)
{
	if (offset > binary->size || size > binary->size - offset)
		return false;
	if (binary->image)
		return memcpy(buffer, (const char *)binary->image + offset, size);
	return !read_at(binary->fd, buffer, size, offset) && !binary_changed(binary);
}

/*
 * A mapping starts at a page, which may be before its segment and inside another. Of the executable
 * segments, the one that it shares the most bytes with is the one that was mapped.
 */
bool binary_mapping_address(struct binary *binary, u64 offset, u64 size, u64 *address)
{
	u64 most = 0;

	learn(binary, FACT_SEGMENTS);
	vec_for_each(segment, &binary->segments) {
		u64 start = max(offset, segment->offset);
		u64 end = min(offset + size, segment->offset + segment->size);

		if (start < end && end - start > most) {
			most = end - start;
			*address = segment->address - segment->offset + offset;
		}
	}
	return most;
}

const struct unwind_table *binary_unwind_table(struct binary *binary)
{
	learn(binary, FACT_UNWIND_TABLE);
	return binary->unwind.words ? &binary->unwind : NULL;
}

struct function binary_function_at(struct binary *binary, u64 address)
{
	const struct unwind_table *unwind = binary_unwind_table(binary);
	struct function function = { .start = address };
	u64 end;

	if (!binary->tried[FACT_SYMBOLS]) {
		learn(binary, FACT_SYMBOLS);
		/* Only now that the files are closed, so that the sort reuses their memory. */
		symbol_table_finish(&binary->symbols, unwind);
	}
	if (!symbol_table_find(&binary->symbols, address, &function) && unwind)
		unwind_table_function_at(unwind, address, &function.start, &end);
	return function;
}

void binary_locate(struct binary *binary, u64 address, bool lines, struct location *location)
{
	struct function function = binary_function_at(binary, address);

	location->start = function.start;
	location->count = 1;
	location->frames[0] = (struct source_frame){ .name = function.name };
}

size_t binary_memory(const struct binary *binary)
{
	return (binary->unwind.words ? unwind_table_size(&binary->unwind) : 0) +
	       binary->symbols.names.capacity +
	       binary->symbols.ranges.capacity * sizeof(struct symbol_range);
}

void binary_forget(struct binary *binary)
{
	for (size_t i = 0; i < NR_FACTS; i++) {
		facts[i].forget(binary);
		binary->tried[i] = false;
	}
}
