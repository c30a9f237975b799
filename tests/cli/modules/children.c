/* The tutorial's module. It is compiled here, since objects below doc/ would get into the tarball. */
#include <doc/example-module/children.c> // NOLINT(bugprone-suspicious-include)
