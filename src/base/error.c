#include "base/error.h"

GQuark spamlab_error_quark(void)
{
    return g_quark_from_static_string("spamlab-error");
}

bool fail(GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(SPAMLAB_ERROR, ERROR_FAILED, format, args));
    va_end(args);
    return false;
}

bool fail_usage(GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(SPAMLAB_ERROR, ERROR_USAGE, format, args));
    va_end(args);
    return false;
}
