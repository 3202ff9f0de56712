// SPDX-License-Identifier: BSD-2-Clause
#include "record/code_history.h"

#include "process/memory.h"

#define MAX_VERSIONS (1U << 18)
#define MAX_PATCH_SIZE 5 /* a change this small, as to a call, is no new version */
#define PREFETCH_COUNT 256UL

void code_history_deinit(struct code_history *history)
{
	u64map_deinit(&history->newest);
	vec_deinit(&history->versions);
}

bool code_history_is_half_full(const struct code_history *history)
{
	return history->versions.count >= MAX_VERSIONS / 2;
}

static struct code_version *version_of(const struct code_history *history, u32 number)
{
	return number ? &history->versions.items[number - 1] : NULL;
}

static u32 newest_version(const struct code_history *history, u64 address)
{
	return u64map_get(&history->newest, round_down(address, CODE_BLOCK_SIZE));
}

static bool read_block(struct memory memory, struct code_version *version)
{
	version->first_seen = version->last_seen =
		memory_read(memory, version->bytes, CODE_BLOCK_SIZE, version->address);
	return version->first_seen;
}

static bool is_mere_patch(const struct code_version *old, const struct code_version *new)
{
	size_t nr_changed = 0;

	for (size_t i = 0; i < CODE_BLOCK_SIZE; i++)
		nr_changed += old->bytes[i] != new->bytes[i];
	return nr_changed <= MAX_PATCH_SIZE;
}

bool code_history_read(struct code_history *history, u64 address, u64 time)
{
	struct code_version fresh = { .address = round_down(address, CODE_BLOCK_SIZE),
				      .older = newest_version(history, address) };
	struct code_version *last = version_of(history, fresh.older);

	if ((last && last->last_seen >= time) || !read_block(memory_of(history->pid, time), &fresh))
		return true;
	if (last && is_mere_patch(last, &fresh)) {
		last->last_seen = fresh.last_seen;
		return true;
	}
	if (history->versions.count == MAX_VERSIONS)
		return false;
	vec_push(&history->versions, fresh);
	u64map_insert(&history->newest, fresh.address)->value = history->versions.count;
	return true;
}

static int by_address(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

void code_history_read_all(struct code_history *history, u64 *addresses, size_t count, u64 time)
{
	qsort(addresses, count, sizeof(*addresses), by_address);
	for (size_t i = 0; i < count; i++) {
		if (i % PREFETCH_COUNT == 0)
			memory_prefetch(memory_of(history->pid, time), addresses + i,
					min(count - i, PREFETCH_COUNT));
		code_history_read(history, addresses[i], time);
	}
}

u32 code_version_after(const struct code_history *history, u64 address, u64 time)
{
	u32 found = newest_version(history, address);

	for (u32 at = found; at && version_of(history, at)->last_seen >= time;
	     at = version_of(history, at)->older)
		found = at;
	return found;
}

u32 code_version_before(const struct code_history *history, u64 address, u64 time)
{
	u32 at = newest_version(history, address);

	while (at && version_of(history, at)->first_seen > time && version_of(history, at)->older)
		at = version_of(history, at)->older;
	return at;
}

bool code_was_seen_by(const struct code_history *history, u32 version, u64 time)
{
	return version && version_of(history, version)->first_seen <= time;
}

/* Zero bytes are not compared, since they fill both fresh memory and much of any code. */
bool code_was_replaced(const struct code_history *history, u32 from, u32 to, struct range function)
{
	const struct code_version *old = version_of(history, from), *new = version_of(history, to);
	size_t nr_compared = 0, nr_changed = 0;

	if (!from || from >= to)
		return false;
	for (size_t i = 0; i < CODE_BLOCK_SIZE; i++) {
		if (!old->bytes[i] || !range_holds(function, old->address + i, 1))
			continue;
		nr_compared++;
		nr_changed += old->bytes[i] != new->bytes[i];
	}
	return nr_changed > nr_compared / 2;
}
