#include "store/fields.h"

void code_ip(coder_t *coder, struct ip *ip)
{
    if (coder->out)
        pack_ip(coder->out, ip);
    else
        *ip = unpack_ip(&coder->in);
}

void code_signature(coder_t *coder, struct signature *signature)
{
    CODE(coder, text, signature->who);
    CODE(coder, int, signature->when);
    CODE(coder, text, signature->reason);
}

void code_chars(coder_t *coder, char *text, size_t size)
{
    if (coder->out)
        pack_text(coder->out, text);
    else
        g_strlcpy(text, unpack_string(&coder->in), size);
}

GString *fields_pack(fields_fn *fields, const void *record)
{
    coder_t coder = { .out = g_string_sized_new(512) };

    fields(&coder, (void *)record);
    return coder.out;
}

bool fields_unpack(fields_fn *fields, void *record, struct span packed)
{
    coder_t coder = { .in.rest = packed };

    fields(&coder, record);
    return !coder.in.damaged;
}

void fields_put(txn_t *txn, enum table table, struct key key, fields_fn *fields, const void *record)
{
    g_autoptr(GString) packed = fields_pack(fields, record);

    table_put(txn, table, key, span_of_string(packed));
}
