#include "config.h"

#include <lttv/cli/rule.h>
#include <math.h>

/* A row's name may hold anything, as in "[kernel.kallsyms]" or "operator>", so the rest anchors it. */
#define SYNTAX                                                       \
	"^\\s*(?<table>[^\\[<>=!\\s]+?)(?:\\[(?<row>.+)\\])?"        \
	"\\.(?<column>[^.\\[\\]<>=!]+?)\\s*(?<op>[<>=!]=|[<>=])\\s*" \
	"(?<value>(?<number>[-+]?(?:\\d+\\.?\\d*|\\.\\d+)) *(?<unit>[^\\s\\d]*))\\s*$"

static const struct {
	const char *name;
	LttvUnit unit;
	double factor;
} suffixes[] = {
	{ "", LTTV_UNIT_NONE, 1 },	    { "%", LTTV_UNIT_PERCENT, 1 },
	{ "B", LTTV_UNIT_BYTES, 1 },	    { "kB", LTTV_UNIT_BYTES, 1e3 },
	{ "MB", LTTV_UNIT_BYTES, 1e6 },	    { "GB", LTTV_UNIT_BYTES, 1e9 },
	{ "KiB", LTTV_UNIT_BYTES, 0x1p10 }, { "MiB", LTTV_UNIT_BYTES, 0x1p20 },
	{ "GiB", LTTV_UNIT_BYTES, 0x1p30 },
};

void lttv_rule_free(LttvRule *rule)
{
	g_free(rule->table);
	g_free(rule->row);
	g_free(rule->column);
	g_free(rule);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvRule, lttv_rule_free)

static bool parse_value(LttvRule *rule, const GMatchInfo *match, GError **error)
{
	g_autofree char *value = g_match_info_fetch_named(match, "value");
	g_autofree char *number = g_match_info_fetch_named(match, "number");
	g_autofree char *unit = g_match_info_fetch_named(match, "unit");
	// delta_X is a change already, so its sign is only a sign.
	bool is_derived = g_str_has_prefix(rule->column, "delta_") || g_str_has_prefix(rule->column, "base_");
	rule->is_change = (*number == '+' || *number == '-') && !is_derived;
	int64_t integer;
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		if (strcmp(unit, suffixes[i].name) != 0)
			continue;
		bool is_exact =
			!*unit && g_ascii_string_to_signed(number, 10, INT64_MIN, INT64_MAX, &integer, NULL);
		rule->value = is_exact ? lttv_int(integer)
				       : lttv_real(g_ascii_strtod(number, NULL) * suffixes[i].factor);
		rule->unit = suffixes[i].unit;
		return true;
	}
	if (!lttv_parse_duration(value, &integer))
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "--fail-if '%s': '%s' is not a number, a duration (5ms), a size (2MB) or a "
				 "percentage",
				 rule->text, value);
	rule->value = lttv_int(integer);
	rule->unit = LTTV_UNIT_DURATION;
	return true;
}

LttvRule *lttv_rule_parse(const char *text, GError **error)
{
	g_autoptr(GRegex) syntax = g_regex_new(SYNTAX, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (!g_regex_match(syntax, text, 0, &match)) {
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_USAGE,
			    "--fail-if takes 'TABLE[ROW].COLUMN OP VALUE', as in 'syscalls[read].p99_ns > "
			    "5ms', not '%s'",
			    text);
		return NULL;
	}
	g_autofree char *op = g_match_info_fetch_named(match, "op");
	g_autoptr(LttvRule) rule = g_new(LttvRule, 1);
	*rule = (LttvRule){
		.text = text,
		.table = g_match_info_fetch_named(match, "table"),
		.column = g_match_info_fetch_named(match, "column"),
		.row = g_match_info_fetch_named(match, "row"),
		.if_less = *op == '<' || *op == '!',
		.if_equal = *op != '!' && strchr(op, '='),
		.if_greater = *op == '>' || *op == '!',
	};
	if (!*rule->row)
		g_clear_pointer(&rule->row, g_free);
	return parse_value(rule, match, error) ? g_steal_pointer(&rule) : NULL;
}
