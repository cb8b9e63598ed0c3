/* reply.c - gathers the lines of one reply. */
#include "smtp/wire.h"

void smtp_reply_init(struct smtp_reply *reply)
{
    *reply = (struct smtp_reply){
        .lines = g_ptr_array_new_with_free_func(g_free),
        .unfinished = g_string_new(NULL),
    };
}

void smtp_reply_clear(struct smtp_reply *reply)
{
    g_ptr_array_unref(reply->lines);
    g_string_free(reply->unfinished, TRUE);
}

void smtp_reply_reset(struct smtp_reply *reply)
{
    g_ptr_array_set_size(reply->lines, 0);
    g_string_truncate(reply->unfinished, 0);
    reply->code = 0;
    reply->size = 0;
}

/* 0 if the line is not part of a reply. */
static int code_of(const char *line)
{
    if (line[0] < '2' || line[0] > '5' || !g_ascii_isdigit(line[1]) || !g_ascii_isdigit(line[2]))
        return 0;
    if (line[3] != '\0' && line[3] != ' ' && line[3] != '-')
        return 0;
    return (line[0] - '0') * 100 + (line[1] - '0') * 10 + (line[2] - '0');
}

static enum smtp_reply_status add_line(struct smtp_reply *reply)
{
    size_t len = reply->unfinished->len;
    char *line = g_memdup2(reply->unfinished->str, len + 1);

    for (char *nul = line; (nul = strchr(nul, '\0')) < line + len;)
        *nul = '?';
    g_ptr_array_add(reply->lines, line);
    g_string_truncate(reply->unfinished, 0);
    reply->size += len;

    int code = code_of(line);
    if (code == 0 || (reply->code != 0 && code != reply->code))
        return SMTP_REPLY_MALFORMED;
    reply->code = code;
    return line[3] == '-' ? SMTP_REPLY_PARTIAL : SMTP_REPLY_WHOLE;
}

enum smtp_reply_status smtp_reply_read(struct smtp_reply *reply, struct span *wire)
{
    enum smtp_reply_status status = SMTP_REPLY_PARTIAL;

    while (wire->len > 0 && status == SMTP_REPLY_PARTIAL) {
        bool whole = smtp_take_line(wire, reply->unfinished);
        size_t len = reply->unfinished->len;

        if (len > SMTP_MAX_LINE || reply->size + len > SMTP_MAX_REPLY)
            return SMTP_REPLY_TOO_LONG;
        if (whole)
            status = add_line(reply);
    }
    return status;
}

const char *smtp_reply_text(const struct smtp_reply *reply, guint index)
{
    const char *line = reply->lines->pdata[index];

    return line + (line[3] ? 4 : 3);
}
