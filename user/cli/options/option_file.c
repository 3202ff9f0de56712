// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/option_file.h"

#include <strings.h>

#include "base/text.h"

#define TARGETS "pid tid cgroup container all"
#define RATES "frequency interval period"

/*
 * On the command line, an option sets aside the file's options of the same name, and its rivals.
 * A word in these lists is a name, NAME=VALUE, NAME!=VALUE, or "--" for a command to start.
 */
static const struct option_conflict {
	const char *winners, *losers;
	bool is_conflict; /* a run cannot have both, so nor can a file */
} option_conflicts[] = {
	{ TARGETS " --", TARGETS, true },
	{ RATES, RATES, true },
	{ "mode!=cpu", "event!=cpu-clock", true },
	{ "event!=cpu-clock", "mode!=cpu", true },
	{ "cgroup container all", "no-children", true },
	{ "kernel-only", "user-only frames=interp", true },
	{ "user-only frames=interp", "kernel-only", true },
	{ "output", "rotate", true },
	{ "rotate", "output", true },
	{ "output", "output-dir", false },
	{ "output-dir", "output", false },
	{ "quiet", "verbose", false },
	{ "verbose", "quiet", false },
};

/* The last setting of each option that the file has set. */
typedef VEC(const struct setting *) setting_list;

static bool word_matches(const char *word, const char *name, const char *value)
{
	const char *rest = word + strcspn(word, "!=");

	if (strlen(name) != (size_t)(rest - word) || !has_prefix(word, name))
		return false;
	if (!*rest)
		return true;
	return value && (*rest == '!' ? strcmp(rest + 2, value) : !strcmp(rest + 1, value));
}

static bool is_listed(const char *list, const char *name, const char *value)
{
	char *words __free = xstrdup(list);

	for (char *word, *rest = words; (word = strsep(&rest, " "));)
		if (word_matches(word, name, value))
			return true;
	return false;
}

static const struct option_conflict *find_option_conflict(const char *name, const char *value,
							  const struct setting *loser)
{
	for (const struct option_conflict *r = option_conflicts;
	     r < option_conflicts + ARRAY_SIZE(option_conflicts); r++)
		if (is_listed(r->winners, name, value) &&
		    is_listed(r->losers, loser->key, loser->value))
			return r;
	return NULL;
}

static bool gives_way(const struct setting *setting, const struct command_line *line,
		      const struct options *options)
{
	vec_for_each(given, &line->given)
		if (!strcmp(given->name, setting->key) ||
		    (!given->is_off && find_option_conflict(given->name, given->value, setting)))
			return true;
	return options->command && find_option_conflict("--", NULL, setting);
}

static void forget_key(setting_list *applied, const char *key)
{
	for (size_t i = 0; i < applied->count; i++)
		if (!strcmp(applied->items[i]->key, key))
			applied->items[i] = applied->items[--applied->count];
}

static int note_applied(setting_list *applied, const struct setting *setting, struct error *error)
{
	vec_for_each(item, applied) {
		const struct setting *other = *item;
		const struct option_conflict *option_conflict;

		option_conflict = find_option_conflict(other->key, other->value, setting) ?:
					  find_option_conflict(setting->key, setting->value, other);
		if (option_conflict && option_conflict->is_conflict)
			return error_set(error, EINVAL,
					 "%s does not go with %s on line %llu; keep one",
					 setting->key, other->key, other->line);
	}
	vec_push(applied, setting);
	return 0;
}

/* Returns 1 for yes and 0 for no. */
static int parse_switch(const char *text, struct error *error)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(text, words[i]))
			return (int)(i % 2);
	return error_set(error, EINVAL, "expected true or false");
}

/* Returns whether the option is on. */
static int set_from(const struct setting *setting, const struct option_spec *spec,
		    struct options *options, struct error *error)
{
	int is_on = setting->value && !spec->value ? parse_switch(setting->value, error) : 1;

	if (spec->value && !setting->value)
		return error_set(error, EINVAL, "%s needs a value: %s = %s", spec->name, spec->name,
				 spec->value);
	if (is_on < 0 || (is_on && option_set(spec, options, setting->value, error)))
		return error_set(error, EINVAL, "%s '%.200s': %s", spec->name, setting->value,
				 error->message);
	if (!spec->set)
		*option_flag(spec, options) = is_on; /* a later line may take it back */
	return is_on;
}

static int refuse_key(const struct command_line *line, const char *key, struct error *error)
{
	const char *meant = option_suggest(line, key);

	if (meant)
		return error_set(error, EINVAL, "unknown key '%.60s'; did you mean %s?", key,
				 meant);
	return error_set(error, EINVAL,
			 "unknown key '%.60s'; the keys are the long options of bpfprof --help",
			 key);
}

struct merger {
	const struct command_line *line;
	struct options *options;
	struct options aside; /* takes the settings that are only checked */
	setting_list applied;
};

static int apply_setting(struct merger *merger, const struct setting *setting, struct error *error)
{
	const struct command_line *line = merger->line;
	const struct option_spec *spec = option_find(line, setting->key);
	bool is_aside;
	int is_on;

	if (!spec)
		return refuse_key(line, setting->key, error);
	if (is_listed("config help version", spec->name, NULL))
		return error_set(error, EINVAL, "--%s is for the command line only", spec->name);
	is_aside = !(option_commands(spec) & line->command) ||
		   gives_way(setting, line, merger->options);
	is_on = set_from(setting, spec, is_aside ? &merger->aside : merger->options, error);
	if (is_on < 0 || is_aside || subcommand_reads_files(merger->options->subcommand))
		return min(is_on, 0);
	forget_key(&merger->applied, setting->key);
	return is_on ? note_applied(&merger->applied, setting, error) : 0;
}

int apply_config(const struct command_line *line, struct options *options, struct error *error)
{
	struct merger merger = { .line = line, .options = options };
	int err = 0;

	vec_for_each(setting, &options->config.settings) {
		if (apply_setting(&merger, setting, error)) {
			err = config_blame(&options->config, setting->line, error);
			break;
		}
	}
	options_deinit(&merger.aside);
	vec_deinit(&merger.applied);
	return err;
}
