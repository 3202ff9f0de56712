// SPDX-License-Identifier: BSD-2-Clause
#include "cli/doctor/doctor.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include "cli/console.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/process.h"
#include "record/recorder.h"
#include "source/requirements.h"

#define ROW "%-5s %-14s %s"

struct doctor {
	const struct record_options *options;
	struct finding *finding; /* shared with the children that run the checks */
	unsigned int nr_failures;
};

/* Finds what no other check can, such as a refusal by SELinux or by the verifier. */
static void try_sampling(const struct record_options *options, struct finding *finding)
{
	struct record_options own = *options;
	static struct recorder recorder;
	struct profile profile;
	struct error error;
	int err;

	own.pids = own.tids = (id_list){};
	own.eval_specs = (eval_spec_list){};
	own.cgroup = own.container = NULL;
	own.all = own.follow_children = false;
	vec_push(&own.pids, getpid());
	profile_init(&profile);
	err = recorder_init(&recorder, &own, &profile, &error);
	if (err == -EPERM || err == -EACCES)
		found_failure(finding, "look in dmesg for a denial by SELinux or AppArmor", "%s",
			      error.message);
	else if (err)
		found_failure(finding, NULL, "%s", error.message);
	else
		found_ok(finding, "the BPF program loads, and attaches to %s",
			 options->event->name);
	recorder_deinit(&recorder);
	profile_deinit(&profile);
	vec_deinit(&own.pids);
}

static void run_in_child(const struct check *check, struct doctor *doctor)
{
	pid_t child;

	found_failure(doctor->finding, "look in dmesg for the OOM killer or a seccomp filter",
		      "the check was killed");
	child = fork();
	if (child > 0) {
		waitpid(child, NULL, 0);
		return;
	}
	check->run(doctor->options, doctor->finding);
	if (!child)
		_exit(EXIT_SUCCESS);
}

static void print_finding(const char *name, const struct finding *finding)
{
	static const char *const verdicts[] = { [VERDICT_OK] = "ok",
						[VERDICT_WARNING] = "warn",
						[VERDICT_FAILED] = "FAIL",
						[VERDICT_SKIPPED] = "skip" };

	print_line(ROW, verdicts[finding->verdict], name, finding->text);
	if (finding->verdict != VERDICT_OK && finding->remedy)
		print_line(ROW "%s", "", "", "-> ", finding->remedy);
}

static void run_checks(const struct check *checks, struct doctor *doctor)
{
	for (const struct check *check = checks; check->name; check++) {
		run_in_child(check, doctor);
		print_finding(check->name, doctor->finding);
		doctor->nr_failures += doctor->finding->verdict == VERDICT_FAILED;
	}
}

static void examine_machine(struct doctor *doctor)
{
	static const struct check trial[] = { { "trial run", try_sampling }, {} };

	run_checks(requirements, doctor);
	run_checks(kernel_checks, doctor);
	run_checks(container_checks, doctor);
	if (!doctor->nr_failures)
		run_checks(trial, doctor);
	if (doctor->nr_failures)
		print_line("machine: cannot sample, for %u %s; report, diff and info still work",
			   doctor->nr_failures, doctor->nr_failures == 1 ? "reason" : "reasons");
	else
		print_line("machine: kernel, BTF and privileges are in order");
}

int run_doctor(const struct options *options)
{
	struct doctor doctor = { .options = &options->record };
	struct target target;
	struct error error;
	int err = target_init(&target, &options->record, &error);

	target_deinit(&target);
	if (err)
		return console_fail(&error, EXIT_FAILURE);
	doctor.finding = mmap(NULL, sizeof(*doctor.finding), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (doctor.finding == MAP_FAILED && error_from_errno(&error, "cannot map a page"))
		return console_fail(&error, EXIT_FAILURE);
	examine_machine(&doctor);
	munmap(doctor.finding, sizeof(*doctor.finding));
	if (options->record.pids.count)
		print_processes(&options->record);
	return doctor.nr_failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
