// SPDX-License-Identifier: BSD-2-Clause
#include "report/traits.h"

#include <regex.h>

#include "report/unnamed.h"

enum pattern {
	INSTALLED_SCRIPT,
	NATIVE_LIBRARY,
	SYSTEM_LIBRARY,
	SYSTEM_FUNCTION,
	INTERNAL_FUNCTION,
	SYSTEM_CALL,
	NR_PATTERNS,
};

static const char *const patterns[NR_PATTERNS] = {
	/* Built-in modules, the folders of packages and of standard libraries, and launchers. */
	[INSTALLED_SCRIPT] = "^<(frozen|internal|builtin)|^(/usr(/local)?)?/(lib|lib64|share)/|"
			     "/((site|dist)-packages|gems|node_modules|vendor|lib_[a-z]+)/|"
			     "/lib(64)?/[a-z]+/?[0-9]+\\.[0-9]|^/usr(/local)?/s?bin/|venv/bin/|"
			     "^(javax?|jdk|sun|com/sun|kotlinx?|scala)/.*\\.(java|kt|scala)$",
	[NATIVE_LIBRARY] = "/lib(64)?/",
	[SYSTEM_LIBRARY] =
		"(^|/)(ld|libc|libm|libdl|librt|libpthread|libgcc_s|lib(std)?c\\+\\+)[.-][^/]*$|"
		"^\\[vdso",
	/* Static programs and folded text do not say which library a function came from. */
	[SYSTEM_FUNCTION] = "^(pthread_|sem_|L?(java|jdk|sun)[./]|golang\\.org/x/sys/|"
			    "(sync|syscall|os|io|bufio|net|time|fmt|log|encoding|compress)[./])|"
			    "^(<(&|mut |dyn |[A-Z] as )*)?(std::|(core|alloc)::[a-z0-9_]+::)|"
			    "^((u|nano)?sleep|f?read|f?write|fgets|getline|recv|send|wait(pid)?)$",
	/* A program's own functions may start with an underscore and a small letter too. */
	[INTERNAL_FUNCTION] = "^(_[^a-z]|_(start(_c)?|exit)$|_(dl|int|nl|nss|cgo|rt0)_|lll_|futex_|"
			      "std::(__|lock_guard|unique_lock|mutex)|runtime[./]|internal/)",
	[SYSTEM_CALL] = "syscall|SYSCALL|system_call|el0_svc",
};

static bool matches(const regex_t *compiled, enum pattern pattern, const char *text)
{
	return !regexec(&compiled[pattern], text, 0, NULL, 0);
}

static enum ownership native_ownership(const regex_t *compiled, const char *name, const char *path)
{
	if (matches(compiled, SYSTEM_LIBRARY, path) || matches(compiled, SYSTEM_FUNCTION, name) ||
	    matches(compiled, INTERNAL_FUNCTION, name))
		return OWNED_BY_SYSTEM;
	return matches(compiled, NATIVE_LIBRARY, path) ? OWNED_BY_NATIVE_LIBRARY : OWNED_BY_PROGRAM;
}

static enum ownership script_ownership(const regex_t *compiled, const char *path)
{
	if (!*path)
		return OWNED_BY_SYSTEM;
	return matches(compiled, INSTALLED_SCRIPT, path) ? OWNED_BY_SCRIPT_LIBRARY :
							   OWNED_BY_SCRIPT;
}

static struct traits frame_traits(const regex_t *compiled, const struct profile *profile,
				  const struct view *view, const struct frame *frame)
{
	const char *name = profile_string(profile, frame->name);
	const char *path = profile_string(profile, profile_module(profile, frame->module)->path);
	struct traits traits = {
		.kind = frame->kind,
		.state = frame->kind == FRAME_STATE ? state_of_frame_name(name) : STATE_RUNNING,
		.is_interpreted = frame_is_interpreted(frame),
		.is_plumbing = view->is_tidy && frame->role == ROLE_PLUMBING,
		.is_library = view->is_tidy && frame->kind == FRAME_NATIVE &&
			      frame_is_unnamed(profile, frame),
	};

	if (frame->kind == FRAME_INTERPRETED) {
		traits.ownership = script_ownership(compiled, profile_string(profile, frame->file));
	} else if (frame->kind == FRAME_NATIVE || frame->kind == FRAME_INLINED ||
		   frame->kind == FRAME_JIT) {
		traits.ownership = native_ownership(compiled, name, path);
		traits.is_internal = *name == '_' || matches(compiled, INTERNAL_FUNCTION, name);
		traits.lacks_module = frame->module == NO_MODULE;
	} else if (frame->kind == FRAME_KERNEL) {
		traits.enters_system_call = matches(compiled, SYSTEM_CALL, name);
	}
	return traits;
}

/* By module, whether it is a runtime's own file. */
static bool *find_runtimes(const struct profile *profile)
{
	bool *is_runtime = xcalloc(profile->modules.count, sizeof(*is_runtime));

	for (u32 id = 0; id < profile->frames.count; id++) {
		const struct frame *frame = profile_frame(profile, id);

		is_runtime[frame->module] |= frame->kind == FRAME_NATIVE &&
					     frame->module != NO_MODULE &&
					     frame->role == ROLE_PLUMBING;
	}
	return is_runtime;
}

struct traits *find_traits(const struct call_tree *tree, const struct profile *profile,
			   const struct view *view)
{
	struct traits *traits = xcalloc(tree->labels.count, sizeof(*traits));
	bool *is_runtime __free = find_runtimes(profile);
	regex_t compiled[NR_PATTERNS];

	for (enum pattern i = 0; i < NR_PATTERNS; i++)
		if (regcomp(&compiled[i], patterns[i], REG_EXTENDED | REG_NOSUB))
			checked_allocation(NULL);
	for (u32 label = 0; label < tree->labels.count; label++) {
		const struct frame *frame;

		traits[label].kind = NR_FRAME_KINDS;
		if (call_tree_label(tree, label)->type != LABEL_FRAME)
			continue;
		frame = profile_frame(profile, tree->label_sources.items[label]);
		traits[label] = frame_traits(compiled, profile, view, frame);
		traits[label].is_runtime =
			view->is_tidy && is_runtime[frame->module] && !frame_is_interpreted(frame);
	}
	for (enum pattern i = 0; i < NR_PATTERNS; i++)
		regfree(&compiled[i]);
	return traits;
}
