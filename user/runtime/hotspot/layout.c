// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/hotspot/layout.h"

#include "base/log.h"
#include "frame.h"

/* The tables give offsets, but not how frames and packed numbers are laid out in later releases. */
#define FIRST_RELEASE 8
#define LAST_RELEASE 25

/* JDK 8 has the version of its HotSpot there, which is 25 too. It alone has a single code heap. */
u32 hotspot_release(const struct hotspot_tables *tables)
{
	u64 major = tables->bias + hotspot_get(tables, "Abstract_VM_Version::_vm_major_version");

	if (hotspot_get(tables, "CodeCache::_heap"))
		return hotspot_get(tables, "Method") ? 8 : 7;
	return hotspot_read(tables, major, sizeof(u32));
}

static void describe_heaps(struct hotspot_layout *layout, struct hotspot_tables *tables)
{
	layout->code_heaps = hotspot_need(tables, "CodeCache::_heaps CodeCache::_heap");
	if (layout->release > 8)
		layout->list_data = hotspot_need(tables, "GrowableArray<int>::_data");
	layout->heap_memory = hotspot_need(tables, "CodeHeap::_memory");
	layout->heap_segments = hotspot_need(tables, "CodeHeap::_segmap");
	layout->heap_shift = hotspot_need(tables, "CodeHeap::_log2_segment_size");
	layout->block_used = hotspot_need(tables, "HeapBlock::Header::_used");
	layout->block_size = hotspot_need(tables, "HeapBlock");

	layout->interpreter = hotspot_need(tables, "AbstractInterpreter::_code");
	layout->queue_buffer = hotspot_need(tables, "StubQueue::_stub_buffer");
	layout->queue_limit = hotspot_need(tables, "StubQueue::_buffer_limit");
	layout->call_stub_return = hotspot_need(tables, "StubRoutines::_call_stub_return_address");

	layout->java_heap = hotspot_need(tables, "Universe::_collectedHeap");
	layout->java_heap_collections = hotspot_need(tables, "CollectedHeap::_total_collections");
}

/* The offset of a blob's field from the start of its heap block, or 0 if there is none. */
static u16 blob_field(const struct hotspot_tables *tables, const char *names)
{
	u64 offset = hotspot_get(tables, names);

	return offset ? hotspot_get(tables, "HeapBlock") + offset : 0;
}

static u16 need_blob_field(struct hotspot_tables *tables, const char *names)
{
	hotspot_need(tables, names);
	return blob_field(tables, names);
}

/* A part that some releases have a pointer to, and others an offset from @base. */
static struct hotspot_part either(struct hotspot_tables *tables, const char *pointer, u16 base,
				  const char *offset)
{
	if (hotspot_get(tables, pointer))
		return (struct hotspot_part){ .pointer = blob_field(tables, pointer) };
	return (struct hotspot_part){ .pointer = base, .offset = need_blob_field(tables, offset) };
}

/* From JDK 23, the scopes lie outside the code heap, and from 25 the metadata does too. */
static void describe_parts(struct hotspot_layout *layout, struct hotspot_tables *tables)
{
	u16 immutable = blob_field(tables, "nmethod::_immutable_data");
	u16 mutable = blob_field(tables, "CodeBlob::_mutable_data");

	layout->code = either(tables, "CodeBlob::_code_begin", 0, "CodeBlob::_code_offset");
	layout->deopt = either(tables, "CompiledMethod::_deopt_handler_begin", 0,
			       "nmethod::_deopt_handler_offset nmethod::_deoptimize_offset");
	layout->deopt_mh =
		either(tables, "CompiledMethod::_deopt_mh_handler_begin", 0,
		       "nmethod::_deopt_mh_handler_offset nmethod::_deoptimize_mh_offset");
	layout->scopes = either(tables, "CompiledMethod::_scopes_data_begin", immutable,
				"nmethod::_scopes_data_offset");
	layout->pc_descs = (struct hotspot_part){
		.pointer = immutable,
		.offset = need_blob_field(tables, "nmethod::_scopes_pcs_offset"),
	};
	layout->pc_descs_end = layout->scopes;
	if (!immutable)
		layout->pc_descs_end = (struct hotspot_part){
			.offset = need_blob_field(tables, "nmethod::_dependencies_offset")
		};

	if (mutable) {
		layout->metadata.pointer = mutable;
		layout->metadata.offset = need_blob_field(tables, "CodeBlob::_relocation_size");
	} else if (immutable) {
		layout->metadata.offset = need_blob_field(tables, "CodeBlob::_data_offset");
		layout->metadata.short_offset =
			need_blob_field(tables, "nmethod::_metadata_offset");
	} else {
		layout->metadata.offset = need_blob_field(tables, "nmethod::_metadata_offset");
	}
}

static void describe_blobs(struct hotspot_layout *layout, struct hotspot_tables *tables)
{
	layout->blob_name = need_blob_field(tables, "CodeBlob::_name");
	layout->blob_header_size = need_blob_field(tables, "CodeBlob::_header_size");
	layout->blob_frame_size = need_blob_field(tables, "CodeBlob::_frame_size");
	layout->blob_frame_complete = need_blob_field(tables, "CodeBlob::_frame_complete_offset");
	layout->nmethod_size = hotspot_need(tables, "nmethod");
	layout->nmethod_method =
		need_blob_field(tables, "nmethod::_method CompiledMethod::_method");
	layout->nmethod_compile_id = need_blob_field(tables, "nmethod::_compile_id");
	layout->nmethod_orig_pc = need_blob_field(tables, "nmethod::_orig_pc_offset");
	layout->upcall_anchor = blob_field(tables, "UpcallStub::_frame_data_offset");
	layout->upcall_size = layout->upcall_anchor ? hotspot_get(tables, "UpcallStub") : 0;
	describe_parts(layout, tables);
}

static void describe_methods(struct hotspot_layout *layout, struct hotspot_tables *tables)
{
	layout->method_const = hotspot_need(tables, "Method::_constMethod");
	layout->const_pool = hotspot_need(tables, "ConstMethod::_constants");
	layout->const_words = hotspot_need(tables, "ConstMethod::_constMethod_size");
	layout->const_flags =
		hotspot_need(tables, "ConstMethod::_flags._flags ConstMethod::_flags");
	layout->const_code_size = hotspot_need(tables, "ConstMethod::_code_size");
	layout->const_name = hotspot_need(tables, "ConstMethod::_name_index");
	layout->const_size = hotspot_need(tables, "ConstMethod");
	layout->pool_holder = hotspot_need(tables, "ConstantPool::_pool_holder");
	layout->pool_length = hotspot_need(tables, "ConstantPool::_length");
	layout->pool_size = hotspot_need(tables, "ConstantPool");
	layout->pool_source = hotspot_get(tables, "ConstantPool::_source_file_name_index");
	if (!layout->pool_source)
		layout->class_source =
			hotspot_need(tables, "InstanceKlass::_source_file_name_index");
	layout->class_name = hotspot_need(tables, "Klass::_name");
	layout->symbol.length = hotspot_need(tables, "Symbol::_length");
	layout->symbol.body = hotspot_need(tables, "Symbol::_body");
}

static void describe_threads(struct hotspot_layout *layout, struct hotspot_tables *tables)
{
	layout->thread_anchor = hotspot_need(tables, "JavaThread::_anchor");
	layout->thread_state = hotspot_need(tables, "JavaThread::_thread_state");
	layout->thread_stack_base = hotspot_need(tables, "JavaThread::_stack_base");
	layout->thread_stack_size = hotspot_need(tables, "JavaThread::_stack_size");
	layout->wrapper_anchor = hotspot_need(tables, "JavaCallWrapper::_anchor");
}

/* No table has these. JDK 9 has added a slot for the method's class, and on arm64 one more. */
static void describe_frames(struct hotspot_layout *layout)
{
	bool is_arm64 = ARCH_ELF_MACHINE == EM_AARCH64;

	layout->bcp_slot = layout->release == 8 ? -56 : is_arm64 ? -72 : -64;
	layout->wrapper_slot = is_arm64 ? -64 : -48;
}

/* The walker takes these for granted, since every release has had them. */
static bool is_as_assumed(const struct hotspot_tables *tables)
{
	return hotspot_get(tables, "VirtualSpace::_high_boundary") == 8 &&
	       hotspot_get(tables, "PcDesc") == 16 &&
	       hotspot_get(tables, "PcDesc::_scope_decode_offset") == 4 &&
	       hotspot_get(tables, "JavaFrameAnchor::_last_Java_pc") == 8 &&
	       hotspot_get(tables, "JavaFrameAnchor::_last_Java_fp") == 16 &&
	       hotspot_get(tables, "HeapBlock") + hotspot_get(tables, "nmethod") <
		       HOTSPOT_BLOB_SIZE;
}

const char *hotspot_fill_layout(struct hotspot_layout *layout, struct hotspot_tables *tables)
{
	u32 release = hotspot_release(tables);

	if (release < FIRST_RELEASE || release > LAST_RELEASE)
		return "only the JVMs of JDK 8 to 25 can be read";
	layout->release = release;
	describe_heaps(layout, tables);
	describe_blobs(layout, tables);
	describe_methods(layout, tables);
	describe_threads(layout, tables);
	describe_frames(layout);
	if (tables->missing)
		log_debug("the JVM's tables lack %s", tables->missing);
	return tables->missing || !is_as_assumed(tables) ?
		       "its tables do not describe a JVM whose frames can be read" :
		       NULL;
}
