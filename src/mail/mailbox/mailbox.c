/* mailbox.c - opens each file down to its mail, and accounts for whatever it cannot give. */
#include "mail/mailbox/mailbox.h"

#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "mail/mailbox/formats.h"
#include "mail/mailbox/stream.h"
#include "mail/scan.h"

enum {
    LAYERS_MAX = 16, /* archives and compressions around one file */
    TAR_BLOCK_BYTES = 512,
};

/* One path that the user gave. */
struct reading {
    struct source_reader *reader;
    GError **error;
    bool stopped;
    uint64_t done_before; /* the file at hand */
    size_t root_len;      /* of the names below: what follows it is the path inside the source */
    char *root_title;     /* of the folder that the path names */
    enum folder_role root_role;
    GHashTable *mailboxes; /* for folder_in_source */
    GHashTable *labels;    /* that archives keep apart from their mail, by the mail's name */

    char *folder_path; /* the last that was asked about */
    struct source_folder folder;
};

/* A file on disk or in an archive. */
struct file {
    struct reading *reading;
    const char *name;
    const char *path; /* on disk, or NULL */
    bool in_maildir;
    bool rebuilt;
    bool is_unpacked;          /* so its name, such as notes.gz, no longer tells what it is */
    unsigned archives, layers; /* around it */
    bool in_survey;            /* which gives no mail and tells of no fault */
    bool is_surveyed;
};

static bool is_maildir_shelf(struct span path)
{
    struct span name = span_after_last(span_trim_set(path, "/"), '/');

    return span_is(name, "cur") || span_is(name, "new");
}

/* The folder that a name leads to. Its title lasts until the next call. */
static struct source_folder folder_at(struct reading *reading, struct span name)
{
    g_autofree char *path = span_dup(span_after(name, reading->root_len));

    if (g_strcmp0(path, reading->folder_path) == 0)
        return reading->folder;
    g_free((char *)reading->folder.title);
    g_free(reading->folder_path);
    reading->folder =
        folder_in_source(reading->mailboxes, path, is_maildir_shelf(name), reading->root_role);
    reading->folder_path = g_steal_pointer(&path);
    return reading->folder;
}

static struct span base_name(const struct file *file)
{
    return span_after_last(span_of(file->name), '/');
}

static struct source_folder folder_around(const struct file *file)
{
    struct span name = span_of(file->name);
    struct source_folder folder =
        folder_at(file->reading, span_head(name, name.len - base_name(file).len));

    /* spam.eml is a mail, and no folder. */
    if (name.len == file->reading->root_len)
        folder.role = FOLDER_UNKNOWN;
    return folder;
}

/* A quick guess, before the file is read: single mails are numbered, or end in .eml. */
static bool may_be_mbox(const char *path)
{
    struct span name = span_after_last(span_of(path), '/');

    return span_count_until(name, G_CSET_DIGITS) == name.len && !span_ends(name, ".eml");
}

/* The folder that a member may be, or else is in. To ask notes what it shows of a mailbox. */
static struct source_folder folder_of_member(const struct file *member)
{
    return !member->in_maildir && may_be_mbox(member->name)
               ? folder_at(member->reading, span_of(member->name))
               : folder_around(member);
}

static void omit(const struct file *file, enum omission why, const char *problem)
{
    struct source_folder folder = folder_around(file);

    if (!file->in_survey)
        source_omit_named(file->reading->reader, &folder, why, file->name, problem);
}

static void tell_of_folder(struct reading *reading, struct source_folder folder)
{
    if (reading->reader->folder)
        reading->reader->folder(&folder, reading->reader->context);
}

/* A corpus often keeps each mail in a numbered file of its own, with a From line on top. */
static bool is_mbox(const struct file *file, const struct mbox_entry *entry)
{
    struct span name = base_name(file);

    if (entry->from_line.len == 0 || file->in_maildir || span_ends(name, ".eml"))
        return false;
    if (entry->position > 0 || span_ends(name, ".mbox") ||
        span_count_until(name, G_CSET_DIGITS ".") == name.len)
        return true;

    enum folder_role role = folder_role(name.data);

    return role != FOLDER_UNKNOWN && role != FOLDER_DOUBTFUL && !g_ascii_isdigit(span_at(name, 0));
}

static struct source_folder folder_of_entry(const struct file *file, const struct mbox_entry *entry)
{
    return is_mbox(file, entry) ? folder_at(file->reading, span_of(file->name))
                                : folder_around(file);
}

/* An export that keeps all mail together is a mailbox whose folders are its labels. Returns the
 * new title, which the caller frees. */
static char *enter_label(const struct reading *reading, struct source_folder *folder,
                         const char *label)
{
    enum folder_role role = folder_by_title(label, FOLDER_UNKNOWN).role;
    bool says_nothing = folder->role == FOLDER_UNKNOWN || folder->role == FOLDER_DOUBTFUL;
    const char *mailbox = *folder->title ? folder->title : reading->root_title;

    if (strchr(label, '/'))
        role = FOLDER_DOUBTFUL;
    if (!says_nothing && (role < FOLDER_DOUBTFUL || role <= folder->role))
        return NULL;

    char *title = g_strconcat(mailbox, "/", label, NULL);

    *folder = (struct source_folder){ title, strlen(mailbox), role, .is_declared = true };
    return title;
}

/* Returns the mail's label, or NULL. The caller frees it. */
static char *read_notes(const struct file *file, struct source_mail *mail)
{
    char *label = file->path && !file->rebuilt && g_str_has_suffix(file->path, ".eml")
                      ? notes_proton_label(file->path)
                      : g_strdup(g_hash_table_lookup(file->reading->labels, file->name));

    if (file->in_maildir)
        notes_read_maildir_name(mail, base_name(file).data);
    else
        notes_read_header(mail, &label);
    return label;
}

static void give_mail(const struct file *file, const stream_t *stream,
                      const struct mbox_entry *entry, const char *name)
{
    struct reading *reading = file->reading;
    bool is_partial = span_ends(base_name(file), ".partial.emlx");
    g_autoptr(GString) rebuilt = file->rebuilt ? outlook_steady_boundaries(entry->bytes)
                                 : is_partial && file->path
                                     ? apple_with_attachments(entry->bytes, file->path)
                                     : NULL;
    struct source_mail mail = { name,
                                rebuilt ? span_of_string(rebuilt) : entry->bytes,
                                entry->from_line,
                                folder_of_entry(file, entry),
                                entry->keywords,
                                entry->deleted,
                                file->rebuilt || is_partial,
                                .is_unchecked = stream_is_unchecked(stream) };
    g_autofree char *label = read_notes(file, &mail);
    G_GNUC_UNUSED g_autofree char *title = label ? enter_label(reading, &mail.folder, label) : NULL;

    if (!file->rebuilt)
        reading->reader->counts.done =
            reading->done_before + MIN(stream->file->position, stream->file->size);
    if (file->rebuilt && span_ends(base_name(file), ".eml") && outlook_is_hidden_item(mail.bytes))
        source_omit(reading->reader, &mail.folder, SKIPPED_NOT_MAIL, 1);
    else if (mail.bytes.len > reading->reader->max_size)
        source_omit_too_big(reading->reader, &mail.folder, name);
    else
        reading->stopped = !source_give(reading->reader, &mail, reading->error);
}

/* A file whose name promises mail has lost it, if none can be read. */
static void omit_as_no_mail(const struct file *file, stream_t *stream, enum mbox_status status)
{
    static const char *const of_mail[] = { "*.eml", "*.emlx", "*.mbox", "*.mbx", "*.msg",
                                           "*.pst", "*.ost",  "*.tar",  "*.tgz", NULL };
    static const char *const of_archives[] = { "*.zip", "*.7z",  "*.gz",  "*.bz2",
                                               "*.xz",  "*.zst", "*.lz4", NULL };

    stream_finish(stream);
    if (stream->fault)
        return;
    if (status == MBOX_UTF16)
        omit(file, LOST_UNREADABLE, "it is UTF-16, which mail never is; save it as UTF-8");
    else if (file->in_maildir || span_listed(base_name(file), of_mail) ||
             (!file->is_unpacked && span_listed(base_name(file), of_archives)))
        omit(file, LOST_UNREADABLE, "it is not mail, or is damaged");
    else
        omit(file, SKIPPED_NOT_MAIL, "it is not mail");
}

static void read_mails(const struct file *file, stream_t *stream)
{
    struct source_reader *reader = file->reading->reader;
    struct mbox *mbox = mbox_new(stream_read, stream, reader->max_size, file->in_maildir);
    g_autoptr(GString) name = g_string_new(NULL);
    struct mbox_entry entry;

    for (enum mbox_status status;
         !file->reading->stopped && (status = mbox_next(mbox, &entry)) != MBOX_END;) {
        g_string_assign(name, file->name);
        if (entry.position > 0)
            g_string_append_printf(name, ":%" PRIu64, entry.position);
        if (status == MBOX_MAIL) {
            give_mail(file, stream, &entry, name->str);
        } else if (status == MBOX_TOO_BIG) {
            struct source_folder folder = folder_of_entry(file, &entry);

            source_omit_too_big(reader, &folder, name->str);
        } else if (status == MBOX_FAILED) {
            stream_fail(stream, STREAM_BROKEN_OFF, "it is cut short");
        } else {
            omit_as_no_mail(file, stream, status);
        }
    }
    mbox_free(mbox);
}

static void read_table(const struct file *file, stream_t *stream)
{
    struct reading *reading = file->reading;
    struct source_mail table = { file->name, .folder = folder_around(file),
                                 .is_unchecked = stream_is_unchecked(stream) };

    reading->stopped = !table_read(&table, stream_read, stream, reading->reader, reading->error);
}

static void read_empty(const struct file *file)
{
    /* Mail programs keep an empty folder as an empty file. */
    if (!file->in_maildir &&
        (!span_has(base_name(file), '.') || span_contains(base_name(file), ".mbox") ||
         folder_role(base_name(file).data) >= FOLDER_JUNK))
        tell_of_folder(file->reading, folder_at(file->reading, span_of(file->name)));
    else
        omit(file, SKIPPED_NOT_MAIL, "it is empty");
}

static void read_keywords(const struct file *file, stream_t *stream)
{
    struct source_folder folder = folder_around(file);

    notes_read_dovecot_keywords(&folder, stream_peek(stream));
    tell_of_folder(file->reading, folder);
}

static void read_tree(struct reading *reading, const char *path, const char *shown_as,
                      bool rebuilt);

static void read_outlook(const struct file *file, stream_t *stream, enum container container)
{
    struct reading *reading = file->reading;
    uint64_t stated_size = container == CONTAINER_PST ? pst_stated_size(stream_peek(stream)) : 0;
    bool is_plain = stream->size > 0 && !stream->outer;
    g_autoptr(GError) error = NULL;
    g_autoptr(conversion_t) conversion = outlook_convert(
        container == CONTAINER_PST, is_plain ? file->path : NULL, stream_read, stream, &error);

    if (stated_size > (is_plain ? stream->size : stream->position) &&
        (is_plain || stream->has_ended))
        stream_fail(stream, STREAM_BROKEN_OFF, "it is cut short");
    if (error)
        stream_fail(stream, STREAM_BROKEN_OFF, error->message);
    if (!conversion)
        return;

    struct source_folder folder = folder_at(reading, span_of(file->name));

    source_omit(reading->reader, &folder, SKIPPED_NOT_MAIL, conversion->other_items);
    source_omit(reading->reader, &folder, LOST_UNREADABLE, conversion->unread_items);
    if (conversion->unread_items > 0)
        log_warning("lost items of %s that readpst could not read as mail: %" PRIu64, file->name,
                    conversion->unread_items);
    read_tree(reading, conversion->output, file->name, true);
}

static void read_stream(const struct file *file, stream_t *stream);
static void read_file(const struct file *file, uint64_t size);

/* Proton's labels, and the folders that show whose a mailbox is, may come long after the mail. So
 * the first member that needs them has the archive surveyed, if that can be opened again. */
static void survey_for(const struct file *member, struct file *archive, uint64_t size)
{
    static const char *const of_proton[] = { "*mail_20*_*/*.eml", NULL };
    struct source_folder folder = folder_of_member(member);
    bool is_in_doubt = folder.may_be_user ||
                       (folder.is_maildir && !folder.is_declared && folder.role >= FOLDER_DOUBTFUL);

    if (archive->is_surveyed || !archive->path || size == 0 ||
        !(is_in_doubt || span_listed(span_of(member->name), of_proton)))
        return;
    archive->is_surveyed = true;
    read_file(&(struct file){ archive->reading, archive->name, archive->path, .in_survey = true },
              size);
    g_clear_pointer(&archive->reading->folder_path, g_free);
}

static bool survey_member(const struct file *file, stream_t *packed, struct archive *archive,
                          uint64_t size)
{
    g_autoptr(stream_t) member = stream_of_member(packed, archive);

    folder_of_member(file);
    notes_keep_proton_label(file->reading->labels, file->name, stream_read, member);
    packed->file->expanded += size; /* to pass over it may be to unpack it */
    return !stream_expands_too_far(packed, 0);
}

/* Returns false if the rest of the archive is lost with it. */
static bool read_member(struct file *outer, stream_t *packed, struct archive *archive,
                        struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "?";
    g_autofree char *name =
        g_build_path("/", outer->name, path + (g_str_has_prefix(path, "./") ? 2 : 0), NULL);
    enum file_kind kind = file_kind_by_path(path);
    struct file file = { outer->reading, name, .in_maildir = kind == FILE_IN_MAILDIR,
                         .archives = outer->archives + 1, .layers = outer->layers + 1 };
    bool is_link = archive_entry_hardlink(entry) || archive_entry_filetype(entry) != AE_IFREG;
    uint64_t size = (uint64_t)archive_entry_size(entry);

    if (outer->in_survey)
        return survey_member(&file, packed, archive, size);
    survey_for(&file, outer, packed->file->size);
    if (archive_entry_filetype(entry) == AE_IFDIR && size == 0) {
        tell_of_folder(file.reading, folder_at(file.reading, span_of(name)));
    } else if (kind == FILE_OF_THE_STORE) {
        return true;
    } else if (is_link) {
        omit(&file, archive_entry_hardlink(entry) ? LOST_MISSING : SKIPPED_NOT_MAIL,
             "it is only a link, or a device; unpack the archive to follow it");
    } else if (archive_entry_is_encrypted(entry)) {
        omit(&file, LOST_UNREADABLE, "it is encrypted");
    } else if (stream_expands_too_far(packed, size)) {
        omit(&file, LOST_UNREADABLE, "it expands past the size limit, and ends the archive");
        return false;
    } else {
        g_autoptr(stream_t) member = stream_of_member(packed, archive);

        read_stream(&file, member);
        return member->has_ended || member->fault == STREAM_SOUND ||
               (member->has_checksum && member->fault != STREAM_OUTER_FAULT &&
                !stream_expands_too_far(member, 0));
    }
    return true;
}

/* An archive that seems to end may still have lost its last members. */
static void check_end(stream_t *stream, enum container container, uint64_t members)
{
    int stated = container == CONTAINER_ZIP ? stream_zip_count(stream) : 0;

    if (stated < 0 || (container == CONTAINER_TAR && stream->trailing_zeros < TAR_BLOCK_BYTES))
        stream_fail(stream, STREAM_BROKEN_OFF, "it is cut short");
    else if ((uint64_t)stated > members)
        stream_fail(stream, STREAM_BROKEN_OFF, "it has fewer members than its directory says");
}

static void read_archive(struct file file, stream_t *stream, enum container container)
{
    int status;
    struct archive *archive = stream_open_archive(stream, container, &status);
    struct archive_entry *entry;
    uint64_t members = 0;

    while (status >= ARCHIVE_WARN && status != ARCHIVE_EOF && !file.reading->stopped) {
        int before = status;

        status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_RETRY && before != ARCHIVE_RETRY)
            omit(&file, LOST_UNREADABLE, "the header of a member is damaged");
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            continue;
        members++;
        if (!read_member(&file, stream, archive, entry))
            break;
    }
    if (status == ARCHIVE_EOF)
        check_end(stream, container, members);
    else if (status < ARCHIVE_WARN) /* without a format, libarchive would crash on the question */
        stream_fail(stream, STREAM_BROKEN_OFF,
                    archive_format(archive) && archive_read_has_encrypted_entries(archive) > 0
                        ? "it is encrypted"
                        : archive_problem(archive));
    archive_read_free(archive);
}

static void read_compressed(struct file file, stream_t *packed, enum container container)
{
    g_autoptr(stream_t) stream = stream_unpacked(packed, container);

    file.is_unpacked = true;
    file.layers++;
    read_stream(&file, stream);
}

static void read_content(const struct file *file, stream_t *stream)
{
    const char *refusal = NULL;
    struct span start = stream_peek(stream);
    enum container container =
        file->rebuilt ? CONTAINER_NONE : container_of(start, file->name, &refusal);

    if (start.len == 0 && !stream->fault)
        read_empty(file);
    else if (span_is(base_name(file), DOVECOT_KEYWORDS))
        read_keywords(file, stream);
    else if (container == CONTAINER_NONE && !file->in_maildir && is_table(start, file->name))
        read_table(file, stream);
    else if (container == CONTAINER_NONE)
        read_mails(file, stream);
    else if (container == CONTAINER_REFUSED)
        omit(file, LOST_UNREADABLE, refusal);
    else if (container == CONTAINER_PST || container == CONTAINER_MSG)
        read_outlook(file, stream, container);
    else if (container <= CONTAINER_COMPRESSED && file->layers < LAYERS_MAX)
        read_compressed(*file, stream, container);
    else if (container > CONTAINER_COMPRESSED && file->archives < ARCHIVE_MAX_NESTING)
        read_archive(*file, stream, container);
    else
        omit(file, LOST_UNREADABLE, "archives are nested past the limit of 3");
}

static void read_stream(const struct file *file, stream_t *stream)
{
    struct source_reader *reader = file->reading->reader;
    uint64_t mails_before = reader->counts.mails;

    read_content(file, stream);
    if (file->reading->stopped || file->in_survey)
        return;
    stream_finish(stream);
    if (stream->fault == STREAM_DAMAGED && reader->spoil)
        reader->spoil(mails_before, reader->context);
    if (stream->fault == STREAM_SOUND || stream->fault == STREAM_OUTER_FAULT)
        return;

    bool has_given = stream->fault == STREAM_BROKEN_OFF && reader->counts.mails > mails_before;
    g_autofree char *name = g_strconcat(has_given ? "the rest of " : "", file->name, NULL);
    struct source_folder folder = folder_around(file);

    source_omit_named(reader, &folder, LOST_UNREADABLE, name, stream->problem);
}

static void read_file(const struct file *file, uint64_t size)
{
    int fd = g_str_equal(file->path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(file->path, O_RDONLY | O_CLOEXEC);

    if (fd < 0) {
        omit(file, LOST_UNREADABLE, g_strerror(errno));
    } else {
        g_autoptr(stream_t) stream = stream_of_file(fd, size);

        read_stream(file, stream);
    }
}

static void read_tree(struct reading *reading, const char *path, const char *shown_as, bool rebuilt)
{
    g_autoptr(file_walk_t) walk = file_walk_new(path);

    for (struct found_file found; !reading->stopped && file_walk_next(walk, &found);) {
        g_autofree char *name = g_strconcat(shown_as, found.path + strlen(path), NULL);
        struct file file = { reading, name, found.path, found.in_maildir, .rebuilt = rebuilt };

        if (found.problem)
            omit(&file, found.holds_no_mail ? SKIPPED_NOT_MAIL : LOST_UNREADABLE, found.problem);
        else if (found.is_folder)
            tell_of_folder(reading, folder_at(reading, span_of(name)));
        else
            read_file(&file, found.size);
        reading->done_before += rebuilt ? 0 : found.size;
        reading->reader->counts.done = reading->done_before;
    }
}

uint64_t mailbox_size(const char *path)
{
    g_autoptr(file_walk_t) walk = file_walk_new(path);
    uint64_t total = 0;

    for (struct found_file file; file_walk_next(walk, &file);)
        total += file.size;
    return total;
}

char *mailbox_title(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(g_str_equal(path, "-") ? "stdin" : path, NULL);
    g_autofree char *parent = g_path_get_dirname(whole);
    g_autofree char *name = g_path_get_basename(is_maildir_shelf(span_of(whole)) ? parent : whole);
    g_autofree char *title = folder_title(name);

    return *title ? g_steal_pointer(&title) : g_utf8_make_valid(name, -1);
}

bool mailbox_read(const char *path, struct source_reader *reader, GError **error)
{
    g_autofree char *title = mailbox_title(path);
    g_autoptr(GHashTable) mailboxes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(file_walk_t) walk = file_walk_new(path);
    struct reading reading = { reader,
                               error,
                               .done_before = reader->counts.done,
                               .root_len = strlen(path),
                               .root_title = title,
                               .root_role = folder_by_title(title, FOLDER_UNKNOWN).role,
                               .mailboxes = mailboxes,
                               .labels = labels };

    /* A first walk finds where the mailboxes begin. */
    for (struct found_file found; file_walk_next(walk, &found);)
        if (found.is_folder || may_be_mbox(found.path))
            folder_at(&reading, span_of(found.path));
    read_tree(&reading, path, path, false);
    g_free(reading.folder_path);
    g_free((char *)reading.folder.title);
    return !reading.stopped;
}
