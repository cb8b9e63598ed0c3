# SPAMLAB_REQUIRE(PKG-CONFIG-NAME, DEBIAN-PACKAGE)
# Adds a library to spamlab_modules, or its package to spamlab_missing, so that
# configure can name all that is missing at once.
AC_DEFUN([SPAMLAB_REQUIRE], [
  AC_MSG_CHECKING([for $1])
  PKG_CHECK_EXISTS([$1],
    [AC_MSG_RESULT([yes]); spamlab_modules="$spamlab_modules $1"],
    [AC_MSG_RESULT([no]); spamlab_missing="$spamlab_missing $2"])
])
