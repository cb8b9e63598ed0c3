/* teacher.c - one lesson at a time, by arrival: it is prepared in one commit, and recorded in the
 * next.
 *
 * A kill can come between a lesson and its record, and a command would count a second lesson
 * twice. So a bookmark, a small file, names the mail that is being handed over. A commit could not
 * do that job: the kill might as well fall in the time that it takes. */
#include "relay/training/training.h"

#include "base/log.h"
#include "relay/attempt.h"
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

struct teacher {
    struct runner *runner;
    settings_t *settings;
    const struct product *product;
    struct trial trial; /* with the mail whose turn it is */
    bool online;
    const struct transport_ops *ops;
    void *transport; /* NULL once stopped */
    char *state;
    int bookmark;

    GArray *arrivals; /* of struct mail_arrival: the mail to be taught */
    guint position;
    bool offered;      /* the trial of the mail at that position has been given out */
    mail_id in_doubt;  /* what the bookmark named at the start */
    unsigned failures; /* in a row */
    unsigned writing;  /* jobs that are with the writer */

    usec_t noted_at; /* steady */

    bool is_teaching, spam;
    struct attempt *attempt;
    struct transport_mail mail;
};

struct record {
    struct teacher *teacher;
    struct trial trial;
    struct lesson lesson;
    char *reply;
};

static void set_bookmark(const struct teacher *teacher, mail_id mail)
{
    if (pwrite(teacher->bookmark, &mail, sizeof mail, 0) != sizeof mail)
        log_warning("%s: cannot note the lesson beside %s: %s", teacher->product->name,
                    teacher->state, g_strerror(errno));
}

static bool is_over(const struct teacher *teacher)
{
    return teacher->position == teacher->arrivals->len;
}

static void move_to(struct teacher *teacher, guint position)
{
    teacher->position = position;
    teacher->offered = false;
    if (!is_over(teacher))
        teacher->trial.mail = g_array_index(teacher->arrivals, struct mail_arrival, position).mail;
}

static void write_record(txn_t *txn, void *job)
{
    const struct record *record = job;

    lesson_put(txn, record->trial, &record->lesson);
}

static void record_written(G_GNUC_UNUSED bool stored, void *job)
{
    g_autofree struct record *record = job;

    record->teacher->writing--;
    runner_wake(record->teacher->runner);
    g_free(record->reply);
}

static void end_lesson(struct teacher *teacher, enum lesson_result result, const char *reply)
{
    struct record *record = g_new(struct record, 1);
    char *kept = g_strdup(reply);

    *record = (struct record){
        teacher, teacher->trial, { wall_now(), teacher->spam, result, kept }, kept
    };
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

static void on_taught(const struct transport_end *end, void *context)
{
    struct teacher *teacher = context;
    bool failed = end->result != SMTP_ACCEPTED && end->result != SMTP_REFUSED;
    GError *error = NULL;

    teacher->failures = failed ? teacher->failures + 1 : 0;
    if (failed)
        set_bookmark(teacher, 0);
    end_lesson(teacher,
               failed                         ? LESSON_FAILED
               : end->result == SMTP_ACCEPTED ? LESSON_LEARNT
                                              : LESSON_DECLINED,
               end->reply);

    /* One that is down would miss a lesson through no fault of the mail. */
    if (teacher->failures == MOST_FAILURES || (failed && end->step == SMTP_STEP_CONNECT)) {
        fail(&error, "%s cannot be taught: %s. Mend that, and run again to go on from here",
             teacher->product->name, end->reply);
        runner_fail(teacher->runner, error);
        return;
    }
    note_progress(teacher);
    g_clear_pointer(&teacher->attempt, attempt_free);
    teacher->is_teaching = false;
    runner_wake(teacher->runner);
}

/* The copy is planned in the store, so that it is the one that the mail's trials get. */
static void write_copy(txn_t *txn, void *job)
{
    struct teacher *teacher = job;

    g_clear_pointer(&teacher->attempt, attempt_free);
    teacher->attempt =
        attempt_of_trial(txn, teacher->settings, teacher->product->full, teacher->trial);
    g_autofree char *damage = txn_take_damage(txn);
    if (damage)
        damage_note(txn, teacher->trial.mail, damage);
}

static void copy_written(bool stored, void *job)
{
    struct teacher *teacher = job;

    teacher->writing--;
    if (!stored || !teacher->transport)
        return;
    if (!teacher->attempt) {
        end_lesson(teacher, LESSON_FAILED, "the stored mail is damaged");
        teacher->is_teaching = false;
        return;
    }
    teacher->mail = attempt_mail(teacher->attempt);
    set_bookmark(teacher, teacher->trial.mail);
    teacher->ops->learn(teacher->transport, &teacher->mail, teacher->spam, on_taught, teacher);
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

void teacher_pump(struct teacher *teacher, txn_t *txn)
{
    while (teacher && teacher->transport && !teacher->is_teaching && !is_over(teacher)) {
        struct mail_row row = mail_row_get(txn, teacher->trial.mail);

        if (awaits_trial(teacher, txn, &row))
            return;
        teacher->spam = categories_have(row.categories, CATEGORY_SPAM);
        if (!mail_can_be_taught(&row)) {
            move_to(teacher, teacher->position + 1);
        } else if (teacher->trial.mail == teacher->in_doubt) {
            end_lesson(teacher, LESSON_UNCONFIRMED, "the lab stopped before the reply");
        } else {
            teacher->is_teaching = true;
            teacher->writing++;
            writer_submit(runner_writer(teacher->runner), write_copy, copy_written, teacher);
        }
    }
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
    return !teacher || (is_over(teacher) && teacher->writing == 0);
}

/* Goes on after the last lesson that did not fail. Returns whether there is one. */
static bool find_position(struct teacher *teacher, txn_t *txn)
{
    struct trial trial = teacher->trial;
    guint position = teacher->arrivals->len;

    for (struct lesson lesson; position > 0; position--) {
        trial.mail = g_array_index(teacher->arrivals, struct mail_arrival, position - 1).mail;
        if (lesson_get(txn, trial, &lesson) && lesson.result != LESSON_FAILED)
            break;
    }
    move_to(teacher, position);
    return position > 0;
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

static bool begin_teaching(struct teacher *teacher, txn_t *txn, GError **error)
{
    const struct product *product = teacher->product;
    struct transport_options options = { runner_base(teacher->runner), teacher->settings, product,
                                         product->timeout, teacher->state };

    if (find_position(teacher, txn) && product->full->transport == TRANSPORT_COMMAND &&
        access(teacher->state, F_OK) != 0)
        return fail(error,
                    "what %s has learnt in this run is gone from %s. Put it back, or begin a new "
                    "run with --name",
                    product->name, teacher->state);
    if (!open_bookmark(teacher, error))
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
                 const char *state, struct teacher **teacher, GError **error)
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
    g_array_unref(teacher->arrivals);
    settings_unref(teacher->settings);
    g_free(teacher->state);
    g_free(teacher);
}
