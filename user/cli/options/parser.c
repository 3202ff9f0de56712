// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/parser.h"

#include "base/text.h"
#include "cli/options/suggest.h"

#define HELP_COLUMN 29

struct parser {
	struct command_line *line;
	struct options *options;
	char **next;
	struct error *error;
};

unsigned int option_commands(const struct option_spec *spec)
{
	unsigned int own = spec->commands;

	while (spec->name)
		spec--;
	return own ?: spec->commands;
}

/* Two commands may each have an option of one name. Without @name, it goes by @letter. */
static const struct option_spec *find_spec(const struct command_line *line, const char *name,
					   char letter)
{
	const struct option_spec *others = NULL;

	for (const struct option_spec *spec = line->specs; spec->help; spec++) {
		if (!spec->name || (name ? strcmp(spec->name, name) : spec->letter != letter))
			continue;
		if (option_commands(spec) & line->command)
			return spec;
		others = spec;
	}
	return others;
}

const struct option_spec *option_find(const struct command_line *line, const char *name)
{
	return find_spec(line, name, 0);
}

const char *option_suggest(const struct command_line *line, const char *word)
{
	struct suggestion suggestion = { .word = word };

	for (const struct option_spec *spec = line->specs; spec->help; spec++)
		if (spec->name && option_commands(spec) & line->command)
			suggestion_offer(&suggestion, spec->name);
	return suggestion.name;
}

int option_set(const struct option_spec *spec, struct options *options, const char *value,
	       struct error *error)
{
	if (spec->set)
		return spec->set(options, value, error);
	*option_flag(spec, options) = true;
	return 0;
}

/* @attached is the value that was in the option's own word, if any. */
static int apply(struct parser *parser, const struct option_spec *spec, const char *attached)
{
	const char *value = attached;
	struct error *error = parser->error;

	if (!(option_commands(spec) & parser->line->command))
		return error_set(error, EINVAL, "%s does not take --%s; see bpfprof %s --help",
				 parser->line->name, spec->name, parser->line->name);
	if (!spec->value && attached)
		return error_set(error, EINVAL, "--%s takes no value", spec->name);
	if (spec->value && !value) {
		if (!*parser->next || !strcmp(*parser->next, "--"))
			return error_set(error, EINVAL, "--%s needs a value: --%s %s", spec->name,
					 spec->name, spec->value);
		value = *parser->next++;
	}
	if (option_set(spec, parser->options, value, error))
		return error_set(error, EINVAL, "--%s '%s': %s", spec->name, value, error->message);
	vec_push(&parser->line->given, (struct given_option){ .name = spec->name, .value = value });
	return 0;
}

static int refuse(struct parser *parser, const char *dashes, const char *word, const char *meant)
{
	if (meant)
		return error_set(parser->error, EINVAL, "unknown option %s%s; did you mean --%s?",
				 dashes, word, meant);
	return error_set(parser->error, EINVAL, "unknown option %s%s; see bpfprof --help", dashes,
			 word);
}

/* The flag that --no-lines or --children takes back. */
static const struct option_spec *find_opposite(const struct command_line *line, const char *name)
{
	char *other __free =
		has_prefix(name, "no-") ? xstrdup(name + strlen("no-")) : xasprintf("no-%s", name);
	const struct option_spec *spec = option_find(line, other);

	return spec && !spec->set ? spec : NULL;
}

static int take_back(struct parser *parser, const struct option_spec *spec, const char *attached)
{
	int err = apply(parser, spec, attached);

	if (err)
		return err;
	*option_flag(spec, parser->options) = false;
	vec_last(&parser->line->given)->is_off = true;
	return 0;
}

static int parse_long(struct parser *parser, const char *word)
{
	size_t length = strcspn(word, "=");
	char *name __free = xstrndup(word, length);
	const char *attached = word[length] ? word + length + 1 : NULL;
	const struct option_spec *spec = option_find(parser->line, name);

	if (spec)
		return apply(parser, spec, attached);
	spec = find_opposite(parser->line, name);
	if (spec)
		return take_back(parser, spec, attached);
	return refuse(parser, "--", name, option_suggest(parser->line, name));
}

static int parse_letters(struct parser *parser, const char *letters)
{
	char *name __free = xstrndup(letters, strcspn(letters, "="));
	const struct option_spec *meant = option_find(parser->line, name);

	/* Or "-output" would name the file "utput". */
	if (meant)
		return refuse(parser, "-", name, meant->name);
	for (; *letters; letters++) {
		const struct option_spec *spec = find_spec(parser->line, NULL, *letters);
		int err;

		if (!spec)
			return refuse(parser, "-", (char[]){ *letters, '\0' },
				      option_suggest(parser->line, name));
		err = apply(parser, spec, spec->value && letters[1] ? letters + 1 : NULL);
		if (err || spec->value)
			return err;
	}
	return 0;
}

int parse_options(struct command_line *line, struct options *options, char **words,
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
	const char *heading = NULL;

	for (const struct option_spec *spec = specs; spec->help; spec++) {
		int width;

		if (!spec->name)
			heading = spec->help;
		if (!spec->name || !(option_commands(spec) & commands))
			continue;
		if (heading)
			fprintf(out, "\n%s\n", heading);
		heading = NULL;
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
