#include "config.h"

#include <tests/support/cli.h>
#include <tests/support/examples.h>

static char *squeeze(const char *text)
{
	GString *squeezed = g_string_new(NULL);
	for (char last = '\n'; *text; last = *text++)
		if (*text != '\r' && (*text != ' ' || (last != ' ' && last != '\n')))
			g_string_append_c(squeezed, *text);
	return g_string_free(squeezed, false);
}

void check_example(const Example *example)
{
	g_autoptr(TempDir) directory = temp_dir_new();
	if (example->input)
		write_file(directory, "t", example->input, -1);
	g_setenv("S", in_source("."), true);
	g_autoptr(Run) run = run_shell(directory, example->command);
	assert_status(run, example->status);
	if (example->message)
		assert_one_message(run, example->message);
	else
		ck_assert_msg(!*run->err, "unexpected message: %.1500s", run->err);
	g_autofree char *output = squeeze(run->out);
	assert_same_text(output, example->output);
}
