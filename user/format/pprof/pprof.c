// SPDX-License-Identifier: BSD-2-Clause
/*
 * pprof's profile.proto. A message's fields may come in any order, so each function and location is
 * written when a sample first needs it, and the mappings and strings come last. The IDs of each
 * kind are 1, 2, 3 in the order written, since Parca takes an ID for an index.
 */
#include <ctype.h>

#include "base/clock.h"
#include "base/protobuf.h"
#include "base/text.h"
#include "format/export.h"
#include "format/format.h"
#include "profile/join_offsets.h"

/* The numbers of the fields. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
};
enum {
	VALUE_TYPE = 1,
	VALUE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_STRING,
	LABEL_NUMBER
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_LINE = 4
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_FILE = 4
};
enum {
	MAPPING_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINED,
};

/*
 * The two values that a pprof sample gets: a count and a weight. One with a NULL name is left out.
 */
struct measure {
	const char *counted;
	const char *type;
	const char *unit;
	u64 scale;
	u64 period;
};

struct function {
	u32 name;
	u32 file;
};

/* A location is a line, and the lines that it is inlined into. Lines are numbered from 1. */
struct line {
	u32 outer;
	u32 function;
	u32 number;
	u32 module;
};

struct pprof {
	FILE *out;
	const struct profile *profile;
	const struct view *view;
	struct measure measure;
	struct string_table strings;
	struct intern_table functions;
	struct intern_table lines;
	struct intern_table locations; /* the innermost line of each */
	struct intern_table mappings;  /* the module of each */
	u32 *frame_functions;	       /* by frame; 0 until it is needed */
	bool *has_lines;	       /* by module */
	frame_list frames;
	VEC(u32) path;		      /* the locations of the current sample, root first */
	byte_list top, message, part; /* the three levels of nesting */
};

/*
 * Pyroscope files a profile as CPU time if a sample type contains "cpu", or is "samples" without a
 * "wall" beside it. So off-CPU time is called "wait".
 */
static struct measure choose_measure(const struct metadata *metadata)
{
	static const char *const times[NR_MODES] = {
		[MODE_CPU] = "cpu",
		[MODE_OFFCPU] = "wait",
		[MODE_WALL] = "wall",
	};
	const char *counted = metadata->mode == MODE_OFFCPU ? "waits" : "samples";
	u64 nsec = metadata_weight_nsec(metadata);

	if (weight_unit(metadata) != UNIT_SAMPLES && metadata_find_value(metadata, COUNT_NAME) < 0)
		counted = NULL;
	if (nsec)
		return (struct measure){ counted, times[metadata->mode], "nanoseconds", nsec,
					 metadata->period ?: nsec };
	if (weight_unit(metadata) == UNIT_EVENTS)
		return (struct measure){ counted, metadata->event, "count", 1,
					 metadata->event_period ?: 1 };
	return (struct measure){ .counted = counted, .unit = "count", .period = 1 };
}

static void flush(struct pprof *pprof)
{
	if (pprof->top.count)
		fwrite(pprof->top.items, 1, pprof->top.count, pprof->out);
	pprof->top.count = 0;
}

static void end_message(struct pprof *pprof, u32 field)
{
	protobuf_nest(&pprof->top, field, &pprof->message);
	flush(pprof);
}

static void put_string(struct pprof *pprof, byte_list *message, u32 field, const char *text)
{
	protobuf_number(message, field, export_string(&pprof->strings, text));
}

/* Pyroscope and Parca make a type part of a metric's name, so page-faults becomes page_faults. */
static void put_value_type(struct pprof *pprof, u32 field, const char *type, const char *unit)
{
	char *name __free = xstrdup(type);

	for (char *c = name; *c; c++)
		if (!isalnum((u8)*c))
			*c = '_';
	put_string(pprof, &pprof->message, VALUE_TYPE, name);
	put_string(pprof, &pprof->message, VALUE_UNIT, unit);
	end_message(pprof, field);
}

static void put_header(struct pprof *pprof)
{
	const struct metadata *metadata = &pprof->profile->metadata;
	const struct measure *measure = &pprof->measure;

	if (measure->counted)
		put_value_type(pprof, PROFILE_SAMPLE_TYPE, measure->counted, "count");
	if (measure->type)
		put_value_type(pprof, PROFILE_SAMPLE_TYPE, measure->type, measure->unit);
	put_value_type(pprof, PROFILE_PERIOD_TYPE, measure->type ?: measure->counted,
		       measure->unit);
	protobuf_number(&pprof->top, PROFILE_PERIOD, measure->period);
	protobuf_number(&pprof->top, PROFILE_TIME,
			saturating_multiply(metadata->start, NSEC_PER_USEC));
	protobuf_number(&pprof->top, PROFILE_DURATION,
			saturating_multiply(metadata->statistics[STAT_DURATION], NSEC_PER_USEC));
	for (enum statistic i = 0; i < NR_STATS; i++) {
		char *loss __free = export_loss(metadata, i);

		put_string(pprof, &pprof->top, PROFILE_COMMENT, loss ?: ""); /* "" writes nothing */
	}
}

/*
 * pprof tells functions apart by name alone, so each gets its whole text from folded stacks, except
 * for the suffix of an inlined function, which pprof adds itself. We give no system name, because
 * pprof would then cut "<module>" as if it were a C++ template.
 */
static u32 add_function(struct pprof *pprof, u32 id)
{
	const struct frame *frame = export_frame(pprof->profile, id);
	char *label __free = export_label(pprof->view, pprof->profile, id);
	u32 count = pprof->functions.count, index;
	struct function function;

	if (frame->kind == FRAME_INLINED && has_suffix(label, "_[i]"))
		label[strlen(label) - strlen("_[i]")] = '\0';
	function.name = export_string(&pprof->strings, label);
	function.file = export_string(&pprof->strings, export_file(pprof->profile, frame));
	index = intern(&pprof->functions, &function, sizeof(function));
	if (index == count) {
		protobuf_number(&pprof->message, FUNCTION_ID, index + 1);
		protobuf_number(&pprof->message, FUNCTION_NAME, function.name);
		protobuf_number(&pprof->message, FUNCTION_FILE, function.file);
		end_message(pprof, PROFILE_FUNCTION);
	}
	return index + 1;
}

static u32 add_line(struct pprof *pprof, u32 outer, u32 id)
{
	const struct frame *frame = export_frame(pprof->profile, id);
	u32 *function = &pprof->frame_functions[id];

	*function = *function ?: add_function(pprof, id);
	pprof->has_lines[frame->module] |= frame->line != 0;
	return 1 + intern(&pprof->lines,
			  &(struct line){ outer, *function, frame->line, frame->module },
			  sizeof(struct line));
}

static u32 add_mapping(struct pprof *pprof, u32 module)
{
	return 1 + intern(&pprof->mappings, &module, sizeof(module));
}

/* Returns the ID of the location whose innermost line is @line. */
static u32 add_location(struct pprof *pprof, u32 line)
{
	const struct line *lines = pprof->lines.items;
	u32 count = pprof->locations.count, id = 1 + intern(&pprof->locations, &line, sizeof(line));

	if (id <= count)
		return id;
	protobuf_number(&pprof->message, LOCATION_ID, id);
	protobuf_number(&pprof->message, LOCATION_MAPPING,
			add_mapping(pprof, lines[line - 1].module));
	for (; line; line = lines[line - 1].outer) {
		protobuf_number(&pprof->part, LINE_FUNCTION, lines[line - 1].function);
		protobuf_number(&pprof->part, LINE_NUMBER, lines[line - 1].number);
		protobuf_nest(&pprof->message, LOCATION_LINE, &pprof->part);
	}
	end_message(pprof, PROFILE_LOCATION);
	return id;
}

/* The view may have hidden the frame that @inner_id was inlined into. */
static bool is_inlined_into(const struct profile *profile, u32 inner_id, u32 outer_id)
{
	const struct frame *inner = export_frame(profile, inner_id);
	const struct frame *outer = export_frame(profile, outer_id);

	return inner->kind == FRAME_INLINED && inner->module == outer->module &&
	       (outer->kind == FRAME_NATIVE || outer->kind == FRAME_INLINED) &&
	       !export_is_owner(profile, outer_id);
}

static void put_locations(struct pprof *pprof, u32 site)
{
	bool with_owners = pprof->view->threads || pprof->view->group_by != GROUP_BY_NAME;

	export_stack(pprof->view, pprof->profile, site, with_owners, &pprof->frames);
	pprof->path.count = 0;
	vec_for_each(frame, &pprof->frames) {
		u32 outer = 0;

		if (pprof->path.count && is_inlined_into(pprof->profile, *frame, frame[-1]))
			outer = pprof->path.items[--pprof->path.count];
		vec_push(&pprof->path, add_line(pprof, outer, *frame));
	}
	vec_for_each(location, &pprof->path)
		*location = add_location(pprof, *location);
}

static bool is_executable(const char *path)
{
	const char *name = base_name(path);

	return *path == '/' && !has_suffix(name, ".so") && !strstr(name, ".so.");
}

static u32 outermost_executable(const struct profile *profile, u32 stack)
{
	u32 program = NO_MODULE, previous = NO_MODULE;

	for (; stack != EMPTY_STACK; stack = profile_stack(profile, stack)->callers) {
		u32 module = profile_frame(profile, profile_stack(profile, stack)->frame)->module;

		if (module != previous &&
		    is_executable(profile_string(profile, profile_module(profile, module)->path)))
			program = module;
		previous = module;
	}
	return program;
}

/*
 * The executable with the most weight. Hidden frames count too, so that the view does not matter.
 */
static u32 find_program(const struct profile *profile)
{
	u64 *weights __free = xcalloc(profile->modules.count, sizeof(u64));
	u32 program = NO_MODULE;

	for (u32 site = 0; site < profile->sites.count; site++)
		weights[outermost_executable(profile, profile_site(profile, site)->stack)] +=
			profile_weight(profile, site);
	weights[NO_MODULE] = 0;
	for (u32 module = 0; module < profile->modules.count; module++)
		if (weights[module] > weights[program])
			program = module;
	return program;
}

static void put_label(struct pprof *pprof, const char *key, u32 field, u32 value)
{
	if (!value)
		return;
	put_string(pprof, &pprof->part, LABEL_KEY, key);
	if (field == LABEL_STRING)
		put_string(pprof, &pprof->part, field, profile_string(pprof->profile, value));
	else
		protobuf_number(&pprof->part, field, value);
	protobuf_nest(&pprof->message, SAMPLE_LABEL, &pprof->part);
}

static void put_sample(struct pprof *pprof, u32 id, u64 weight, u64 count)
{
	const struct site *site = profile_site(pprof->profile, id);
	const struct thread *thread = profile_thread(pprof->profile, site->thread);

	put_locations(pprof, id);
	for (size_t i = pprof->path.count; i--;)
		put_uleb128(&pprof->part, pprof->path.items[i]);
	protobuf_nest(&pprof->message, SAMPLE_LOCATIONS, &pprof->part);

	if (pprof->measure.counted)
		put_uleb128(&pprof->part, saturating_multiply(count, 1));
	if (pprof->measure.type)
		put_uleb128(&pprof->part, saturating_multiply(weight, pprof->measure.scale));
	protobuf_nest(&pprof->message, SAMPLE_VALUES, &pprof->part);

	put_label(pprof, "process", LABEL_STRING, thread->process_name);
	put_label(pprof, "thread", LABEL_STRING, thread->name);
	put_label(pprof, "cgroup", LABEL_STRING, thread->cgroup);
	put_label(pprof, "pid", LABEL_NUMBER, thread->pid);
	put_label(pprof, "tid", LABEL_NUMBER, thread->tid);
	end_message(pprof, PROFILE_SAMPLE);
}

/* Sites that differ only in offsets are one sample. */
static void put_samples(struct pprof *pprof)
{
	const struct profile *profile = pprof->profile;
	int counted = max(metadata_find_value(&profile->metadata, COUNT_NAME), WEIGHT);
	u32 *firsts __free = join_sites(profile);
	struct sums {
		u64 weight;
		u64 count;
	} *sums __free = xcalloc(profile->sites.count, sizeof(*sums));

	for (u32 site = 0; site < profile->sites.count; site++) {
		struct sums *sum = &sums[firsts ? firsts[site] : site];

		sum->weight += profile_weight(profile, site);
		sum->count += profile_total(profile, site, counted);
	}
	for (u32 site = 0; site < profile->sites.count; site++)
		if (sums[site].weight)
			put_sample(pprof, site, sums[site].weight, sums[site].count);
}

/*
 * pprof does not search the disk for a mapping that is marked as having its functions. So frames
 * that are in no file get such a mapping too.
 */
static void put_mapping(struct pprof *pprof, u32 id)
{
	const struct module *module = profile_module(pprof->profile, id);
	byte_list *message = &pprof->message;

	protobuf_number(message, MAPPING_ID, add_mapping(pprof, id));
	put_string(pprof, message, MAPPING_FILE, profile_string(pprof->profile, module->path));
	put_string(pprof, message, MAPPING_BUILD_ID,
		   profile_string(pprof->profile, module->build_id));
	protobuf_number(message, MAPPING_HAS_FUNCTIONS, true);
	protobuf_number(message, MAPPING_HAS_FILES, pprof->has_lines[id]);
	protobuf_number(message, MAPPING_HAS_LINES, pprof->has_lines[id]);
	protobuf_number(message, MAPPING_HAS_INLINED, pprof->has_lines[id]);
	end_message(pprof, PROFILE_MAPPING);
}

static void write_pprof(FILE *out, const struct profile *profile, const struct view *view)
{
	u32 *frame_functions __free = xcalloc(export_nr_frames(profile), sizeof(u32));
	bool *has_lines __free = xcalloc(profile->modules.count, sizeof(bool));
	struct pprof pprof = { .out = out,
			       .profile = profile,
			       .view = view,
			       .measure = choose_measure(&profile->metadata),
			       .frame_functions = frame_functions,
			       .has_lines = has_lines };

	intern_string(&pprof.strings, "");
	put_header(&pprof);
	add_mapping(&pprof, find_program(profile)); /* the first mapping is the program */
	put_samples(&pprof);
	for (u32 i = 0; i < pprof.mappings.count; i++)
		put_mapping(&pprof, ((const u32 *)pprof.mappings.items)[i]);
	vec_for_each(string, &pprof.strings.strings) {
		protobuf_bytes(&pprof.top, PROFILE_STRING, *string, strlen(*string));
		flush(&pprof);
	}

	string_table_deinit(&pprof.strings);
	intern_table_deinit(&pprof.functions);
	intern_table_deinit(&pprof.lines);
	intern_table_deinit(&pprof.locations);
	intern_table_deinit(&pprof.mappings);
	vec_deinit(&pprof.frames);
	vec_deinit(&pprof.path);
	vec_deinit(&pprof.top);
	vec_deinit(&pprof.message);
	vec_deinit(&pprof.part);
}

const struct format pprof_format = {
	.name = "pprof",
	.endings = { ".pb.gz", ".pprof" },
	.needs = NEEDS_IDS | NEEDS_LINES | NEEDS_CGROUPS,
	.is_binary = true,
	.is_gzipped = true,
	.write = write_pprof,
};
