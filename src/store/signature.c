#include "store/signature.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"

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
