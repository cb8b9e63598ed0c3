/* traits.h - what the lab notes of a mail when it stores it. Only the header is read. */
#ifndef MAIL_TRAITS_H
#define MAIL_TRAITS_H

#include "base/clock.h"
#include "base/ip.h"
#include "base/span.h"

/* The envelope of a mail that came without one. Never NULL; the caller frees the result.
 * The sender is the Return-Path, else the From address; "" is the null sender. The recipient is
 * the first of X-Original-To, Envelope-To, Delivered-To, To and Cc; "" if there is none. */
char *mail_default_sender(struct span mail);
char *mail_default_recipient(struct span mail);

/* When it arrived: the date of the topmost Received field that has one, else Date, else 0. */
usec_t mail_arrival(struct span mail);

/* Decoded, as UTF-8 of at most 200 characters, but not yet safe for a terminal; "" if there is
 * none. The caller frees the result. */
char *mail_subject(struct span mail);

/* Equal for mails of one subscription: the List-Id, else the From address. 0 if it has neither. */
uint64_t mail_subscription(struct span mail);

/* Equal for all copies of one message, by its Message-ID; 0 if it has none. */
uint64_t mail_message(struct span mail);

/* Equal for very similar envelope senders from one /24 (IPv6: /64), as the method of 2010 has it:
 * case, +tags, BATV, SRS and runs of digits make no difference. Never 0. */
uint64_t sender_likeness(const char *sender, const struct ip *origin);

/* Whether the envelope sender (may be NULL) or a From address is in domain or under it. */
bool mail_claims_domain(struct span mail, const char *sender, const char *domain);

#endif
