AM_CPPFLAGS = -I$(srcdir)/src -D_GNU_SOURCE -DPCRE2_CODE_UNIT_WIDTH=8 \
	-DPKGDATADIR='"$(pkgdatadir)"' $(DEPS_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla -Wredundant-decls $(MODE_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed -Wl,-z,relro -Wl,-z,now
ARFLAGS = cr

bin_PROGRAMS = spamlab
spamlab_LDADD = libspamlab.a $(DEPS_LIBS) -lm
noinst_LIBRARIES = libspamlab.a

# A unit test or a fuzz target is one source file. A fuzz target has no main of its own, and
# takes from libtest.a the one that replays its seeds.
AM_DEFAULT_SOURCE_EXT = .c
check_LIBRARIES = libtest.a
LDADD = libtest.a libspamlab.a $(CMOCKA_LIBS) $(DEPS_LIBS) -lm
check_PROGRAMS = $(unit_tests) $(fuzz_targets)
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = export SPAMLAB_SOURCE='$(abs_srcdir)' SPAMLAB_DATA='$(abs_srcdir)/data';

# The assembler reads these, so the compiler cannot note that they are needed.
src/base/data.$(OBJEXT): data/tables/entities data/tables/folders data/tables/providers \
	data/tables/redirectors data/tables/refusals data/tables/canaries data/tables/shared \
	data/web/page.css data/web/site.css

EXTRA_PROGRAMS = bench/rows bench/sketches
bench_sketches_LDADD = $(spamlab_LDADD)
bench_rows_LDADD = $(spamlab_LDADD)

# The program with the c-ares that is installed under $(CARES), for scripts/test-c-ares.
spamlab-c-ares: spamlab$(EXEEXT)
	$(COMPILE) -Werror -I'$(CARES)/include' -c -o $@.o $(srcdir)/src/dns/resolver.c
	$(LINK) $@.o $(spamlab_OBJECTS) '$(CARES)/lib/libcares.so' -Wl,-rpath,'$(CARES)/lib' \
		$(spamlab_LDADD) $(LIBS)
.PHONY: spamlab-c-ares

common.h.gch: Makefile
	echo '#include <glib.h>' >common.h
	$(COMPILE) -o $@ common.h

include sources.am
include install.am

# Lets the program find rule sets and presets before it is installed.
all-local: uninstalled-data
uninstalled-data:
	$(AM_V_GEN)rm -f $@ && $(LN_S) '$(abs_srcdir)/data' $@
CLEANFILES = uninstalled-data spamlab-c-ares spamlab-c-ares.o common.h common.h.gch
