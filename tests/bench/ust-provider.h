/* The events of ust-workload.c. LTTng reads this header several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER server
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tests/bench/ust-provider.h"

#if !defined(UST_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define UST_PROVIDER_H

#include <lttng/tracepoint.h>

// The lists of fields have no commas, which the formatter cannot follow.
// clang-format off
LTTNG_UST_TRACEPOINT_ENUM(server, status, LTTNG_UST_TP_ENUM_VALUES(
	lttng_ust_field_enum_value("DONE", 0)
	lttng_ust_field_enum_range("RETRIED", 1, 2)
	lttng_ust_field_enum_value("FAILED", 3)))

LTTNG_UST_TRACEPOINT_EVENT(server, begin, LTTNG_UST_TP_ARGS(uint64_t, request, const char *, path),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, request, request)
		lttng_ust_field_string(path, path)))

LTTNG_UST_TRACEPOINT_EVENT(server, allocate, LTTNG_UST_TP_ARGS(uintptr_t, address, uint32_t, size),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uintptr_t, address, address)
		lttng_ust_field_integer(uint32_t, size, size)))

LTTNG_UST_TRACEPOINT_EVENT(server, fetch, LTTNG_UST_TP_ARGS(const uint16_t *, keys, uint32_t, n_keys),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_sequence(uint16_t, keys, keys, uint32_t, n_keys)))

LTTNG_UST_TRACEPOINT_EVENT(server, end, LTTNG_UST_TP_ARGS(uint64_t, request, int, status, double, cost),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, request, request)
		lttng_ust_field_enum(server, status, int, status, status)
		lttng_ust_field_float(double, cost, cost)))
// clang-format on

#endif

#include <lttng/tracepoint-event.h>
