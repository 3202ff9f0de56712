// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/parser.h"

#include "base/text.h"
#include "cli/options/suggest.h"

#define HELP_COLUMN 29

struct parser {
	struct options *options;
	setting_list *given;
	char **next;
	struct error *error;
};

/*
 * Finds an option by @name, or by @letter if @name is NULL. Two subcommands may have different
 * options of the same name.
 */
static const struct option_spec *find_spec(enum subcommand subcommand, const char *name,
					   char letter)
{
	const struct option_spec *others = NULL;

	for (const struct option_spec *spec = option_specs; spec->help; spec++) {
		if (!spec->name || (name ? strcmp(spec->name, name) : spec->letter != letter))
			continue;
		if (option_is_for(spec, 1U << subcommand))
			return spec;
		others = spec;
	}
	return others;
}

const struct option_spec *option_find(enum subcommand subcommand, const char *name)
{
	return find_spec(subcommand, name, 0);
}

const char *option_suggest(enum subcommand subcommand, const char *word)
{
	struct suggestion suggestion = { .word = word };

	for (const struct option_spec *spec = option_specs; spec->help; spec++)
		if (option_is_for(spec, 1U << subcommand))
			suggestion_offer(&suggestion, spec->name);
	return suggestion.name;
}

/* @attached is the value in the option's own word, as in -F99 or --frequency=99, or NULL. */
static int apply(struct parser *parser, const struct option_spec *spec, const char *attached,
		 bool is_off)
{
	const char *subcommand = subcommands[parser->options->subcommand].name;
	struct setting setting = { .key = spec->name, .value = attached, .is_off = is_off };
	struct error *error = parser->error;

	if (!option_is_for(spec, 1U << parser->options->subcommand))
		return error_set(error, EINVAL, "%s does not take --%s; see bpfprof %s --help",
				 subcommand, spec->name, subcommand);
	if (!spec->value && attached)
		return error_set(error, EINVAL, "--%s takes no value", spec->name);
	if (spec->value && !attached) {
		if (!*parser->next || !strcmp(*parser->next, "--"))
			return error_set(error, EINVAL, "--%s needs a value: --%s %s", spec->name,
					 spec->name, spec->value);
		setting.value = *parser->next++;
	}
	if (option_set(spec, parser->options, &setting, error))
		return error_set(error, EINVAL, "--%s '%s': %s", spec->name, setting.value,
				 error->message);
	vec_push(parser->given, setting);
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

/* Finds the flag that @name negates: "lines" for "no-lines", and "no-children" for "children". */
static const struct option_spec *find_opposite(enum subcommand subcommand, const char *name)
{
	char *other __free =
		has_prefix(name, "no-") ? xstrdup(name + strlen("no-")) : xasprintf("no-%s", name);
	const struct option_spec *spec = option_find(subcommand, other);

	return spec && spec->kind == OPTION_FLAG ? spec : NULL;
}

static int parse_long(struct parser *parser, const char *word)
{
	size_t length = strcspn(word, "=");
	char *name __free = xstrndup(word, length);
	const char *attached = word[length] ? word + length + 1 : NULL;
	const struct option_spec *spec = option_find(parser->options->subcommand, name);

	if (spec)
		return apply(parser, spec, attached, false);
	spec = find_opposite(parser->options->subcommand, name);
	if (spec)
		return apply(parser, spec, attached, true);
	return refuse(parser, "--", name, option_suggest(parser->options->subcommand, name));
}

static int parse_letters(struct parser *parser, const char *letters)
{
	char *name __free = xstrndup(letters, strcspn(letters, "="));
	const struct option_spec *meant = option_find(parser->options->subcommand, name);

	/* Refuse a long option with one dash: "-output" would otherwise mean -o utput. */
	if (meant)
		return refuse(parser, "-", name, meant->name);
	for (; *letters; letters++) {
		const struct option_spec *spec =
			find_spec(parser->options->subcommand, NULL, *letters);
		int err;

		if (!spec)
			return refuse(parser, "-", (char[]){ *letters, '\0' },
				      option_suggest(parser->options->subcommand, name));
		err = apply(parser, spec, spec->value && letters[1] ? letters + 1 : NULL, false);
		if (err || spec->value)
			return err;
	}
	return 0;
}

int parse_options(struct options *options, setting_list *given, char **words, struct error *error)
{
	struct parser parser = { options, given, words, error };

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

void print_options(FILE *out, unsigned int commands)
{
	const char *heading = NULL;

	for (const struct option_spec *spec = option_specs; spec->help; spec++) {
		int width;

		if (!spec->name)
			heading = spec->help;
		if (!option_is_for(spec, commands))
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
