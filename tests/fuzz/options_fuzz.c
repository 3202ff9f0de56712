// SPDX-License-Identifier: BSD-2-Clause
/* A command line, with a NUL after each word. It is only parsed: nothing is started or written. */
#include "cli/options.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cursor input = cursor_over(data, size);
	VEC(char *) words = {};
	struct error error = {};
	struct options options;

	while (cursor_left(&input))
		vec_push(&words, xstrdup(cursor_string(&input)));
	vec_push(&words, NULL);
	if (options_init(&options, words.items, &error))
		check(*error.message);
	else if (options.help)
		print_help(nowhere(), &options);
	options_deinit(&options);
	vec_for_each(word, &words)
		free(*word);
	vec_deinit(&words);
	return 0;
}
