/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Parses the syntax of a configuration file: "key = value" lines and comments. option_file.h gives
 * the keys their meaning.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#define MAX_CONFIG_SIZE MiB

/* One use of an option: a line of a configuration file, or an option on the command line. */
struct setting {
	const char *key;   /* the option's long name: in lower case, with hyphens */
	const char *value; /* NULL if the key stands alone */
	bool is_off;	   /* it turns a flag off; the parser of the file leaves this false */
	u64 line;	   /* in the file */
};

typedef VEC(struct setting) setting_list;

/* A zeroed config is empty. Call config_deinit() even after a failure. */
struct config {
	const char *name;      /* the file's name, for messages */
	setting_list settings; /* owns their strings */
};

int config_parse(struct config *config, const char *name, const void *data, size_t size,
		 struct error *error);

/* @path may be a pipe. */
int config_read(struct config *config, const char *path, struct error *error);

void config_deinit(struct config *config);

/* Prefixes the message of @error with the file's name and @line, and returns -EINVAL. */
int config_error_at(const struct config *config, u64 line, struct error *error);
