/* Gathers the small lists that a step's kernels need, to cross the bus in one copy for each launch.
 * Appending reports no failure: a lack of memory shows when the mail is sent. */
#pragma once

#include "accel/gpu/budget.h"

/* Starts as {0}. */
typedef struct {
    char *bytes;
    size_t size;
    size_t capacity;
    bool incomplete;
} Pile;

void pile_add(Pile *pile, const void *item, size_t size);
void pile_clear(Pile *pile);

typedef struct {
    Budget *budget;
    Pile posted;
    size_t sent; /* bytes */
    Buffer buffer;
} Mail;

/* The offset of whatever is posted next. Items are multiples of 8 bytes, and follow each other. */
static inline uint64_t mail_end(const Mail *mail)
{
    return mail->posted.size;
}

#define MAIL_POST(mail, Type, ...) pile_add(&(mail)->posted, &(Type){__VA_ARGS__}, sizeof(Type))
/* Posts and clears a pile, and returns its offset. */
uint64_t mail_post_pile(Mail *mail, Pile *pile);

MUST_CHECK bool mail_send(Mail *mail, AccelError *error);
/* Begins a step. What was posted is no longer there for kernels that are launched from now on. */
void mail_restart(Mail *mail);
void mail_clear(Mail *mail);
