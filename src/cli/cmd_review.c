/* cmd_review.c - spamlab review: a person goes through the most doubtful labels, a key for each. */
#include "base/category.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/review_card.h"
#include "lab/labels/labels.h"

#include <stdio.h>
#include <termios.h>
#include <unistd.h>

/* By enum category. All keys are small letters, so that no cursor key's sequence holds one. */
static const char category_keys[] = "hnsupm";

static const char prompt[] =
    "[h]am [n]ewsletter [s]pam [u]nwanted [p]hishing [m]alware e[x]clude\n"
    "[k]eep the label, space to skip, [b]ack, [z] undo, [v]iew all, [q]uit: ";

/* A decision that changed something, and stands. */
struct step {
    guint position;
    usec_t made;
};

struct review {
    struct invocation *call;
    GArray *doubts;
    guint position;
    bool has_label, is_decided; /* the mail there */
    GArray *decided;            /* of struct step */
    bool is_settled;            /* it is known which of two filters is better */
};

/* Going back to a campaign and deciding anew replaces that decision. */
static bool is_at_last_decision(const struct review *review)
{
    const GArray *steps = review->decided;

    return steps->len > 0 &&
           g_array_index(steps, struct step, steps->len - 1).position == review->position;
}

static bool show(struct review *review, bool whole, GError **error)
{
    const struct doubt *doubt = &g_array_index(review->doubts, struct doubt, review->position);
    g_autofree char *id = g_strdup_printf("%u", doubt->mail);
    g_auto(mail_view_t) mail = { 0 };

    if (!lab_mail(review->call->lab, id, &mail, error))
        return false;

    struct doubt shown = *doubt;

    if (mail.is_decided && !is_at_last_decision(review))
        shown.campaign_size = 1;

    g_autofree char *card = review_card(&mail, &shown, whole);

    review->has_label = mail.categories != 0;
    review->is_decided = mail.is_decided;
    printf("\n%u of %u: %s%s", review->position + 1, review->doubts->len, card, prompt);
    return true;
}

static bool undo(struct review *review, GError **error)
{
    g_auto(document_t) result = { 0 };

    if (review->decided->len == 0)
        return puts("there is nothing to undo") >= 0;

    struct step last = g_array_index(review->decided, struct step, review->decided->len - 1);

    review->position = last.position;
    g_array_set_size(review->decided, review->decided->len - 1);
    return lab_relabel_undo(review->call->lab, last.made, command_signature(review->call), &result,
                            error) &&
           document_print(&result);
}

/* Each decision is on disk before the next mail is shown. */
static bool decide(struct review *review, char key, GError **error)
{
    const struct doubt *doubt = &g_array_index(review->doubts, struct doubt, review->position);
    const char *chosen = strchr(category_keys, key);
    unsigned changed = 0;
    struct relabel_request decision = {
        chosen       ? RELABEL_SET
        : key == 'x' ? RELABEL_EXCLUDE
                     : RELABEL_KEEP,
        .named = chosen ? category_bit(chosen - category_keys) : 0,
        .changed = &changed,
    };
    g_auto(document_t) result = { 0 };
    bool replaces = doubt->campaign_size > 1 && is_at_last_decision(review);

    if (key == 'k' && !review->has_label)
        return puts("there is no label to keep") >= 0;
    if (replaces && !undo(review, error))
        return false;

    struct signature who = command_signature(review->call);

    if (!lab_review(review->call->lab, &review->call->query, doubt,
                    doubt->campaign_size > 1 && (replaces || !review->is_decided), decision, who,
                    &result, error))
        return false;
    if (changed > 0)
        g_array_append_vals(review->decided, &(struct step){ review->position, who.when }, 1);
    review->position++;
    return document_print(&result);
}

/* The end of input, Ctrl-C and Ctrl-D are 'q'. */
static char read_key(void)
{
    for (;;) {
        int key = getchar();

        if (key == EOF || key == '\003' || key == '\004')
            return 'q';
        if (key != '\0' && (strchr(category_keys, key) || strchr("xk bzvq", key)))
            return (char)key;
    }
}

/* Where two filters are compared. With aloud, it also says where they stand. */
static bool weigh_rivals(struct review *review, bool aloud, GError **error)
{
    const struct invocation *call = review->call;

    if (!query_names_rivals(&call->query))
        return true;

    g_autofree char *finding =
        lab_rivals_finding(call->lab, &call->query, &review->is_settled, error);
    g_autofree char *safe = text_printable(span_of(finding));

    return finding && (!aloud || puts(safe) >= 0);
}

/* It ends when enough are decided, unless that was so before, but first offers to undo. */
static bool converse(struct review *review, GError **error)
{
    bool was_settled = review->is_settled;

    for (char key = '\0'; key != 'q';) {
        bool is_over =
            review->position == review->doubts->len || (review->is_settled && !was_settled);

        if (is_over)
            printf("\nThat was the last. [z] undo, [q]uit: ");
        else if (!show(review, key == 'v', error))
            return false;
        (void)fflush(stdout);
        key = read_key();
        if (is_over && key != 'z')
            key = 'q';
        if (strchr(" bvq", key))
            putchar('\n');
        else if ((key == 'z' ? !undo(review, error) : !decide(review, key, error)) ||
                 !weigh_rivals(review, false, error))
            return false;
        if (key == ' ')
            review->position++;
        if (key == 'b' && review->position > 0)
            review->position--;
    }
    return true;
}

static bool converse_by_key(struct review *review, GError **error)
{
    struct termios usual, by_key;
    bool is_terminal = tcgetattr(STDIN_FILENO, &usual) == 0;
    bool done;

    if (is_terminal) {
        by_key = usual;
        by_key.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
        by_key.c_cc[VMIN] = 1;
        by_key.c_cc[VTIME] = 0;
        tcsetattr(STDIN_FILENO, TCSANOW, &by_key);
    }
    done = converse(review, error);
    if (is_terminal)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual);
    printf("\n%u decision%s recorded\n", review->decided->len,
           review->decided->len == 1 ? "" : "s");
    return done && weigh_rivals(review, true, error);
}

static bool run(struct invocation *call, GError **error)
{
    bool listing = false;
    const struct own_option own[] = {
        { "list", NULL, "Only print the queue", .flag = &listing },
        { 0 },
    };
    g_autoptr(GArray) doubts = NULL;
    g_autoptr(GArray) decided = g_array_new(FALSE, FALSE, sizeof(struct step));

    if (!command_parse(call, own, 0, 2, error))
        return false;
    if (call->count == 1)
        return fail_usage(error, "review takes two filters, or none; see spamlab review --help");
    if (call->count == 2)
        call->query.products = g_strdupv((char *[]){ call->args[0], call->args[1], NULL });
    if (!command_open(call, listing ? LAB_READ : LAB_WRITE, error))
        return false;
    if (listing)
        return lab_list_doubts(call->lab, &call->query, command_listing(call), error);
    if (!(doubts = lab_doubts(call->lab, &call->query, error)))
        return false;

    struct review review = { call, doubts, .decided = decided };

    if (!weigh_rivals(&review, doubts->len == 0, error))
        return false;
    return doubts->len == 0 ? puts("No label is in doubt.") >= 0 : converse_by_key(&review, error);
}

const struct command cmd_review = {
    .name = "review",
    .operands = "[A B]",
    .summary = "go through the most doubtful labels, one key for each",
    .description =
        "  spamlab review --period 2026-Q1 --category ham\n"
        "  spamlab review today candidate\n"
        "\n"
        "Shows unlabelled mail, and mail whose label the products contradict, the most doubtful\n"
        "first. Each key is recorded at once as your label, and that mail does not come up\n"
        "again. One key decides all the spam of a campaign, or all its ham. The verdicts are\n"
        "those of the full track, if the run has one. spamlab web has the same review.\n"
        "\n"
        "Given two filters, it shows a sample of the mail on which they differ, until enough is\n"
        "decided to say which is better.",
    .run = run,
    .fields = QUERY_MAIL | QUERY_RUN | QUERY_METHOD | QUERY_TRACK,
    .decides = true,
};
