// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/name.h"

#include <dwarf.h>

#include "base/text.h"
#include "base/vec.h"

#define MAX_REFERENCES 16 /* from a DIE to its declaration */
#define MAX_SCOPES 32	  /* around a declaration */
#define MAX_PART_SIZE ((int)MAX_MANGLED_SIZE)

/* These are newer than some versions of dwarf.h. */
#define LANGUAGE_ADA_2005 0x2e
#define LANGUAGE_ADA_2012 0x2f

Dwarf_Die dwarf_declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute link;
	Dwarf_Die next;

	for (int i = 0; i < MAX_REFERENCES; i++) {
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &link) ?:
					       dwarf_attr(&die, DW_AT_specification, &link),
				       &next))
			break;
		die = next;
	}
	return die;
}

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	const char *string = dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));

	return string && string[0] ? string : NULL;
}

/* In C, a linkage name is an assembler's alias, like glibc's __GI_read, and is not wanted. */
static char *demangled_name(Dwarf_Die *die, struct demangler *demangler)
{
	const char *symbol =
		string_of(die, DW_AT_linkage_name) ?: string_of(die, DW_AT_MIPS_linkage_name);

	return symbol ? demangle(demangler, symbol) : NULL;
}

/* After link-time optimization, only the unit of the declaration has the right language. */
static int language_of(Dwarf_Die *die)
{
	Dwarf_Die unit, declaration = dwarf_declaration_of(*die);

	return dwarf_diecu(&declaration, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

static bool is_ada(int language)
{
	return language == DW_LANG_Ada83 || language == DW_LANG_Ada95 ||
	       language == LANGUAGE_ADA_2005 || language == LANGUAGE_ADA_2012;
}

/*
 * Lists the DIEs that enclose @die, outermost first, and returns their number. A DIE has no link to
 * its parent, so the search descends from the unit's root.
 */
static int find_scopes(Dwarf_Die *die, Dwarf_Die *scopes)
{
	Dwarf_Die at, next;

	if (!dwarf_diecu(die, &at, NULL, NULL))
		return 0;
	for (int count = 0; count < MAX_SCOPES && !dwarf_child(&at, &at); count++) {
		while (at.addr < die->addr && !dwarf_siblingof(&at, &next) &&
		       next.addr <= die->addr)
			at = next;
		if (at.addr == die->addr)
			return count;
		scopes[count] = at;
	}
	return 0;
}

static const char *scope_name(Dwarf_Die *scope, const char *inner)
{
	const char *name = string_of(scope, DW_AT_name);

	switch (dwarf_tag(scope)) {
	case DW_TAG_namespace:
		return name ?: "(anonymous namespace)";
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return name ?: has_prefix(inner, "operator()") ? "{lambda}" : "{unnamed type}";
	case DW_TAG_subprogram:
		return name;
	default:
		return NULL;
	}
}

/*
 * Prefixes @name with its enclosing scopes, and takes ownership of @name. GCC gives no linkage name
 * to a function that is local to its unit, and a bare "operator()" says little.
 */
static char *qualify(Dwarf_Die *die, char *name, struct demangler *demangler)
{
	Dwarf_Die scopes[MAX_SCOPES], declaration = dwarf_declaration_of(*die);
	const char *separator = language_of(die) == DW_LANG_D ? "." : "::";
	int count = find_scopes(&declaration, scopes);

	for (int steps = 0; count && steps < MAX_SCOPES; steps++) {
		Dwarf_Die *scope = &scopes[--count];
		bool is_function = dwarf_tag(scope) == DW_TAG_subprogram;
		char *whole __free = is_function ? demangled_name(scope, demangler) : NULL;
		const char *outer = whole ?: scope_name(scope, name);

		/* The scope is not anonymous: its name is in a debug file that is missing. */
		if (dwarf_hasattr(scope, DW_AT_name) && !string_of(scope, DW_AT_name)) {
			free(name);
			return NULL;
		}
		if (outer) {
			char *inner __free = name;

			name = xasprintf("%.*s%s%s", MAX_PART_SIZE, outer, separator, inner);
		}
		if (whole)
			break;
		if (is_function) {
			declaration = dwarf_declaration_of(*scope);
			count = find_scopes(&declaration, scopes);
		}
	}
	return name;
}

char *dwarf_function_name(Dwarf_Die *die, bool scoped, struct demangler *demangler)
{
	char *name = demangled_name(die, demangler);
	const char *plain;

	if (name || !(plain = string_of(die, DW_AT_name)))
		return name;
	/* GNAT puts the qualified, mangled name into DW_AT_name. */
	if (is_ada(language_of(die)))
		return demangle_ada(plain);
	name = xstrndup(plain, MAX_PART_SIZE);
	return scoped ? qualify(die, name, demangler) : name;
}
