dist_man_MANS = doc/lttv.1
EXTRA_DIST += README.md doc

# README.md is installed beside the contents of doc/. In the pages, links to doc/ lose that prefix, and paths in
# commands become absolute, so that the commands work in any directory.
list_manual = (cd $(srcdir) && find README.md doc -type f ! -name Makefile.inc ! -name '*.1' ! -name '*.pyc')
relocate_page = sed -E -e 's|\]\(doc/|](|g' -e 's|\]\(\.\./README|](README|g' \
	-e 's;([ `"=])doc/(sample|example);\1$(docdir)/\2;g'

install-data-local:
	$(list_manual) | while read -r file; do \
		target="$(DESTDIR)$(docdir)/$${file#doc/}"; \
		$(MKDIR_P) "$${target%/*}" && $(INSTALL_DATA) "$(srcdir)/$$file" "$$target" || exit 1; \
		case $$file in *.md) $(relocate_page) -i "$$target" || exit 1 ;; esac; \
	done

uninstall-local:
	$(list_manual) | while read -r file; do rm -f "$(DESTDIR)$(docdir)/$${file#doc/}"; done
	(cd $(srcdir)/doc && find . -depth -type d) | while read -r directory; do \
		rmdir "$(DESTDIR)$(docdir)$${directory#.}" 2>/dev/null || true; \
	done

# These run the commands that the manual shows: against the build, and against what is installed.
TESTS += tests/manual/test-manual
AM_TESTS_ENVIRONMENT = export CC='$(CC)' CFLAGS='$(CFLAGS)';
# Not the directory: automake would add the test's log, which the build keeps in a directory of that name.
EXTRA_DIST += tests/manual/check-links tests/manual/test-headers tests/manual/test-manual

installcheck-local:
	$(AM_TESTS_ENVIRONMENT) export PKG_CONFIG_PATH='$(pkgconfigdir)'; \
		$(srcdir)/tests/manual/test-manual '$(bindir)' '$(docdir)' && \
		$(srcdir)/tests/manual/check-links '$(docdir)' && \
		$(srcdir)/tests/manual/test-headers config.h
