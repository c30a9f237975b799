AC_INIT([lttv], [1.0.0])
AC_CONFIG_SRCDIR([ltt/reader/reader.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_LN_S
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([rpath], [AS_HELP_STRING([--disable-rpath], [put no RUNPATH into what is installed])])
AM_CONDITIONAL([RPATH], [test "$enable_rpath" != no])
# libtool adds a RUNPATH of its own, unless it takes libdir for a system directory.
AS_IF([test "$enable_rpath" = no], [LIBTOOL="env LT_SYS_LIBRARY_PATH='\$(libdir):' $LIBTOOL"])

AC_CHECK_TYPE([unsigned __int128], [], [AC_MSG_ERROR([exact time needs 128-bit integers: build for a 64-bit machine])])
PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.72])
PKG_CHECK_MODULES([GMODULE], [gmodule-no-export-2.0])
PKG_CHECK_MODULES([POPT], [popt])
AC_SEARCH_LIBS([dladdr], [dl])

# LTTV_OPTIONAL(NAME, pkg-config module, what needs it) gives --without-name, HAVE_NAME and NAME_LIBS.
AC_DEFUN([LTTV_OPTIONAL], [
	AC_ARG_WITH(m4_tolower([$1]), AS_HELP_STRING([--without-]m4_tolower([$1]), [build without $3]))
	found=no
	AS_IF([test "$with_[]m4_tolower([$1])" != no], [PKG_CHECK_MODULES([$1], [$2], [found=yes], [:])])
	AS_IF([test $found = yes],
	      [AC_DEFINE([HAVE_$1], [1], [Define if $2 is there.])
	       OPTIONAL_CFLAGS="$OPTIONAL_CFLAGS $$1_CFLAGS"],
	      [skipped="$skipped
  $3 (needs $2)"])
	AM_CONDITIONAL([HAVE_$1], [test $found = yes])
])
LTTV_OPTIONAL([ZLIB], [zlib], [traces compressed with zlib or gzip])
LTTV_OPTIONAL([ZSTD], [libzstd], [traces compressed with zstd])
LTTV_OPTIONAL([TRACEEVENT], [libtraceevent], [trace.dat, and tracepoint fields in perf.data])
LTTV_OPTIONAL([ARCHIVE], [libarchive], [traces in archives and compressed files])
LTTV_OPTIONAL([YAJL], [yajl], [JSON traces])
LTTV_OPTIONAL([JSON], [json-c], [CTF 2])
LTTV_OPTIONAL([ELF], [libelf], [symbols from ELF files])
AS_IF([test $found = no], [with_dw=no])
LTTV_OPTIONAL([DW], [libdw], [DWARF unwinding, inlined functions and source lines])
LTTV_OPTIONAL([SQLITE], [sqlite3 >= 3.38], [the sql module])
LTTV_OPTIONAL([CHECK], [check], [the tests])
AC_SUBST([OPTIONAL_CFLAGS])

# The extension keeps to Python's stable ABI, so one directory serves every version.
AC_ARG_WITH([python], [AS_HELP_STRING([--with-python=DIR],
				      [install the Python package as DIR @<:@PREFIX/lib/python3/dist-packages/lttv@:>@])])
found=no
AS_IF([test "$with_python" != no], [PKG_CHECK_MODULES([PYTHON], [python3 >= 3.10], [found=yes], [:])])
AS_IF([test $found = no], [skipped="$skipped
  the Python package (needs python3 >= 3.10)"])
AM_CONDITIONAL([HAVE_PYTHON], [test $found = yes])
AS_CASE([$with_python], [/*], [packagedir=$with_python], [packagedir='${prefix}/lib/python3/dist-packages/lttv'])
AC_SUBST([packagedir])

# libiberty also knows Rust. It is a static library, which libtool would not put into a module by its plain name.
AC_CHECK_HEADER([libiberty/demangle.h], [AC_CHECK_LIB([iberty], [cplus_demangle], [demangler=libiberty])])
AS_IF([test "$demangler" = libiberty],
      [AC_DEFINE([HAVE_LIBIBERTY], [1], [Define if libiberty demangles.])
       DEMANGLE_LIBS="-Wl,-liberty,--exclude-libs,libiberty.a"],
      [AC_CHECK_LIB([stdc++], [__cxa_demangle],
		    [AC_DEFINE([HAVE_CXA_DEMANGLE], [1], [Define if the C++ runtime demangles.])
		     DEMANGLE_LIBS=-lstdc++],
		    [skipped="$skipped
  demangling (needs libiberty or libstdc++)"])])
AC_SUBST([DEMANGLE_LIBS])

AC_CONFIG_FILES([Makefile])
# With the build directory in PKG_CONFIG_PATH, pkg-config finds these.
AC_CONFIG_FILES([ltt-uninstalled.pc:ltt/ltt-uninstalled.pc.in lttv-uninstalled.pc:lttv/lttv-uninstalled.pc.in])
AC_OUTPUT

AS_IF([test -n "$skipped"], [AC_MSG_NOTICE([skipped:$skipped])])
