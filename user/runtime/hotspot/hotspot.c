// SPDX-License-Identifier: BSD-2-Clause
/* The runtime for HotSpot, the JVM of OpenJDK and of the JDKs that are built from it. */
#include <stdio.h>

#include "frame.h"
#include "runtime/hotspot/layout.h"
#include "runtime/hotspot/names.h"
#include "runtime/hotspot/objects.h"
#include "runtime/hotspot/packed.h"
#include "runtime/splice_rules.h"
#include "symbolize/elf/symbols.h"

_Static_assert(sizeof(struct hotspot_exports) <= sizeof(union runtime_layout), "see detect()");

/* Every JVM exports these two. Until inspect() has run, the layout holds HotSpot's own. */
static bool detect(struct elf_file *file, struct runtime *runtime)
{
	struct symbol_query symbols[] = { { .name = "JNI_CreateJavaVM" },
					  { .name = "JVM_StartThread" } };
	struct hotspot_exports exports;

	elf_find_symbols(file, false, symbols, ARRAY_SIZE(symbols));
	if (!symbols[0].address || !symbols[1].address)
		return false;
	if (!hotspot_find_exports(file, &exports))
		runtime->problem = "this JVM is not HotSpot";
	else if (!HAS_JIT_RULES)
		runtime->problem = "Java frames cannot be read on " ARCH_NAME;
	else
		memcpy(&runtime->layout, &exports, sizeof(exports));
	return true;
}

static void read_version(struct runtime *runtime, const struct hotspot_tables *tables)
{
	u64 pointer = tables->bias + hotspot_get(tables, "Abstract_VM_Version::_s_vm_release");
	char *text __free =
		memory_read_string(tables->memory, hotspot_read(tables, pointer, sizeof(u64)),
				   sizeof(runtime->version));

	snprintf(runtime->version, sizeof(runtime->version), "%s%s",
		 hotspot_release(tables) == 8 ? "8, VM " : "", text ?: "");
}

static u64 inspect(struct runtime *runtime, u64 bias, struct memory memory)
{
	struct hotspot_tables tables __cleanup(hotspot_tables_deinit) = { .memory = memory,
									  .bias = bias };
	struct hotspot_exports exports;

	memcpy(&exports, &runtime->layout, sizeof(exports));
	memset(&runtime->layout, 0, sizeof(runtime->layout));
	if (!hotspot_read_tables(&tables, &exports)) {
		runtime->problem = "its tables cannot be read";
		return hotspot_ready_word(&exports);
	}
	read_version(runtime, &tables);
	runtime->problem = hotspot_fill_layout(&runtime->layout.hotspot, &tables);
	return runtime->problem ? 0 : hotspot_describe_objects(&runtime->layout.hotspot, &tables);
}

static u32 line_at(const struct runtime *runtime, const struct code *code, u32 position)
{
	return hotspot_line(cursor_over(code->lines, code->lines_size),
			    code->flags >> HOTSPOT_CODE_RELEASE_SHIFT, position);
}

/*
 * The loops of the collectors' own threads, and the operations in which the VM thread collects or
 * directs the others. JDK builds keep these symbols, for their crash reports.
 */
static void add_if_collector(const char *name, struct range range, void *parts)
{
	static const char *const patterns[] = {
		"_ZN10GangWorker4loopEv",
		"_ZN10GangWorker3runEv",
		"_ZN12WorkerThread3runEv",
		"_ZN12GCTaskThread3runEv",
		"_ZN18ConcurrentGCThread3runEv",
		"_ZN*Concurrent*Thread3runEv",
		"_ZN*VM_*Collect*4doitEv",
		"_ZN*VM_Parallel*4doitEv",
		"_ZN*VM_CGC_Operation4doitEv",
		"_ZN*VM_CMS_*4doitEv",
		"_ZN*VM_G1*4doitEv",
		"_ZN*VM_[XZ]Operation4doitEv",
		"_ZN*VM_Shenandoah*4doitEv",
	};

	if ((strstr(name, "4doitEv") || strstr(name, "3runEv") || strstr(name, "4loopEv")) &&
	    symbol_matches(name, patterns, ARRAY_SIZE(patterns)))
		vec_push((range_list *)parts, range);
}

static void find_collector(struct binary *binary, const struct symbol_table *symbols,
			   u64 eval_function, range_list *parts)
{
	symbol_table_for_each(symbols, add_if_collector, parts);
}

const struct runtime_type hotspot_runtime = {
	.name = "hotspot",
	.title = "HotSpot",
	.kind = RUNTIME_hotspot,
	.file_prefix = "java",
	.has_empty_groups = true,
	.bridge_name = "call_stub",
	.detect = detect,
	.inspect = inspect,
	.splice = splice_bridges,
	.find_collector = find_collector,
	.fetch_code = hotspot_fetch_code,
	.finish_code = hotspot_finish_code,
	.line_at = line_at,
};
