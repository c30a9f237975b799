#include <tests/support/plot.h>
#include <tests/support/script.h>

typedef struct {
	uint64_t time;
	int cpu;
	const char *verb, *text;
	int numbers[3];
} Step;

static bool write_switch(Script *script, const Step *step)
{
	static const struct {
		const char *verb;
		ScriptLeaving leaving;
	} switches[] = { { "run", SCRIPT_PREEMPTED },
			 { "preempt", SCRIPT_PREEMPTED },
			 { "sleep", SCRIPT_SLEEPING },
			 { "block", SCRIPT_IN_IO },
			 { "die", SCRIPT_DEAD } };
	for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
		if (g_str_equal(step->verb, switches[i].verb)) {
			script_switch(script, step->time, step->cpu, step->numbers[0], switches[i].leaving);
			return true;
		}
	}
	return false;
}

static void write_step(Script *script, const Step *step)
{
	const char *verb = step->verb;
	const int *n = step->numbers;
	uint64_t time = step->time;
	int cpu = step->cpu;
	if (g_str_equal(verb, "hidden"))
		script_assume_running(script, cpu, n[0]);
	else if (g_str_equal(verb, "wake"))
		script_wakeup(script, time, cpu, n[0], n[1]);
	else if (g_str_equal(verb, "wake-new"))
		script_wakeup_new(script, time, cpu, n[0], n[1]);
	else if (g_str_equal(verb, "migrate"))
		script_migrate(script, time, cpu, n[0], n[1], n[2]);
	else if (g_str_equal(verb, "fork"))
		script_fork(script, time, cpu, n[0], n[0]);
	else if (g_str_equal(verb, "exec"))
		script_exec(script, time, cpu, step->text);
	else if (g_str_equal(verb, "lose"))
		script_lose(script, cpu, 1);
	else if (g_str_equal(verb, "call"))
		script_syscall_entry(script, time, cpu, n[0]);
	else if (g_str_equal(verb, "return"))
		script_syscall_exit(script, time, cpu);
	else if (g_str_equal(verb, "mark"))
		script_marker(script, time, cpu, step->text);
	else if (g_str_equal(verb, "irq"))
		script_irq_entry(script, time, cpu, n[0]);
	else if (g_str_equal(verb, "irq-exit"))
		script_irq_exit(script, time, cpu);
	else if (g_str_equal(verb, "softirq"))
		script_softirq_entry(script, time, cpu, n[0]);
	else if (g_str_equal(verb, "softirq-exit"))
		script_softirq_exit(script, time, cpu, n[0]);
	else if (g_str_equal(verb, "timer"))
		script_timer_entry(script, time, cpu);
	else if (g_str_equal(verb, "timer-exit"))
		script_timer_exit(script, time, cpu);
	else if (!write_switch(script, step))
		g_error("no verb %s", verb);
}

char *plot_write(const char *directory, const char *format, const char *plot)
{
	char *path = g_build_filename(directory, "t", NULL);
	g_autoptr(Script) script = script_new(path, &(WriterOptions){ .version = format });
	g_auto(GStrv) steps = g_strsplit(plot, ";", -1);
	for (char **text = steps; *text; text++) {
		g_auto(GStrv) words = g_strsplit(g_strstrip(*text), " ", 4);
		Step step = { g_ascii_strtoull(words[0], NULL, 10), (int)g_ascii_strtoll(words[1], NULL, 10),
			      words[2], words[3] };
		char *rest = words[3];
		for (size_t i = 0; rest && i < G_N_ELEMENTS(step.numbers); i++)
			step.numbers[i] = (int)g_ascii_strtoll(rest, &rest, 10);
		write_step(script, &step);
	}
	script_finish(script);
	return path;
}
