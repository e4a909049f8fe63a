#pragma once
#include <stdlib.h>
#define TUNE(name, value) ({ static double v_; static int s_; if (!s_) { const char *e_ = getenv(name); v_ = e_ ? atof(e_) : (value); s_ = 1; } v_; })
