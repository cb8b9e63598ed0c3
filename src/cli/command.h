/* command.h - what a command is, and what all of them share: options, the lab, and the output. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/error.h"
#include "lab/lab.h"
#include "page/listing.h"
#include "report/report.h"

/* It owns all that the functions below put into it. */
struct invocation {
    const struct command *command;
    const char *folder; /* the lab's */
    char **args;        /* what follows the command's name; after command_parse, the operands */
    int count;

    struct query query;
    const char *who, *reason;
    int format;        /* its place among the command's formats */
    bool has_format;   /* it was typed */
    GPtrArray *values; /* of its options */

    lab_t *lab;
    listing_t *listing;
    document_t result; /* is printed if the command succeeds; its failures give exit status 1 */
};

/* In the order of enum report_format, and of enum listing_format. */
#define REPORT_FORMATS "text|json|csv|html"
#define LISTING_FORMATS "text|json|csv"

struct command {
    const char *name;
    const char *operands;    /* "PATH...", or NULL if it takes none */
    const char *summary;     /* one line, for spamlab --help */
    const char *description; /* examples and then a paragraph or two, for its own --help */

    /* False with an error exits with the error's code; false without one exits 1 in silence. */
    bool (*run)(struct invocation *call, GError **error);

    /* The options that it takes besides its own. */
    unsigned fields;     /* of enum query_fields */
    const char *formats; /* for --format, the default first; or NULL */
    bool decides;        /* --by and --reason */
};

/* One of a command's own options, in a table that ends with zeros. If it is typed, its value goes
 * to the one place that it names, and lasts as long as the invocation. */
struct own_option {
    const char *name, *placeholder, *help;
    char letter;

    bool *flag;
    const char **text;
    void *list;            /* takes a char **, which ends with NULL */
    const double **number; /* with or without a percent sign */
    int *integer;
    int64_t *count;
};

#define ANY_NUMBER (-1)

/* Takes the options out of call->args, answers --help, and checks the number of operands. own may
 * be NULL. */
bool command_parse(struct invocation *call, const struct own_option *own, int least, int most,
                   GError **error);

/* Runs the action that the first argument names. Each is named "COMMAND ACTION", and the table
 * ends with an entry of zeros. */
bool command_run_action(struct invocation *call, const struct command *actions, GError **error);

/* Sets call->lab. access is of enum lab_access. */
bool command_open(struct invocation *call, unsigned access, GError **error);

/* On the standard output, in the format that was asked for. */
listing_t *command_listing(struct invocation *call);
struct report_options command_report_options(const struct invocation *call);

/* Dated now. */
struct signature command_signature(const struct invocation *call);

/* Prints the result if the command is done, and frees all. Returns whether it passed. */
bool command_finish(struct invocation *call, bool done);

/* Text, in colour if the standard output is a terminal that wants it. */
enum page_format terminal_format(void);

/* False if it has failures. */
bool document_print(const document_t *document);

#endif
