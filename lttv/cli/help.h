/* What the program says about itself. */
#ifndef LTTV_HELP_H
#define LTTV_HELP_H

#include <lttv/cli/command.h>

/** Ends in an %LTTV_ERROR_DONE with the answer if --help, --version or --list-modules was given. */
bool lttv_answer_questions(const LttvCommand *command, GError **error);

/** Refuses the option @typed, and names the module that has it or else the nearest option. */
bool lttv_fail_on_option(const LttvCommand *command, const char *typed, GError **error);

#endif
