#pragma once

#include <jansson.h>

/* Says in a few lines what a succeeded training job made, and how good it is. */
void print_training(const json_t *job);
