// SPDX-License-Identifier: BSD-2-Clause
/* speedscope's own format: a "sampled" profile for each thread, over one table of frames. */
#include "base/decimal.h"
#include "base/json.h"
#include "format/export.h"
#include "format/format.h"
#include "report/tracks.h"

/* The importer knows the format by these very characters. */
#define SCHEMA "https://www.speedscope.app/file-format-schema.json"

struct source {
	const char *file;
	u32 line;
};

struct speedscope {
	struct json json;
	const struct profile *profile;
	const struct view *view;
	const char *unit;
	u64 scale;		    /* converts a weight to @unit */
	struct string_table labels; /* numbered as the shared frames are */
	VEC(struct source) sources; /* likewise */
	u32 *frame_labels;	    /* by frame: its label plus one */
	char **stacks;		    /* as JSON, by site */
	frame_list frames;
};

/* A label without a line stands for a whole function, and gets the lowest line that was sampled. */
static u32 add_label(struct speedscope *writer, u32 id)
{
	const struct frame *frame = export_frame(writer->profile, id);
	struct source new = { export_file(writer->profile, frame), frame->line }, *source;
	char *text __free = export_label(writer->view, writer->profile, id);
	u32 label = intern_string(&writer->labels, text);

	if (label == writer->sources.count)
		vec_push(&writer->sources, new);
	source = &writer->sources.items[label];
	if (new.line && (!source->line || (new.file == source->file &&new.line < source->line)))
		*source = new;
	return label;
}

static const char *stack_text(struct speedscope *writer, u32 site)
{
	VEC(char) text = {};

	if (writer->stacks[site])
		return writer->stacks[site];
	export_stack(writer->view, writer->profile, site, false, &writer->frames);
	vec_for_each(frame, &writer->frames) {
		u32 *label = &writer->frame_labels[*frame];
		char item[1 + DECIMAL_ROOM] = { text.count ? ',' : '[' };

		*label = *label ?: add_label(writer, *frame) + 1;
		vec_append(&text, item, put_decimal(item + 1, *label - 1) - item);
	}
	vec_append(&text, "]", sizeof("]"));
	return writer->stacks[site] = text.items;
}

/*
 * Consecutive samples with the same stack are written as one, which is how the viewer shows them.
 */
static void put_samples(struct speedscope *writer, const struct track *track)
{
	struct json *json = &writer->json;
	const char *previous = "";
	VEC(u64) weights = {};

	json_open(json, "samples", '[');
	timeline_for_each(sample, &track->samples) {
		const char *stack = stack_text(writer, sample->site);

		if (strcmp(stack, previous)) {
			json_literal(json, NULL, stack);
			vec_push(&weights, sample->values[WEIGHT]);
		} else if (weights.count) {
			*vec_last(&weights) += sample->values[WEIGHT];
		}
		previous = stack;
	}
	json_close(json, ']');
	json_open(json, "weights", '[');
	vec_for_each(weight, &weights)
		json_number(json, NULL, saturating_multiply(*weight, writer->scale));
	json_close(json, ']');
	vec_deinit(&weights);
}

static char *track_title(const struct track *track)
{
	if (!track->pid && !track->tid)
		return xstrdup(track->name);
	if (track_is_main(track))
		return xasprintf("%s (pid %u)", track->name, track->pid);
	return xasprintf("%s (pid %u): %s (tid %u)", track->process_name, track->pid, track->name,
			 track->tid);
}

static void put_track(struct speedscope *writer, const struct track *track)
{
	char *title __free = track_title(track);
	struct json *json = &writer->json;

	json_open(json, NULL, '{');
	json_string(json, "type", "sampled");
	json_string(json, "name", title);
	json_string(json, "unit", writer->unit);
	json_number(json, "startValue", 0);
	json_number(json, "endValue", saturating_multiply(track->weight, writer->scale));
	put_samples(writer, track);
	json_close(json, '}');
}

static void put_frames(struct speedscope *writer)
{
	struct json *json = &writer->json;

	json_open(json, "frames", '[');
	for (size_t i = 0; i < writer->sources.count; i++) {
		const struct source *source = &writer->sources.items[i];

		json_open(json, NULL, '{');
		json_string(json, "name", writer->labels.strings.items[i]);
		if (*source->file)
			json_string(json, "file", source->file);
		if (source->line)
			json_number(json, "line", source->line);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_file(struct speedscope *writer, const track_list *tracks)
{
	const char *kind = metadata_kind(&writer->profile->metadata);
	size_t heaviest = tracks_heaviest(tracks);
	char *name __free =
		xasprintf("%s: %s", tracks->items[heaviest].process_name, *kind ? kind : "samples");
	struct json *json = &writer->json;

	json_open(json, NULL, '{');
	json_string(json, "$schema", SCHEMA);
	json_string(json, "exporter", "bpfprof@" VERSION);
	json_string(json, "name", name);
	json_number(json, "activeProfileIndex", heaviest);
	json_open(json, "profiles", '[');
	vec_for_each(track, tracks)
		put_track(writer, track);
	json_close(json, ']');
	json_open(json, "shared", '{');
	put_frames(writer);
	json_close(json, '}');
	json_close(json, '}');
	putc('\n', json->out);
}

static void write_speedscope(FILE *out, const struct profile *profile, const struct view *view)
{
	u64 nsec = metadata_weight_nsec(&profile->metadata);
	struct speedscope writer = {
		.json = { .out = out },
		.profile = profile,
		.view = view,
		.unit = nsec ? "nanoseconds" : "none",
		.scale = nsec ?: 1,
		.frame_labels = xcalloc(export_nr_frames(profile), sizeof(u32)),
		.stacks = xcalloc(profile->sites.count, sizeof(char *)),
	};
	track_list tracks;

	if (weight_unit(&profile->metadata) == UNIT_MICROSECONDS) {
		writer.unit = "microseconds";
		writer.scale = 1;
	}
	tracks_init(&tracks, profile, view);
	put_file(&writer, &tracks);
	tracks_deinit(&tracks);

	for (u32 site = 0; site < profile->sites.count; site++)
		free(writer.stacks[site]);
	free(writer.stacks);
	free(writer.frame_labels);
	string_table_deinit(&writer.labels);
	vec_deinit(&writer.sources);
	vec_deinit(&writer.frames);
}

const struct format speedscope_format = {
	.name = "speedscope",
	.endings = { ".speedscope.json", ".speedscope.json.gz" },
	.needs = NEEDS_SAMPLES | NEEDS_IDS | NEEDS_LINES,
	.write = write_speedscope,
};
