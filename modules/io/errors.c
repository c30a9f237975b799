#include "errors.h"

typedef struct {
	const LttTrace *trace;
	const LttvSubmode *syscall;
	int number;
	uint64_t count;
} Row;

/* Linux's numbers, whatever the host's are. Above 34, a few architectures have their own. */
enum { LAST_UNIVERSAL = 34, FIRST_INTERNAL = 512 };

// clang-format off
static const char *const names[] = {
	[1] = "EPERM", "ENOENT", "ESRCH", "EINTR", "EIO", "ENXIO", "E2BIG", "ENOEXEC", "EBADF", "ECHILD",
	"EAGAIN", "ENOMEM", "EACCES", "EFAULT", "ENOTBLK", "EBUSY", "EEXIST", "EXDEV", "ENODEV", "ENOTDIR",
	"EISDIR", "EINVAL", "ENFILE", "EMFILE", "ENOTTY", "ETXTBSY", "EFBIG", "ENOSPC", "ESPIPE", "EROFS",
	"EMLINK", "EPIPE", "EDOM", "ERANGE", "EDEADLK", "ENAMETOOLONG", "ENOLCK", "ENOSYS", "ENOTEMPTY",
	"ELOOP", [42] = "ENOMSG", "EIDRM", "ECHRNG", "EL2NSYNC", "EL3HLT", "EL3RST", "ELNRNG", "EUNATCH",
	"ENOCSI", "EL2HLT", "EBADE", "EBADR", "EXFULL", "ENOANO", "EBADRQC", "EBADSLT", [59] = "EBFONT",
	"ENOSTR", "ENODATA", "ETIME", "ENOSR", "ENONET", "ENOPKG", "EREMOTE", "ENOLINK", "EADV", "ESRMNT",
	"ECOMM", "EPROTO", "EMULTIHOP", "EDOTDOT", "EBADMSG", "EOVERFLOW", "ENOTUNIQ", "EBADFD", "EREMCHG",
	"ELIBACC", "ELIBBAD", "ELIBSCN", "ELIBMAX", "ELIBEXEC", "EILSEQ", "ERESTART", "ESTRPIPE", "EUSERS",
	"ENOTSOCK", "EDESTADDRREQ", "EMSGSIZE", "EPROTOTYPE", "ENOPROTOOPT", "EPROTONOSUPPORT",
	"ESOCKTNOSUPPORT", "EOPNOTSUPP", "EPFNOSUPPORT", "EAFNOSUPPORT", "EADDRINUSE", "EADDRNOTAVAIL",
	"ENETDOWN", "ENETUNREACH", "ENETRESET", "ECONNABORTED", "ECONNRESET", "ENOBUFS", "EISCONN",
	"ENOTCONN", "ESHUTDOWN", "ETOOMANYREFS", "ETIMEDOUT", "ECONNREFUSED", "EHOSTDOWN", "EHOSTUNREACH",
	"EALREADY", "EINPROGRESS", "ESTALE", "EUCLEAN", "ENOTNAM", "ENAVAIL", "EISNAM", "EREMOTEIO",
	"EDQUOT", "ENOMEDIUM", "EMEDIUMTYPE", "ECANCELED", "ENOKEY", "EKEYEXPIRED", "EKEYREVOKED",
	"EKEYREJECTED", "EOWNERDEAD", "ENOTRECOVERABLE", "ERFKILL", "EHWPOISON",
};

/* A tracer sees these where a program sees EINTR, or has its call restarted. */
static const char *const internal_names[] = {
	"ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ENOIOCTLCMD", "ERESTART_RESTARTBLOCK",
};

static const LttvColumn columns[] = {
	{ "syscall", LTTV_COLUMN_KEY },
	{ "errno",   LTTV_COLUMN_KEY },
	{ "error",   LTTV_COLUMN_LABEL },
	{ "count",   LTTV_COLUMN_SUM, .unit = LTTV_UNIT_COUNT },
	{ NULL },
};
// clang-format on

static const char *error_name(const LttTrace *trace, size_t number)
{
	if (number - FIRST_INTERNAL < G_N_ELEMENTS(internal_names))
		return internal_names[number - FIRST_INTERNAL];
	const char *arch = ltt_trace_property(trace, "arch");
	g_autofree char *rest = NULL;
	if (number > LAST_UNIVERSAL && arch &&
	    lttv_match_name("alpha|mips|mips*|parisc|parisc*|sparc|sparc*", arch, &rest))
		return NULL;
	return number < G_N_ELEMENTS(names) ? names[number] : NULL;
}

void errors_init(Errors *errors, LttvContext *context)
{
	*errors = (Errors){ LTTV_TABLE(context, "errors", .columns = columns, .title = "Failed system calls",
				       .sort = "-count"),
			    lttv_accumulator_new(context, 2, sizeof(Row), NULL) };
}

void errors_count(Errors *errors, const LttvFact *exit)
{
	const uint64_t key[] = { exit->syscall->index, (uint64_t)-exit->result };
	Row *row = lttv_accumulator_find(errors->rows, key);
	if (!row && errors->n_rows == LTTV_MAX_GROUPS) {
		errors->n_overflowed++;
		return;
	}
	if (!row) {
		errors->n_rows++;
		row = lttv_accumulator_get(errors->rows, key);
		*row = (Row){ exit->thread->trace, exit->syscall, (int)-exit->result };
	}
	row->count++;
}

void errors_finish(Errors *errors)
{
	const Row *row;
	for (size_t i = 0; (row = lttv_accumulator_next(errors->rows, &i, NULL));)
		LTTV_ROW(errors->table, lttv_text(row->syscall->name), lttv_int(row->number),
			 lttv_text(error_name(row->trace, (size_t)row->number)), lttv_uint(row->count));
	if (errors->n_overflowed > 0)
		LTTV_ROW(errors->table, lttv_text("(other)"), lttv_null(), lttv_null(),
			 lttv_uint(errors->n_overflowed));
}
