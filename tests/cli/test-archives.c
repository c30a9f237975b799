/* Traces in archives and compressed files, which tar, gzip and Python write. */
#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/examples.h>
#include <tests/support/suite.h>

#define LINE "  a-7 [001] .... 1.5: mine: n=1\n"
#define DUMPED "1.500000000 [001] a-7 mine: n=1\n"
#define PYTHON(code) "python3 -c \"import bz2, io, lzma, tarfile, zipfile\n" code "\" && "

/* The events of the file "mail" are those of @trace, which @pack finds as "in". Nothing stays in TMPDIR. */
#define SAME(trace, pack)                                                                                \
	"cp -R \"$S/" trace "\" in && chmod -R u+w in && mkdir tmp && " pack " && export TMPDIR=tmp && " \
	"dump() { lttv -q -m textDump --format json \"$@\"; } && dump in >a && test -s a && "            \
	"dump mail | cmp - a && dump - <mail | cmp - a && rmdir tmp"

// clang-format off
static const Example examples[] = {
#ifdef HAVE_ARCHIVE
	{ NULL, SAME("doc/sample", "tar -czf mail in"), "" },
	{ NULL, SAME("doc/sample", "tar -cf mail -C in ."), "" },
	{ NULL, SAME("tests/samples/ctf", "python3 -m zipfile -c mail in"), "" },
	{ NULL, SAME("doc/sample-perf.data", "gzip <in >mail"), "" },
	{ NULL, SAME("tests/samples/sample.pftrace", PYTHON("open('mail', 'wb').write(lzma.compress(open('in', 'rb').read()))") ":"), "" },
	{ NULL, SAME("doc/sample-ftrace.txt", PYTHON("open('mail', 'wb').write(bz2.compress(open('in', 'rb').read()))") ":"), "" },
	{ NULL, SAME("tests/samples/ctf", "tar -czf inner in && python3 -m zipfile -c mail inner"), "" },

	/* Several traces are merged, also beside or inside a CTF trace; other files are counted. */
	{ LINE, "mkdir d && cp -R \"$S/tests/samples/ctf\" d && gzip <t >d/u.gz && cp t d && tar -cf mail d && "
	  "lttv -q --format csv --table traces mail | grep -o 'mail/[a-z/.]*'", "mail/d\nmail/d/t\nmail/d/u.gz\n" },
	{ LINE, "echo hello >notes && tar -cf mail notes t && lttv --format csv --table skipped mail | grep -c 'no trace'", "1\n" },
	{ LINE, "printf '\\27\\10\\104tracing' >bad && tar -cf mail bad t && lttv -m textDump mail", DUMPED, 3, "mail/bad: " },
	{ "hello\n", "tar -czf mail t && lttv mail", "", 1, "mail: the archive holds no trace" },
	{ "main;f 1\n", "gzip <t | lttv -", "", 1, "folded stacks" },

	/* Entries that are no plain files, or that lead out of the archive. */
	{ LINE, "mkdir d && " PYTHON("with tarfile.open('mail', 'w') as tar:\n"
	  " tar.add('t'); tar.add('t', '../out')\n"
	  " for kind in tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE:\n"
	  "  entry = tarfile.TarInfo('e' + kind.decode()); entry.type = kind; entry.linkname = '../t'; tar.addfile(entry)")
	  "TMPDIR=d lttv -m textDump mail && ls . d | xargs", DUMPED ".: d mail t d:\n", 0, "skipped: 5, the first being ../out" },

	/* Damage and limits. */
	{ NULL, "seq -f '  a-7 [001] .... %g.5: mine: n=1' 50000 | gzip | head -c 100000 >mail; lttv -q -m textDump mail >out; echo $?; head -n 1 out",
	  "3\n" DUMPED, 0, "cannot unpack the rest" },
	{ LINE, "cp t u && tar -cf - t u | head -c 1100 | lttv -m textDump -", DUMPED, 3, "cannot unpack the rest" },
	{ "\x1f\x8b\x08 and no more", "lttv t", "", 1, "^lttv: t: " },
	{ LINE, "for i in 1 2 3 4 5; do tar -cf u t && mv u t; done; lttv t", "", 1, "deeper than the limit of 4" },
	{ LINE, "d=$(seq -s/ 20) && mkdir -p $d && cp t $d && tar -cf mail 1 && lttv mail", "", 1, "mail/1/.*/16: .*limit of 16 nested directories" },
	{ LINE, "d=$(seq -s/ 20) && mkdir -p $d && cp t $d && tar -cf mail 1 t && lttv -m textDump mail", DUMPED, 0, "/16: .*limit of 16 nested" },
	{ LINE, "d=$(seq -s/ 15) && mkdir -p $d && cp t $d && tar -cf mail 1 && lttv -m textDump mail", DUMPED },
	{ LINE, "d=a/b/c/$(seq -s/ 14) && mkdir -p $d && cp t $d && cp -R \"$S/tests/samples/ctf\" a/b/c && tar -cf mail a && "
	  "lttv --format csv --table skipped mail | grep -c 'no trace'", "1\n" },
	{ NULL, PYTHON("open('mail', 'wb').write(bz2.compress(bytes([1]) * 2**22) * 100)") "lttv mail", "", 1, "limit of 500 times its size" },
	{ NULL, PYTHON("open('mail', 'wb').write(tarfile.TarInfo('e').tobuf() * 131073)") "lttv mail", "", 1, "more entries than the limit of 131072" },
#else
	{ LINE, "gzip <t | lttv -", "", 1, "built without libarchive" },
#endif
	{ "7z\xbc\xaf", "lttv t", "", 1, "7z archive; unpack it first" },
};
// clang-format on

START_TEST(test_example)
{
	check_example(&examples[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_example, examples);
}
