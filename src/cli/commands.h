/* commands.h - every command; the files cmd_*.c define them, and main.c lists them. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command cmd_init;
extern const struct command cmd_web;
extern const struct command cmd_import;
extern const struct command cmd_extract;
extern const struct command cmd_presets;
extern const struct command cmd_check;
extern const struct command cmd_lookup;
extern const struct command cmd_run;
extern const struct command cmd_runs;
extern const struct command cmd_serve;
extern const struct command cmd_status;
extern const struct command cmd_wrap;
extern const struct command cmd_report;
extern const struct command cmd_diff;
extern const struct command cmd_hits;
extern const struct command cmd_tune;
extern const struct command cmd_combine;
extern const struct command cmd_list;
extern const struct command cmd_explain;
extern const struct command cmd_export;
extern const struct command cmd_label;
extern const struct command cmd_exclude;
extern const struct command cmd_review;
extern const struct command cmd_rescore;
extern const struct command cmd_period;
extern const struct command cmd_publish;
extern const struct command cmd_outage;
extern const struct command cmd_withdraw;
extern const struct command cmd_feedback;
extern const struct command cmd_dispute;
extern const struct command cmd_verify;
extern const struct command cmd_backup;
extern const struct command cmd_prune;
extern const struct command cmd_parser;

extern const struct command cmd_campaigns;

#endif
