/* fairness.h - the controls of a test: which conclusions may be drawn from it, and why not.
 *
 * A rate is a fact and is always shown. A rank, an award, a finding and advice are conclusions, and
 * a control that fails withholds those that it could explain. Each assessment runs the controls
 * once and marks its results, so a command obeys them by reading the results. */
#ifndef SCORE_FAIRNESS_H
#define SCORE_FAIRNESS_H

#include "base/pack.h"
#include "score/results/results.h"

/* What a control can withhold from a product. The numbers are stored. */
enum conclusion {
    CONCLUSION_RANK = 1 << 0,   /* and with it the award */
    CONCLUSION_CLAIMS = 1 << 1, /* an award, a real difference and the passing of a gate */
    CONCLUSION_ADVICE = 1 << 2,
    CONCLUSIONS_ALL = CONCLUSION_RANK | CONCLUSION_CLAIMS | CONCLUSION_ADVICE,
};

struct control {
    const char *name;    /* for programs, and the code of its warning: "taught_before" */
    const char *product; /* the one that it is about; NULL if it is about the mail */
    double figure;       /* or NAN */

    /* All NULL if it passed. */
    const char *bar; /* a few words that follow "its result is" */
    char *text;      /* the cause, and what mends it; it does not name the product */
    char *plain;     /* in its place for outsiders, where the text names the lab's own things */

    GArray *withheld; /* of struct withholding */
};

struct withholding {
    uint16_t product;
    unsigned conclusions;
};

typedef struct fairness {
    const scope_t *scope;
    const GPtrArray *products; /* of struct results */
    GPtrArray *controls;       /* of struct control */
    GPtrArray *fools;          /* of struct fool; NULL if none was sought */
} fairness_t;

/* Runs the controls on the products' results, which it borrows and marks. A closed period has those
 * with which it was closed. */
fairness_t *fairness_new(const scope_t *scope, const GPtrArray *products);
void fairness_free(fairness_t *fairness);

/* The first control of that name that failed, or NULL. */
const struct control *fairness_failed(const fairness_t *fairness, const char *name);

/* For a closing. */
void pack_fairness(GString *out, const fairness_t *fairness);

static inline bool control_passed(const struct control *control)
{
    return control->bar == NULL;
}

/* Of a control that failed: its sentence, as the scope's reader may see it. */
const char *control_text(const struct control *control, const scope_t *scope);

/* The same after the name of its product, if it has one. The caller frees it. */
char *control_describe(const struct control *control, const scope_t *scope);

/* Whether a rule's hits, among the judged mail, go by what a fool knows. Both are sets of mail. */
bool fairness_suspects_hits(const fairness_t *fairness, const uint64_t *judged,
                            const uint64_t *hits);

/* To add a control, write a function of the kind below in score/controls, and enter it in the table
 * of fairness.c. It calls control_add and, if the control fails, control_fail and control_withhold.
 * A control that has nothing to look at adds nothing. */

void control_relays(fairness_t *fairness);
void control_paths(fairness_t *fairness);
void control_tables(fairness_t *fairness);
void control_own_folders(fairness_t *fairness);
void control_lessons(fairness_t *fairness);
void control_own_memory(fairness_t *fairness);
void control_fools(fairness_t *fairness);

/* It has passed so far. about is NULL for a control of the mail. name and bar are constants. */
struct control *control_add(fairness_t *fairness, const char *name, const struct results *about,
                            double figure);
void control_fail(struct control *control, const char *bar, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void control_withhold(struct control *control, const struct results *results, unsigned conclusions);

#endif
