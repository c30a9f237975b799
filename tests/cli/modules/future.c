/* A module built for a later lttv. */
#include <lttv/module.h>

#undef LTTV_ABI_VERSION
#define LTTV_ABI_VERSION 999

LTTV_MODULE(future, .summary = "Not to be loaded");
