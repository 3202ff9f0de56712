// SPDX-License-Identifier: BSD-2-Clause
#include "profile/unit_check.h"

#include "base/log.h"
#include "profile/state.h"

/* A running sample of a wall profile weighs about a period, which is many more microseconds. */
#define SMALL_COUNT 10
/* Text that has a total above this, and no small count, is more likely time than samples. */
#define LARGE_TOTAL 100000

static enum unit_class classify(const struct profile *profile)
{
	bool has_small = false;

	if (*metadata_kind(&profile->metadata))
		return CLASS_RECORDED;
	for (u32 site = 0; site < profile->sites.count; site++) {
		if (profile_stack_state(profile, profile_site(profile, site)->stack) !=
		    STATE_RUNNING)
			return CLASS_TEXT_WAITS;
		has_small |= profile_weight(profile, site) < SMALL_COUNT;
	}
	if (has_small)
		return CLASS_TEXT_COUNTS;
	return profile_total_weight(profile) < LARGE_TOTAL ? CLASS_TEXT_LIGHT : CLASS_TEXT_HEAVY;
}

static const char *verb(const struct unit_check *check)
{
	return check->is_diff ? "compared" : "merged";
}

static int check_recorded(struct unit_check *check, const struct metadata *metadata,
			  const char *name, struct error *error)
{
	const struct metadata *first = &check->recorded;
	const char *first_name = check->names[CLASS_RECORDED];

	check->has_many_rates |=
		weight_unit(metadata) == UNIT_SAMPLES && metadata->period != first->period;
	if (strcmp(metadata_kind(first), metadata_kind(metadata)))
		return error_set(
			error, EINVAL,
			"%s measures %s, and %s measures %s; profiles of different kinds cannot be %s",
			first_name, metadata_kind(first), name, metadata_kind(metadata),
			verb(check));
	if (weight_unit(first) != weight_unit(metadata) ||
	    strcmp(first->values[WEIGHT].name, metadata->values[WEIGHT].name) ||
	    !metadata_weight_nsec(first) != !metadata_weight_nsec(metadata))
		return error_set(error, EINVAL,
				 "%s and %s measure %s in different units, and cannot be %s",
				 first_name, name, metadata_kind(metadata), verb(check));
	return 0;
}

/* A diff shows each side's own weights, so text may stand beside a recording whose unit it fits. */
static bool goes_with_recording(const struct unit_check *check, enum unit_class kind)
{
	enum value_unit unit = weight_unit(&check->recorded);

	if (!check->is_diff)
		return false;
	if (kind == CLASS_TEXT_WAITS)
		return unit == UNIT_MICROSECONDS;
	if (kind == CLASS_TEXT_COUNTS)
		return unit != UNIT_MICROSECONDS;
	return kind == CLASS_TEXT_LIGHT || unit != UNIT_SAMPLES;
}

static int check_text(const struct unit_check *check, enum unit_class kind, struct error *error)
{
	const char *recording = check->names[CLASS_RECORDED];
	const char *waits = check->names[CLASS_TEXT_WAITS], *name = check->names[kind];

	if (recording && !goes_with_recording(check, kind))
		return error_set(
			error, EINVAL,
			"%s has the counts of folded text, whose unit is not known, so it cannot be %s with the recording %s; %s",
			name, verb(check), recording,
			check->is_diff ?
				"--normalize compares their shares" :
				"if they count the same, make folded text of the recording first");
	if (recording)
		log_warning("%s is folded text, and is taken to have the unit and rate of %s", name,
			    recording);
	if (!waits || kind == CLASS_TEXT_WAITS)
		return 0;
	if (kind == CLASS_TEXT_COUNTS)
		return error_set(
			error, EINVAL,
			"%s has waits, so its unit is microseconds, and the counts of %s are of another unit; they cannot be %s; %s",
			waits, name, verb(check),
			check->is_diff ? "--normalize compares their shares" :
					 "if they count the same, join them with cat");
	log_warning("%s has waits and %s has none; the counts of both are taken for microseconds",
		    waits, name);
	return 0;
}

int unit_check_add(struct unit_check *check, const struct profile *profile, const char *name,
		   struct error *error)
{
	enum unit_class kind = classify(profile);

	if (kind != CLASS_RECORDED && !profile->nr_samples)
		return 0;
	if (!check->names[kind]) {
		check->names[kind] = name;
		if (kind == CLASS_RECORDED)
			check->recorded = profile->metadata;
	}
	return kind == CLASS_RECORDED ? check_recorded(check, &profile->metadata, name, error) : 0;
}

int unit_check_finish(const struct unit_check *check, struct error *error)
{
	for (enum unit_class kind = CLASS_TEXT_WAITS; kind < NR_UNIT_CLASSES; kind++)
		if (check->names[kind] && !check->compares_shares && check_text(check, kind, error))
			return -EINVAL;
	return 0;
}
