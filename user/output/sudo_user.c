// SPDX-License-Identifier: BSD-2-Clause
#include "output/sudo_user.h"

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool id_from_environment(const char *name, u64 *id)
{
	const char *text = getenv(name);

	if (!text || !*text || text[strspn(text, "0123456789")])
		return false;
	*id = strtoull(text, NULL, 10);
	return *id < (uid_t)-1;
}

bool find_sudo_user(struct sudo_user *user)
{
	u64 uid, gid;

	if (geteuid() || !id_from_environment("SUDO_UID", &uid) ||
	    !id_from_environment("SUDO_GID", &gid) || !uid)
		return false;
	*user = (struct sudo_user){ uid, gid };
	return true;
}

#ifdef STATIC_BUILD
/*
 * getpwuid() and initgroups() load the machine's NSS modules, which need the machine's own libc and
 * can crash a static program. So only the local files are read here.
 */
static const struct passwd *find_account(uid_t uid)
{
	FILE *file = fopen("/etc/passwd", "re");
	const struct passwd *account;

	if (!file)
		return NULL;
	do
		account = fgetpwent(file);
	while (account && account->pw_uid != uid);
	fclose(file);
	return account;
}

static bool is_member(const struct group *group, const char *user)
{
	for (char **member = group->gr_mem; *member; member++)
		if (!strcmp(*member, user))
			return true;
	return false;
}

static int join_groups(const char *user, gid_t primary)
{
	static gid_t groups[NGROUPS_MAX];
	FILE *file = fopen("/etc/group", "re");
	const struct group *group;
	size_t count = 0;

	groups[count++] = primary;
	if (file) {
		while (count < NGROUPS_MAX && (group = fgetgrent(file)))
			if (group->gr_gid != primary && is_member(group, user))
				groups[count++] = group->gr_gid;
		fclose(file);
	}
	return setgroups(count, groups);
}
#else
#define find_account getpwuid
#define join_groups initgroups
#endif

int become_sudo_user(const struct sudo_user *user)
{
	const struct passwd *account = find_account(user->uid);

	if (account && (setenv("HOME", account->pw_dir, 1) || setenv("USER", account->pw_name, 1) ||
			setenv("LOGNAME", account->pw_name, 1)))
		return -1;
	if (account ? join_groups(account->pw_name, user->gid) : setgroups(1, &user->gid))
		return -1;
	return setgid(user->gid) ?: setuid(user->uid);
}
