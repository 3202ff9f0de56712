// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/pypy/layout.h"

#include <string.h>

#include "base/alloc.h"
#include "base/io.h"
#include "base/text.h"
#include "base/u64map.h"

#define MAX_DATA_SIZE (256 * MiB) /* 3.9 has 18 */
#define CHUNK_SIZE (4 * KiB)
#define SCAN_SIZE (64 * KiB)

#define MIN_HANDLES 128
#define MAX_PREBUILT_HANDLES 16384
#define MAX_CANDIDATES 256 /* arrays that get a closer look */
#define NR_CODES 64	   /* code objects from which the layout is inferred */
#define NR_FIELDS (PYPY_CODE_SIZE / sizeof(u64))
#define MAX_TEXT 256
#define MAX_LINE 100000

/* The file's data, read on demand: a short script could end before all of it had been read. */
struct image {
	struct pypy_data data;
	u64 *words;
	bool *has_chunk;
	u32 string_type;
	u32 nr_candidates;
};

struct codes {
	const u64 *items[NR_CODES];
};

/* Returns @size bytes at @address, or NULL if they are misaligned or not all in the data. */
static const void *bytes_at(struct image *image, u64 address, u64 size)
{
	u64 total = image->data.addresses.end - image->data.addresses.start;
	u64 at = address - image->data.addresses.start;
	u8 *bytes = (u8 *)image->words;

	if (address % sizeof(u64) || at >= total || size > total - at)
		return NULL;
	for (u64 start = at - at % CHUNK_SIZE; start < at + size; start += CHUNK_SIZE) {
		if (!image->has_chunk[start / CHUNK_SIZE] &&
		    read_at(image->data.fd, bytes + start, min(total - start, (u64)CHUNK_SIZE),
			    image->data.offset + start))
			return NULL;
		image->has_chunk[start / CHUNK_SIZE] = true;
	}
	return bytes + at;
}

static u64 word_at(struct image *image, u64 address)
{
	const u64 *word = bytes_at(image, address, sizeof(*word));

	return word ? *word : 0;
}

/* Copies the RPython string at @address, if it is short and printable. Returns its type, or 0. */
static u32 text_at(struct image *image, u64 address, char text[MAX_TEXT])
{
	const struct pypy_string *string = bytes_at(image, address, sizeof(*string));

	if (!string || string->length - 1 >= MAX_TEXT - 1 ||
	    !bytes_at(image, address, sizeof(*string) + string->length))
		return 0;
	for (size_t i = 0; i < string->length; i++) {
		text[i] = ((const char *)(string + 1))[i];
		if ((u8)text[i] < ' ')
			return 0;
	}
	text[string->length] = '\0';
	return string->header.type;
}

/*
 * Picks NR_CODES objects from all over @array. Fails unless the array holds weak references to
 * objects of a single type.
 */
static bool take_codes(struct image *image, u64 array, u64 length, struct codes *codes)
{
	const u64 *handles = bytes_at(image, array + sizeof(struct pypy_array), length * 8);
	u64 handle_type = handles ? (u32)word_at(image, handles[0]) : 0;
	size_t count = 0;

	for (u64 i = 0; handle_type && i < length && count < NR_CODES; i++) {
		u64 handle = handles[i * 37 % length];
		u64 target = word_at(image, handle + PYPY_WEAK_TARGET);

		if ((u32)word_at(image, handle) != handle_type)
			return false;
		if (!target)
			continue;
		codes->items[count] = bytes_at(image, target, PYPY_CODE_SIZE);
		if (!codes->items[count] || (u32)*codes->items[count] != (u32)*codes->items[0])
			return false;
		count++;
	}
	return count == NR_CODES;
}

/*
 * Returns how many distinct values @field has, or 0 unless all are multiples of @step up to @limit.
 */
static size_t count_numbers(const struct codes *codes, size_t field, u64 step, u64 limit)
{
	struct u64map seen = {};
	size_t count, i = 0;

	for (; i < NR_CODES && codes->items[i][field] <= limit && !(codes->items[i][field] % step);
	     i++)
		u64map_insert(&seen, codes->items[i][field])->value = 1;
	count = i == NR_CODES ? seen.count : 0;
	u64map_deinit(&seen);
	return count;
}

enum field_kind {
	OTHER,
	ID,
	LINE,
	NAME,
	QUALIFIED_NAME,
	FILE_NAME,
	NR_KINDS
};

static enum field_kind classify_text(struct image *image, const struct codes *codes, size_t field)
{
	size_t paths = 0, dotted = 0, special = 0;
	char text[MAX_TEXT];
	u32 type = text_at(image, codes->items[0][field], text);

	for (size_t i = 0; i < NR_CODES; i++) {
		if (!type || text_at(image, codes->items[i][field], text) != type)
			return OTHER;
		paths += strchr(text, '/') || has_prefix(text, "<frozen ");
		dotted += !!strchr(text, '.');
		special += !!strstr(text, "__");
	}
	if (image->string_type && type != image->string_type)
		return OTHER;
	image->string_type = type;
	if (paths > NR_CODES / 2)
		return FILE_NAME;
	if (paths || !special)
		return OTHER;
	return dotted ? QUALIFIED_NAME : NAME;
}

/* The first line is recognised by its variety: counts of arguments or variables repeat far more. */
static enum field_kind classify_field(struct image *image, const struct codes *codes, size_t field,
				      u64 length)
{
	if (count_numbers(codes, field, PYPY_ID_STEP, 4 * length * PYPY_ID_STEP) == NR_CODES)
		return ID;
	if (count_numbers(codes, field, 1, MAX_LINE) > NR_CODES / 2)
		return LINE;
	return classify_text(image, codes, field);
}

/*
 * Returns the number of words in a code object. It may be shorter than PYPY_CODE_SIZE, in which
 * case the header of the next code object may follow it.
 */
static size_t count_fields(const struct codes *codes)
{
	for (size_t field = 1; field < NR_FIELDS; field++)
		for (size_t i = 0; i < NR_CODES; i++)
			if (codes->items[i][field] == codes->items[i][0])
				return field;
	return NR_FIELDS;
}

/* Fails if two fields look alike, since either could be the wanted one. */
static bool find_fields(struct image *image, const struct codes *codes, u64 length,
			struct pypy_code_layout *layout, bool *is_qualified)
{
	size_t counts[NR_KINDS] = {}, offsets[NR_KINDS] = {}, nr_fields = count_fields(codes);

	image->string_type = 0;
	for (size_t field = 1; field < nr_fields; field++) {
		enum field_kind kind = classify_field(image, codes, field, length);

		counts[kind]++;
		offsets[kind] = field * sizeof(u64);
	}
	*is_qualified = counts[QUALIFIED_NAME] == 1;
	*layout = (struct pypy_code_layout){
		.type = *codes->items[0],
		.string_type = image->string_type,
		.id = offsets[ID],
		.name = offsets[*is_qualified ? QUALIFIED_NAME : NAME],
		.file = offsets[FILE_NAME],
		.first_line = offsets[LINE],
	};
	return counts[ID] == 1 && counts[LINE] == 1 && counts[NAME] == 1 && counts[FILE_NAME] == 1;
}

/* The weak list's array starts with four slots, and only ever doubles. */
static bool is_array(struct image *image, u64 array, u64 length, struct pypy_code_layout *layout,
		     bool *is_qualified)
{
	struct codes codes;

	return length >= MIN_HANDLES && length <= MAX_PREBUILT_HANDLES &&
	       !(length & (length - 1)) && take_codes(image, array, length, &codes) &&
	       image->nr_candidates++ < MAX_CANDIDATES &&
	       find_fields(image, &codes, length, layout, is_qualified);
}

/* Scans the data for the weak list's array. Most data is not needed again, so it is not cached. */
static u64 find_array(struct image *image, struct pypy_code_layout *layout, bool *is_qualified)
{
	struct range all = image->data.addresses;
	u64 *words __free = xmalloc(SCAN_SIZE);

	for (u64 at = all.start; at < all.end; at += SCAN_SIZE - 2 * sizeof(u64)) {
		size_t size = min(all.end - at, (u64)SCAN_SIZE);

		if (read_at(image->data.fd, words, size, image->data.offset + at - all.start))
			break;
		for (size_t i = 0; i + 2 < size / sizeof(u64); i++)
			if (words[i + 1] - MIN_HANDLES <= MAX_PREBUILT_HANDLES &&
			    words[i + 2] - all.start < all.end - all.start &&
			    is_array(image, at + i * sizeof(u64), words[i + 1], layout,
				     is_qualified))
				return at + i * sizeof(u64);
	}
	return 0;
}

/* Finds the list's pointer to @array. It is the only such pointer, and tends to follow closely. */
static u64 find_pointer(struct image *image, u64 array)
{
	struct range all = image->data.addresses;
	u64 size = (all.end - all.start) & ~7ULL;

	for (u64 distance = 0; distance < size; distance += sizeof(u64)) {
		u64 at = all.start + (array - all.start + distance) % size;

		if (word_at(image, at) == array)
			return at;
	}
	return 0;
}

/*
 * Finds the head of the ring of threads, which is empty in the file. The search goes backwards,
 * since the data of PyPy's C sources follows the translator's.
 */
static u64 find_threads(struct image *image)
{
	for (u64 at = image->data.addresses.end & ~7ULL; at > image->data.addresses.start;
	     at -= 8) {
		const struct pypy_locals *head = bytes_at(image, at, sizeof(*head));

		if (head && head->ready == -1 && !head->stack_end && head->previous == at &&
		    head->next == at)
			return at;
	}
	return 0;
}

const char *pypy_find_layout(struct pypy_data data, struct pypy_layout *layout, bool *is_qualified)
{
	u64 size = data.addresses.end - data.addresses.start, array;
	struct image image = { .data = data };

	if (size > MAX_DATA_SIZE || data.addresses.start % sizeof(u64))
		return "its data is not laid out like PyPy's";
	image.words = xmalloc(size);
	image.has_chunk = xcalloc(size / CHUNK_SIZE + 1, sizeof(bool));
	array = find_array(&image, &layout->code, is_qualified);
	layout->handles = array ? find_pointer(&image, array) : 0;
	layout->threads = array ? find_threads(&image) : 0;
	free(image.words);
	free(image.has_chunk);
	if (!layout->handles)
		return "its list of code objects cannot be found; it may lack vmprof";
	return layout->threads ? NULL : "its list of threads cannot be found";
}
