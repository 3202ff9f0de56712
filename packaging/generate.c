// SPDX-License-Identifier: BSD-2-Clause
/*
 * Usage: generate DATE <TEMPLATE
 *
 * Fills in the man page or a shell completion from the option table, which this program links. It
 * copies the template, and replaces each line that holds a marker such as @man_options@.
 */
#include "cli/options/option_table.h"

/* Prints @text with a backslash before each of @specials. */
static void put_escaped(const char *text, const char *specials)
{
	for (; *text; text++)
		printf("%s%c", strchr(specials, *text) ? "\\" : "", *text);
}

/* Prints a tagged paragraph: @name in bold, then @value in italics unless it is NULL. */
static void man_entry(const char *name, const char *value, const char *help)
{
	char *text __free = xasprintf(".TP\n\\fB%s\\fI%s%s\\fR\n%s\n", name, value ? " " : "",
				      value ?: "", help);

	put_escaped(text, "-");
}

static void man_subcommands(void)
{
	for (enum subcommand i = 0; i < NR_SUBCOMMANDS; i++) {
		char *name __free = xasprintf("bpfprof %s", subcommands[i].name);

		man_entry(name, subcommands[i].operands, subcommands[i].help);
	}
}

static void man_options(void)
{
	for (const struct option_spec *spec = option_specs; spec->help; spec++) {
		char *name __free = spec->letter ?
					    xasprintf("-%c, --%s", spec->letter, spec->name) :
					    xasprintf("--%s", spec->name ?: "");

		if (spec->name)
			man_entry(name, spec->value, spec->help);
		else
			printf(".SS %.*s\n", (int)strcspn(spec->help, ":"), spec->help);
	}
}

/* Each completion defines _bpfprof_option LETTER NAME REPEAT HELP VALUE [CHOICE...]. */
static void shell_option(const struct option_spec *spec)
{
	printf("\t\t_bpfprof_option '%.1s' %s '%s' \"", &spec->letter, spec->name,
	       spec->is_repeatable ? "*" : "");
	put_escaped(spec->help, "\"$`\\");
	printf("\" '%s'", spec->value ?: "");
	for (size_t i = 0; spec->choices && spec->choices(i); i++)
		printf(" %s", spec->choices(i));
	putchar('\n');
}

/* Prints a branch of a case statement for each subcommand, in the syntax of both shells. */
static void shell_cases(void)
{
	for (enum subcommand i = 0; i < NR_SUBCOMMANDS; i++) {
		printf("\t%s)\n\t\toperands='%s'\n", subcommands[i].name, subcommands[i].operands);
		for (const struct option_spec *spec = option_specs; spec->help; spec++)
			if (option_is_for(spec, 1U << i))
				shell_option(spec);
		puts("\t\t;;");
	}
}

int main(int argc, char **argv)
{
	char *line __free = NULL;

	for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
		if (strstr(line, "@man_title@"))
			printf(".TH BPFPROF 1 %s \"bpfprof " VERSION "\"\n",
			       argc > 1 ? argv[1] : "");
		else if (strstr(line, "@man_subcommands@"))
			man_subcommands();
		else if (strstr(line, "@man_options@"))
			man_options();
		else if (strstr(line, "@cases@"))
			shell_cases();
		else if (strstr(line, "@subcommands@"))
			for (enum subcommand i = 0; i < NR_SUBCOMMANDS; i++)
				printf("\t\t\"%s:%s\"\n", subcommands[i].name, subcommands[i].help);
		else
			fputs(line, stdout);
	}
	return ferror(stdin) || fflush(stdout) || ferror(stdout);
}
