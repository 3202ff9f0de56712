// SPDX-License-Identifier: BSD-2-Clause
#include "base/utf8.h"

#include <string.h>

#include "base/alloc.h"

/* Decodes one character and returns its length, or 0 if @bytes does not start with a valid one. */
static size_t utf8_decode(const u8 *bytes, u32 *code)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;

	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

void make_printable(char *text)
{
	char *out = text;

	while (*text) {
		u32 code;
		size_t length = utf8_decode((const u8 *)text, &code);

		if (!length || code < 0x20 || (code >= 0x7f && code < 0xa0)) {
			*out++ = '?';
			text += length ?: 1;
			continue;
		}
		while (length--)
			*out++ = *text++;
	}
	*out = '\0';
}

u32 from_surrogates(u32 high, u32 low)
{
	if (high >> 10 != 0xd800 >> 10 || low >> 10 != 0xdc00 >> 10)
		return 0;
	return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

char *put_utf8(char *out, u32 code)
{
	int more;

	if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		code = 0xfffd;
	more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	*out++ = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
	while (more--)
		*out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	return out;
}

char *decode_text(const u8 *bytes, size_t size, size_t width)
{
	char *text, *end;

	if (width != 1 && width != 2 && width != 4)
		return xstrndup((const char *)bytes, size);
	end = text = xmalloc(2 * size + 1);
	for (size_t i = 0; i + width <= size; i += width) {
		u32 code = 0;
		u16 next = 0;

		memcpy(&code, bytes + i, width);
		if (width == sizeof(next) && i + 2 * width <= size)
			memcpy(&next, bytes + i + width, width);
		if (from_surrogates(code, next)) {
			code = from_surrogates(code, next);
			i += width;
		}
		end = put_utf8(end, code ?: '?');
	}
	*end = '\0';
	return text;
}
