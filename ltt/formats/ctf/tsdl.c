/* The blocks of TSDL: trace, env, clock, stream and event. */
#include "config.h"

#include "tsdl.h"

/** What a block has said so far. */
typedef struct {
	CtfPlace place;
	CtfStreamClass stream;
	CtfEventClass event;
	CtfClock clock;
	CtfNumber frequency, seconds, cycles;
	unsigned major, minor;
} Block;

static const char *keep(Tsdl *tsdl, const char *text)
{
	return g_string_chunk_insert(tsdl->metadata->strings, text);
}

static uint64_t as_id(Tsdl *tsdl, const TsdlSetting *setting)
{
	return (uint64_t)tsdl_as_number(tsdl, setting, 0, UINT64_MAX);
}

static void set_trace(Tsdl *tsdl, Block *block, const TsdlSetting *setting)
{
	if (g_str_equal(setting->key, "major"))
		block->major = (unsigned)tsdl_as_number(tsdl, setting, 0, UINT8_MAX);
	else if (g_str_equal(setting->key, "minor"))
		block->minor = (unsigned)tsdl_as_number(tsdl, setting, 0, UINT8_MAX);
	else if (g_str_equal(setting->key, "uuid"))
		tsdl->metadata->uuid = keep(tsdl, setting->text);
	else if (g_str_equal(setting->key, "byte_order"))
		tsdl->metadata->order = tsdl_as_order(tsdl, setting);
}

static void end_trace(Tsdl *tsdl, Block *block)
{
	if (block->major != 1 || block->minor != 8)
		tsdl_fail(tsdl, LTT_ERROR_UNSUPPORTED, block->place, "this is CTF %u.%u; 1.8 and 2 are read",
			  block->major, block->minor);
}

static void set_environment(Tsdl *tsdl, Block *block G_GNUC_UNUSED, const TsdlSetting *setting)
{
	g_hash_table_insert(tsdl->metadata->environment, (char *)keep(tsdl, setting->key),
			    (char *)keep(tsdl, setting->text));
}

static void set_clock(Tsdl *tsdl, Block *block, const TsdlSetting *setting)
{
	if (g_str_equal(setting->key, "name"))
		block->clock.name = keep(tsdl, setting->text);
	else if (g_str_equal(setting->key, "freq"))
		block->frequency = tsdl_as_number(tsdl, setting, 1, INT64_MAX);
	else if (g_str_equal(setting->key, "offset_s"))
		block->seconds = tsdl_as_number(tsdl, setting, INT64_MIN, UINT64_MAX);
	else if (g_str_equal(setting->key, "offset"))
		block->cycles = tsdl_as_number(tsdl, setting, INT64_MIN, UINT64_MAX);
	else if (g_str_equal(setting->key, "absolute"))
		block->clock.is_from_epoch = tsdl_as_boolean(tsdl, setting);
}

static void end_clock(Tsdl *tsdl, Block *block)
{
	ctf_clock_set(&block->clock, block->frequency, block->seconds, block->cycles);
	g_array_append_val(tsdl->metadata->clocks, block->clock);
}

static void set_stream(Tsdl *tsdl, Block *block, const TsdlSetting *setting)
{
	if (g_str_equal(setting->key, "id"))
		block->stream.id = as_id(tsdl, setting);
}

static void end_stream(Tsdl *tsdl, Block *block)
{
	block->stream.place = block->place;
	g_array_append_val(tsdl->metadata->streams, block->stream);
}

static void set_event(Tsdl *tsdl, Block *block, const TsdlSetting *setting)
{
	if (g_str_equal(setting->key, "name")) {
		block->event.name = keep(tsdl, setting->text);
	} else if (g_str_equal(setting->key, "id")) {
		block->event.id = as_id(tsdl, setting);
	} else if (g_str_equal(setting->key, "stream_id")) {
		block->event.stream_id = as_id(tsdl, setting);
		block->event.names_stream = true;
	}
}

static void end_event(Tsdl *tsdl, Block *block)
{
	block->event.place = block->place;
	g_array_append_val(tsdl->metadata->events, block->event);
}

static const struct BlockKind {
	const char *keyword;
	void (*set)(Tsdl *tsdl, Block *block, const TsdlSetting *setting);
	void (*end)(Tsdl *tsdl, Block *block);
} block_kinds[] = {
	{ "event", set_event, end_event }, { "stream", set_stream, end_stream },
	{ "trace", set_trace, end_trace }, { "clock", set_clock, end_clock },
	{ "env", set_environment, NULL },  { "callsite", NULL, NULL },
};

static void read_scope(Tsdl *tsdl, Block *block, const TsdlSetting *setting)
{
	const struct {
		const char *key;
		CtfClass **class;
	} scopes[] = {
		{ "fields", &block->event.payload },
		{ "context", &block->event.context },
		{ "event.header", &block->stream.header },
		{ "event.context", &block->stream.context },
		{ "packet.context", &block->stream.packet_context },
		{ "packet.header", &tsdl->metadata->packet_header },
	};
	size_t i = 0;
	while (i < G_N_ELEMENTS(scopes) && !g_str_equal(scopes[i].key, setting->key))
		i++;
	CtfClass *class = tsdl_type(tsdl);
	if (class && i < G_N_ELEMENTS(scopes)) {
		if (class->kind == CTF_STRUCT)
			*scopes[i].class = class;
		else
			tsdl_fail(tsdl, LTT_ERROR_INVALID, setting->place, "%s must be a struct",
				  scopes[i].key);
	}
	tsdl_expect(tsdl, ";");
}

static bool sees_definition(const Tsdl *tsdl)
{
	return tsdl_sees(tsdl, "struct") || tsdl_sees(tsdl, "variant") || tsdl_sees(tsdl, "enum");
}

static bool accept_declaration(Tsdl *tsdl)
{
	if (!sees_definition(tsdl))
		return tsdl_accept(tsdl, ";") || tsdl_accept_alias(tsdl);
	while (sees_definition(tsdl))
		tsdl_type(tsdl);
	tsdl_expect(tsdl, ";");
	return true;
}

static void read_block(Tsdl *tsdl, const struct BlockKind *kind)
{
	Block block = { tsdl->token.place, .clock.name = "", .frequency = LTT_NS_PER_SECOND, .major = 1,
			.minor = 8 };
	tsdl_advance(tsdl);
	tsdl_enter(tsdl);
	while (!tsdl_list_ends(tsdl)) {
		if (accept_declaration(tsdl))
			continue;
		TsdlSetting setting = tsdl_key(tsdl);
		if (tsdl_accept(tsdl, ":=")) {
			read_scope(tsdl, &block, &setting);
			continue;
		}
		tsdl_value(tsdl, &setting);
		if (kind->set)
			kind->set(tsdl, &block, &setting);
	}
	tsdl_leave(tsdl);
	if (kind->end && !tsdl->error)
		kind->end(tsdl, &block);
	tsdl_expect(tsdl, ";");
}

static void read_statement(Tsdl *tsdl)
{
	for (size_t i = 0; i < G_N_ELEMENTS(block_kinds); i++) {
		if (tsdl_sees(tsdl, block_kinds[i].keyword)) {
			read_block(tsdl, &block_kinds[i]);
			return;
		}
	}
	if (!accept_declaration(tsdl))
		tsdl_fail_expecting(tsdl, "a declaration of CTF");
}

bool ctf_parse_tsdl(CtfMetadata *metadata, const char *text, size_t size, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GString) key = g_string_new(NULL), value = g_string_new(NULL);
	Tsdl tsdl = {
		metadata, text, text + size, text, .line = 1, .names = names, .key = key, .value = value
	};
	g_ptr_array_add(names, NULL);
	for (tsdl_advance(&tsdl); tsdl.token.kind != TSDL_END;)
		read_statement(&tsdl);
	tsdl_leave(&tsdl);
	if (metadata->order == CTF_ORDER_OF_TRACE) {
		tsdl_fail(&tsdl, LTT_ERROR_INVALID, tsdl.token.place, "no trace block gives the byte_order");
		if (tsdl.error->code == LTT_ERROR_TRUNCATED)
			tsdl.error->code = LTT_ERROR_INVALID; // nothing can be read without it
	}
	if (tsdl.error)
		g_propagate_error(error, tsdl.error);
	return !tsdl.error;
}
