/* A program that uses libltt alone: prints an integer field of each event that has it. */
#include <inttypes.h>
#include <ltt/reader.h>
#include <stdio.h>

static void tell(G_GNUC_UNUSED void *data, const LttNotice *notice)
{
	if (notice->kind == LTT_NOTICE_DAMAGE)
		g_printerr("%s: %s\n", notice->path, notice->message);
}

/* Extends @fields, which is by type id, to the types that have appeared. */
static void find_fields(GPtrArray *fields, const LttReader *reader, const char *name)
{
	for (const LttEventType *type; (type = ltt_reader_type(reader, fields->len));)
		g_ptr_array_add(fields, (void *)ltt_event_type_field(type, name));
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		g_printerr("Usage: print-field TRACE FIELD\n");
		return 2;
	}
	g_autoptr(GError) error = NULL;
	g_autoptr(LttReader) reader = ltt_reader_new(g_get_num_processors(), tell, NULL);
	const LttTrace *trace = ltt_reader_open(reader, argv[1], &error);
	if (!trace) {
		g_printerr("%s\n", error->message);
		return 1;
	}

	g_autoptr(GPtrArray) fields = g_ptr_array_new();
	const LttEvent *const *events;
	for (size_t n; (n = ltt_reader_next(reader, &events)) > 0;) {
		find_fields(fields, reader, argv[2]);
		for (size_t i = 0; i < n; i++) {
			const LttField *field = fields->pdata[events[i]->type->id];
			if (field)
				printf("%" PRId64 " %" PRId64 "\n", events[i]->time,
				       ltt_event_int(events[i], field));
		}
	}
	ltt_reader_stop(reader);
	return trace->damaged > 0 ? 3 : 0;
}
