/* Half of a cycle. */
#include <lttv/module.h>

LTTV_MODULE(egg, .needs = LTTV_NEEDS("hen"));
