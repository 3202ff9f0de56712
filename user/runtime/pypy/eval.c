// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/pypy/eval.h"

#include <elf.h>
#include <string.h>

#include "base/alloc.h"
#include "symbolize/binary.h"
#include "symbolize/unwind/table.h"

#define CHUNK_SIZE (64 * KiB)
#define MAX_EVAL_SIZE (2 * KiB) /* the eval function has 700 to 1100 bytes */
#define MAX_LOAD_GAP 20		/* bytes between the loads of frame->pycode and of its ID */
#define ENTRY_KIND 16

/* An instruction that moves a word from or to memory. */
struct move {
	enum {
		NO_MOVE,
		LOAD,
		STORE
	} kind;
	u8 loaded; /* register numbers */
	u8 base;
	u32 offset;
};

struct machine {
	u16 number;
	u8 alignment;
	u32 sets_size; /* the start of the instruction that passes 24 to malloc() */
	struct move (*decode)(u64 bits);
};

/* Decodes only moves with a one-byte displacement. A base of %r12 needs a SIB byte as well. */
static struct move decode_x86_64(u64 bits)
{
	u8 prefix = bits, opcode = bits >> 8, mode = bits >> 16;
	struct move move = { .loaded = (prefix & 4) << 1 | (mode >> 3 & 7),
			     .base = (prefix & 1) << 3 | (mode & 7),
			     .offset = (u8)(bits >> ((mode & 7) == 4 ? 32 : 24)) };

	if ((prefix & 0xfa) == 0x48 && mode >> 6 == 1)
		move.kind = opcode == 0x8b ? LOAD : opcode == 0xc7 ? STORE : NO_MOVE;
	return move;
}

static struct move decode_arm64(u64 bits)
{
	struct move move = { .loaded = bits & 31,
			     .base = bits >> 5 & 31,
			     .offset = (bits >> 10 & 0xfff) * sizeof(u64) };

	if ((bits & 0xff800000) == 0xf9000000)
		move.kind = bits & 1 << 22 ? LOAD : STORE;
	return move;
}

static const struct machine machines[] = {
	{ EM_X86_64, 1, 0x000018bf, decode_x86_64 },
	{ EM_AARCH64, 4, 0xd2800300, decode_arm64 },
};

struct listing {
	const struct machine *machine;
	const u8 *code;
	size_t size;
};

static const struct machine *machine_for(u16 number)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (machines[i].number == number)
			return &machines[i];
	return NULL;
}

static struct move move_at(const struct listing *function, size_t at)
{
	u64 bits = 0;

	if (at < function->size)
		memcpy(&bits, function->code + at, min(sizeof(bits), function->size - at));
	return function->machine->decode(bits);
}

static bool is_load_between(struct move move, u32 low, u32 high)
{
	return move.kind == LOAD && move.offset >= low && move.offset < high;
}

/* Looks for a load of frame->pycode and then of its ID. Both offsets vary with the release. */
static bool loads_id(const struct listing *function, size_t at)
{
	struct move code = move_at(function, at);
	size_t step = function->machine->alignment;

	for (size_t gap = step; is_load_between(code, 32, 128) && gap <= MAX_LOAD_GAP;
	     gap += step) {
		struct move id = move_at(function, at + gap);

		if (is_load_between(id, 64, 128) && id.base == code.loaded)
			return true;
	}
	return false;
}

/*
 * The JIT's tracer makes vmprof entries too, but gets the ID as an argument and does not load it.
 */
bool pypy_makes_entry(u16 machine, const u8 *code, size_t size)
{
	struct listing function = { machine_for(machine), code, size };
	bool has_id = false, has_kind = false;

	for (size_t at = 0; function.machine && at < size; at += function.machine->alignment) {
		struct move move = move_at(&function, at);

		has_id |= loads_id(&function, at);
		has_kind |= move.kind == STORE && move.offset == ENTRY_KIND;
	}
	return has_id && has_kind;
}

/* Returns the start of the function that contains @address if it is an eval function, or 0. */
static u64 eval_around(struct binary *binary, const struct machine *machine, u64 address)
{
	u8 code[MAX_EVAL_SIZE];
	u64 start, end;

	if (!unwind_table_function_at(binary_unwind_table(binary), address, &start, &end) ||
	    end - start > sizeof(code) || !binary_read_address(binary, start, code, end - start))
		return 0;
	return pypy_makes_entry(machine->number, code, end - start) ? start : 0;
}

/*
 * Sets @function to the last eval function in the chunk at @address, and returns how many new ones
 * the chunk has.
 */
static size_t search_chunk(struct binary *binary, const struct machine *machine, u64 address,
			   u64 *function)
{
	size_t size = CHUNK_SIZE + sizeof(machine->sets_size), count = 0;
	u8 *chunk __free = xmalloc(size);

	if (!binary_read_address(binary, address, chunk, size))
		return 0;
	for (size_t i = 0; i < CHUNK_SIZE; i += machine->alignment) {
		u64 start;

		if (memcmp(chunk + i, &machine->sets_size, sizeof(machine->sets_size)))
			continue;
		start = eval_around(binary, machine, address + i);
		count += start && start != *function;
		*function = start ?: *function;
	}
	return count;
}

bool pypy_find_eval(struct binary *binary, u64 *function, u64 *loop)
{
	const struct unwind_table *table = binary_unwind_table(binary);
	const struct machine *machine;
	Elf64_Ehdr header;
	size_t count = 0;

	if (!table || !binary_read(binary, 0, &header, sizeof(header)))
		return false;
	machine = machine_for(header.e_machine);
	*function = 0;
	for (u64 at = 0; machine && at < (u64)table->nr_pages << UNWIND_PAGE_SHIFT;
	     at += CHUNK_SIZE)
		count += search_chunk(binary, machine, table->base + at, function);
	return count == 1;
}
