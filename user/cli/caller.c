// SPDX-License-Identifier: BSD-2-Clause
#include "cli/caller.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "cli/values.h"

static bool id_from_environment(const char *name, u64 *id)
{
	const char *text = getenv(name);
	struct error error;

	return text && !parse_count(text, 0, 0xfffffffe, id, &error);
}

bool find_caller(struct caller *caller)
{
	u64 uid, gid;

	if (geteuid() || !id_from_environment("SUDO_UID", &uid) ||
	    !id_from_environment("SUDO_GID", &gid) || !uid)
		return false;
	*caller = (struct caller){ uid, gid };
	return true;
}

int become_caller(const struct caller *caller)
{
	const struct passwd *account = getpwuid(caller->uid);

	if (account && (setenv("HOME", account->pw_dir, 1) || setenv("USER", account->pw_name, 1) ||
			setenv("LOGNAME", account->pw_name, 1)))
		return -1;
	if (account ? initgroups(account->pw_name, caller->gid) : setgroups(1, &caller->gid))
		return -1;
	return setgid(caller->gid) ?: setuid(caller->uid);
}
