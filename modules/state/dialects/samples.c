/* An event can be a sample whatever else it means, so these rules are apart from those of the dialects. */
#include "samples.h"

#include <lttv/rules.h>

// clang-format off
static const SampleRule rules[] = {
	{ "perf.data", .has_mappings = true,
	  .fields = { [SAMPLE_PERIOD] = "sample_period|period", [SAMPLE_ADDRESS] = "?sample_ip|ip",
		      [SAMPLE_MODE] = "sample_cpumode|cpumode", [SAMPLE_CALLCHAIN] = "?sample_callchain|callchain" } },
	{ .event = "kernel_stack", .is_in_kernel = true,
	  .fields = { [SAMPLE_CALLCHAIN] = "caller", [SAMPLE_SYMBOLS] = "?symbols" } },
	// Frames that are named already: Perfetto, and the text of perf script.
	{ .fields = { [SAMPLE_PERIOD] = "?sample_period|period", [SAMPLE_CALLCHAIN] = "callchain", [SAMPLE_SYMBOLS] = "symbols",
		      [SAMPLE_DSOS] = "?dsos", [SAMPLE_BUILD_IDS] = "?build_ids" } },
	// perf data convert
	{ "ctf", .fields = { [SAMPLE_PERIOD] = "?perf_period", [SAMPLE_ADDRESS] = "perf_ip", [SAMPLE_TID] = "?perf_tid",
			     [SAMPLE_PID] = "?perf_pid", [SAMPLE_CALLCHAIN] = "?perf_callchain" } },
	// LTTng's contexts
	{ "ctf", .is_in_kernel = true, .is_in_context = true,
	  .fields = { [SAMPLE_CALLCHAIN] = "callstack_kernel", [SAMPLE_USER_CALLCHAIN] = "?callstack_user" } },
	{ "ctf", .is_in_context = true, .fields = { [SAMPLE_USER_CALLCHAIN] = "callstack_user" } },
};
// clang-format on

static bool has_lists(const Sampler *sampler)
{
	for (SampleField i = SAMPLE_CALLCHAIN; i < N_SAMPLE_FIELDS; i++) {
		const LttField *list = sampler->fields[i];
		LttKind element = i >= SAMPLE_SYMBOLS ? LTT_KIND_STRING : LTT_KIND_INTEGER;
		if (list && ((list->kind != LTT_KIND_SEQUENCE && list->kind != LTT_KIND_ARRAY) ||
			     list->members[0]->kind != element))
			return false;
	}
	return true;
}

void sample_bind(Binding *binding)
{
	const LttEventType *type = binding->type;
	for (const SampleRule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
		Sampler sampler = { rule };
		if ((rule->format && strcmp(rule->format, type->trace->format) != 0) ||
		    (rule->event && strcmp(rule->event, type->short_name) != 0) ||
		    lttv_match_fields(type, rule->fields, N_SAMPLE_FIELDS, sampler.fields) ||
		    !has_lists(&sampler))
			continue;
		binding->sampler = lttv_alloc(binding->trace->state->context, sizeof sampler);
		*binding->sampler = sampler;
		binding->meaning.is_sample = true;
		binding->meaning.has_callchain =
			sampler.fields[SAMPLE_CALLCHAIN] || sampler.fields[SAMPLE_USER_CALLCHAIN];
		return;
	}
}
