// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/pypy_eval.h"

#include <elf.h>
#include <string.h>

#include "base/alloc.h"
#include "symbolize/binary.h"
#include "symbolize/unwind_table.h"

#define CHUNK_SIZE (64 * KiB)
#define NEAR 16

/* An instruction that starts from @first to @last bytes after the one that sets the size. */
struct clue {
	u64 bits;
	u64 mask;
	int first;
	int last;
};

struct signature {
	u16 machine;
	u8 alignment;
	u32 sets_size; /* how that one starts */
	struct clue clues[3];
};

/* The JIT's tracer makes entries too, but is handed the ID. */
static const struct signature signatures[] = {
	{ EM_X86_64,
	  1,
	  0x000018bf,
	  {
		  /* mov $24, %edi */
		  { 0x40408b48, 0xc0c0fffa, -NEAR, NEAR },	      /* mov 64..127(%r), %r */
		  { 0x2a3883, 0xfff8ff, 0, 128 },		      /* cmpl $42, (%r) */
		  { 0x000000011040c748, 0xfffffffffff8fffe, 0, 128 }, /* movq $1, 16(%r) */
	  } },
	{ EM_AARCH64,
	  4,
	  0xd2800300,
	  {
		  /* mov x0, #24 */
		  { 0xf9402000, 0xffffe000, -NEAR, NEAR }, /* ldr x, [x, #64..120] */
		  { 0xf9000800, 0xfffffc00, 0, 128 },	   /* str x, [x, #16] */
		  { 0xf9002000, 0xffffe000, 0, 128 },	   /* str x, [x, #64..120] */
	  } },
};

static const struct signature *signature_for(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (signatures[i].machine == machine)
			return &signatures[i];
	return NULL;
}

static bool has_clue(const u8 *code, const struct clue *clue, int alignment)
{
	for (int at = clue->first; at <= clue->last; at += alignment) {
		u64 bits;

		memcpy(&bits, code + at, sizeof(bits));
		if ((bits & clue->mask) == clue->bits)
			return true;
	}
	return false;
}

static bool matches(const struct signature *signature, const u8 *code)
{
	if (memcmp(code, &signature->sets_size, sizeof(signature->sets_size)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(signature->clues); i++)
		if (!has_clue(code, &signature->clues[i], signature->alignment))
			return false;
	return true;
}

bool pypy_is_eval_site(u16 machine, const u8 *code)
{
	const struct signature *signature = signature_for(machine);

	return signature && matches(signature, code);
}

/* Returns how many functions have such a site in the chunk at @address, besides @function. */
static size_t search_chunk(struct binary *binary, const struct signature *signature, u64 address,
			   u64 *function)
{
	u8 *bytes __free = xmalloc(CHUNK_SIZE + 2 * PYPY_SITE_MARGIN);
	const u8 *chunk = bytes + PYPY_SITE_MARGIN;
	size_t count = 0;
	u64 start, end;

	if (!binary_read_address(binary, address - PYPY_SITE_MARGIN, bytes,
				 CHUNK_SIZE + 2 * PYPY_SITE_MARGIN))
		return 0;
	for (size_t i = 0; i < CHUNK_SIZE; i += signature->alignment) {
		if (!matches(signature, chunk + i) ||
		    !unwind_table_function_at(binary_unwind_table(binary), address + i, &start,
					      &end))
			continue;
		count += start != *function;
		*function = start;
	}
	return count;
}

bool pypy_find_eval(struct binary *binary, u64 *function, u64 *loop)
{
	const struct unwind_table *table = binary_unwind_table(binary);
	const struct signature *signature;
	Elf64_Ehdr header;
	size_t count = 0;

	if (!table || !binary_read(binary, 0, &header, sizeof(header)))
		return false;
	signature = signature_for(header.e_machine);
	*function = 0;
	for (u64 at = 0; signature && at < (u64)table->nr_pages << UNWIND_PAGE_SHIFT;
	     at += CHUNK_SIZE)
		count += search_chunk(binary, signature, table->base + at, function);
	return count == 1;
}
