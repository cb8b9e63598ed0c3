#include "base/origin.h"

void pack_origin(GString *out, const struct origin *origin)
{
    pack_ip(out, &origin->ip);
    pack_text(out, origin->helo);
    pack_text(out, origin->rdns);
}

static void unpack_name(struct unpack *in, char name[HOST_NAME_SIZE])
{
    const char *text = unpack_text(in);

    g_strlcpy(name, text ? text : "", HOST_NAME_SIZE);
}

void unpack_origin(struct unpack *in, struct origin *origin)
{
    origin->ip = unpack_ip(in);
    unpack_name(in, origin->helo);
    unpack_name(in, origin->rdns);
}
