// SPDX-License-Identifier: BSD-2-Clause
/* The add-on of jobs.js. Node-API is a stable ABI, so these few declarations need no header. */
#include <stdlib.h>
#include <string.h>

#define SCRIBBLED_WORDS 256

typedef void *(*callback)(void *env, void *info);

int napi_get_cb_info(void *env, void *info, size_t *argc, void **argv, void **self, void **data);
int napi_call_function(void *env, void *self, void *function, size_t argc, void **argv,
		       void **result);
int napi_create_function(void *env, const char *name, size_t length, callback function, void *data,
			 void **result);
int napi_set_named_property(void *env, void *object, const char *name, void *value);
void *napi_register_module_v1(void *env, void *exports);

static __attribute__((noinline)) void *call_up(void *env, void *self, void *function)
{
	void *result = NULL;

	napi_call_function(env, self, function, 0, NULL, &result);
	return result;
}

static void *down(void *env, void *info)
{
	void *self, *function;

	napi_get_cb_info(env, info, &(size_t){ 1 }, &function, &self, NULL);
	return call_up(env, self, function);
}

static __attribute__((noinline)) void spin(void)
{
	for (volatile int i = 0; i < 300000; i++)
		;
}

/* Spins while a few words of its callers' frames are random, or are copies of one another. */
static void *scribble(void *env, void *info)
{
	long *callers = __builtin_dwarf_cfa(), saved[SCRIBBLED_WORDS];

	memcpy(saved, callers, sizeof(saved));
	for (int i = 0; i < SCRIBBLED_WORDS; i++)
		if (random() % 16 == 0)
			callers[i] = random() % 2 ? saved[random() % SCRIBBLED_WORDS] :
						    random() << random() % 32;
	spin();
	memcpy(callers, saved, sizeof(saved));
	return NULL;
}

static void export(void *env, void *exports, const char *name, callback function)
{
	void *value;

	napi_create_function(env, name, strlen(name), function, NULL, &value);
	napi_set_named_property(env, exports, name, value);
}

void *napi_register_module_v1(void *env, void *exports)
{
	export(env, exports, "down", down);
	export(env, exports, "scribble", scribble);
	return exports;
}
