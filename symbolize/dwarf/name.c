// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/name.h"

#include "base/text.h"

#define MAX_REFERENCES 16 /* from a DIE to its declaration */
#define MAX_SCOPES 32	  /* around a declaration */
#define MAX_PART_SIZE ((int)MAX_MANGLED_SIZE)

/* These are newer than some versions of dwarf.h. */
#define LANGUAGE_ADA_2005 0x2e
#define LANGUAGE_ADA_2012 0x2f

/* What a DIE and those that it links to say together. A name that cannot be read is NULL. */
struct description {
	const char *name, *linkage_name;
	struct entry_ref declaration;
};

static struct description describe(struct unit_table *table, struct entry_ref at)
{
	struct description found = {};

	for (int i = 0; at.entry; i++) {
		found.name = found.name ?: at.entry->name;
		found.linkage_name = found.linkage_name ?: at.entry->linkage_name;
		found.declaration = at;
		if (i == MAX_REFERENCES)
			break;
		at = unit_table_follow(table, at);
	}
	if (found.name && !found.name[0])
		found.name = NULL;
	return found;
}

struct entry_ref dwarf_declaration_of(struct unit_table *table, struct entry_ref function)
{
	return describe(table, function).declaration;
}

/* In C, a linkage name is an assembler's alias, like glibc's __GI_read, and is not wanted. */
static char *demangled_name(const struct description *function, struct demangler *demangler)
{
	return function->linkage_name ? demangle(demangler, function->linkage_name) : NULL;
}

static bool is_ada(int language)
{
	return language == DW_LANG_Ada83 || language == DW_LANG_Ada95 ||
	       language == LANGUAGE_ADA_2005 || language == LANGUAGE_ADA_2012;
}

static bool is_c(int language)
{
	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
}

static const char *scope_name(u16 tag, const char *name, const char *inner)
{
	if (name || tag == DW_TAG_subprogram)
		return name;
	if (tag == DW_TAG_namespace)
		return "(anonymous namespace)";
	return has_prefix(inner, "operator()") ? "{lambda}" : "{unnamed type}";
}

/*
 * Prefixes @name with the scopes that enclose the declaration @at, and takes ownership of @name.
 * GCC gives no linkage name to a function that is local to its unit, and a bare "operator()" says
 * little.
 */
static char *qualify(struct unit_table *table, struct entry_ref at, char *name,
		     struct demangler *demangler)
{
	const char *separator = at.outline->language == DW_LANG_D ? "." : "::";

	for (int i = 0; i < MAX_SCOPES; i++) {
		const struct entry *entry = outline_find(at.outline, at.entry->parent);
		struct description scope;
		char *whole __free = NULL;
		const char *outer;

		if (!entry)
			break;
		/* The scope is not anonymous: its name is in a debug file that is missing. */
		if (entry->name && !entry->name[0]) {
			free(name);
			return NULL;
		}
		at.entry = entry;
		scope = describe(table, at);
		if (entry->tag == DW_TAG_subprogram) {
			whole = demangled_name(&scope, demangler);
			at = scope.declaration;
		}
		outer = whole ?: scope_name(entry->tag, scope.name, name);
		if (outer) {
			char *inner __free = name;

			name = xasprintf("%.*s%s%s", MAX_PART_SIZE, outer, separator, inner);
		}
		if (whole)
			break;
	}
	return name;
}

char *dwarf_function_name(struct unit_table *table, struct entry_ref function,
			  struct demangler *demangler)
{
	struct description found = describe(table, function);
	char *name = demangled_name(&found, demangler);

	if (name || !found.name)
		return name;
	/*
	 * GNAT puts the qualified, mangled name into DW_AT_name. After link-time optimization, only
	 * the unit of the declaration has the right language.
	 */
	if (is_ada(found.declaration.outline->language))
		return demangle_ada(found.name);
	name = xstrndup(found.name, MAX_PART_SIZE);
	if (is_c(function.outline->language))
		return name;
	return qualify(table, found.declaration, name, demangler);
}
