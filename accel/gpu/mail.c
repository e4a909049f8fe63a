#include "accel/gpu/mail.h"
#include "accel/sizes.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_SIZE = 1 << 20,
    GROWTH = 4,
};

void pile_add(Pile *pile, const void *item, size_t size)
{
    if (pile->size + size > pile->capacity) {
        size_t capacity = 2 * (pile->size + size);
        char *grown = realloc(pile->bytes, capacity);
        if (!grown) {
            pile->incomplete = true;
            return;
        }
        pile->bytes = grown;
        pile->capacity = capacity;
    }
    memcpy(pile->bytes + pile->size, item, size);
    pile->size += size;
}

void pile_clear(Pile *pile)
{
    free(pile->bytes);
    *pile = (Pile){0};
}

uint64_t mail_post_pile(Mail *mail, Pile *pile)
{
    uint64_t start = mail_end(mail);
    if (pile->size)
        pile_add(&mail->posted, pile->bytes, pile->size);
    mail->posted.incomplete |= pile->incomplete;
    pile_clear(pile);
    return start;
}

bool mail_send(Mail *mail, AccelError *error)
{
    Budget *budget = mail->budget;
    size_t size = mail->posted.size;
    if (mail->posted.incomplete)
        return accel_fail(error, ACCEL_TOO_LARGE, "the host is out of memory");
    if (size > mail->buffer.bytes) {
        buffer_free(budget, &mail->buffer);
        mail->sent = 0;
        uint64_t ample = budget_share(budget, larger(GROWTH * size, FIRST_SIZE), 16);
        if (!buffer_new(budget, &mail->buffer, larger(size, ample), error))
            return false;
    }
    size_t sent = mail->sent;
    mail->sent = size;
    return buffer_write(budget, mail->buffer, sent, mail->posted.bytes + sent, size - sent, error);
}

void mail_restart(Mail *mail)
{
    mail->posted.size = mail->sent = 0;
    mail->posted.incomplete = false;
}

void mail_clear(Mail *mail)
{
    pile_clear(&mail->posted);
    buffer_free(mail->budget, &mail->buffer);
}
