// SPDX-License-Identifier: BSD-2-Clause
/* The Firefox Profiler's processed format. Its times are milliseconds; ours, microseconds. */
#include "base/clock.h"
#include "base/u64map.h"
#include "format/export.h"
#include "format/firefox/markers.h"
#include "format/firefox/samples.h"
#include "format/format.h"

/* The first version in which threads share their tables. The viewer upgrades older versions. */
#define PROCESSED_VERSION 60
#define GECKO_VERSION 33

#define DEFAULT_INTERVAL 1000
#define MAX_SLICES 1000000 /* the most rows that slicing the waits may add */

struct firefox {
	struct json json;
	const struct profile *profile;
	struct firefox_tables tables;
	track_list tracks;
	struct span_finder finder;
	struct resident resident;
	u64 interval;
	u64 slice;
	struct u64map pid_uses;
	struct u64map tid_uses;
	/* By PID: the index, plus one, of the main track of its last program. */
	struct u64map main_tracks;
};

static u64 choose_slice(const struct firefox *firefox)
{
	unsigned __int128 total = 0;

	vec_for_each(track, &firefox->tracks)
		total += track->waited;
	return max(firefox->interval, (u64)(total / MAX_SLICES) + 1);
}

/* The viewer shows only one main thread for a PID, so after an exec, ID 12 becomes "12.1". */
static void put_id(struct json *json, const char *key, u32 id, u64 uses)
{
	char *text __free = uses > 1 ? xasprintf("%u.%llu", id, uses - 1) : xasprintf("%u", id);

	json_string(json, key, text);
}

static void put_thread(struct firefox *firefox, const struct track *track)
{
	bool starts_process = track == firefox->tracks.items || track[-1].process != track->process;
	struct json *json = &firefox->json;
	struct spans spans;

	if (starts_process) {
		u64map_insert(&firefox->pid_uses, track->pid)->value++;
		u64map_insert(&firefox->main_tracks, track->pid)->value =
			track - firefox->tracks.items + 1;
	}
	json_open(json, NULL, '{');
	json_string(json, "name", track->name);
	json_string(json, "processName", track->process_name);
	json_string(json, "processType", "default");
	put_id(json, "pid", track->pid, u64map_get(&firefox->pid_uses, track->pid));
	put_id(json, "tid", track->tid, ++u64map_insert(&firefox->tid_uses, track->tid)->value);
	json_bool(json, "isMainThread", track_is_main(track));
	json_number(json, "processStartupTime", 0);
	json_literal(json, "processShutdownTime", "null");
	json_number(json, "registerTime", 0);
	json_literal(json, "unregisterTime", "null");
	json_literal(json, "pausedRanges", "[]");
	firefox_put_samples(json, &firefox->tables, track, firefox->slice);
	spans_init(&spans, &firefox->finder, track);
	firefox_put_markers(json, &firefox->tables, &spans);
	spans_deinit(&spans);
	json_close(json, '}');
}

static void put_counter(struct firefox *firefox, const struct resident_series *series)
{
	struct json *json = &firefox->json;

	json_open(json, NULL, '{');
	json_string(json, "name", "Resident size");
	json_string(json, "category", "Memory");
	json_string(json, "description", "The pages that the process has in memory");
	put_id(json, "pid", series->pid, u64map_get(&firefox->pid_uses, series->pid));
	json_number(json, "mainThreadIndex", u64map_get(&firefox->main_tracks, series->pid) - 1);
	firefox_put_readings(json, &series->readings,
			     firefox->profile->metadata.statistics[STAT_DURATION]);
	json_close(json, '}');
}

static void put_detail(struct json *json, const char *label, const char *value)
{
	if (!*value)
		return;
	json_open(json, NULL, '{');
	json_string(json, "label", label);
	json_string(json, "format", "string");
	json_string(json, "value", value);
	json_close(json, '}');
}

static void put_details(struct json *json, const struct profile *profile)
{
	json_open(json, "extra", '[');
	json_open(json, NULL, '{');
	json_string(json, "label", "bpfprof");
	json_open(json, "entries", '[');
	put_detail(json, "Host", profile->metadata.host);
	put_detail(json, "Measures", metadata_kind(&profile->metadata));
	put_detail(json, "Weights", metadata_unit(&profile->metadata));
	put_detail(json, "Times", profile_is_timed(profile) ? "" : "not recorded");
	for (enum statistic i = 0; i < NR_STATS; i++) {
		char *loss __free = export_loss(&profile->metadata, i);

		put_detail(json, "Warning", loss ?: "");
	}
	json_close(json, ']');
	json_close(json, '}');
	json_close(json, ']');
}

static u64 end_time(const struct firefox *firefox)
{
	const struct profile *profile = firefox->profile;
	u64 end = profile_is_timed(profile) ? profile->metadata.statistics[STAT_DURATION] : 0;

	/* The viewer leaves out a sample that is at the very end. */
	vec_for_each(track, &firefox->tracks) {
		end = max(end, track->end);
		end = max(end, track->samples.last.time + firefox->interval);
	}
	return end;
}

static void put_meta(struct firefox *firefox)
{
	const struct metadata *metadata = &firefox->profile->metadata;
	size_t heaviest = tracks_heaviest(&firefox->tracks);
	char *system __free = xasprintf("Linux %s", metadata->kernel);
	struct json *json = &firefox->json;

	json_open(json, "meta", '{');
	json_number(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_number(json, "version", GECKO_VERSION);
	json_string(json, "product", firefox->tracks.items[heaviest].process_name);
	json_string(json, "importedFrom", "bpfprof " VERSION);
	if (*metadata->kernel)
		json_string(json, "oscpu", system);
	if (*metadata->arch)
		json_string(json, "abi", metadata->arch);
	if (*metadata->host)
		json_string(json, "device", metadata->host);
	json_thousandths(json, "interval", firefox->interval);
	json_thousandths(json, "startTime", metadata->start);
	json_number(json, "profilingStartTime", 0);
	json_thousandths(json, "profilingEndTime", end_time(firefox));
	json_number(json, "processType", 0);
	json_number(json, "stackwalk", 1);
	json_bool(json, "symbolicated", true);
	json_bool(json, "symbolicationNotSupported", true);
	json_bool(json, "sourceCodeIsNotOnSearchfox", true);
	if (firefox_has_cpu_time(firefox->profile))
		json_literal(
			json, "sampleUnits",
			"{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"\\u00b5s\"}");
	json_open(json, "initialSelectedThreads", '[');
	json_number(json, NULL, heaviest);
	json_close(json, ']');
	firefox_put_marker_schemas(json);
	firefox_put_categories(json);
	put_details(json, firefox->profile);
	json_close(json, '}');
}

static void write_firefox(FILE *out, const struct profile *profile, const struct view *view)
{
	const struct metadata *metadata = &profile->metadata;
	struct firefox firefox = {
		.json = { .out = out },
		.profile = profile,
		.interval = metadata->period / NSEC_PER_USEC ?: DEFAULT_INTERVAL,
	};
	struct json *json = &firefox.json;

	firefox_tables_init(&firefox.tables, profile, view);
	tracks_init(&firefox.tracks, profile, view);
	span_finder_init(&firefox.finder, profile);
	resident_init(&firefox.resident, &profile->readings);
	tracks_add_idle(&firefox.tracks, profile, &firefox.resident);
	firefox.slice = choose_slice(&firefox);

	json_open(json, NULL, '{');
	put_meta(&firefox);
	json_open(json, "threads", '[');
	vec_for_each(track, &firefox.tracks)
		put_thread(&firefox, track);
	json_close(json, ']');
	json_open(json, "counters", '[');
	vec_for_each(series, &firefox.resident.processes)
		put_counter(&firefox, series);
	json_close(json, ']');
	firefox_put_tables(json, &firefox.tables);
	json_close(json, '}');
	putc('\n', out);

	firefox_tables_deinit(&firefox.tables);
	tracks_deinit(&firefox.tracks);
	u64map_deinit(&firefox.pid_uses);
	u64map_deinit(&firefox.tid_uses);
	u64map_deinit(&firefox.main_tracks);
	span_finder_deinit(&firefox.finder);
	resident_deinit(&firefox.resident);
}

const struct format firefox_format = {
	.name = "firefox",
	.endings = { ".json.gz", ".json" },
	.needs = NEEDS_SAMPLES | NEEDS_IDS | NEEDS_LINES | NEEDS_MEMORY | NEEDS_LABELS,
	.write = write_firefox,
};
