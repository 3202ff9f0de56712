// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/hotspot/objects.h"

#include "runtime/hotspot/packed.h"

#define MAX_FLAGS 8192
#define MAX_FLAG_NAME 64
#define MAX_FIELD_BYTES 4096 /* of the fields of one class */

#define WELL_KNOWN_CLASS(name)                                                   \
	"vmClasses::_klasses[static_cast<int>(vmClassID::" name "_klass_knum)] " \
	"SystemDictionary::_well_known_klasses[SystemDictionary::" name "_klass_knum]"

/* Arrays in metaspace start with an int, which is their length. */
#define ARRAY_DATA 4

/* Before JDK 21, a field is six u2. Its offset is in the last two, above a tag. */
#define OLD_FIELD_TAG_BITS 2

/* From 21 it is five numbers, and one more for each of these bits in the fifth. */
#define FIELD_OPTIONS 0x15

struct flags {
	bool compressed_oops;
	bool compressed_classes;
	bool compact_headers;
	bool zgc;
	bool generational_zgc;
	bool shenandoah;
	bool cms;
};

static u64 read_pointer(const struct hotspot_tables *tables, u64 address)
{
	return hotspot_read(tables, address, sizeof(u64));
}

static u64 read_variable(struct hotspot_tables *tables, const char *names)
{
	return read_pointer(tables, tables->bias + hotspot_need(tables, names));
}

static struct flags read_flags(struct hotspot_tables *tables, u32 release)
{
	struct flags flags = { .generational_zgc = release >= 24 }; /* which has no flag there */
	const struct {
		const char *name;
		bool *value;
	} wanted[] = {
		{ "UseCompressedOops", &flags.compressed_oops },
		{ "UseCompressedClassPointers", &flags.compressed_classes },
		{ "UseCompactObjectHeaders", &flags.compact_headers },
		{ "UseZGC", &flags.zgc },
		{ "ZGenerational", &flags.generational_zgc },
		{ "UseShenandoahGC", &flags.shenandoah },
		{ "UseConcMarkSweepGC", &flags.cms },
	};
	u64 flag = read_variable(tables, "JVMFlag::flags Flag::flags");
	u64 count = read_variable(tables, "JVMFlag::numFlags Flag::numFlags");
	u64 size = hotspot_need(tables, "JVMFlag Flag");
	u64 name_at = hotspot_need(tables, "JVMFlag::_name Flag::_name");
	u64 value_at = hotspot_need(tables, "JVMFlag::_addr Flag::_addr");

	for (count = min(count, (u64)MAX_FLAGS); count--; flag += size) {
		char *name __free = memory_read_string(
			tables->memory, read_pointer(tables, flag + name_at), MAX_FLAG_NAME);

		for (size_t i = 0; name && i < ARRAY_SIZE(wanted); i++)
			if (!strcmp(name, wanted[i].name))
				*wanted[i].value = hotspot_read(
					tables, read_pointer(tables, flag + value_at), 1);
	}
	return flags;
}

static bool symbol_is(const struct hotspot_tables *tables, const struct hotspot_layout *layout,
		      u64 symbol, const char *name)
{
	char text[MAX_FLAG_NAME];
	size_t length = strlen(name);

	return hotspot_read(tables, symbol + layout->symbol.length, sizeof(u16)) == length &&
	       memory_read(tables->memory, text, length, symbol + layout->symbol.body) &&
	       !memcmp(text, name, length);
}

/* Returns the index of the field's name in its class's constant pool. */
static u32 next_field(struct cursor *fields, u32 release, u32 *offset)
{
	u32 name;

	if (release < 21) {
		cursor_u16(fields);
		name = cursor_u16(fields);
		cursor_u32(fields);
		*offset = cursor_u32(fields) >> OLD_FIELD_TAG_BITS;
		return name;
	}
	name = hotspot_number(fields, release);
	hotspot_number(fields, release);
	*offset = hotspot_number(fields, release);
	hotspot_number(fields, release);
	for (int n = __builtin_popcount(hotspot_number(fields, release) & FIELD_OPTIONS); n; n--)
		hotspot_number(fields, release);
	return name;
}

/* Returns the offset of a field that @class declares, or 0. */
static u32 find_field(struct hotspot_tables *tables, const struct hotspot_layout *layout, u64 class,
		      const char *name)
{
	u64 pool = read_pointer(tables, class + hotspot_need(tables, "InstanceKlass::_constants"));
	u64 array = read_pointer(tables,
				 class + hotspot_need(tables, "InstanceKlass::_fieldinfo_stream "
							      "InstanceKlass::_fields"));
	u64 size = hotspot_read(tables, array, sizeof(u32)) * (layout->release < 21 ? 2 : 1);
	u8 bytes[MAX_FIELD_BYTES];
	struct cursor fields = cursor_over(bytes, size);
	u32 count, offset;

	if (size > sizeof(bytes) || !memory_read(tables->memory, bytes, size, array + ARRAY_DATA))
		return 0;
	if (layout->release < 21) {
		count = hotspot_read(
			tables, class + hotspot_need(tables, "InstanceKlass::_java_fields_count"),
			sizeof(u16));
	} else {
		count = hotspot_number(&fields, layout->release);
		hotspot_number(&fields, layout->release); /* the JVM's own fields, which follow */
	}
	while (count-- && !fields.error) {
		u64 slot = next_field(&fields, layout->release, &offset) * sizeof(u64);

		if (symbol_is(tables, layout, read_pointer(tables, pool + layout->pool_size + slot),
			      name))
			return offset;
	}
	return 0;
}

/* ZGC has a struct of pointers to its variables. In JDK 21 and 22, X is the older ZGC. */
static u32 zgc_variable(struct hotspot_tables *tables, char collector, const char *field)
{
	char *instance __free = xasprintf("%cGlobalsForVMStructs::_instance_p", collector);
	char *name __free = xasprintf("%cGlobalsForVMStructs::_%c%s", collector, collector, field);
	u64 globals = read_pointer(tables, tables->bias + hotspot_get(tables, instance));

	return read_pointer(tables, globals + hotspot_get(tables, name)) - tables->bias;
}

static void describe_pointers(struct hotspot_name_layout *names, struct hotspot_tables *tables,
			      u32 release, struct flags flags)
{
	if (flags.compressed_oops) {
		names->oop_base = hotspot_need(tables, "CompressedOops::_base "
						       "CompressedOops::_narrow_oop._base "
						       "Universe::_narrow_oop._base");
		names->oop_shift = hotspot_need(tables, "CompressedOops::_shift "
							"CompressedOops::_narrow_oop._shift "
							"Universe::_narrow_oop._shift");
	}
	if (flags.compressed_classes) {
		names->class_base =
			hotspot_need(tables, "CompressedKlassPointers::_base "
					     "CompressedKlassPointers::_narrow_klass._base "
					     "Universe::_narrow_klass._base");
		names->class_shift =
			hotspot_need(tables, "CompressedKlassPointers::_shift "
					     "CompressedKlassPointers::_narrow_klass._shift "
					     "Universe::_narrow_klass._shift");
	}
	if (flags.zgc && flags.generational_zgc) {
		names->stale_colors = zgc_variable(tables, 'Z', "PointerLoadBadMask");
		names->color_shift = zgc_variable(tables, 'Z', "PointerLoadShift");
	} else if (flags.zgc) {
		names->stale_colors =
			zgc_variable(tables, release < 21 ? 'Z' : 'X', "AddressBadMask");
	}

	names->has_compact_headers = flags.compact_headers;
	names->array_length = flags.compact_headers ? 8 : flags.compressed_classes ? 12 : 16;
	names->array_data = names->array_length + sizeof(u32);
	if (release < 23)
		names->array_data = round_up(names->array_data, sizeof(u64));
}

u64 hotspot_describe_objects(struct hotspot_layout *layout, struct hotspot_tables *tables)
{
	u64 thread_class = hotspot_need(tables, WELL_KNOWN_CLASS("Thread"));
	u64 thread = read_pointer(tables, tables->bias + thread_class), string;
	struct hotspot_name_layout names;
	struct flags flags;

	if (!thread)
		return thread_class;
	flags = read_flags(tables, layout->release);
	/* Shenandoah may not count a collection, and CMS may unload what ran after one began. */
	if (flags.shenandoah || flags.cms)
		layout->java_heap_collections = 0;
	memset(&names, 0, sizeof(names)); /* layouts are compared as bytes */
	describe_pointers(&names, tables, layout->release, flags);
	names.string_class = hotspot_need(tables, WELL_KNOWN_CLASS("String"));
	names.thread_object = hotspot_need(tables, "JavaThread::_threadObj");
	names.has_handle = layout->release >= 16;
	names.thread_eetop = find_field(tables, layout, thread, "eetop");
	names.thread_name = find_field(tables, layout, thread, "name");

	string = read_pointer(tables, tables->bias + names.string_class);
	names.string_value = find_field(tables, layout, string, "value");
	names.string_coder = find_field(tables, layout, string, "coder");
	if (!tables->missing && names.thread_eetop && names.string_value)
		memcpy(&layout->names, &names, sizeof(names));
	return 0;
}
