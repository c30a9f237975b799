/* The options that versions 6 and 7 share. */
#include "config.h"

#include <ltt/formats/tracedat/tracedat.h>

const char *ltt_dat_parse_clock(Dat *dat, LttCursor text)
{
	g_autofree char *clocks = g_strndup((const char *)text.data, text.left);
	char *name = strchr(clocks, '[');
	if (!name)
		return NULL;
	name[strcspn(name, "]")] = '\0';
	return ltt_trace_intern(dat->trace, name + 1);
}

/* "Linux HOST RELEASE MACHINE". Only the host's name can hold a space. */
static void read_uname(Dat *dat, char *text)
{
	static const char *const from_the_end[] = { "arch", "kernel" };
	char *host = strchr(g_strstrip(text), ' ');
	for (size_t i = 0; host && i < G_N_ELEMENTS(from_the_end); i++) {
		char *space = strrchr(host + 1, ' ');
		if (!space)
			return;
		ltt_trace_set_property(dat->trace, from_the_end[i], "%s", space + 1);
		*space = '\0';
	}
	if (host)
		ltt_trace_set_property(dat->trace, "host", "%s", host + 1);
}

static void read_tsc2nsec(Dat *dat, LttCursor data)
{
	if (data.left < 16 || ltt_load_u32(data.data + 4, data.swap) > 64) {
		ltt_trace_notice(dat->trace, LTT_NOTICE_DAMAGE, dat->file->path,
				 "offset %" PRIu64 ": the option TSC2NSEC is invalid; times stay in cycles",
				 data.offset);
		return;
	}
	dat->time.multiplier = ltt_load_u32(data.data, data.swap);
	dat->time.shift = ltt_load_u32(data.data + 4, data.swap);
}

void ltt_dat_read_option(Dat *dat, unsigned id, LttCursor data)
{
	g_autofree char *text = g_strndup((const char *)data.data, data.left);
	g_autoptr(GError) error = NULL;
	switch (id) {
	case DAT_OPTION_DATE:
		dat->time.date += (uint64_t)g_ascii_strtoll(text, NULL, 0) * 1000;
		break;
	case DAT_OPTION_OFFSET:
		dat->time.offset += (uint64_t)g_ascii_strtoll(text, NULL, 0);
		break;
	case DAT_OPTION_TRACECLOCK:
		dat->clock = dat->clock ? dat->clock : ltt_dat_parse_clock(dat, data);
		break;
	case DAT_OPTION_UNAME:
		read_uname(dat, text);
		break;
	case DAT_OPTION_CPUCOUNT: // gpuvis's fork of trace-cmd keeps a string under this id
		if (data.left == 4 && ltt_load_u32(data.data, data.swap) <= LTT_MAX_CPUS)
			ltt_trace_set_property(dat->trace, "cpus", "%" PRIu32,
					       ltt_load_u32(data.data, data.swap));
		break;
	case DAT_OPTION_VERSION:
		ltt_trace_set_property(dat->trace, "tracer", "trace-cmd %.*s", (int)strcspn(text, " \n"),
				       text);
		break;
	case DAT_OPTION_TIME_SHIFT:
		if (!ltt_dat_time_read_syncs(&dat->time, dat->trace, data, &error))
			ltt_dat_survive(dat, &error, "times stay on the guest's clock");
		break;
	case DAT_OPTION_TSC2NSEC:
		read_tsc2nsec(dat, data);
		break;
	case DAT_OPTION_CPUSTAT: // no analysis needs these two
	case DAT_OPTION_TRACEID:
		break;
	default:
		ltt_trace_skip(dat->trace, "option", id, 1);
		break;
	}
}
