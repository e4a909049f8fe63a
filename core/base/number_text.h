#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
    char text[32];
} NumberText;

/* Short, and reads back as the same number. */
NumberText number_text(double value);

G_END_DECLS
