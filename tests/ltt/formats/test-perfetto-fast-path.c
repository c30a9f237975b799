/* Perfetto's fast paths give what the general code gives. */
#include "config.h"

#include <ltt/formats/perfetto/bundle.h>
#include <ltt/formats/perfetto/fast-path.h>
#include <tests/support/cli.h>
#include <tests/support/proto-writer.h>
#include <tests/support/suite.h>

enum { N_EVENTS = 3000, CPU = 3 };

/* A varint of any length that the fast paths take. */
static uint64_t any_number(GRand *dice)
{
	return ((uint64_t)g_rand_int(dice) << 32 | g_rand_int(dice)) >> g_rand_int_range(dice, 8, 64);
}

/* An unknown field in each event leaves it to the general code. */
static GString *write_events(bool is_usual)
{
	static const struct {
		unsigned number;
		const char *fields;
	} kinds[] = { { 4, "snnnsnn" }, { 17, "snnnn" }, { 20, "snnnn" },
		      { 13, "nn" },	{ 3, "ns" },	 { 329, "nn" } };
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	GString *bytes = g_string_new(NULL);
	for (int n = 0; n < N_EVENTS; n++) {
		size_t event = proto_open(bytes, 2);
		proto_number(bytes, 1, any_number(dice));
		proto_number(bytes, 2, any_number(dice));
		size_t payload = proto_open(bytes, kinds[n % G_N_ELEMENTS(kinds)].number);
		const char *fields = kinds[n % G_N_ELEMENTS(kinds)].fields;
		for (unsigned i = 0; fields[i]; i++) {
			if (fields[i] == 's')
				proto_string(bytes, i + 1, &"fifteen letters"[g_rand_int(dice) % 16]);
			else if (g_rand_int(dice) % 8 > 0)
				proto_number(bytes, i + 1, any_number(dice));
		}
		proto_close(bytes, payload);
		if (!is_usual)
			proto_number(bytes, 6, 0);
		proto_close(bytes, event);
	}
	return bytes;
}

static LttProto with_slack(GString *bytes)
{
	size_t size = bytes->len;
	memset(g_string_set_size(bytes, size + PERFETTO_BUNDLE_SLACK)->str + size, 0, PERFETTO_BUNDLE_SLACK);
	return ltt_proto(bytes->str, size);
}

START_TEST(test_fast_path_equals_general_path)
{
	g_autoptr(LttReader) reader = ltt_reader_new(1, NULL, NULL);
	PerfettoTypes *types =
		perfetto_types_new(ltt_reader_open(reader, in_source("tests/samples/sample.pftrace"), NULL));
	g_autoptr(GString) unusual = write_events(false), usual = write_events(true);
	proto_number(unusual, 1, CPU);
	LttBatch general = { 0 }, fast = { 0 };
	ck_assert_ptr_null(
		perfetto_bundle_read(perfetto_bundle_reader_new(types), with_slack(unusual), 0, &general));
	PerfettoFastPath read = _i == 0 ? perfetto_portable_fast_path : perfetto_best_fast_path();
	LttProto fields = with_slack(usual);
	ck_assert_ptr_eq(read(&(PerfettoSink){ &fast, types, 0, CPU }, fields), fields.end);

	ck_assert(general.n_events == N_EVENTS && fast.n_events == N_EVENTS);
	for (size_t n = 0; n < N_EVENTS; n++) {
		const LttEvent *one = &general.events[n], *other = &fast.events[n];
		bool has_marks = one->type->decoder ==
				 &perfetto_slot_decoder; // the first and the spare ones mean nothing
		size_t n_marks = has_marks ? one->type->fields->n_members : 0,
		       start = has_marks ? PERFETTO_MARKS : 0;
		ck_assert_msg(one->time == other->time && one->type == other->type &&
				      one->cpu == other->cpu && one->tid == other->tid &&
				      one->pid == other->pid && one->size == other->size &&
				      memcmp(one->data + 1, other->data + 1, n_marks) == 0 &&
				      memcmp(one->data + start, other->data + start, one->size - start) == 0,
			      "event %zu differs", n);
	}
	g_free(general.bytes);
	g_free(general.events);
	g_free(fast.bytes);
	g_free(fast.events);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, test_fast_path_equals_general_path, 0, 2);
}
