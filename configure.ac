AC_INIT([spamlab], [1.3.1])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install the package pkg-config])])
PKG_PROG_PKG_CONFIG

SPAMLAB_REQUIRE([glib-2.0], [libglib2.0-dev])
SPAMLAB_REQUIRE([gmime-3.0], [libgmime-3.0-dev])
SPAMLAB_REQUIRE([gsl], [libgsl-dev])
SPAMLAB_REQUIRE([json-c], [libjson-c-dev])
SPAMLAB_REQUIRE([ldns], [libldns-dev])
SPAMLAB_REQUIRE([libarchive], [libarchive-dev])
SPAMLAB_REQUIRE([libcares], [libc-ares-dev])
SPAMLAB_REQUIRE([libconfig], [libconfig-dev])
SPAMLAB_REQUIRE([libcurl], [libcurl4-openssl-dev])
SPAMLAB_REQUIRE([libevent_openssl], [libevent-dev])
SPAMLAB_REQUIRE([libidn2], [libidn2-dev])
SPAMLAB_REQUIRE([libpcre2-8], [libpcre2-dev])
SPAMLAB_REQUIRE([libpsl], [libpsl-dev])
SPAMLAB_REQUIRE([libseccomp], [libseccomp-dev])
SPAMLAB_REQUIRE([libytnef], [libytnef0-dev])
SPAMLAB_REQUIRE([libzstd], [libzstd-dev])
SPAMLAB_REQUIRE([lmdb], [liblmdb-dev])
SPAMLAB_REQUIRE([openssl], [libssl-dev])
# Only its headers: a parser loads the library when it meets a PDF.
SPAMLAB_REQUIRE([poppler-glib], [libpoppler-glib-dev])
SPAMLAB_REQUIRE([zlib], [zlib1g-dev])
# libcsv has no pkg-config file.
AC_SEARCH_LIBS([csv_parse], [csv], [], [spamlab_missing="$spamlab_missing libcsv-dev"])
AS_IF([test -n "$spamlab_missing"],
  [AC_MSG_ERROR([libraries are missing; on Debian: apt-get install$spamlab_missing])])
PKG_CHECK_MODULES([DEPS], [$spamlab_modules])
# Warnings are for this project's code, not for the libraries' headers.
DEPS_CFLAGS=$(echo " $DEPS_CFLAGS" | sed 's/ -I/ -isystem /g')

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [AC_MSG_WARN([make check needs cmocka; on Debian: apt-get install libcmocka-dev])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [MODE_CFLAGS=-Werror])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
  [MODE_CFLAGS="$MODE_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"],
  [MODE_CFLAGS="$MODE_CFLAGS -fstack-protector-strong"])
AC_SUBST([MODE_CFLAGS])

AC_DEFINE_UNQUOTED([TABLES_FOLDER], ["$srcdir/data/tables"], [The tables that are compiled in.])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
