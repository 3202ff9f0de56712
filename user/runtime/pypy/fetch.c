// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/pypy/fetch.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/u64map.h"

#define MAX_SLOTS (1U << 20) /* a cache that grows past this starts afresh */
#define NR_TRIES 2	     /* the collector may move an object while it is being read */

/* Scans of weak lists may take one second in a burst, and after that a tenth of the time. */
#define SCAN_SHARE 10
#define MAX_DEBT (SCAN_SHARE * 1000000000ULL)

struct search {
	struct pypy_unfound wanted;
	struct memory memory;
};

/* Maps a hash of a process and an ID to the code's slot in the weak list, plus one. */
static struct u64map slots;
static u64 in_debt_until;

static u64 slot_key(const struct search *search, u64 id)
{
	u64 key[] = { search->memory.pid, search->wanted.handles, id };

	return hash_bytes(key, sizeof(key));
}

static u64 read_word(const struct search *search, u64 address)
{
	u64 word;

	return memory_read(search->memory, &word, sizeof(word), address) ? word : 0;
}

/* Records the slot of every ID in the weak list: if BPF has missed one ID, it will miss more. */
static void scan_list(const struct search *search)
{
	u64 array = read_word(search, search->wanted.handles), start = now_ns();
	u64 length = read_word(search, array + offsetof(struct pypy_array, length));
	u64 *handles __free = NULL;

	if (length > PYPY_MAX_HANDLES || in_debt_until > start + MAX_DEBT)
		return;
	handles = xcalloc(length, sizeof(*handles));
	if (!memory_read(search->memory, handles, length * sizeof(*handles),
			 array + sizeof(struct pypy_array)))
		return;
	if (slots.count > MAX_SLOTS)
		u64map_deinit(&slots);
	for (u64 i = 0; i < length; i++) {
		u64 code, id;

		/* Slots that were never used share one dead reference. */
		if (i && handles[i] == handles[i - 1])
			continue;
		code = read_word(search, handles[i] + PYPY_WEAK_TARGET);
		id = code ? read_word(search, code + search->wanted.code.id) : 0;
		if (id)
			u64map_insert(&slots, slot_key(search, id))->value = i + 1;
	}
	in_debt_until = max(in_debt_until, start) + SCAN_SHARE * (now_ns() - start);
}

static bool read_string(const struct search *search, u64 pointer, char **text)
{
	u64 address = read_word(search, pointer);
	struct pypy_string string;

	return memory_read(search->memory, &string, sizeof(string), address) &&
	       string.header.type == search->wanted.code.string_type &&
	       fetch_code_text(search->memory, address + sizeof(string), string.length, text);
}

static u64 code_in_slot(const struct search *search, u64 slot)
{
	u64 handles = read_word(search, search->wanted.handles) + sizeof(struct pypy_array);

	return read_word(search, read_word(search, handles + slot * 8) + PYPY_WEAK_TARGET);
}

/* The process keeps running, so the object is checked afterwards against fresh copies of memory. */
static bool read_code(struct search *search, struct code *code)
{
	const struct pypy_code_layout *layout = &search->wanted.code;
	u64 slot = u64map_get(&slots, slot_key(search, search->wanted.id)), address;

	search->memory.since = now_ns();
	address = slot ? code_in_slot(search, slot - 1) : 0;
	if (!address || !read_string(search, address + layout->name, &code->name) ||
	    !read_string(search, address + layout->file, &code->file))
		return false;
	code->first_line = read_word(search, address + layout->first_line);
	if (layout->is_hidden && (u8)read_word(search, address + layout->is_hidden))
		code->flags = PYPY_CODE_HIDDEN;
	search->memory.since = now_ns();
	return (u32)read_word(search, address) == layout->type &&
	       read_word(search, address + layout->id) == search->wanted.id &&
	       code_in_slot(search, slot - 1) == address;
}

bool pypy_fetch_code(struct code *code, struct memory memory, const struct runtime_sample *sample)
{
	struct search search = { .memory = memory };
	bool found;

	if (code->lines_size != sizeof(search.wanted))
		return true;
	memcpy(&search.wanted, code->lines, sizeof(search.wanted));
	for (int i = 0; !(found = read_code(&search, code)) && i < NR_TRIES; i++)
		scan_list(&search);
	return found;
}
