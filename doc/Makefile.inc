dist_man_MANS = doc/lttv.1
EXTRA_DIST += README.md doc

# The manual is installed as it lies here, so that its links and its commands work in $(docdir).
list_manual = (cd $(srcdir) && find README.md doc -type f ! -name Makefile.inc ! -name '*.1')

install-data-local:
	$(list_manual) | while read -r file; do \
		$(MKDIR_P) "$(DESTDIR)$(docdir)/$$(dirname "$$file")" && \
			$(INSTALL_DATA) "$(srcdir)/$$file" "$(DESTDIR)$(docdir)/$$file" || exit 1; \
	done

uninstall-local:
	$(list_manual) | while read -r file; do rm -f "$(DESTDIR)$(docdir)/$$file"; done
	(cd $(srcdir) && find doc -depth -type d && echo) | while read -r folder; do \
		rmdir "$(DESTDIR)$(docdir)/$$folder" 2>/dev/null || true; \
	done

# These run the commands that the manual shows: against the build, and against what is installed.
TESTS += tests/manual/test-manual
AM_TESTS_ENVIRONMENT = export CC='$(CC)' CFLAGS='$(CFLAGS)';
# Not the folder: automake would add what the build has in a folder of that name, the test's log.
EXTRA_DIST += tests/manual/check-links tests/manual/test-headers tests/manual/test-manual

installcheck-local:
	$(AM_TESTS_ENVIRONMENT) export PKG_CONFIG_PATH='$(pkgconfigdir)'; \
		$(srcdir)/tests/manual/test-manual '$(bindir)' '$(docdir)' && \
		$(srcdir)/tests/manual/test-headers config.h
