#include "store/signature.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"

void pack_signature(GString *out, const struct signature *signature)
{
    pack_text(out, signature->who);
    pack_int(out, signature->when);
    pack_text(out, signature->reason);
}

struct signature unpack_signature(struct unpack *in)
{
    struct signature signature;

    signature.who = unpack_text(in);
    signature.when = unpack_int(in);
    signature.reason = unpack_text(in);
    return signature;
}

char *signature_format(const struct signature *signature)
{
    g_autofree char *when = time_format(signature->when);
    g_autofree char *line = g_strconcat(when, " by ", signature->who,
                                        signature->reason ? ": " : NULL, signature->reason, NULL);

    return text_printable(span_of(line));
}

bool signature_needs_reason(const struct signature *signature, GError **error)
{
    return (signature->reason && *signature->reason) ||
           fail_usage(error, worded("give --reason TEXT, which is kept with the decision",
                                    "say why; the reason is kept with the decision"));
}
