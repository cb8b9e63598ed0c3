/* teacher.c - one lesson at a time, by arrival: it is prepared in one commit, and recorded in the
 * next.
 *
 * A kill can come between a lesson and its record. So a bookmark, a small file, names the mail that
 * is being handed over. A commit could not do that job: the kill might as well fall in the time
 * that it takes. Unless the bookmark names the last lesson on record, nobody knows what the filter
 * has learnt. A memory in the lab is then emptied, and the recorded lessons are repeated. */
#include "relay/training/training.h"

#include "base/log.h"
#include "base/text.h"
#include "relay/attempt.h"
#include "relay/training/memory.h"
#include "relay/transport/transport.h"
#include "run/writer.h"
#include "store/mail/damage.h"
#include "store/names.h"
#include "store/trials/lesson.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* One mail may upset a learner. If so many in a row do, the fault is the learner's. */
enum {
    MOST_FAILURES = 3
};

#define NOTE_INTERVAL (30 * SECOND)

#define GO_ON ". Mend that, and run again to go on from here"
#define LOST_LESSON "its lessons must be repeated, and mail %u is gone. Begin a new run with --name"

struct teacher {
    struct runner *runner;
    settings_t *settings;
    const struct product *product;
    struct trial trial; /* with the mail whose turn it is */
    bool online;
    const struct transport_ops *ops;
    void *transport;       /* NULL once stopped */
    struct daemon *daemon; /* or NULL */
    char *state;
    int bookmark;

    GArray *arrivals; /* of struct mail_arrival: the mail to be taught */
    guint position;
    guint repeated;    /* how far the memory has caught up with the position */
    bool offered;      /* the trial of the mail at that position has been given out */
    mail_id in_doubt;  /* what the bookmark named at the start */
    unsigned failures; /* in a row */
    unsigned writing;  /* jobs that are with the writer */

    usec_t noted_at; /* steady */

    bool is_teaching, spam;
    bool is_late;   /* the next mail has had its trial already, which must be made again */
    mail_id taught; /* the mail of this lesson */
    struct attempt *attempt;
    struct transport_mail mail;
};

struct record {
    struct teacher *teacher;
    struct trial trial;
    struct lesson lesson;
    char *reply;
    mail_id spoilt; /* a mail whose trial came before this lesson, or 0 */
    struct moment now;
};

G_GNUC_PRINTF(2, 3) static void stop_run(struct teacher *teacher, const char *format, ...)
{
    GError *error = NULL;
    va_list args;

    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    fail(&error, "%s cannot be taught: %s", teacher->product->name, cause);
    runner_fail(teacher->runner, error);
    teacher->is_teaching = true; /* so that no other lesson begins */
}

static bool set_bookmark(struct teacher *teacher, mail_id mail)
{
    if (pwrite(teacher->bookmark, &mail, sizeof mail, 0) == sizeof mail)
        return true;
    stop_run(teacher, "no note can be made beside %s: %s" GO_ON, teacher->state, g_strerror(errno));
    return false;
}

static mail_id mail_at(const struct teacher *teacher, guint position)
{
    return g_array_index(teacher->arrivals, struct mail_arrival, position).mail;
}

static struct trial trial_of(const struct teacher *teacher, mail_id mail)
{
    return (struct trial){ teacher->trial.run, teacher->trial.product, mail };
}

static bool is_repeating(const struct teacher *teacher)
{
    return teacher->repeated < teacher->position;
}

static bool is_over(const struct teacher *teacher)
{
    return teacher->position == teacher->arrivals->len;
}

static void move_to(struct teacher *teacher, guint position)
{
    teacher->position = teacher->repeated = position;
    teacher->offered = false;
    if (!is_over(teacher))
        teacher->trial.mail = mail_at(teacher, position);
}

static void write_record(txn_t *txn, void *job)
{
    const struct record *record = job;
    struct full_event reopened = { .kind = EVENT_REOPENED, .at = record->now };
    struct trial spoilt = { record->trial.run, record->trial.product, record->spoilt };

    lesson_put(txn, record->trial, &record->lesson);
    if (record->spoilt)
        attempt_record(txn, record->teacher->product->full, spoilt, &reopened,
                       &(struct full_row){ 0 });
}

static void record_written(G_GNUC_UNUSED bool stored, void *job)
{
    g_autofree struct record *record = job;

    record->teacher->writing--;
    if (record->spoilt)
        record->teacher->is_late = false;
    runner_wake(record->teacher->runner);
    g_free(record->reply);
}

static void end_lesson(struct teacher *teacher, enum lesson_result result, const char *reply)
{
    struct record *record = g_new(struct record, 1);
    char *kept = g_strdup(reply);

    *record = (struct record){ teacher,
                               teacher->trial,
                               { wall_now(), teacher->spam, result, kept },
                               kept,
                               teacher->is_late ? mail_at(teacher, teacher->position + 1) : 0,
                               lab_clock_read(runner_clock(teacher->runner)) };
    teacher->writing++;
    writer_submit(runner_writer(teacher->runner), write_record, record_written, record);
    move_to(teacher, teacher->position + 1);
}

/* No trial is settled while a split is taught, so the run would seem to stand still. */
static void note_progress(struct teacher *teacher)
{
    usec_t now = runner_now(teacher->runner);

    if (teacher->online || is_over(teacher) ||
        (teacher->noted_at && now - teacher->noted_at < NOTE_INTERVAL))
        return;
    teacher->noted_at = now;
    log_note("%s: %u mails to teach before its trials", teacher->product->name,
             teacher->arrivals->len - teacher->position);
}

static void make_way(struct teacher *teacher)
{
    g_clear_pointer(&teacher->attempt, attempt_free);
    teacher->is_teaching = false;
    runner_wake(teacher->runner);
}

/* Once the memory has caught up, it is as if the last lesson had just been handed over. */
static void end_repetition(struct teacher *teacher)
{
    if (++teacher->repeated < teacher->position || set_bookmark(teacher, teacher->taught))
        make_way(teacher);
}

static void record_result(struct teacher *teacher, const struct transport_end *end, bool failed)
{
    teacher->failures = failed ? teacher->failures + 1 : 0;
    if (failed && !set_bookmark(teacher, 0))
        return;
    end_lesson(teacher,
               failed                         ? LESSON_FAILED
               : end->result == SMTP_ACCEPTED ? LESSON_LEARNT
                                              : LESSON_DECLINED,
               end->reply);

    /* One that is down would miss a lesson through no fault of the mail. */
    if (teacher->failures == MOST_FAILURES || (failed && end->step == SMTP_STEP_CONNECT)) {
        stop_run(teacher, "%s" GO_ON, end->reply);
        return;
    }
    note_progress(teacher);
    make_way(teacher);
}

static void on_taught(const struct transport_end *end, void *context)
{
    struct teacher *teacher = context;
    bool failed = end->result != SMTP_ACCEPTED && end->result != SMTP_REFUSED;

    /* A daemon that has died gets the lesson once more. It knows a mail that it has learnt. */
    if (daemon_may_have_died(teacher->daemon, end) && teacher->in_doubt != teacher->taught) {
        teacher->in_doubt = teacher->taught;
        make_way(teacher);
    } else if (!is_repeating(teacher)) {
        record_result(teacher, end, failed);
    } else if (failed) {
        stop_run(teacher, "%s" GO_ON, end->reply);
    } else {
        end_repetition(teacher);
    }
}

/* The copy is planned in the store, so that it is the one that the mail's trials get. */
static void write_copy(txn_t *txn, void *job)
{
    struct teacher *teacher = job;

    g_clear_pointer(&teacher->attempt, attempt_free);
    teacher->attempt = attempt_of_trial(txn, teacher->settings, teacher->product->full,
                                        trial_of(teacher, teacher->taught));
    damage_set_aside(txn, teacher->taught);
}

static void copy_written(bool stored, void *job)
{
    struct teacher *teacher = job;

    teacher->writing--;
    if (!stored || !teacher->transport)
        return;
    if (!teacher->attempt && is_repeating(teacher)) {
        stop_run(teacher, LOST_LESSON, teacher->taught);
    } else if (!teacher->attempt) {
        end_lesson(teacher, LESSON_FAILED, "the stored mail is damaged");
        make_way(teacher);
    } else if (is_repeating(teacher) || set_bookmark(teacher, teacher->taught)) {
        teacher->mail = attempt_mail(teacher->attempt);
        teacher->ops->learn(teacher->transport, &teacher->mail, teacher->spam, on_taught, teacher);
    }
}

static void begin_lesson(struct teacher *teacher, mail_id mail)
{
    teacher->taught = mail;
    teacher->is_teaching = true;
    teacher->writing++;
    writer_submit(runner_writer(teacher->runner), write_copy, copy_written, teacher);
}

/* With the label that it was given then. */
static void repeat_lesson(struct teacher *teacher, txn_t *txn)
{
    mail_id mail = mail_at(teacher, teacher->repeated);
    struct lesson lesson;

    if (!lesson_get(txn, trial_of(teacher, mail), &lesson) || lesson.result == LESSON_FAILED) {
        teacher->repeated++;
    } else if (mail_row_get(txn, mail).flags & MAIL_PRUNED) {
        stop_run(teacher, LOST_LESSON, mail);
    } else {
        teacher->spam = lesson.spam;
        begin_lesson(teacher, mail);
    }
}

/* As when a run has gone on past lessons that failed, and these are now given again. */
static bool next_trial_is_settled(const struct teacher *teacher, txn_t *txn)
{
    struct full_row row;

    return teacher->online && teacher->position + 1 < teacher->arrivals->len &&
           full_row_get(txn, trial_of(teacher, mail_at(teacher, teacher->position + 1)), &row) &&
           row.outcome != FULL_PENDING;
}

static bool awaits_trial(const struct teacher *teacher, txn_t *txn, const struct mail_row *row)
{
    struct full_row result;

    if (!teacher->online || damage_is_known(txn, teacher->trial.mail))
        return false;
    bool begun = full_row_get(txn, teacher->trial, &result);
    return result.outcome == FULL_PENDING &&
           (begun ? result.wait != WAIT_NOTHING : !(row->flags & MAIL_PRUNED));
}

/* Returns false if the lesson must wait for its mail's trial. */
static bool take_next_mail(struct teacher *teacher, txn_t *txn)
{
    struct mail_row row = mail_row_get(txn, teacher->trial.mail);

    if (awaits_trial(teacher, txn, &row))
        return false;
    if (!mail_can_be_taught(&row)) {
        move_to(teacher, teacher->position + 1);
        return true;
    }
    teacher->spam = categories_have(row.categories, CATEGORY_SPAM);
    teacher->is_late = next_trial_is_settled(teacher, txn);
    /* A daemon knows a mail that it has learnt, but a command would count it twice. */
    if (teacher->trial.mail == teacher->in_doubt && teacher->ops == &command_transport)
        end_lesson(teacher, LESSON_UNCONFIRMED, "the lab stopped before the reply");
    else
        begin_lesson(teacher, teacher->trial.mail);
    return true;
}

void teacher_pump(struct teacher *teacher, txn_t *txn)
{
    while (teacher && teacher->transport && !teacher->is_teaching && !teacher->is_late &&
           daemon_is_ready(teacher->daemon)) {
        if (is_repeating(teacher))
            repeat_lesson(teacher, txn);
        else if (is_over(teacher) || !take_next_mail(teacher, txn))
            return;
    }
}

bool teacher_holds_trials(const struct teacher *teacher)
{
    return teacher && (is_repeating(teacher) || teacher->is_teaching);
}

bool teacher_next_trial(struct teacher *teacher, struct queue *queue, txn_t *txn,
                        struct trial *trial)
{
    if (!teacher || !teacher->online)
        return (!teacher || is_over(teacher)) && queue_next(queue, txn, trial);
    if (teacher->is_teaching || teacher->offered || is_over(teacher))
        return false;
    *trial = teacher->trial;
    teacher->offered = true;
    return !full_row_get(txn, *trial, &(struct full_row){ 0 });
}

uint64_t teacher_trials_left(const struct teacher *teacher, struct queue *queue, txn_t *txn)
{
    if (!teacher || !teacher->online)
        return queue_length(queue, txn);
    return teacher->arrivals->len - teacher->position - teacher->offered;
}

bool teacher_is_finished(const struct teacher *teacher)
{
    return !teacher || (is_over(teacher) && !is_repeating(teacher) && teacher->writing == 0);
}

/* Goes on after the last lesson that did not fail. Returns its mail, or 0. */
static mail_id find_position(struct teacher *teacher, txn_t *txn)
{
    guint position = teacher->arrivals->len;

    for (struct lesson lesson; position > 0; position--)
        if (lesson_get(txn, trial_of(teacher, mail_at(teacher, position - 1)), &lesson) &&
            lesson.result != LESSON_FAILED)
            break;
    move_to(teacher, position);
    return position > 0 ? mail_at(teacher, position - 1) : 0;
}

static GArray *mail_to_teach(txn_t *txn, const run_t *run)
{
    GArray *arrivals = run_arrivals(txn, run);
    guint count = 0;

    for (; count < arrivals->len; count++) {
        struct mail_arrival next = g_array_index(arrivals, struct mail_arrival, count);

        if (run->training == TRAIN_SPLIT &&
            !run_teaches(run, next.mail, &(struct mail_row){ .arrived = next.arrived }))
            break;
    }
    return g_array_set_size(arrivals, count);
}

static bool open_bookmark(struct teacher *teacher, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(teacher->state);
    g_autofree char *path = g_strconcat(teacher->state, ".lesson", NULL);

    if (g_mkdir_with_parents(folder, 0700) != 0 ||
        (teacher->bookmark = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0 ||
        read(teacher->bookmark, &teacher->in_doubt, sizeof teacher->in_doubt) < 0)
        return fail(error, "cannot use %s: %s", path, g_strerror(errno));
    return true;
}

/* A command may keep its memory anywhere, and then the lab cannot empty it. */
static bool has_memory_in_lab(const struct teacher *teacher)
{
    const struct full_product *product = teacher->product->full;
    g_autoptr(GDir) folder = g_dir_open(teacher->state, 0, NULL);

    return product->daemon.kind == DAEMON_OWN ||
           words_mention(product->command.learn_spam, STATE_PLACEHOLDER) ||
           (product->transport == TRANSPORT_COMMAND && folder && g_dir_read_name(folder));
}

/* last is the mail of the last lesson on record. Without one, "prepare" may have been cut short. */
static bool settle_memory(struct teacher *teacher, mail_id last, GError **error)
{
    const char *name = teacher->product->name;
    bool is_gone = access(teacher->state, F_OK) != 0;

    if (!has_memory_in_lab(teacher))
        return !last || !is_gone || teacher->ops != &command_transport ||
               fail(error,
                    "what %s has learnt in this run is gone from %s. Put it back, or begin a new "
                    "run with --name",
                    name, teacher->state);
    if (last && last == teacher->in_doubt && !is_gone)
        return true;
    if (last)
        log_note("%s: its memory may not be whole, so its lessons are repeated", name);
    teacher->repeated = teacher->in_doubt = 0;
    if (ftruncate(teacher->bookmark, 0) != 0)
        return fail(error, "cannot note that beside %s: %s", teacher->state, g_strerror(errno));
    return memory_empty(teacher->state, error);
}

static bool begin_teaching(struct teacher *teacher, txn_t *txn, GError **error)
{
    const struct product *product = teacher->product;
    struct transport_options options = { runner_base(teacher->runner), teacher->settings,
                                         daemon_product(teacher->daemon, product), product->timeout,
                                         teacher->state };

    if (!open_bookmark(teacher, error) ||
        !settle_memory(teacher, find_position(teacher, txn), error))
        return false;
    teacher->transport = teacher->ops->open(&options, error);
    if (!teacher->transport) {
        g_prefix_error(error, "product %s: ", product->name);
        return false;
    }
    note_progress(teacher);
    return true;
}

bool teacher_new(struct runner *runner, txn_t *txn, const struct product *product,
                 const char *state, struct daemon *daemon, struct teacher **teacher, GError **error)
{
    const run_t *run = runner_run(runner);

    *teacher = NULL;
    if (run->training == TRAIN_NONE || !product->full->learns)
        return true;
    *teacher = g_new(struct teacher, 1);
    **teacher =
        (struct teacher){ .runner = runner,
                          .settings = settings_ref(runner_settings(runner)),
                          .product = product,
                          .trial = { run->number, name_find(txn, NAME_PRODUCT, product->name), 0 },
                          .online = run->training == TRAIN_ONLINE,
                          .ops = transport_of(product->full),
                          .daemon = daemon_ref(daemon),
                          .state = g_strdup(state),
                          .bookmark = -1,
                          .arrivals = mail_to_teach(txn, run) };
    if (begin_teaching(*teacher, txn, error))
        return true;
    g_clear_pointer(teacher, teacher_free);
    return false;
}

void teacher_stop(struct teacher *teacher)
{
    if (teacher && teacher->transport)
        teacher->ops->close(g_steal_pointer(&teacher->transport));
}

void teacher_free(struct teacher *teacher)
{
    if (!teacher)
        return;
    teacher_stop(teacher);
    if (teacher->bookmark >= 0)
        close(teacher->bookmark);
    g_clear_pointer(&teacher->attempt, attempt_free);
    daemon_unref(teacher->daemon);
    g_array_unref(teacher->arrivals);
    settings_unref(teacher->settings);
    g_free(teacher->state);
    g_free(teacher);
}
