// SPDX-License-Identifier: BSD-2-Clause
#include "cli/parser.h"

#include <string.h>

#define HELP_COLUMN 29

struct parser {
	const struct command_line *line;
	struct options *options;
	char **next;
	struct error *error;
};

/* @attached is the value that was in the option's own word, if any. */
static int apply(struct parser *parser, const struct option_spec *spec, const char *attached)
{
	const char *value = attached;
	struct error *error = parser->error;

	if (!spec->value && attached)
		return error_set(error, EINVAL, "--%s takes no value", spec->name);
	if (spec->value && !value) {
		if (!*parser->next || !strcmp(*parser->next, "--"))
			return error_set(error, EINVAL, "--%s needs a value: --%s %s", spec->name,
					 spec->name, spec->value);
		value = *parser->next++;
	}
	if (!spec->set)
		*(bool *)((char *)parser->options + spec->flag) = true;
	else if (spec->set(parser->options, value, error))
		return error_set(error, EINVAL, "--%s '%s': %s", spec->name, value, error->message);
	return 0;
}

static unsigned int commands_of(const struct option_spec *spec)
{
	unsigned int own = spec->commands;

	while (spec->name)
		spec--;
	return own ?: spec->commands;
}

/* Two commands may each have an option of one name. @word is its name, or with @length 0, its
 * letter. */
static const struct option_spec *find_spec(struct parser *parser, const char *word, size_t length)
{
	const struct option_spec *others = NULL;

	for (const struct option_spec *spec = parser->line->specs; spec->help; spec++) {
		if (!spec->name ||
		    (length ? strlen(spec->name) != length || memcmp(spec->name, word, length) :
			      spec->letter != *word))
			continue;
		if (commands_of(spec) & parser->line->command)
			return spec;
		others = spec;
	}
	if (others)
		error_format(parser->error, 0, "%s does not take --%s; see bpfprof %s --help",
			     parser->line->name, others->name, parser->line->name);
	else
		error_format(parser->error, 0, "unknown option %s%.*s; see bpfprof --help",
			     length ? "--" : "-", (int)length ?: 1, word);
	return NULL;
}

static int parse_long(struct parser *parser, const char *word)
{
	size_t length = strcspn(word, "=");
	const struct option_spec *spec = find_spec(parser, word, length);

	return spec ? apply(parser, spec, word[length] ? word + length + 1 : NULL) : -EINVAL;
}

static int parse_letters(struct parser *parser, const char *letters)
{
	for (; *letters; letters++) {
		const struct option_spec *spec = find_spec(parser, letters, 0);
		int err;

		if (!spec)
			return -EINVAL;
		err = apply(parser, spec, spec->value && letters[1] ? letters + 1 : NULL);
		if (err || spec->value)
			return err;
	}
	return 0;
}

int parse_options(const struct command_line *line, struct options *options, char **words,
		  struct error *error)
{
	struct parser parser = { line, options, words, error };

	while (*parser.next) {
		const char *word = *parser.next;
		int err;

		if (word[0] != '-' || !word[1] || !strcmp(word, "--"))
			break;
		parser.next++;
		err = word[1] == '-' ? parse_long(&parser, word + 2) :
				       parse_letters(&parser, word + 1);
		if (err)
			return err;
	}
	return (int)(parser.next - words);
}

void print_options(FILE *out, const struct option_spec *specs, unsigned int commands)
{
	for (const struct option_spec *spec = specs; spec->help; spec++) {
		int width;

		if (!(commands_of(spec) & commands))
			continue;
		if (!spec->name) {
			fprintf(out, "\n%s\n", spec->help);
			continue;
		}
		width = spec->letter ? fprintf(out, "  -%c, ", spec->letter) :
				       fprintf(out, "      ");
		width += fprintf(out, "--%s %s", spec->name, spec->value ?: "");
		for (const char *line = spec->help; *line; width = 0) {
			int length = (int)strcspn(line, "\n");

			fprintf(out, "%*s%.*s\n", max(HELP_COLUMN - width, 1), "", length, line);
			line += length + !!line[length];
		}
	}
}
