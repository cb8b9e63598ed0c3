/* source.c - the two ways out of a source, and the count of each. */
#include "mail/mailbox/source.h"

#include "base/log.h"

bool source_give(struct source_reader *reader, const struct source_mail *mail, GError **error)
{
    reader->counts.mails++;
    return reader->mail(mail, reader->context, error);
}

void source_omit(struct source_reader *reader, const struct source_folder *folder,
                 enum omission why, uint64_t count)
{
    reader->counts.lost += omission_is_loss(why) ? count : 0;
    if (reader->omit && count > 0)
        reader->omit(folder, why, count, reader->context);
}

void source_omit_named(struct source_reader *reader, const struct source_folder *folder,
                       enum omission why, const char *name, const char *problem)
{
    log_warning("%s %s: %s", omission_is_loss(why) ? "lost" : "skipped", name, problem);
    source_omit(reader, folder, why, 1);
}

void source_omit_too_big(struct source_reader *reader, const struct source_folder *folder,
                         const char *name)
{
    g_autofree char *problem =
        g_strdup_printf("the mail is over the size limit of %zu bytes", reader->max_size);

    if (reader->folder && !reader->folder(folder, reader->context))
        source_omit(reader, folder, SKIPPED_FOLDER, 1);
    else
        source_omit_named(reader, folder, LOST_TOO_BIG, name, problem);
}
