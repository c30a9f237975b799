ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -I$(srcdir) $(GLIB_CFLAGS) $(POPT_CFLAGS) $(OPTIONAL_CFLAGS)
# Times and counts from a damaged trace can be anything, so their sums must wrap and not be undefined.
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers -fwrapv -fvisibility=hidden -fno-semantic-interposition -fno-plt

# current:revision:age, by libtool's rules
LIBRARY_LINKING = -version-info 1:0:0 -no-undefined -Wl,-Bsymbolic-functions

# A module is modules/libNAME.la. The program looks for them in this directory beside liblttv.
moduledir = $(libdir)/lttv-modules
MODULE_LINKING = -module -avoid-version -no-undefined
MODULE_LIBS = lttv/liblttv.la ltt/libltt.la $(GLIB_LIBS)

# What is installed refers to the rest by relative paths, so that the whole can be moved.
way_from = realpath -ms --relative-to=
write_pc = $(AM_V_GEN)sed -e 's|[@]PACKAGE_VERSION@|$(PACKAGE_VERSION)|' \
	-e "s|[@]to_libdir@|$$($(way_from)'$(pkgconfigdir)' '$(libdir)')|" \
	-e "s|[@]to_includedir@|$$($(way_from)'$(pkgconfigdir)' '$(includedir)')|"

# Modules are linked again as they are installed, against the installed libraries. The variable keeps automake
# from taking this line for a replacement of its rule.
install_modules = install-moduleLTLIBRARIES
$(install_modules): install-libLTLIBRARIES

# Nothing reads an installed .la file. Without them libtool cannot uninstall, so the second hook does that.
install-data-hook:
	for la in $(lib_LTLIBRARIES); do rm -f "$(DESTDIR)$(libdir)/$${la##*/}"; done
	for la in $(module_LTLIBRARIES); do rm -f "$(DESTDIR)$(moduledir)/$${la##*/}"; done
	rm -f "$(DESTDIR)$(packagedir)/_native.la"

uninstall-hook:
	rm -f "$(DESTDIR)$(packagedir)/_native.abi3.so"
	for la in $(lib_LTLIBRARIES); do rm -f "$(DESTDIR)$(libdir)/$$(basename $$la .la)".so*; done
	for la in $(module_LTLIBRARIES); do rm -f "$(DESTDIR)$(moduledir)/$$(basename $$la .la).so"; done
	for directory in '$(moduledir)' '$(lttincludedir)' '$(lttvincludedir)'; do \
		rmdir "$(DESTDIR)$$directory" 2>/dev/null || true; \
	done

bin_PROGRAMS =
noinst_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
module_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = debian

include tests/Makefile.inc
include ltt/Makefile.inc
include lttv/Makefile.inc
include modules/state/Makefile.inc
include modules/textDump/Makefile.inc
include modules/textFilter/Makefile.inc
include modules/info/Makefile.inc
include modules/stats/Makefile.inc
include modules/matrix/Makefile.inc
include modules/symbols/Makefile.inc
include modules/report/Makefile.inc
include modules/flameGraph/Makefile.inc
include modules/sql/Makefile.inc
include modules/perfetto/Makefile.inc
include modules/latency/Makefile.inc
include modules/criticalPath/Makefile.inc
include modules/io/Makefile.inc
include modules/locks/Makefile.inc
include modules/spans/Makefile.inc
include modules/timeline/Makefile.inc
include python/Makefile.inc
include doc/Makefile.inc
