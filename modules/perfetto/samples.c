/* The samples of a profile, with their named stacks. Each sampled event has a packet sequence of its own. */
#include "tracks.h"

#include <lttv/symbolizer.h>

enum { PACKET_DEFAULTS = 59, DEFAULTS_SAMPLE = 12, SAMPLE_TIMEBASE = 1, TIMEBASE_NAME = 10 };
enum { PACKET_SAMPLE = 66, SAMPLE_CPU = 1, SAMPLE_PID, SAMPLE_TID, SAMPLE_STACK, SAMPLE_MODE, SAMPLE_COUNT };
enum { MODE_KERNEL = 1, MODE_USER, MODE_HYPERVISOR };
enum { INTERNED_FUNCTION = 5, INTERNED_FRAME, INTERNED_STACK, INTERNED_PATH = 17, INTERNED_MAPPING = 19 };
enum { ID = 1, FRAME_FUNCTION = 2, FRAME_MAPPING, FRAME_ADDRESS, MAPPING_PATH = 7, STACK_FRAME = 2 };

typedef struct {
	uint32_t sequence;
	GHashTable *frames;   // their ids, by location
	GHashTable *mappings; // their ids, by the address of the file's name
	GArray *counts;	      // by CPU: the weight so far
} Profile;

static void profile_free(void *data)
{
	Profile *profile = data;
	g_hash_table_unref(profile->frames);
	g_hash_table_unref(profile->mappings);
	g_array_unref(profile->counts);
	g_free(profile);
}

static Profile *find_profile(const Export *export, const char *event)
{
	Profile *profile = g_hash_table_lookup(export->profiles, event);
	if (LTT_LIKELY(profile))
		return profile;
	profile = g_new(Profile, 1);
	*profile = (Profile){ MAIN_SEQUENCE + 1 + g_hash_table_size(export->profiles),
			      g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
			      g_array_new(false, true, sizeof(uint64_t)) };
	g_hash_table_insert(export->profiles, (void *)event, profile);

	GString *packet = begin_packet(export);
	put_int(packet, PACKET_FLAGS, SEQUENCE_STARTS);
	size_t defaults = begin_message(packet, PACKET_DEFAULTS),
	       sample = begin_message(packet, DEFAULTS_SAMPLE),
	       timebase = begin_message(packet, SAMPLE_TIMEBASE);
	put_string(packet, TIMEBASE_NAME, event);
	end_message(packet, timebase);
	end_message(packet, sample);
	end_message(packet, defaults);
	write_packet_on(export, profile->sequence);
	return profile;
}

/* Returns: whether @key is new, and has just been given its @id. */
static bool take_id(GHashTable *ids, const void *key, uint32_t *id)
{
	*id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, key));
	if (*id)
		return false;
	*id = g_hash_table_size(ids) + 1;
	return g_hash_table_insert(ids, (void *)key, GUINT_TO_POINTER(*id));
}

static uint32_t intern_mapping(const Profile *profile, const char *file, GString *out)
{
	uint32_t id;
	if (!take_id(profile->mappings, file, &id))
		return id;
	// Perfetto puts a slash before each part of a path.
	put_interned_string(out, INTERNED_PATH, id, file ? file + (*file == '/') : "[unknown]");
	size_t mapping = begin_message(out, INTERNED_MAPPING);
	put_int(out, ID, id);
	put_int(out, MAPPING_PATH, id);
	end_message(out, mapping);
	return id;
}

static void intern_frame(const Profile *profile, const LttvLocation *location, GString *out)
{
	uint32_t id;
	if (!take_id(profile->frames, location, &id))
		return;
	uint32_t mapping = intern_mapping(profile, location->dso, out);
	put_interned_string(out, INTERNED_FUNCTION, id, location->label);
	size_t frame = begin_message(out, INTERNED_FRAME);
	put_int(out, ID, id);
	put_int(out, FRAME_FUNCTION, id);
	put_int(out, FRAME_MAPPING, mapping);
	put_int(out, FRAME_ADDRESS, 0);
	end_message(out, frame);
}

static uint32_t frame_id(const Profile *profile, const LttvLocation *location)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(profile->frames, location));
}

/* A stack's id is its hash, so that it may be forgotten and described again. */
static Uuid intern_stack(const Export *export, const Profile *profile, const LttvStack *stack, GString *out)
{
	size_t interned = begin_message(out, PACKET_INTERNED);
	Uuid id = mix(FOR_STACK, profile->sequence << 8);
	for (size_t i = 0; i < stack->depth; i++) {
		intern_frame(profile, stack->frames[i], out);
		id = mix(id, frame_id(profile, stack->frames[i]));
	}
	if (is_new(export, id)) {
		size_t message = begin_message(out, INTERNED_STACK);
		put_int(out, ID, (int64_t)id);
		for (size_t i = stack->depth; i-- > 0;)
			put_int(out, STACK_FRAME, frame_id(profile, stack->frames[i]));
		end_message(out, message);
	}
	end_message(out, interned);
	return id;
}

static uint64_t count_weight(const Profile *profile, guint cpu, uint64_t weight)
{
	if (cpu >= profile->counts->len)
		g_array_set_size(profile->counts, cpu + 1);
	return g_array_index(profile->counts, uint64_t, cpu) += weight;
}

static void add_sample(void *data, const LttvStack *stack)
{
	static const int modes[] = { [LTTV_SPACE_USER] = MODE_USER,
				     [LTTV_SPACE_KERNEL] = MODE_KERNEL,
				     [LTTV_SPACE_OTHER] = MODE_HYPERVISOR };
	Export *export = data;
	// To perf, each tracepoint is a sample. Without callers, it would only repeat the event.
	if (stack->depth == 1 && ltt_event_type_common_flags(stack->type))
		return;
	const LttTrace *trace = stack->type->trace;
	note_content(export, trace);
	if (stack->thread)
		show_thread(export, stack->thread);
	const Profile *profile = find_profile(export, stack->profile);
	int32_t cpu = MAX(stack->cpu, 0), tid = MAX(stack->tid, 0);

	GString *packet = begin_packet(export);
	put_int(packet, PACKET_TIMESTAMP, MAX(stack->time, 0));
	put_int(packet, PACKET_FLAGS, SEQUENCE_NEEDS_STATE);
	Uuid id = intern_stack(export, profile, stack, packet);
	size_t sample = begin_message(packet, PACKET_SAMPLE);
	put_int(packet, SAMPLE_CPU, cpu);
	put_int(packet, SAMPLE_PID, stack->pid > 0 ? stack->pid : tid);
	put_int(packet, SAMPLE_TID, tid);
	put_int(packet, SAMPLE_STACK, (int64_t)id);
	put_int(packet, SAMPLE_MODE, modes[stack->frames[0]->space]);
	put_int(packet, SAMPLE_COUNT, (int64_t)count_weight(profile, (guint)cpu, stack->weight));
	end_message(packet, sample);
	write_packet_on(export, profile->sequence);
}

void samples_start(Export *export)
{
	export->profiles = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, profile_free);
	lttv_on_stack(export->context, LTTV_STACK_CALLERS | LTTV_STACK_SYMBOLS, add_sample, export);
}
