/* commands.h - every command; cmd_NAME is defined in cmd_NAME.c and listed in main.c. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command cmd_init __attribute__((weak));
extern const struct command cmd_import __attribute__((weak));
extern const struct command cmd_extract __attribute__((weak));
extern const struct command cmd_presets __attribute__((weak));
extern const struct command cmd_check __attribute__((weak));
extern const struct command cmd_lookup __attribute__((weak));
extern const struct command cmd_run __attribute__((weak));
extern const struct command cmd_serve __attribute__((weak));
extern const struct command cmd_status __attribute__((weak));
extern const struct command cmd_wrap __attribute__((weak));
extern const struct command cmd_report __attribute__((weak));
extern const struct command cmd_diff __attribute__((weak));
extern const struct command cmd_list __attribute__((weak));
extern const struct command cmd_explain __attribute__((weak));
extern const struct command cmd_export __attribute__((weak));
extern const struct command cmd_label __attribute__((weak));
extern const struct command cmd_exclude __attribute__((weak));
extern const struct command cmd_review __attribute__((weak));
extern const struct command cmd_rescore __attribute__((weak));
extern const struct command cmd_period __attribute__((weak));
extern const struct command cmd_outage __attribute__((weak));
extern const struct command cmd_withdraw __attribute__((weak));
extern const struct command cmd_feedback __attribute__((weak));
extern const struct command cmd_dispute __attribute__((weak));
extern const struct command cmd_verify __attribute__((weak));
extern const struct command cmd_backup __attribute__((weak));
extern const struct command cmd_prune __attribute__((weak));
extern const struct command cmd_parser __attribute__((weak));

#endif
