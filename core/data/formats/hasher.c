#include "core/data/formats/hasher.h"

#include <glib.h>
#include <openssl/evp.h>

#define BATCH_BYTES (1 << 20)

struct Hasher {
    GByteArray *filling;

    GThread *thread; /* or NULL; it owns what follows */
    GByteArray *hashing;
    EVP_MD_CTX *state;
    bool sound;
};

Hasher *hasher_new(void)
{
    Hasher *hasher = g_new(Hasher, 1);
    *hasher =
        (Hasher){g_byte_array_new(), .hashing = g_byte_array_new(), .state = EVP_MD_CTX_new()};
    hasher->sound = hasher->state && EVP_DigestInit(hasher->state, EVP_sha256());
    return hasher;
}

static void *hash_batch(void *self)
{
    Hasher *hasher = self;
    hasher->sound = hasher->sound &&
                    EVP_DigestUpdate(hasher->state, hasher->hashing->data, hasher->hashing->len);
    return NULL;
}

/* Waits for the previous batch, and makes the filled one the next. */
static void swap_batches(Hasher *hasher)
{
    if (hasher->thread)
        g_thread_join(g_steal_pointer(&hasher->thread));
    GByteArray *done = hasher->hashing;
    hasher->hashing = hasher->filling;
    hasher->filling = g_byte_array_set_size(done, 0);
}

void hasher_add(Hasher *hasher, const void *bytes, size_t size)
{
    if (g_byte_array_append(hasher->filling, bytes, size)->len < BATCH_BYTES)
        return;
    swap_batches(hasher);
    hasher->thread = g_thread_try_new("hash", hash_batch, hasher, NULL);
    if (!hasher->thread) /* a limit on threads only slows it */
        hash_batch(hasher);
}

bool hasher_finish(Hasher *hasher, char hexadecimal[64], Fault *fault)
{
    static const char HEX[] = "0123456789abcdef";
    unsigned char digest[32];
    swap_batches(hasher);
    hash_batch(hasher);
    if (!hasher->sound || !EVP_DigestFinal(hasher->state, digest, NULL))
        return fault_set(fault, ERR_SYSTEM_ERROR, "OpenSSL cannot compute SHA-256");
    for (size_t b = 0; b < sizeof digest; b++) {
        hexadecimal[2 * b] = HEX[digest[b] >> 4];
        hexadecimal[2 * b + 1] = HEX[digest[b] & 15];
    }
    return true;
}

void hasher_free(Hasher *hasher)
{
    swap_batches(hasher);
    g_byte_array_unref(hasher->filling);
    g_byte_array_unref(hasher->hashing);
    EVP_MD_CTX_free(hasher->state);
    g_free(hasher);
}
