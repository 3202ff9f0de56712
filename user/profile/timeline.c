// SPDX-License-Identifier: BSD-2-Clause
/*
 * A packed sample starts with a little-endian word of up to 8 bytes, which is written and read with
 * no branch on its size. From the lowest bit up, it has:
 *
 *   3 bits        the size of the word in bytes, less one
 *   1 bit         whether details follow the word
 *   4 bits        the size of the site in pairs of bits, less one
 *   2 to 32 bits  the site
 *   the rest      the difference in time from the previous sample, or 0 if details follow
 *
 * Without details, all else is as in the previous sample. Details are LEB128 numbers: the
 * difference in time; the number of values, shifted left by one with @resumed in the low bit; the
 * span; the values.
 */
#include "profile/timeline.h"

#define SIZE_MASK 7
#define HAS_DETAILS 8
#define PAIRS_SHIFT 4
#define SITE_SHIFT 8
#define MAX_SHORT_CHANGE ((1U << (64 - SITE_SHIFT - 32)) - 1) /* fits beside any site */

/* Stores all 8 bytes, which the reader relies on, and returns the end of those that count. */
static inline u8 *put_word(u8 *to, u32 site, u64 change, u64 flags)
{
	u64 pairs = top_bit(site) / 2, last_byte;
	u64 word = (change << 2 << 2 * pairs | site) << SITE_SHIFT | pairs << PAIRS_SHIFT | flags;

	last_byte = top_bit(word) / 8;
	word |= last_byte;
	memcpy(to, &word, sizeof(word));
	return to + last_byte + 1;
}

static inline void append_word(byte_list *bytes, u32 site, u64 change, u64 flags)
{
	vec_reserve(bytes, bytes->count + sizeof(u64));
	bytes->count = put_word(bytes->items + bytes->count, site, change, flags) - bytes->items;
}

static void add_with_details(struct timeline *timeline, struct timed_sample sample)
{
	u32 count = MAX_VALUES;

	while (count && !sample.values[count - 1])
		count--;
	append_word(&timeline->bytes, sample.site, 0, HAS_DETAILS);
	put_uleb128(&timeline->bytes, zigzag(sample.time - timeline->last.time));
	put_uleb128(&timeline->bytes, count << 1 | sample.resumed);
	put_uleb128(&timeline->bytes, sample.span);
	for (u32 i = 0; i < count; i++)
		put_uleb128(&timeline->bytes, sample.values[i]);
	timeline->last = sample;
	timeline->has_resumed |= sample.resumed;
	timeline->count++;
}

/* Kept out of line, so that its caller needs no stack frame. */
static __attribute__((noinline)) void add_after_gap(struct timeline *timeline, u32 site, u64 time)
{
	struct timed_sample sample = timeline->last;

	sample.site = site;
	sample.time = time;
	add_with_details(timeline, sample);
}

void timeline_add_alike(struct timeline *timeline, u32 site, u64 time)
{
	u64 change = zigzag(time - timeline->last.time);

	if (change > MAX_SHORT_CHANGE) {
		add_after_gap(timeline, site, time);
		return;
	}
	timeline->last.site = site;
	timeline->last.time = time;
	timeline->count++;
	append_word(&timeline->bytes, site, change, 0);
}

void timeline_add(struct timeline *timeline, const struct timed_sample *sample)
{
	const struct timed_sample *last = &timeline->last;

	if (sample->span != last->span || sample->resumed != last->resumed ||
	    memcmp(sample->values, last->values, sizeof(last->values)))
		add_with_details(timeline, *sample);
	else
		timeline_add_alike(timeline, sample->site, sample->time);
}

/* Adds the samples from @first on, up to any that follows a long gap. Returns where it stopped. */
static u32 add_words(struct timeline *timeline, const struct sample_batch *batch, u32 first)
{
	byte_list *bytes = &timeline->bytes;
	u32 count = batch->count, i;
	u8 *end;

	vec_reserve(bytes, bytes->count + (count - first) * sizeof(u64));
	end = bytes->items + bytes->count;
	for (i = first; i < count; i++) {
		u64 change = zigzag(batch->times[i] - batch->times[i - 1]);

		if (change > MAX_SHORT_CHANGE)
			break;
		end = put_word(end, batch->sites[i], change, 0);
	}
	bytes->count = end - bytes->items;
	timeline->last.site = batch->sites[i - 1];
	timeline->last.time = batch->times[i - 1];
	timeline->count += i - first;
	return i;
}

void timeline_add_batch(struct timeline *timeline, const struct sample_batch *batch)
{
	for (u32 i = 0; i < batch->count; i = add_words(timeline, batch, i + 1)) {
		struct timed_sample sample = batch_sample(batch, i);

		timeline_add(timeline, &sample);
	}
}

void timeline_deinit(struct timeline *timeline)
{
	vec_deinit(&timeline->bytes);
	*timeline = (struct timeline){};
}

/* Sets @site, moves @time on, and returns the size of the word. */
static inline size_t read_word(const u8 *from, u32 *site, u64 *time)
{
	static const u64 byte_masks[] = { ~0ULL >> 56, ~0ULL >> 48, ~0ULL >> 40, ~0ULL >> 32,
					  ~0ULL >> 24, ~0ULL >> 16, ~0ULL >> 8,	 ~0ULL };
	size_t last_byte = *from & SIZE_MASK;
	u32 site_bits = 2 * (*from >> PAIRS_SHIFT) + 2;
	u64 word, change;

	memcpy(&word, from, sizeof(word));
	word = (word & byte_masks[last_byte]) >> SITE_SHIFT;
	change = word >> site_bits;
	*site = word ^ change << site_bits;
	*time += unzigzag(change);
	return last_byte + 1;
}

static void read_details(const struct timeline *timeline, struct timeline_reader *reader)
{
	struct cursor bytes = { timeline->bytes.items, reader->position, timeline->bytes.count,
				NULL };
	struct timed_sample *sample = &reader->sample;
	u64 header;

	sample->time += unzigzag(cursor_uleb128(&bytes));
	header = cursor_uleb128(&bytes);
	sample->resumed = header & 1;
	sample->span = cursor_uleb128(&bytes);
	memset(sample->values, 0, sizeof(sample->values));
	for (u32 i = 0; i < header >> 1; i++)
		sample->values[i] = cursor_uleb128(&bytes);
	reader->position = bytes.position;
}

bool timeline_next(const struct timeline *timeline, struct timeline_reader *reader)
{
	const u8 *word;

	if (reader->position >= timeline->bytes.count)
		return false;
	word = timeline->bytes.items + reader->position;
	reader->position += read_word(word, &reader->sample.site, &reader->sample.time);
	if (*word & HAS_DETAILS)
		read_details(timeline, reader);
	return true;
}

bool timeline_next_batch(const struct timeline *timeline, struct timeline_reader *reader,
			 struct sample_batch *batch, u32 limit)
{
	const u8 *at, *end;
	size_t count;
	u64 time;

	if (!timeline_next(timeline, reader))
		return false;
	batch_of_one(batch, reader->sample);
	time = reader->sample.time;
	at = timeline->bytes.items + reader->position;
	end = timeline->bytes.items + timeline->bytes.count;
	for (count = 1; count < limit && at < end && !(*at & HAS_DETAILS); count++) {
		at += read_word(at, &batch->sites[count], &time);
		batch->times[count] = time;
	}
	batch->count = count;
	reader->position = at - timeline->bytes.items;
	reader->sample.site = batch->sites[count - 1];
	reader->sample.time = time;
	return true;
}

/* Stands for a sample while it is sorted, in a third of its size. */
struct sort_key {
	u64 time;
	size_t details; /* the position of the last sample up to this one that has them */
	u32 site;
};

static int compare_keys(const void *a, const void *b)
{
	const struct sort_key *x = a, *y = b;

	return compare(x->time, y->time)	 ?:
		       compare(x->site, y->site) ?:
						   compare(x->details, y->details);
}

void timeline_sort(struct timeline *timeline)
{
	struct timeline old = *timeline;
	struct timeline_reader reader = {};
	VEC(struct sort_key) keys = {};

	vec_reserve(&keys, old.count);
	for (size_t at = 0, details = 0; timeline_next(&old, &reader); at = reader.position) {
		if (old.bytes.items[at] & HAS_DETAILS)
			details = at;
		vec_push(&keys,
			 (struct sort_key){ reader.sample.time, details, reader.sample.site });
	}
	vec_sort(&keys, compare_keys);
	*timeline = (struct timeline){};
	vec_for_each(key, &keys) {
		reader = (struct timeline_reader){ .position = key->details };
		timeline_next(&old, &reader);
		reader.sample.time = key->time;
		reader.sample.site = key->site;
		timeline_add(timeline, &reader.sample);
	}
	vec_deinit(&keys);
	timeline_deinit(&old);
}
