/* The types of TSDL, and their names. */
#include "config.h"

#include "tsdl.h"

enum { WIDEST_NUMBER = 4096 };

static void check_depth(Tsdl *tsdl, unsigned depth)
{
	if (depth > LTT_MAX_NESTING)
		tsdl_fail(tsdl, LTT_ERROR_LIMIT, tsdl->token.place, "types nest deeper than the limit of %d",
			  LTT_MAX_NESTING);
}

void tsdl_enter(Tsdl *tsdl)
{
	// The text as a whole and its block are no types.
	check_depth(tsdl, tsdl->names->len - 1);
	tsdl_expect(tsdl, "{");
	g_ptr_array_add(tsdl->names, NULL);
}

void tsdl_leave(Tsdl *tsdl)
{
	GHashTable *names = g_ptr_array_steal_index(tsdl->names, tsdl->names->len - 1);
	if (names)
		g_hash_table_unref(names);
}

/* @keyword keeps the names of structs, variants and enums apart from each other and from aliases. */
static void define(Tsdl *tsdl, const char *keyword, const char *name, CtfClass *class)
{
	if (!name || tsdl->error)
		return;
	void **names = &tsdl->names->pdata[tsdl->names->len - 1];
	if (!*names)
		*names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_hash_table_insert(*names, g_strconcat(keyword, name, NULL), class);
}

static CtfClass *look_up(Tsdl *tsdl, const char *keyword, const char *name, CtfPlace place)
{
	if (!name) {
		tsdl_fail_expecting(tsdl, "a name or '{'");
		return NULL;
	}
	g_autofree char *key = g_strconcat(keyword, name, NULL);
	for (guint i = tsdl->names->len; i-- > 0;) {
		CtfClass *class =
			tsdl->names->pdata[i] ? g_hash_table_lookup(tsdl->names->pdata[i], key) : NULL;
		if (class)
			return class;
	}
	tsdl_fail(tsdl, LTT_ERROR_INVALID, place, "no type is named '%s'", key);
	return NULL;
}

static bool sees_c_type(const Tsdl *tsdl)
{
	static const char *const words[] = { "*",    "const",  "char",	   "short",	"int",
					     "long", "signed", "unsigned", "float",	"double",
					     "void", "_Bool",  "_Complex", "_Imaginary" };
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (tsdl_sees(tsdl, words[i]))
			return true;
	return false;
}

/* One word, or several of C's own as in "unsigned long *". A field's name may follow. */
static char *alias_name(Tsdl *tsdl)
{
	GString *name = g_string_new(NULL);
	while (name->len == 0 ? tsdl->token.kind == TSDL_WORD : sees_c_type(tsdl)) {
		if (tsdl_accept(tsdl, "const"))
			continue;
		if (name->len > 0)
			g_string_append_c(name, ' ');
		g_string_append_len(name, tsdl->token.text, (gssize)tsdl->token.length);
		tsdl_advance(tsdl);
	}
	if (name->len == 0)
		tsdl_fail_expecting(tsdl, "a type");
	return g_string_free(name, false);
}

static const char *optional_name(Tsdl *tsdl)
{
	return tsdl->token.kind == TSDL_WORD ? tsdl_name(tsdl) : NULL;
}

static uint32_t as_alignment(Tsdl *tsdl, CtfNumber bits, CtfPlace place)
{
	if (ctf_is_alignment(bits))
		return (uint32_t)bits;
	tsdl_fail(tsdl, LTT_ERROR_INVALID, place, "an alignment must be a power of two up to %d",
		  LTT_MAX_CTF_ALIGNMENT);
	return 1;
}

static LttDisplay as_display(Tsdl *tsdl, const TsdlSetting *setting)
{
	static const TsdlWord bases[] = {
		{ "10", 10 },	       { "decimal", 10 }, { "dec", 10 }, { "d", 10 },
		{ "i", 10 },	       { "u", 10 },	  { "16", 16 },	 { "hex", 16 },
		{ "hexadecimal", 16 }, { "x", 16 },	  { "p", 16 },	 { "8", 8 },
		{ "oct", 8 },	       { "octal", 8 },	  { "o", 8 },	 { "2", 2 },
		{ "binary", 2 },       { "bin", 2 },	  { "b", 2 },	 { 0 },
	};
	return tsdl_as_word(tsdl, setting, bases) == 10 ? LTT_DISPLAY_DECIMAL : LTT_DISPLAY_HEX;
}

/* Of "clock.NAME.value". */
static const char *as_clock(Tsdl *tsdl, const TsdlSetting *setting)
{
	const char *name = g_str_has_prefix(setting->text, "clock.") ? setting->text + strlen("clock.") : "";
	const char *end = strrchr(name, '.');
	return end ? g_string_chunk_insert_len(tsdl->metadata->strings, name, end - name) : NULL;
}

/* Settings of later versions are ignored. */
static void set_scalar(Tsdl *tsdl, CtfClass *class, const TsdlSetting *setting)
{
	static const TsdlWord encodings[] = {
		{ "none", 0 }, { "UTF8", 1 }, { "UTF-8", 1 }, { "ASCII", 1 }, { 0 }
	};
	const char *key = setting->key;
	if (g_str_equal(key, "size") || g_str_equal(key, "mant_dig"))
		class->bits = (uint32_t)tsdl_as_number(tsdl, setting, 1, WIDEST_NUMBER);
	else if (g_str_equal(key, "align"))
		class->align = as_alignment(tsdl, setting->number, setting->place);
	else if (g_str_equal(key, "signed"))
		class->is_signed = tsdl_as_boolean(tsdl, setting);
	else if (g_str_equal(key, "encoding"))
		class->is_character = tsdl_as_word(tsdl, setting, encodings) && class->kind == CTF_INTEGER;
	else if (g_str_equal(key, "base"))
		class->display = as_display(tsdl, setting);
	else if (g_str_equal(key, "byte_order"))
		class->order = tsdl_as_order(tsdl, setting);
	else if (g_str_equal(key, "exp_dig"))
		class->exponent_bits = (uint32_t)tsdl_as_number(tsdl, setting, 2, 30);
	else if (g_str_equal(key, "map"))
		class->clock = as_clock(tsdl, setting);
}

static void read_settings(Tsdl *tsdl, CtfClass *class)
{
	tsdl_expect(tsdl, "{");
	while (!tsdl_list_ends(tsdl)) {
		TsdlSetting setting = tsdl_key(tsdl);
		tsdl_value(tsdl, &setting);
		set_scalar(tsdl, class, &setting);
	}
}

static CtfClass *read_number(Tsdl *tsdl, CtfKind kind, CtfPlace place)
{
	CtfClass *class = ctf_class_new(tsdl->metadata, kind, 0);
	class->bits = 0;
	read_settings(tsdl, class);
	if (class->bits == 0 || (kind == CTF_FLOAT && class->exponent_bits == 0))
		tsdl_fail(tsdl, LTT_ERROR_INVALID, place,
			  kind == CTF_FLOAT ? "a float needs exp_dig and mant_dig"
					    : "an integer needs a size");
	if (kind == CTF_FLOAT)
		class->bits += class->exponent_bits;
	if (class->align == 0)
		class->align = class->bits % 8 ? 1 : 8;
	if (class->bits <= 64)
		return class;
	if (class->bits % 8)
		tsdl_fail(tsdl, LTT_ERROR_UNSUPPORTED, place, "a number of over 64 bits must be whole bytes");
	CtfClass *blob = ctf_class_new_blob(tsdl->metadata, class->bits / 8);
	blob->align = class->align;
	return blob;
}

static CtfClass *read_string(Tsdl *tsdl)
{
	if (tsdl_sees(tsdl, "{"))
		read_settings(tsdl, &(CtfClass){ .kind = CTF_STRING });
	return ctf_class_new(tsdl->metadata, CTF_STRING, 8);
}

static bool begins_with(const GArray *path, const char *const *words, guint n_words)
{
	for (guint i = 0; i < n_words; i++)
		if (i + 1 >= path->len || !g_str_equal(g_array_index(path, char *, i), words[i]))
			return false;
	return true;
}

static CtfLocation *read_location(Tsdl *tsdl)
{
	static const char *const origins[CTF_N_SCOPES][3] = {
		{ "trace", "packet", "header" }, { "stream", "packet", "context" },
		{ "stream", "event", "header" }, { "stream", "event", "context" },
		{ "event", "context" },		 { "event", "fields" },
	};
	CtfLocation *location = ctf_location_new(tsdl->metadata, tsdl->token.place);
	do {
		const char *name = tsdl_name(tsdl);
		g_array_append_val(location->path, name);
	} while (tsdl_accept(tsdl, "."));
	for (CtfScope scope = 0; scope < CTF_N_SCOPES; scope++) {
		guint n_words = origins[scope][2] ? 3 : 2;
		if (begins_with(location->path, origins[scope], n_words)) {
			g_array_remove_range(location->path, 0, n_words);
			location->origin = scope;
			break;
		}
	}
	return location;
}

/* A length is a number, a value of the environment, or a field. */
static void read_length(Tsdl *tsdl, CtfClass *array)
{
	CtfPlace place = tsdl->token.place;
	uint64_t length;
	if (tsdl->token.kind == TSDL_NUMBER) {
		length = (uint64_t)tsdl_number(tsdl);
	} else {
		const CtfLocation *location = read_location(tsdl);
		const char *const *path = &g_array_index(location->path, const char *, 0);
		bool is_constant = location->path->len == 2 && g_str_equal(path[0], "env");
		const char *constant = is_constant ? ctf_metadata_get(tsdl->metadata, path[1]) : "";
		array->location = g_ascii_isdigit(*constant) ? NULL : location;
		length = g_ascii_strtoull(constant, NULL, 0);
	}
	if (length > LTT_MAX_RECORD)
		tsdl_fail(tsdl, LTT_ERROR_LIMIT, place, "an array is longer than the limit of %d",
			  LTT_MAX_RECORD);
	array->length = (uint32_t)length;
}

/* As in C, the first pair of brackets is the outermost array. */
static CtfClass *read_dimensions(Tsdl *tsdl, CtfClass *element, unsigned depth)
{
	check_depth(tsdl, element->depth + depth);
	if (!tsdl_accept(tsdl, "["))
		return element;
	CtfClass size = { 0 };
	read_length(tsdl, &size);
	tsdl_expect(tsdl, "]");
	CtfClass *array = ctf_class_new_array(tsdl->metadata, read_dimensions(tsdl, element, depth + 1));
	array->length = size.length;
	array->location = size.location;
	return array;
}

static CtfClass *read_bit_field(Tsdl *tsdl, const CtfClass *unit)
{
	CtfPlace place = tsdl->token.place;
	CtfNumber bits = tsdl_number(tsdl);
	if (unit->kind != CTF_INTEGER || bits < 1 || bits > unit->bits)
		tsdl_fail(tsdl, LTT_ERROR_INVALID, place, "a bit field must be a part of an integer");
	CtfClass *class = ctf_class_copy(tsdl->metadata, unit);
	class->bits = (uint32_t)bits;
	class->align = 1;
	return class;
}

static CtfMember read_declarator(Tsdl *tsdl, CtfClass *class)
{
	const char *name = tsdl_name(tsdl);
	return (CtfMember){ name, tsdl_accept(tsdl, ":") ? read_bit_field(tsdl, class)
							 : read_dimensions(tsdl, class, 0) };
}

static void read_members(Tsdl *tsdl, CtfClass *parent)
{
	tsdl_enter(tsdl);
	while (!tsdl_list_ends(tsdl)) {
		CtfClass *class = tsdl_accept_alias(tsdl) ? NULL : tsdl_type(tsdl);
		if (!class || tsdl_accept(tsdl, ";"))
			continue;
		do {
			CtfMember member = read_declarator(tsdl, class);
			ctf_class_add(parent, member.name, member.class);
		} while (tsdl_accept(tsdl, ","));
		check_depth(tsdl, parent->depth);
		tsdl_expect(tsdl, ";");
	}
	tsdl_leave(tsdl);
}

static CtfClass *read_struct(Tsdl *tsdl, CtfPlace place)
{
	const char *name = optional_name(tsdl);
	bool has_body = tsdl_sees(tsdl, "{");
	CtfClass *class = has_body ? ctf_class_new(tsdl->metadata, CTF_STRUCT, 1)
				   : look_up(tsdl, "struct ", name, place);
	if (has_body)
		read_members(tsdl, class);
	if (class && tsdl_accept(tsdl, "align")) {
		tsdl_expect(tsdl, "(");
		CtfPlace number = tsdl->token.place;
		uint32_t align = as_alignment(tsdl, tsdl_number(tsdl), number);
		tsdl_expect(tsdl, ")");
		class = ctf_class_copy(tsdl->metadata, class);
		class->align = MAX(class->align, align);
	}
	if (has_body)
		define(tsdl, "struct ", name, class);
	return class;
}

static CtfClass *read_variant(Tsdl *tsdl, CtfPlace place)
{
	const char *name = optional_name(tsdl);
	// A variant may be declared without a tag, and get one where it is used. Until then its path is
	// empty.
	const CtfLocation *tag = ctf_location_new(tsdl->metadata, place);
	if (tsdl_accept(tsdl, "<")) {
		tag = read_location(tsdl);
		tsdl_expect(tsdl, ">");
	}
	CtfClass *class;
	if (tsdl_sees(tsdl, "{")) {
		class = ctf_class_new(tsdl->metadata, CTF_VARIANT, 1);
		read_members(tsdl, class);
		define(tsdl, "variant ", name, class);
	} else {
		class = look_up(tsdl, "variant ", name, place);
		if (!class || tag->path->len == 0)
			return class;
		class = ctf_class_copy(tsdl->metadata, class);
	}
	class->location = tag;
	return class;
}

static void read_labels(Tsdl *tsdl, GArray *ranges)
{
	tsdl_expect(tsdl, "{");
	for (CtfNumber next = 0; !tsdl_list_ends(tsdl);) {
		CtfPlace place = tsdl->token.place;
		const char *label = tsdl_name(tsdl);
		CtfNumber low = tsdl_accept(tsdl, "=") ? tsdl_number(tsdl) : next;
		CtfNumber high = tsdl_accept(tsdl, "...") ? tsdl_number(tsdl) : low;
		if (high < low)
			tsdl_fail(tsdl, LTT_ERROR_INVALID, place, "the range of '%s' runs backwards", label);
		g_array_append_vals(ranges, &(CtfRange){ (uint64_t)low, (uint64_t)high, label, 0 }, 1);
		next = high + 1;
		if (!tsdl_sees(tsdl, "}"))
			tsdl_expect(tsdl, ",");
	}
}

static CtfClass *read_enum(Tsdl *tsdl, CtfPlace place)
{
	const char *name = optional_name(tsdl);
	const CtfClass *integer = NULL;
	if (!tsdl_accept(tsdl, ":")) {
		if (!tsdl_sees(tsdl, "{"))
			return look_up(tsdl, "enum ", name, place);
		integer = look_up(tsdl, "", "int", place);
	} else if (!tsdl_sees(tsdl, "enum")) {
		integer = tsdl_type(tsdl);
	}
	if (!integer || integer->kind != CTF_INTEGER) {
		tsdl_fail(tsdl, LTT_ERROR_INVALID, place, "an enum must be based on an integer");
		return NULL;
	}
	CtfClass *class = ctf_class_copy(tsdl->metadata, integer);
	class->is_character = false;
	class->ranges = ctf_array_new(tsdl->metadata, sizeof(CtfRange));
	read_labels(tsdl, class->ranges);
	define(tsdl, "enum ", name, class);
	return class;
}

static CtfClass *read_type(Tsdl *tsdl)
{
	tsdl_accept(tsdl, "const");
	CtfPlace place = tsdl->token.place;
	if (tsdl_accept(tsdl, "integer"))
		return read_number(tsdl, CTF_INTEGER, place);
	if (tsdl_accept(tsdl, "floating_point"))
		return read_number(tsdl, CTF_FLOAT, place);
	if (tsdl_accept(tsdl, "string"))
		return read_string(tsdl);
	if (tsdl_accept(tsdl, "struct"))
		return read_struct(tsdl, place);
	if (tsdl_accept(tsdl, "variant"))
		return read_variant(tsdl, place);
	if (tsdl_accept(tsdl, "enum"))
		return read_enum(tsdl, place);
	g_autofree char *name = alias_name(tsdl);
	return look_up(tsdl, "", name, place);
}

CtfClass *tsdl_type(Tsdl *tsdl)
{
	CtfClass *class = read_type(tsdl);
	return tsdl->error ? NULL : class;
}

bool tsdl_accept_alias(Tsdl *tsdl)
{
	bool is_typedef = tsdl_accept(tsdl, "typedef");
	if (!is_typedef && !tsdl_accept(tsdl, "typealias"))
		return false;
	CtfClass *class = tsdl_type(tsdl);
	if (!class)
		return true;
	if (!is_typedef) {
		class = read_dimensions(tsdl, class, 0);
		tsdl_expect(tsdl, ":=");
	}
	do {
		if (is_typedef) {
			CtfMember alias = read_declarator(tsdl, class);
			define(tsdl, "", alias.name, alias.class);
		} else {
			g_autofree char *name = alias_name(tsdl);
			define(tsdl, "", name, class);
		}
	} while (tsdl_accept(tsdl, ","));
	tsdl_expect(tsdl, ";");
	return true;
}
