#include "names.h"

#define ELLIPSIS "…"

enum { OVERHEAD = 24 };

static const size_t budgets[N_NAME_KINDS] = { 512 << 10, 1024 << 10, 256 << 10 };

struct Names {
	GPtrArray *all;
	GHashTable *numbers; // by name
	size_t sizes[N_NAME_KINDS];
};

/* The bytes of @text to keep. No character is split. */
static size_t kept_length(const char *text)
{
	size_t length = strnlen(text, LONGEST_TEXT);
	while (length > 0 && (text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

void write_text(LttvOutput *out, const char *text)
{
	if (!text) {
		lttv_output_string(out, "null");
		return;
	}
	size_t length = kept_length(text);
	lttv_output_string(out, "\"");
	lttv_output_escaped(out, text, length, LTTV_ESCAPE_SCRIPT);
	lttv_output_string(out, text[length] ? ELLIPSIS "\"" : "\"");
}

Names *names_new(void)
{
	Names *names = g_new0(Names, 1);
	names->all = g_ptr_array_new_with_free_func(g_free);
	names->numbers = g_hash_table_new(g_str_hash, g_str_equal);
	g_ptr_array_add(names->all, g_strdup(""));
	g_ptr_array_add(names->all, g_strdup(ELLIPSIS));
	return names;
}

void names_free(Names *names)
{
	g_hash_table_unref(names->numbers);
	g_ptr_array_unref(names->all);
	g_free(names);
}

uint32_t names_add(Names *names, const char *name, NameKind kind)
{
	if (!name || !*name)
		return NAME_NONE;
	// One byte more than is shown tells write_text() that the name goes on.
	char key[LONGEST_TEXT + 2];
	size_t length = strnlen(name, LONGEST_TEXT + 1);
	*lttv_put_bytes(key, name, length) = '\0';
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(names->numbers, key));
	if (number)
		return number;
	if (names->sizes[kind] > budgets[kind])
		return NAME_SKIPPED;

	char escaped[LTTV_ESCAPE_GROWTH * sizeof key];
	names->sizes[kind] +=
		OVERHEAD + (size_t)(lttv_put_escaped(escaped, key, length, LTTV_ESCAPE_SCRIPT) - escaped);
	number = names->all->len;
	g_ptr_array_add(names->all, g_strdup(key));
	g_hash_table_insert(names->numbers, names->all->pdata[number], GUINT_TO_POINTER(number));
	return number;
}

void names_write(const Names *names, LttvOutput *out)
{
	for (guint i = 0; i < names->all->len; i++) {
		lttv_output_string(out, i ? "," : "[");
		write_text(out, names->all->pdata[i]);
	}
	lttv_output_string(out, "]");
}
