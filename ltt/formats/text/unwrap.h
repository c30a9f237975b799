/* The wrappers that Android's tools put around the text of ftrace. */
#ifndef LTT_TEXT_UNWRAP_H
#define LTT_TEXT_UNWRAP_H

#include <ltt/reader/format.h>

/** Whether this is the output of atrace -z, or the HTML of systrace. */
bool text_is_wrapped(const LttInput *input);

/** Returns: (transfer none) (nullable): a temporary file with the text, which @trace owns. */
const LttFile *text_unwrap(LttTrace *trace, const LttInput *input, GError **error);

#endif
