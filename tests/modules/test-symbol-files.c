/* The files that names come from. The ELF files are built here, and nm and objdump say where their code is.
 */
#include "config.h"

#include "profiles.h"

#include <sys/stat.h>

static Recording *new_recording(void)
{
	Recording *r = recording_new(NULL);
	recording_event(r, &(RecordedEvent){ .name = "tick" });
	recording_comm(r, 0, PID, PID, "app");
	return r;
}

#define TEXT "ffffffff81000000 T first\nffffffff81000100 T second\n"

/* A sample falls in `second`, and another 1 MiB further. */
static const struct {
	const char *text, *stacks, *message;
} kallsyms[] = {
	{ TEXT "ffffffff81100000 T far\n", "app;far 1\napp;second 1\n" },
	{ TEXT "ffffffff81100000 T far", "app;far 1\napp;second 1\n" },
	{ "ffffffff81000000 T first\rffffffff81000100 T second\rffffffff81100000 T far\r",
	  "app;far 1\napp;second 1\n" },
	{ TEXT, "app;[kernel.kallsyms] 1\napp;second 1\n",
	  "does not cover .* 0xffffffff81100100.*truncated" },
	{ TEXT "ffffffff811", "app;[kernel.kallsyms] 1\napp;second 1\n", "truncated" },
	{ "0000000000000000 T first\n", "app;[kernel.kallsyms] 2\n", "as root" },
};

START_TEST(test_kallsyms)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "kallsyms", kallsyms[_i].text, -1);
	g_autoptr(Recording) r = new_recording();
	recording_mmap(r, 0, -1, KERNEL, 1 << 24, 0, "[kernel.kallsyms]");
	add_sample(r, 0, 1, KERNEL + 0x100, NULL);
	add_sample(r, 0, 2, KERNEL + 0x100100, NULL);
	g_autoptr(Run) run = fold(r, directory, "--kallsyms kallsyms");
	assert_folded(run, kallsyms[_i].stacks, kallsyms[_i].message);
}
END_TEST

START_TEST(test_module_in_kallsyms)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "kallsyms", "ffffffffc0000000 t known\t[my_fs]\n", -1);
	g_autoptr(Recording) r = new_recording();
	recording_mmap(r, 0, -1, 0xffffffffc0000000, 0x100, 0, "/lib/my-fs.ko.xz");
	recording_mmap(r, 0, -1, 0xffffffffc0000100, 0x100, 0, "[other]");
	add_sample(r, 0, 1, 0xffffffffc0000010, NULL);
	add_sample(r, 0, 2, 0xffffffffc0000110, NULL);
	g_autoptr(Run) run = fold(r, directory, "--kallsyms kallsyms");
	assert_folded(run, "app;[other] 1\napp;known [my_fs] 1\n", NULL);
}
END_TEST

START_TEST(test_later_line_of_jit_map_wins)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "tmp/perf-7.map", "1080 20 stale\n1000 300 wide\n1100 100 narrow\n", -1);
	g_autoptr(Recording) r = new_recording();
	for (uint64_t ip = 0x1090; ip < 0x1400; ip += 0x100)
		add_sample(r, 0, ip, ip, NULL);
	g_autoptr(Run) run = fold(r, directory, NULL);
	assert_folded(run, "app;[unknown] 1\napp;narrow 1\napp;wide 2\n", NULL);
}
END_TEST

#ifdef HAVE_DW

enum { BASE = 0x70000000 };

/* Builds `app`, in which file offsets equal addresses, and leaves in `at` the address of hidden(). */
#define BUILD(flags)                                                              \
	"cc -O1 -g -shared -fPIC -fcf-protection=none " flags " -o app app.c && " \
	"nm app | sed -n 's/ t hidden$//p' >at && "
#define SPLIT                                                                                               \
	"objcopy --only-keep-debug app app.debug && objcopy --strip-all --add-gnu-debuglink=app.debug app " \
	"&& "
#define AS_PACKAGED \
	"mkdir -p usr/lib/debug/.build-id/12 && mv app.debug usr/lib/debug/.build-id/12/345678.debug"
#define AT_STUB "objdump -d app | sed -n 's/ <puts@plt>:$//p' >at"

static const char source[] = "int puts(const char *);\n"
			     "volatile int sink;\n"
			     "static inline __attribute__((always_inline)) void inner(void) { sink = 1; }\n"
			     "static __attribute__((noinline)) void hidden(void) { inner(); }\n"
			     "void shown(void) { hidden(); puts(\"\"); }\n";

/* Returns: the address in the file `at`. */
static uint64_t build(const char *directory, const char *command)
{
	write_file(directory, "app.c", source, -1);
	g_autoptr(Run) run = run_shell(directory, command);
	assert_status(run, 0);
	g_autofree char *text = read_file(directory, "at", NULL);
	ck_assert(g_ascii_isxdigit(*text));
	return g_ascii_strtoull(text, NULL, 16);
}

static const struct {
	const char *build, *options, *stacks, *message;
} programs[] = {
	{ BUILD("") "true", "", "app;hidden;inner 1\n" },
	{ BUILD("") "true", "--no-inline", "app;hidden 1\n" },
	{ BUILD("-gz") "objcopy -R .debug_aranges app", "", "app;hidden;inner 1\n" },
	{ BUILD("") "strip app", "", "app;[app] 1\n" },
	{ BUILD("") SPLIT "true", "", "app;hidden;inner 1\n" },
	{ BUILD("") SPLIT "mkdir .debug && mv app.debug .debug", "", "app;hidden;inner 1\n" },
	{ BUILD("") SPLIT "mkdir -p usr/lib/debug && mv app.debug usr/lib/debug", "",
	  "app;hidden;inner 1\n" },
	{ BUILD("-Wl,--build-id=0x12345678") SPLIT AS_PACKAGED, "", "app;hidden 1\n" },
	{ BUILD("-Wl,--build-id=0x12345678") SPLIT AS_PACKAGED, "--inline", "app;hidden;inner 1\n" },
#ifdef HAVE_ZLIB
	{ BUILD("-Wl,--build-id=none") SPLIT "true", "", "app;hidden;inner 1\n" },
#endif
	{ BUILD("-Wl,--build-id=none") SPLIT "echo >>app.debug", "", "app;[app] 1\n" },
	{ BUILD("") "objcopy --only-keep-debug app mini && strip -g mini && xz mini && strip app && "
		    "objcopy --add-section .gnu_debugdata=mini.xz app",
	  "", "app;hidden 1\n" },
#if defined(__x86_64__) || defined(__aarch64__)
	{ BUILD("") AT_STUB, "", "app;puts@plt 1\n" },
#endif
#ifdef __x86_64__
	{ BUILD("-fcf-protection -Wl,-z,ibtplt") AT_STUB, "", "app;puts@plt 1\n" },
#endif
	{ BUILD("") "truncate -s 5000 app", "", "app;[app] 1\n", "/app: not a valid ELF file" },
	{ BUILD("") "echo text >app", "", "app;[app] 1\n", "/app: not a valid ELF file" },
	{ BUILD("") "objcopy --update-section .debug_info=app.c app", "", "app;hidden 1\n" },
};

START_TEST(test_program)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording();
	recording_mmap(r, 0, PID, BASE, 1 << 20, 0, "/app");
	add_sample(r, 0, 1, BASE + build(directory, programs[_i].build), NULL);
	g_autoptr(Run) run = fold(r, directory, programs[_i].options);
	assert_folded(run, programs[_i].stacks, programs[_i].message);
}
END_TEST

START_TEST(test_source_lines)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording();
	recording_mmap(r, 0, PID, BASE, 1 << 20, 0, "/app");
	add_sample(r, 0, 1, BASE + build(directory, BUILD("") "true"), NULL);
	g_free(recording_save(r, directory));
	g_autoptr(Run) run = run_shell(
		directory,
		"for more in '' --children; do lttv -m report --sort symbol,srcline $more --symfs . "
		"--format csv --table report perf.data | tr -d '\\r' | sed 1d; done");
	assert_same_text(run->out, "tick,100,1,1,hidden,app.c:3\n"
				   "tick,100,1,100,1,1,hidden,app.c:3\n"
				   "tick,100,1,0,0,0,hidden,app.c:4\n"
				   "tick,100,1,0,0,0,inner (inlined),app.c:3\n");
}
END_TEST

/* An MMAP2 of /app. Takes the 24 bytes of its @identity. */
static void map_app(Recording *r, uint64_t time, uint16_t misc, uint64_t offset, uint64_t size,
		    GString *identity)
{
	g_autoptr(GString) body =
		PUT_WORDS(r, g_string_new(NULL), (uint64_t)PID << 32 | PID, BASE + offset, size, offset);
	g_string_append_len(body, identity->str, (gssize)identity->len);
	g_string_free(identity, true);
	g_string_append_len(PUT_WORDS(r, body, 5), "/app\0\0\0", 8);
	PUT_WORDS(r, body, (uint64_t)PID << 32 | PID, time, 0, 100);
	recording_record(r, 10, misc, body->str, body->len);
}

static void map_with_build_id(Recording *r, uint64_t time, uint8_t each_byte)
{
	map_app(r, time, 0x4002, 0, 1 << 20,
		PUT_WORDS(r, g_string_new(NULL), 4 | (uint64_t)each_byte * 0x01010101 << 32, 0, 0));
}

#define CACHE_AS_OLD(id)                   \
	"mkdir -p .debug/.build-id/11/" id \
	" && objcopy --redefine-sym hidden=old app .debug/.build-id/11/" id "/elf"

#ifdef __x86_64__
/* A container has another /app, with five pages of code. The host's has one. Only the header has the two ids.
 */
static const struct {
	bool has_inode_of_file;
	uint64_t pages;
	const char *stacks, *message;
} ambiguous[] = {
	{ false, 5, "app;old 1\n" },
	{ false, 1, "app;hidden 1\n" },
	{ true, 2, "app;hidden 1\n" },
	{ false, 2, "app;[app] 1\n", "several build ids.*--buildid-mmap" },
};

START_TEST(test_ambiguous_path)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	write_file(directory, "more.s", ".text\n.skip 0x4000\n.section .note.GNU-stack\n", -1);
	build(directory, "cc -O1 -shared -fPIC -fcf-protection=none -Wl,--build-id=0x11111111 -o app app.c "
			 "more.s && echo 0 >at && " CACHE_AS_OLD(
				 "11111100000000000000000000000000000000")); // padded, as in the header
	uint64_t at = build(directory, BUILD("-Wl,--build-id=0x22222222") "true");
	g_autofree char *path = g_build_filename(directory, "app", NULL);
	struct stat status;
	ck_assert_int_eq(stat(path, &status), 0);
	g_autoptr(Recording) r = new_recording();
	recording_build_id(r, "/app", (const uint8_t[20]){ 0x11, 0x11, 0x11, 0x11 });
	recording_build_id(r, "/app", (const uint8_t[20]){ 0x22, 0x22, 0x22, 0x22 });
	map_app(r, 1, 2, 0x1000, ambiguous[_i].pages * 0x1000,
		PUT_WORDS(r, g_string_new(NULL), 0, status.st_ino + !ambiguous[_i].has_inode_of_file, 0));
	add_sample(r, 0, 2, BASE + at, NULL);
	g_autoptr(Run) run = fold(r, directory, "--no-inline");
	assert_folded(run, ambiguous[_i].stacks, ambiguous[_i].message);
}
END_TEST
#endif

/* The program is rebuilt. perf has kept the first build. */
START_TEST(test_path_with_two_builds)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording();
	uint64_t at = build(directory, BUILD("-Wl,--build-id=0x11111111") CACHE_AS_OLD("111111"));
	map_with_build_id(r, 1, 0x11);
	add_sample(r, 0, 2, BASE + at, NULL);
	at = build(directory, BUILD("-Wl,--build-id=0x22222222") "true");
	map_with_build_id(r, 3, 0x22);
	add_sample(r, 0, 4, BASE + at, NULL);
	g_autoptr(Run) run = fold(r, directory, "--no-inline");
	assert_folded(run, "app;hidden 1\napp;old 1\n", NULL);
}
END_TEST

/* The kernel was loaded at another address than its file says. */
START_TEST(test_vmlinux)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording();
	recording_mmap(r, 0, -1, KERNEL, 1 << 20, KERNEL + 0x10, "[kernel.kallsyms]_text");
	add_sample(r, 0, 1, KERNEL + build(directory, BUILD("-Wl,--defsym,_text=0x10") "true"), NULL);
	g_autoptr(Run) run = fold(r, directory, "--vmlinux app");
	assert_folded(run, "app;hidden;inner 1\n", NULL);
}
END_TEST

START_TEST(test_module_file)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	g_autoptr(Recording) r = new_recording();
	recording_mmap(r, 0, -1, 0xffffffffc0000000, 0x1000, 0, "/app.ko.xz");
	uint64_t at =
		build(directory,
		      "cc -O1 -g -c -o app.ko app.c && nm app.ko | sed -n 's/ T shown$//p' >at && xz app.ko");
	add_sample(r, 0, 1, 0xffffffffc0000000 + at, NULL);
	g_autoptr(Run) run = fold(r, directory, "-q");
	assert_folded(run, "app;shown 1\n", NULL);
}
END_TEST
#endif

void add_tests(TCase *tests)
{
	ADD_ROWS(tests, test_kallsyms, kallsyms);
	tcase_add_test(tests, test_module_in_kallsyms);
	tcase_add_test(tests, test_later_line_of_jit_map_wins);
#ifdef HAVE_DW
	if (!can_run("the tests of ELF files", "command -v cc && command -v objcopy && command -v xz"))
		return;
	ADD_ROWS(tests, test_program, programs);
	tcase_add_test(tests, test_source_lines);
	tcase_add_test(tests, test_path_with_two_builds);
#ifdef __x86_64__
	ADD_ROWS(tests, test_ambiguous_path, ambiguous);
#endif
	tcase_add_test(tests, test_vmlinux);
	tcase_add_test(tests, test_module_file);
#else
	can_run("the tests of ELF files", "false # built without libdw");
#endif
}
