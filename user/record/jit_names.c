// SPDX-License-Identifier: BSD-2-Clause
#include "record/jit_names.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "process/find_file.h"
#include "process/jit/catalog.h"
#include "record/code_history.h"
#include "symbolize/perf_map.h"

/* For one process. Each placeholder makes stacks distinct that may turn out to be equal. */
#define MAX_PLACEHOLDERS 65536

/* Rereading the code of all placeholders may take at most this fraction of the time. */
#define RECHECK_TIME_DIVISOR 500

/* This many new lines at once are a dump of all code, which later lines may never correct. */
#define MIN_DUMP_LINES 256
#define MAX_DUMP_AGE (10 * NSEC_PER_SEC)

/*
 * A frame for the samples at one address, in one version of its code, that the map does not name
 * yet.
 */
struct placeholder {
	u64 address;
	u64 time; /* of its first sample */
	u32 version;
	u32 frame;
};

/* Whether the map, as it stands at a sample, names the code that the sample ran. */
enum freshness {
	CURRENT,
	DOUBTFUL,
	OUTDATED, /* or the map has no line for it; a later line may name it */
};

struct jit_names {
	struct jit *jit;
	struct perf_map *map;
	u64 update_time;
	u64 recheck_time;  /* when the placeholders' code is next reread */
	u64 min_line_time; /* lines written before this time name nothing */
	struct code_history code;
	VEC(struct placeholder) placeholders;
	struct u64map by_place; /* a placeholder's index plus one, by its address and version */
};

static struct frame named_frame(struct jit *jit, const char *name)
{
	return (struct frame){ .kind = FRAME_JIT, .name = profile_add_string(jit->profile, name) };
}

static u32 placeholder(struct jit *jit, struct jit_names *names, u64 address, u64 time)
{
	struct frame frame = *profile_frame(jit->profile, jit->unknown_frame);
	u64 key, known;
	u32 version;

	if (!code_history_read(&names->code, address, time))
		return jit->unknown_frame;
	version = code_version_before(&names->code, address, time);
	key = hash_u64(address) ^ version;
	known = u64map_get(&names->by_place, key);
	if (known)
		return names->placeholders.items[known - 1].frame;
	if (names->placeholders.count == MAX_PLACEHOLDERS)
		return jit->unknown_frame;
	frame.line = ++jit->nr_placeholders; /* unique, and hidden without a file */
	vec_push(&names->placeholders,
		 (struct placeholder){ address, time, version,
				       profile_add_frame(jit->profile, frame) });
	u64map_insert(&names->by_place, key)->value = names->placeholders.count;
	return vec_last(&names->placeholders)->frame;
}

/* Rereads the code now: a map may be written as the process exits, when it is too late to look. */
static void recheck_placeholders(struct jit_names *names)
{
	u64 start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	size_t count = names->placeholders.count;
	u64 *addresses __free = xcalloc(count, sizeof(*addresses));

	for (size_t i = 0; i < count; i++)
		addresses[i] = names->placeholders.items[i].address;
	code_history_read_all(&names->code, addresses, count, names->update_time);
	names->recheck_time =
		now_ns() + (clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start) * RECHECK_TIME_DIVISOR;
}

/* The address whose code is remembered, to check later that the function's line still applies. */
static u64 middle_of(struct range function)
{
	return function.start + (function.end - function.start) / 2;
}

static void update(struct jit_names *names)
{
	const struct perf_map_line *lines;
	size_t count = 0;

	names->update_time = now_ns();
	lines = perf_map_update(names->map) ? perf_map_new_lines(names->map, &count) : NULL;
	if (count >= MIN_DUMP_LINES || names->update_time >= names->recheck_time)
		recheck_placeholders(names);
	/* The other half of the history is kept for code that is sampled. */
	for (size_t i = 0; i < count && !code_history_is_half_full(&names->code); i++)
		code_history_read(&names->code, middle_of(lines[i].range), names->update_time);
}

/*
 * Whether the code at @address was replaced between the writing of @line and @time. A change that
 * was first seen after @time may have come before or after the sample. If the runtime has written
 * more lines since, the map is trusted.
 */
static enum freshness freshness_at(struct jit_names *names, const struct perf_map_line *line,
				   u64 address, u64 time)
{
	struct code_history *code = &names->code;
	u32 described;

	if (!code_history_read(code, address, time))
		return DOUBTFUL;
	described = code_version_after(code, address, line->latest);
	if (code_was_replaced(code, described, code_version_before(code, address, time),
			      line->range))
		return OUTDATED;
	if (code_was_replaced(code, described, code_version_after(code, address, time),
			      line->range) &&
	    !perf_map_has_lines_after(names->map, time))
		return DOUBTFUL;
	return CURRENT;
}

static enum freshness freshness_of(struct jit_names *names, struct perf_map_match match,
				   u64 address, u64 time)
{
	if (match.is_ambiguous)
		return DOUBTFUL;
	if (!match.line || match.line->latest < names->min_line_time)
		return OUTDATED;
	return freshness_at(names, match.line, address, time) ?:
		       freshness_at(names, match.line, middle_of(match.line->range), time);
}

static bool is_jvm(const struct process *process)
{
	vec_for_each(mapping, &process->mappings)
		if (mapping->file && has_suffix(mapping->file->path, "/libjvm.so"))
			return true;
	return false;
}

/* Ignores an old dump: nothing shows what code was replaced between it and our first look. */
static void set_old_dump_aside(struct jit_names *names, const struct process *process, u64 time)
{
	if (time <= MAX_DUMP_AGE || !perf_map_has_lines_before(names->map, time - MAX_DUMP_AGE) ||
	    !is_jvm(process))
		return;
	names->min_line_time = time - MAX_DUMP_AGE;
	log_warning("the perf map of process %u is too old to name its code; "
		    "run `jcmd %u Compiler.perfmap` before the run ends",
		    process->pid, process->pid);
}

static void start_names(struct jit_names *names, struct process *process, u64 time)
{
	names->code.pid = process->pid;
	process->perf_map = process->perf_map ?: open_perf_map(process->pid);
	names->map = process->perf_map;
	if (names->map) {
		update(names);
		set_old_dump_aside(names, process, time);
	}
}

/* A line that came later names the samples only if it describes the code that they ran. */
static void name_placeholder(struct jit *jit, struct jit_names *names,
			     const struct placeholder *waiting)
{
	struct perf_map_match match =
		perf_map_find_next(names->map, waiting->address, waiting->time);
	u32 described;

	if (!match.line || match.is_ambiguous)
		return;
	/* If the map was already being written, a later line more likely describes later code. */
	if (perf_map_has_lines_before(names->map, waiting->time) &&
	    !code_was_seen_by(&names->code, waiting->version, match.line->earliest))
		return;
	described = code_version_after(&names->code, waiting->address, match.line->latest);
	if (!code_was_replaced(&names->code, min(waiting->version, described),
			       max(waiting->version, described), match.line->range))
		profile_replace_frame(jit->profile, waiting->frame, named_frame(jit, match.name));
}

static void settle(struct jit_names *names)
{
	if (names->placeholders.count) {
		names->recheck_time = 0;
		update(names);
	}
	vec_for_each(waiting, &names->placeholders)
		name_placeholder(names->jit, names, waiting);
	vec_deinit(&names->placeholders);
	u64map_deinit(&names->by_place);
	if (code_history_is_half_full(&names->code))
		code_history_deinit(&names->code);
}

static void finish(void *state)
{
	struct jit_names *names = state;

	settle(names);
	code_history_deinit(&names->code);
}

static const struct attachment_type names_type = { sizeof(struct jit_names), .deinit = finish };

u32 jit_frame(struct jit *jit, struct process *process, u64 address, u64 time)
{
	struct jit_names *names = attachment_get(&process->attachments, &names_type);
	enum freshness freshness = DOUBTFUL;
	struct perf_map_match match = {};
	const char *name;

	if (!names->jit)
		start_names(names, process, time);
	names->jit = jit;
	names->map = process->perf_map;
	if (names->map) {
		if (time > names->update_time)
			update(names);
		match = perf_map_find(names->map, address, time);
		freshness = freshness_of(names, match, address, time);
	}
	name = freshness == CURRENT ? match.name : jit_catalog_name(process, address, time);
	if (name)
		return profile_add_frame(jit->profile, named_frame(jit, name));
	return freshness == OUTDATED ? placeholder(jit, names, address, time) : jit->unknown_frame;
}

void jit_settle(struct process *process)
{
	struct jit_names *names = attachment_find(&process->attachments, &names_type);

	if (names)
		settle(names);
}
