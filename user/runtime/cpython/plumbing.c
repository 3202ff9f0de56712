// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/cpython/plumbing.h"

#include <string.h>

#include "base/text.h"
#include "runtime/runtime.h"

/*
 * A function is listed if it only passes a call on, so that it adds nothing to the frames on either
 * side. A function that a Python programmer would recognise, such as builtin_sorted, is not listed.
 */
static const char *const plumbing[] = {
	/* Calls */
	"*[Vv]ector[Cc]all*",
	"*PyObject_Call*",
	"_PyObject_FastCall*",
	"_PyObject_MakeTpCall",
	"PyCFunction_Call",
	"cfunction_call*",
	"cfunction_enter_call",
	"call_function",
	"do_call_core",
	"trace_call_function",
	"function_code_fastcall",
	"object_vacall",
	"callmethod",
	"_Py_*Call*_StackRef*",
	"_Py_Call*",
	"_PyCall*StackRef*",

	/* Evaluation */
	"_PyEval_*",
	"PyEval_Eval*",
	"PyEval_Call*",
	"_TAIL_CALL_*",
	"run_eval_code_obj",
	"run_mod",

	/* From an operation to the method that implements it */
	"slot_*",
	"wrap_*",
	"wrapper_call",
	"wrapperdescr_*call",
	"call_method",
	"call_unbound*",
	"call_attribute",
	"maybe_call_special_*",
	"_PyObject_MaybeCallSpecial*",
	"_Py_slot_*",
	"type_call",
	"PyObject_[GS]etItem",
	"PyObject_DelItem",
	"PyObject_GetIter",
	"PyObject_IsTrue",
	"PyObject_Hash",
	"PyObject_Size",
	"PyObject_Repr",
	"PyObject_Str",
	"PyObject_Format",
	"PyObject_RichCompare*",
	"do_richcompare",
	"PySequence_Contains",
	"PyNumber_*",
	"binary_op*",
	"binary_iop*",
	"ternary_op",

	/* Attributes and descriptors */
	"*PyObject_[GS]etAttr*",
	"*PyObject_Generic[GS]etAttr*",
	"PyObject_GetOptionalAttr*",
	"_PyObject_LookupAttr*",
	"_PyObject_GetMethod*",
	"property_descr_[gs]et",
	"*methoddescr_call",
	"type_getattro",
	"_Py_type_getattro*",

	/* Generators and coroutines */
	"PyIter_Next*",
	"PyIter_Send",
	"iternext",
	"_PyForIter_*",
	"gen_iternext",
	"gen_send*",
	"gen_throw*",
	"_PyAsyncGenASend_Send",
	"_gen_throw",
	"gen_close*",
	"_PyGen_Send",
	"PyGen_am_send",
	"coro_wrapper_*",
	"async_gen_asend_*",
	"async_gen_athrow_*",
};

bool cpython_is_plumbing(const char *name)
{
	return symbol_matches(name, plumbing, ARRAY_SIZE(plumbing));
}

bool cpython_is_eval_part(const char *name)
{
	return has_prefix(name, "_TAIL_CALL_") || !strcmp(name, "_PyJIT_Entry");
}
