// SPDX-License-Identifier: BSD-2-Clause
/*
 * A number of words, a command line of that many with a NUL after each, and then a configuration
 * file. They are only parsed: nothing is started or written.
 */
#include "cli/options/command_line.h"
#include "fuzz.h"

static struct cursor input;

/* Takes the place of config_read(), so that any --config gets the rest of the input. */
int __wrap_config_read(struct config *config, const char *path, struct error *error);
int __wrap_config_read(struct config *config, const char *path, struct error *error)
{
	return config_parse(config, path, input.data + input.position, cursor_left(&input), error);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	VEC(char *) words = {};
	struct error error = {};
	struct options options;

	input = cursor_over(data, size);
	for (int count = cursor_u8(&input); count && cursor_left(&input); count--)
		vec_push(&words, xstrdup(cursor_string(&input)));
	vec_push(&words, NULL);
	if (parse_command_line(&options, words.items, &error))
		check(*error.message);
	else if (options.help)
		print_help(nowhere(), &options);
	options_deinit(&options);
	vec_for_each(word, &words)
		free(*word);
	vec_deinit(&words);
	return 0;
}
