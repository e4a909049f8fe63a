/* A reply that may be large. It is written whole before any of it is sent, so a failure is still a
 * proper error, and the work never waits for a slow client. All but its start lies in a file
 * without a name; on a disk that has no room for that, it lies in the memory budget. */
#pragma once

#include "core/base/sink.h"
#include "server/store/store.h"
#include "server/work/work.h"

/* Its parts may be written in any order, and are sent one after another. */
#define ANSWER_PARTS 3
#define ANSWER_MAX_NUMBERS 10000000

/* Counts what each owner's answers take of the disk. */
typedef struct AnswerSpool AnswerSpool;

AnswerSpool *answer_spool_new(Store *store);
void answer_spool_free(AnswerSpool *spool);

typedef struct Answer Answer;

Answer *answer_new(AnswerSpool *spool, Request *request);
void answer_free(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_free)

/* Append a little to a part's text, and then call answer_flush(). That stores it once there is
 * enough, and lets the request's work pause or stop. */
GString *answer_text(Answer *answer, size_t part);
MUST_CHECK bool answer_flush(Answer *answer, Fault *fault);
/* Appends any number of bytes, and does not pause. */
MUST_CHECK bool answer_write(Answer *answer, size_t part, const char *bytes, size_t size,
                             Fault *fault);
/* For the first part. It pauses as answer_flush() does. */
Sink answer_sink(Answer *answer);

/* Makes it the request's reply. Takes the answer. */
MUST_CHECK bool answer_send(Answer *answer, const char *media_type, Fault *fault);

/* Refuses `lists` of `length` numbers each if they are more than ANSWER_MAX_NUMBERS in all. */
MUST_CHECK bool answer_fits(size_t lists, size_t length, const char *what, Fault *fault);
