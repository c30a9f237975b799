python_files = \
	python/lttv/__init__.py \
	python/lttv/__main__.py \
	python/lttv/_columns.py \
	python/lttv/_files.py \
	python/lttv/_job.py \
	python/lttv/_native.pyi \
	python/lttv/_pandas.py \
	python/lttv/_parquet.py \
	python/lttv/analyses.py \
	python/lttv/dask.py \
	python/lttv/errors.py \
	python/lttv/parquet.py \
	python/lttv/py.typed \
	python/lttv/results.py \
	python/lttv/table.py \
	python/lttv/trace.py
EXTRA_DIST += $(python_files) python/backend.py pyproject.toml
EXTRA_DIST += tests/python/test-python tests/python/conftest.py tests/python/traces.py tests/python/test_analyses.py \
	tests/python/test_dask.py tests/python/test_errors.py tests/python/test_frames.py tests/python/test_results.py

python__native_la_SOURCES = \
	python/native/arrow.c python/native/arrow.h \
	python/native/batch.c python/native/batch.h \
	python/native/bind.c python/native/bind.h \
	python/native/bind-job.c \
	python/native/bind-results.c \
	python/native/bind-source.c \
	python/native/job.c python/native/job.h \
	python/native/source.c python/native/source.h
python__native_la_CPPFLAGS = $(AM_CPPFLAGS) $(PYTHON_CFLAGS)
# The interpreter provides its own symbols.
python__native_la_LDFLAGS = -module -avoid-version -shrext .abi3.so
python__native_la_LIBADD = $(MODULE_LIBS)
if RPATH
python__native_la_LDFLAGS += -Wl,-rpath,'$$ORIGIN'/"$$($(way_from)'$(packagedir)' '$(libdir)')"
endif

if HAVE_PYTHON
package_DATA = $(python_files)
package_LTLIBRARIES = python/_native.la

# As for modules: see Makefile.am.
install_package = install-packageLTLIBRARIES
$(install_package): install-libLTLIBRARIES

# With PYTHONPATH=BUILD/python/site, Python imports the package from the sources and the build.
noinst_DATA = python/site/stamp
python/site/stamp: python/_native.la $(srcdir)/python/Makefile.inc
	$(AM_V_GEN)rm -rf python/site && $(MKDIR_P) python/site/lttv && \
		for file in $(python_files); do $(LN_S) "$(abs_srcdir)/$$file" python/site/lttv; done && \
		$(LN_S) ../../.libs/_native.abi3.so python/site/lttv && touch $@
CLEANFILES += python/site/stamp python/site/lttv/*

TESTS += tests/python/test-python
endif
