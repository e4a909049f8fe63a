#pragma once

#include "core/base/fault.h"

/* In hexadecimal, for g_free(). It uses OpenSSL, which is faster on large files than GLib. */
char *sha256_of_file(const char *path, Fault *fault);
