// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/pypy/fetch.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/u64map.h"
#include "process/procfs.h"

#define MAX_SLOTS (1U << 20) /* a cache that grows past this starts afresh */
#define NR_TRIES 2	     /* the collector may move an object while it is being read */

/* Going through lists may take a second, and a tenth of the time after that. */
#define SWEEP_SHARE 10
#define MAX_DEBT (SWEEP_SHARE * 1000000000ULL)

#define BLOCK_SIZE (4 * KiB) /* no more than a page */
#define NR_BLOCKS 256

struct block {
	u64 address;
	u64 words[BLOCK_SIZE / sizeof(u64)];
};

struct search {
	struct pypy_unfound wanted;
	u32 pid;
	int memory_fd;
};

/* By a hash of a process and an ID, the slot that the code was seen in, plus one. */
static struct u64map slots;
static u64 in_debt_until;

static u64 slot_key(const struct search *search, u64 id)
{
	u64 key[] = { search->pid, search->wanted.handles, id };

	return hash_bytes(key, sizeof(key));
}

static u64 read_word(const struct search *search, u64 address)
{
	u64 word;

	return read_at(search->memory_fd, &word, sizeof(word), address) ? 0 : word;
}

/* Neighbours in the list lie close in memory too, and a system call costs more than a page. */
static u64 read_by_block(const struct search *search, struct block *blocks, u64 address)
{
	struct block *block = &blocks[address / BLOCK_SIZE % NR_BLOCKS];
	u64 start = round_down(address, BLOCK_SIZE);

	if (block->address != start && read_at(search->memory_fd, block->words, BLOCK_SIZE, start))
		memset(block->words, 0, BLOCK_SIZE);
	block->address = start;
	return block->words[address % BLOCK_SIZE / sizeof(u64)];
}

/* Notes the slot of every ID in the list, since where one was missed, more will be. */
static void sweep(const struct search *search)
{
	u64 array = read_word(search, search->wanted.handles), start = now_ns();
	u64 length = read_word(search, array + offsetof(struct pypy_array, length));
	struct block *blocks __free = NULL;
	u64 *handles __free = NULL;

	if (length > PYPY_MAX_HANDLES || in_debt_until > start + MAX_DEBT)
		return;
	handles = xcalloc(length, sizeof(*handles));
	if (read_at(search->memory_fd, handles, length * sizeof(*handles),
		    array + sizeof(struct pypy_array)))
		return;
	if (slots.count > MAX_SLOTS)
		u64map_deinit(&slots);
	blocks = xcalloc(NR_BLOCKS, sizeof(*blocks));
	for (u64 i = 0; i < length; i++) {
		u64 code, id;

		/* Slots that were never used share one dead reference. */
		if (i && handles[i] == handles[i - 1])
			continue;
		code = read_by_block(search, blocks, handles[i] + PYPY_WEAK_TARGET);
		id = code ? read_by_block(search, blocks, code + search->wanted.code.id) : 0;
		if (id)
			u64map_insert(&slots, slot_key(search, id))->value = i + 1;
	}
	in_debt_until = max(in_debt_until, start) + SWEEP_SHARE * (now_ns() - start);
}

static bool read_string(const struct search *search, u64 pointer, char **text)
{
	u64 address = read_word(search, pointer);
	struct pypy_string string;

	if (read_at(search->memory_fd, &string, sizeof(string), address) ||
	    string.header.type != search->wanted.code.string_type)
		return false;
	string.length = min(string.length, (u64)MAX_CODE_TEXT);
	free(*text);
	*text = xcalloc(string.length + 1, 1);
	return !read_at(search->memory_fd, *text, string.length, address + sizeof(string));
}

static u64 code_in_slot(const struct search *search, u64 slot)
{
	u64 handles = read_word(search, search->wanted.handles) + sizeof(struct pypy_array);

	return read_word(search, read_word(search, handles + slot * 8) + PYPY_WEAK_TARGET);
}

/* The process runs on, so the object is checked after it has been read. */
static bool read_code(const struct search *search, struct code *code)
{
	const struct pypy_code_layout *layout = &search->wanted.code;
	u64 slot = u64map_get(&slots, slot_key(search, search->wanted.id));
	u64 address = slot ? code_in_slot(search, slot - 1) : 0;

	if (!address || !read_string(search, address + layout->name, &code->name) ||
	    !read_string(search, address + layout->file, &code->file))
		return false;
	code->first_line = read_word(search, address + layout->first_line);
	if (layout->is_hidden && (u8)read_word(search, address + layout->is_hidden))
		code->flags = PYPY_CODE_HIDDEN;
	return (u32)read_word(search, address) == layout->type &&
	       read_word(search, address + layout->id) == search->wanted.id &&
	       code_in_slot(search, slot - 1) == address;
}

bool pypy_fetch_code(struct code *code, u32 pid, struct binary *binary)
{
	struct search search = { .pid = pid };
	bool found;

	if (code->lines_size != sizeof(search.wanted))
		return true;
	memcpy(&search.wanted, code->lines, sizeof(search.wanted));
	search.memory_fd = open_memory(pid);
	found = read_code(&search, code);
	for (int i = 0; !found && i < NR_TRIES; i++) {
		sweep(&search);
		found = read_code(&search, code);
	}
	close_fd(&search.memory_fd);
	code->short_file = code->file;
	return found;
}
