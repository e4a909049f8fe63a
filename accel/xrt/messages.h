/* XRT's C functions only say that they failed. The reason goes to XRT's log, which is kept here. */
#pragma once

#include "accel/accel.h"

/* Sends the log to memory. XRT reads the setting once, so this comes before its first message. */
void messages_capture(void);

/* accel_fail(), followed by the errors that XRT has logged since the last call. */
__attribute__((format(printf, 3, 4))) bool fail_with_messages(AccelError *error, AccelStatus status,
                                                              const char *format, ...);

typedef struct {
    char text[64];
} Versions;

/* "XRT 2.13.0, driver 2.13.466": the two have to agree. XRT tells its own with its first message.
 */
Versions messages_versions(void);
