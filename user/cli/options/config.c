// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/config.h"

#include <ctype.h>

#include "base/line_reader.h"
#include "base/text.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* Word processors and chat programs turn straight quotes into curly quotes. */
static const struct quotes {
	const char *open, *close;
} quotes[] = { { "\"", "\"" }, { "'", "'" }, { "“", "”" }, { "‘", "’" } };

static size_t blank_length(const char *text)
{
	return has_prefix(text, NO_BREAK_SPACE) ? strlen(NO_BREAK_SPACE) : !!isspace((u8)*text);
}

static const char *skip_blanks(const char *text)
{
	while (blank_length(text))
		text += blank_length(text);
	return text;
}

/* Whether nothing but blanks and a comment is left. */
static bool is_end_of_line(const char *text)
{
	return strchr("#;", *skip_blanks(text));
}

static const char *take_key(struct setting *setting, const char *text)
{
	size_t length = 0;
	char *key;

	if (has_prefix(text, "--"))
		text += 2;
	while (isalnum((u8)text[length]) || text[length] == '-' || text[length] == '_')
		length++;
	setting->key = key = xstrndup(text, length);
	for (char *c = key; *c; c++)
		*c = (char)(*c == '_' ? '-' : tolower(*c));
	return text + length;
}

/* There are no escapes, so that a regular expression is written as it is. */
static int take_quoted(struct setting *setting, const char *text, const struct quotes *quote,
		       struct error *error)
{
	const char *start = text + strlen(quote->open), *end = strstr(start, quote->close);

	if (!end)
		return error_set(error, EINVAL, "the closing %s is missing", quote->close);
	if (!is_end_of_line(end + strlen(quote->close)))
		return error_set(error, EINVAL,
				 "text follows the closing %s; give each value a line of its own",
				 quote->close);
	setting->value = xstrndup(start, end - start);
	return 0;
}

/* A comment starts only after a blank, since a method's name may hold a #, as in Shop#total. */
static int take_value(struct setting *setting, const char *text, struct error *error)
{
	const char *start = skip_blanks(text), *end = text;

	for (size_t i = 0; i < ARRAY_SIZE(quotes); i++)
		if (has_prefix(start, quotes[i].open))
			return take_quoted(setting, start, &quotes[i], error);
	while (*end && !(blank_length(end) && is_end_of_line(end)))
		end = skip_blanks(end) + 1;
	if (end <= start)
		return error_set(error, EINVAL, "there is no value after '%s ='", setting->key);
	setting->value = xstrndup(start, end - start);
	return 0;
}

static int parse_line(struct setting *setting, const char *line, struct error *error)
{
	const char *rest = take_key(setting, line);

	if (*line == '[')
		return error_set(error, EINVAL, "there are no sections; remove '%.60s'", line);
	if (*setting->key && is_end_of_line(rest))
		return 0;
	rest = skip_blanks(rest);
	if (!*setting->key || *rest != '=')
		return error_set(error, EINVAL, "expected key = value, and found '%.60s'", line);
	return take_value(setting, rest + 1, error);
}

static int parse_lines(struct config *config, struct line_reader *reader, struct error *error)
{
	const char *line;

	while ((line = line_reader_next(reader))) {
		if (is_end_of_line(line))
			continue;
		vec_push(&config->settings, (struct setting){ .line = reader->number });
		if (parse_line(vec_last(&config->settings), skip_blanks(line), error))
			return -EINVAL;
	}
	return reader->error ? error_set(error, EINVAL, "%s", reader->error) : 0;
}

int config_parse(struct config *config, const char *name, const void *data, size_t size,
		 struct error *error)
{
	struct line_reader reader = {};
	int err;

	*config = (struct config){ .name = name };
	if (size > MAX_CONFIG_SIZE)
		return error_set(error, EFBIG, "%s is over the limit of %llu MiB for --config",
				 name, MAX_CONFIG_SIZE / MiB);
	if (!size)
		return 0;
	reader.encoding = encoding_from_bom(data, size);
	reader.in = fmemopen((void *)data, size, "r");
	if (!reader.in)
		return error_from_errno(error, "cannot read %s", name);
	err = parse_lines(config, &reader, error) ? config_error_at(config, reader.number, error) :
						    0;
	fclose(reader.in);
	line_reader_deinit(&reader);
	return err;
}

int config_read(struct config *config, const char *path, struct error *error)
{
	char *data __free = xmalloc(MAX_CONFIG_SIZE + 1);
	FILE *file = fopen(path, "re");
	size_t size;
	int err;

	*config = (struct config){};
	if (!file)
		return error_from_errno(error, "cannot open the configuration file %s", path);
	size = fread(data, 1, MAX_CONFIG_SIZE + 1, file);
	if (ferror(file))
		err = error_from_errno(error, "cannot read the configuration file %s", path);
	else
		err = config_parse(config, path, data, size, error);
	fclose(file);
	return err;
}

void config_deinit(struct config *config)
{
	vec_for_each(setting, &config->settings) {
		free((char *)setting->key);
		free((char *)setting->value);
	}
	vec_deinit(&config->settings);
}

int config_error_at(const struct config *config, u64 line, struct error *error)
{
	return error_set(error, EINVAL, "%s:%llu: %s", config->name, line, error->message);
}
