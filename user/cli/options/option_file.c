// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/option_file.h"

#include <strings.h>

struct merger {
	struct options *options;
	const setting_list *given; /* on the command line */
	setting_list applied;	   /* the last setting of each option that the file has set */
	struct options unused;	   /* takes the settings that are only checked */
};

static bool is(const struct setting *option, const char *name)
{
	return !strcmp(option->key, name);
}

static bool has_value(const struct setting *option, const char *value)
{
	return option->value && !strcasecmp(option->value, value);
}

static bool is_wide_target(const struct setting *option)
{
	return is(option, "cgroup") || is(option, "container") || is(option, "all");
}

static bool is_target(const struct setting *option)
{
	return is(option, "pid") || is(option, "tid") || is_wide_target(option);
}

static bool is_rate(const struct setting *option)
{
	return is(option, "frequency") || is(option, "interval") || is(option, "period");
}

static bool is_other_than_table(const struct setting *option)
{
	const struct format *format = format_by_name(option->value ?: "");

	return is(option, "format") && format && !format->is_table;
}

/* Whether a run cannot have both options. Each pair is listed in one order only. */
static bool excludes(const struct setting *a, const struct setting *b)
{
	if (is(a, "mode") && is(b, "event"))
		return !has_value(a, "cpu") && !has_value(b, "cpu-clock");
	if (is(a, "json"))
		return is_other_than_table(b);
	if (is(a, "kernel-only"))
		return is(b, "user-only") || (is(b, "frames") && has_value(b, "interp"));
	return (is_target(a) && is_target(b)) || (is_wide_target(a) && is(b, "no-children")) ||
	       (is_rate(a) && is_rate(b)) || (is(a, "output") && is(b, "rotate"));
}

/* Whether a run can have both options, but a user who types one does not want the file's other. */
static bool replaces(const struct setting *a, const struct setting *b)
{
	return (is(a, "output") && is(b, "output-dir")) || (is(a, "quiet") && is(b, "verbose"));
}

static bool is_overridden(const struct merger *merger, const struct setting *setting)
{
	vec_for_each(given, merger->given) {
		if (is(given, setting->key))
			return true;
		/* --no-children only narrows a target, so it must not remove the file's target. */
		if (given->is_off || is(given, "no-children"))
			continue;
		if (excludes(given, setting) || excludes(setting, given) ||
		    replaces(given, setting) || replaces(setting, given))
			return true;
	}
	return merger->options->command && is_target(setting);
}

/* Replaces the earlier setting of the same option, and fails on a conflict with any other. */
static int note_applied(setting_list *applied, const struct setting *setting, struct error *error)
{
	for (size_t i = applied->count; i--;) {
		const struct setting *other = &applied->items[i];

		if (is(other, setting->key))
			vec_splice(applied, i, 1, 0);
		else if (!setting->is_off && (excludes(other, setting) || excludes(setting, other)))
			return error_set(error, EINVAL,
					 "%s does not go with %s on line %llu; keep one",
					 setting->key, other->key, other->line);
	}
	if (!setting->is_off)
		vec_push(applied, *setting);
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

/* Parses @setting into @options, and fills in its @is_off. */
static int set_from(struct setting *setting, const struct option_spec *spec,
		    struct options *options, struct error *error)
{
	int is_on = setting->value && !spec->value ? parse_switch(setting->value, error) : 1;

	if (spec->value && !setting->value)
		return error_set(error, EINVAL, "%s needs a value: %s = %s", spec->name, spec->name,
				 spec->value);
	setting->is_off = !is_on;
	if (is_on < 0 || option_set(spec, options, setting, error))
		return error_set(error, EINVAL, "%s '%.200s': %s", spec->name, setting->value,
				 error->message);
	return 0;
}

static int refuse_key(enum subcommand subcommand, const char *key, struct error *error)
{
	const char *meant = option_suggest(subcommand, key);

	if (meant)
		return error_set(error, EINVAL, "unknown key '%.60s'; did you mean %s?", key,
				 meant);
	return error_set(error, EINVAL,
			 "unknown key '%.60s'; the keys are the long options of bpfprof --help",
			 key);
}

static int apply_setting(struct merger *merger, struct setting *setting, struct error *error)
{
	enum subcommand subcommand = merger->options->subcommand;
	const struct option_spec *spec = option_find(subcommand, setting->key);
	bool is_unused;

	if (!spec)
		return refuse_key(subcommand, setting->key, error);
	if (is(setting, "config") || is(setting, "help") || is(setting, "version"))
		return error_set(error, EINVAL, "--%s is for the command line only", spec->name);
	is_unused = !option_is_for(spec, 1U << subcommand) || is_overridden(merger, setting);
	if (set_from(setting, spec, is_unused ? &merger->unused : merger->options, error))
		return -EINVAL;
	/* For report and diff, pid and tid are filters, which can be combined. */
	if (is_unused || subcommands[subcommand].reads_files)
		return 0;
	return note_applied(&merger->applied, setting, error);
}

int apply_config(struct options *options, const setting_list *given, struct error *error)
{
	struct merger merger = { .options = options, .given = given };
	int err = 0;

	vec_for_each(setting, &options->config.settings) {
		if (apply_setting(&merger, setting, error)) {
			err = config_error_at(&options->config, setting->line, error);
			break;
		}
	}
	options_deinit(&merger.unused);
	vec_deinit(&merger.applied);
	return err;
}
