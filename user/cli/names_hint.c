// SPDX-License-Identifier: BSD-2-Clause
#include "cli/names_hint.h"

#include "base/log.h"
#include "base/text.h"
#include "report/missing_names.h"

#define MIN_SAMPLES 20 /* fewer say little about shares */
#define MIN_PERCENT 25 /* of the profile, for a hint */

/* After the heaviest file, others are listed if they have this much of the profile. */
#define MIN_FILE_PERCENT 5
#define MAX_FILES 3

enum remedy {
	DEBUG_PACKAGE,
	OWN_SYMBOLS,
	PERF_MAP,
	NR_REMEDIES,
};

static const char *const remedies[NR_REMEDIES] = {
	[DEBUG_PACKAGE] = "install the debug package (-dbgsym, -dbg or -debuginfo)",
	[OWN_SYMBOLS] = "use a build that is not stripped, or pass --debug-dir",
	[PERF_MAP] = "have the JIT compiler write /tmp/perf-PID.map",
};

/* A distribution's files all have a build ID, and none is in /usr/local. */
static enum remedy remedy_for(const struct profile *profile, u32 id)
{
	static const char *const folders[] = { "/usr/", "/bin/", "/sbin/", "/lib/", "/lib64/" };
	const struct module *module = profile_module(profile, id);
	const char *path = profile_string(profile, module->path);

	if (id == NO_MODULE)
		return PERF_MAP;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (module->build_id && has_prefix(path, folders[i]) &&
		    !has_prefix(path, "/usr/local/"))
			return DEBUG_PACKAGE;
	return OWN_SYMBOLS;
}

static double percent(const struct missing_names *missing, u64 weight)
{
	return 100 * (double)weight / (double)missing->total;
}

/* Lists the files that @remedy is for, as "a and b". Returns NULL if there are none. */
static char *list_files(const struct profile *profile, const struct missing_names *missing,
			enum remedy remedy)
{
	char *list = NULL;

	for (size_t i = 0; i < missing->files.count && i < MAX_FILES; i++) {
		const struct nameless_file *file = &missing->files.items[i];
		u32 path = profile_module(profile, file->module)->path;
		char *before = list;

		if ((i && percent(missing, file->weight) < MIN_FILE_PERCENT) ||
		    remedy_for(profile, file->module) != remedy)
			continue;
		list = xasprintf("%s%s%.200s", before ?: "", before ? " and " : "",
				 remedy == PERF_MAP ? "[unknown]" :
						      base_name(profile_string(profile, path)));
		free(before);
	}
	return list;
}

static void say_hint(const struct profile *profile, const struct missing_names *missing)
{
	char *advice __free = xstrdup("");

	for (enum remedy remedy = 0; remedy < NR_REMEDIES; remedy++) {
		char *files __free = list_files(profile, missing, remedy);
		char *before = advice;

		if (!files)
			continue;
		advice = xasprintf("%sfor %s, %s; ", before, files, remedies[remedy]);
		free(before);
	}
	log_note("hint: %.0f%% of the profile has no names: %sthen record again",
		 percent(missing, missing->weight), advice);
}

void hint_at_missing_names(const struct profile *profile, const struct view *view)
{
	struct missing_names missing;

	if (!log_enabled(LOG_NOTE) || !*metadata_kind(&profile->metadata) ||
	    profile->nr_samples < MIN_SAMPLES)
		return;
	find_missing_names(&missing, profile, view);
	if (missing.weight && percent(&missing, missing.weight) >= MIN_PERCENT)
		say_hint(profile, &missing);
	vec_deinit(&missing.files);
}
