/* task.c - runs in the confined child. */
#include "parser/child.h"

#include "mail/body.h"
#include "mail/returned.h"
#include "mail/spam_report.h"
#include "mail/summary.h"

void pack_copy_request(GString *out, const struct copy_input *input,
                       const struct copy_options *options, char *const *news, bool afresh)
{
    const GArray *trusted = options->trusted;

    pack_uint(out, afresh);
    pack_texts(out, (const char *const *)news);
    pack_texts(out, options->addresses);
    pack_texts(out, options->drop);
    pack_texts(out, options->keep);
    pack_texts(out, options->on_many);
    pack_texts(out, options->on_junk);
    pack_span(out, trusted ? (struct span){ trusted->data, trusted->len * sizeof(struct ip_net) }
                           : span_of(""));
    pack_text(out, options->domain);
    pack_uint(out, options->seed);
    pack_uint(out, options->unlist);
    pack_uint(out, options->renew_date);
    pack_uint(out, options->only_hides);
    pack_uint(out, options->completes);
    pack_text(out, input->sender);
    pack_text(out, input->recipient);
    pack_int(out, input->now);
    pack_uint(out, input->client != NULL);
    pack_origin(out, input->client ? input->client : &(struct origin){ 0 });
    span_append(out, input->stored);
}

static void plan_copy(struct unpack *in, struct parser_memory *memory, GString *answer)
{
    bool afresh = unpack_uint(in);
    g_auto(GStrv) news = unpack_texts(in), addresses = unpack_texts(in), drop = unpack_texts(in),
                  keep = unpack_texts(in), on_many = unpack_texts(in), on_junk = unpack_texts(in);
    g_autoptr(GArray) trusted = g_array_new(FALSE, FALSE, sizeof(struct ip_net));
    struct span nets = unpack_span(in);
    struct copy_options options = { unpack_text(in),
                                    (const char *const *)addresses,
                                    .trusted = trusted,
                                    .drop = (const char *const *)drop,
                                    .keep = (const char *const *)keep,
                                    .on_many = (const char *const *)on_many,
                                    .on_junk = (const char *const *)on_junk };
    struct copy_input input = { 0 };
    struct origin client;

    if (afresh) {
        traps_free(memory->traps);
        memory->traps = traps_new(NULL);
    }
    if (!memory->traps)
        return;
    traps_add(memory->traps, (const char *const *)news);
    g_array_append_vals(trusted, nets.data, nets.len / sizeof(struct ip_net));
    options.traps = memory->traps;
    options.seed = unpack_uint(in);
    options.unlist = unpack_uint(in);
    options.renew_date = unpack_uint(in);
    options.only_hides = unpack_uint(in);
    options.completes = unpack_uint(in);
    input.sender = unpack_text(in);
    input.recipient = unpack_text(in);
    input.now = unpack_int(in);
    input.client = unpack_uint(in) ? &client : NULL;
    unpack_origin(in, &client);
    input.stored = in->rest;

    struct copy_plan *plan = copy_plan_new(&input, &options);

    pack_copy_plan(answer, plan);
    copy_plan_free(plan);
}

static void read_return(struct unpack *in, GString *answer)
{
    const char *sender = unpack_text(in);
    g_autoptr(GArray) ids = returned_body_ids(in->rest);

    pack_uint(answer, returned_notice(in->rest, sender));
    pack_uint(answer, ids->len);
    for (guint i = 0; i < ids->len; i++) {
        pack_text(answer, g_array_index(ids, struct returned_id, i).text);
        pack_uint(answer, g_array_index(ids, struct returned_id, i).place);
    }
}

static void read_links(enum parser_task task, struct span mail, GString *answer)
{
    struct links *links = links_read(mail);

    if (task == PARSER_LINKS) {
        pack_links(answer, links);
    } else {
        struct sketch sketch = sketch_of(spam_report_original(mail), links);

        span_append(answer, sketch_bytes(&sketch));
        summary_pack(answer, spam_report_original(mail), links);
    }
    links_free(links);
}

void parser_task_do(enum parser_task task, struct span request, struct parser_memory *memory,
                    GString *answer)
{
    g_autofree char *text = NULL;

    switch (task) {
    case PARSER_LINKS:
    case PARSER_CATALOGUE:
        read_links(task, request, answer);
        break;
    case PARSER_BODY_TEXT:
        text = body_text(spam_report_original(request));
        break;
    case PARSER_SEEN_TEXT:
        text = body_seen_text(spam_report_original(request));
        break;
    case PARSER_INERT_HTML:
        text = inert_html(spam_report_original(request));
        break;
    case PARSER_RETURN:
        read_return(&(struct unpack){ .rest = request }, answer);
        break;
    case PARSER_COPY:
        plan_copy(&(struct unpack){ .rest = request }, memory, answer);
        break;
    }
    span_append(answer, span_of(text));
}
