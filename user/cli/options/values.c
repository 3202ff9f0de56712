// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options/values.h"

#include <strings.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/options/suggest.h"
#include "profile/state.h"

#define DIGITS "0123456789"
#define MAX_TIME (3650 * 86400e9)

struct unit {
	const char *name;
	double scale;
};

int parse_count(const char *text, u64 least, u64 most, u64 *count, struct error *error)
{
	*count = strtoull(text, NULL, 10);
	if (!*text || text[strspn(text, DIGITS)] || *count < least || *count > most)
		return error_set(error, EINVAL, "expected a whole number from %llu to %llu", least,
				 most);
	return 0;
}

int parse_choice(const char *text, const char *(*choices)(size_t index), struct error *error)
{
	struct suggestion suggestion = { .word = text };

	for (int i = 0; choices(i); i++) {
		if (!strcasecmp(choices(i), text))
			return i;
		suggestion_offer(&suggestion, choices(i));
	}
	error_format(error, 0, "expected %s", choices(0));
	for (int i = 1; choices(i); i++)
		error_format(error, 0, "%s%s%s", error->message, choices(i + 1) ? ", " : " or ",
			     choices(i));
	if (suggestion.name)
		error_format(error, 0, "%s; did you mean %s?", error->message, suggestion.name);
	return -EINVAL;
}

int parse_ids(const char *text, id_list *ids, struct error *error)
{
	/* pgrep and pidof separate IDs with newlines and spaces. */
	static const char separators[] = ", \t\r\n";
	char *copy __free = xstrdup(text);
	char *rest, *word = strtok_r(copy, separators, &rest);

	do {
		u64 id;

		if (!word || parse_count(word, 1, 0x7fffffff, &id, error))
			return error_set(error, EINVAL, "expected IDs such as 123 or 123,456");
		vec_push(ids, id);
	} while ((word = strtok_r(NULL, separators, &rest)));
	return 0;
}

/*
 * Returns a decimal number times its unit, or 0 if @text is invalid. @units ends with a NULL name.
 */
static double parse_quantity(const char *text, const struct unit *units)
{
	size_t length = strspn(text, DIGITS ".");
	char *end;
	double number = strtod(text, &end);

	if (!length || end != text + length)
		return 0;
	for (; units->name; units++)
		if (!strcasecmp(end, units->name))
			return number * units->scale;
	return 0;
}

int parse_time(const char *text, bool needs_unit, u64 *time, struct error *error)
{
	static const struct unit units[] = {
		{ "", 1e9 },  { "ns", 1 },   { "us", 1e3 },   { "µs", 1e3 },   { "ms", 1e6 },
		{ "s", 1e9 }, { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { "d", 86400e9 },
		{},
	};
	double value = parse_quantity(text, units + needs_unit);

	if (value < 1 || value > MAX_TIME)
		return error_set(error, EINVAL, "expected a time above zero%s",
				 needs_unit ? " with its unit, such as 500us or 10ms" :
					      ", such as 5, 0.5, 500ms or 2m");
	*time = (u64)(value + 0.5);
	return 0;
}

int parse_frequency(const char *text, u64 *period, struct error *error)
{
	static const struct unit units[] = {
		{ "", 1 }, { "Hz", 1 }, { "k", 1e3 }, { "kHz", 1e3 }, {},
	};
	double value = parse_quantity(text, units);

	if (value < 1e-3 || value > 1e9)
		return error_set(error, EINVAL, "expected samples per second, such as 99 or 997");
	*period = (u64)(1e9 / value);
	return 0;
}

int parse_size(const char *text, u64 most, u64 *size, struct error *error)
{
	static const struct unit units[] = {
		{ "", 1 },	{ "K", KiB }, { "KiB", KiB }, { "M", MiB },
		{ "MiB", MiB }, { "G", GiB }, { "GiB", GiB }, {},
	};
	double value = parse_quantity(text, units);

	if (value < 1 || value > (double)most)
		return error_set(error, EINVAL, "expected a size such as 64K or 8M, up to %lluM",
				 most / MiB);
	*size = (u64)value;
	return 0;
}

/* One end of a time range, in microseconds. Unlike a duration, it may be 0 or empty. */
static bool parse_moment(const char *text, u64 *time)
{
	const char *unit = text + strspn(text, "0.");
	char *one __free = xasprintf("1%s", unit);
	bool is_zero = !strspn(unit, DIGITS) && (unit != text || !*text);
	struct error error;

	if (parse_time(is_zero ? one : text, false, time, &error))
		return false;
	*time = is_zero ? 0 : *time / NSEC_PER_USEC;
	return true;
}

int parse_time_range(const char *text, u64 *from, u64 *to, struct error *error)
{
	char *copy __free = xstrdup(text);
	char *end = copy, *start = strsep(&end, "-");

	if (!end || !parse_moment(start, from) || !parse_moment(end, to))
		return error_set(error, EINVAL, "expected FROM-TO, such as 2-5, 500ms- or -1m");
	return *end && *to <= *from ? error_set(error, EINVAL, "it must end after it starts") : 0;
}

/* Returns NR_STATES if no state has that name. The name may be in brackets, as in a stack. */
static enum thread_state state_by_name(char *name)
{
	enum thread_state state = 0;

	name += strspn(name, " ");
	if (*name == '[' && has_suffix(name, "]")) {
		name++;
		name[strlen(name) - 1] = '\0';
	}
	if (!strcasecmp(name, "lock") || !strcasecmp(name, "interpreter-lock"))
		return STATE_LOCK;
	while (state < NR_STATES && strcasecmp(name, state_name(state)))
		state++;
	return state;
}

const char *state_choices(size_t index)
{
	return index == STATE_LOCK ? "lock" : index < NR_STATES ? state_name(index) : NULL;
}

int parse_states(const char *text, u32 *states, struct error *error)
{
	char *copy __free = xstrdup(text);

	for (char *rest = copy; rest;) {
		char *name = strsep(&rest, ",");
		enum thread_state state = state_by_name(name);

		/* The name is not among the choices, so parse_choice() only words the error. */
		if (state == NR_STATES)
			return parse_choice(name, state_choices, error);
		*states |= 1U << state;
	}
	return 0;
}
