#include "server/http/auth.h"

#include <string.h>

#define TOKEN_BYTES 24
#define SCHEME "Bearer "

static bool create_token_file(const char *path, GError **error)
{
    unsigned char random[TOKEN_BYTES];
    char hex[2 * TOKEN_BYTES + 1];
    randombytes_buf(random, sizeof random);
    g_autofree char *line =
        g_strconcat(sodium_bin2hex(hex, sizeof hex, random, sizeof random), "\n", NULL);
    return g_file_set_contents_full(
        path, line, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static char *read_token_file(const char *path, Fault *fault)
{
    char *token = NULL;
    g_autoptr(GError) error = NULL;
    if ((!g_file_test(path, G_FILE_TEST_EXISTS) && !create_token_file(path, &error)) ||
        !g_file_get_contents(path, &token, NULL, &error))
        fault_set(fault, FAULT_INTERNAL, "system_error", "%s", error->message);
    else
        g_message("the admin token is in %s", path);
    return token;
}

/* Hashes are compared, so that the time taken says nothing of the token or its length. */
static void hash_token(const char *token, unsigned char hash[crypto_hash_sha256_BYTES])
{
    g_autofree char *bare = g_strstrip(g_strdup(token));
    crypto_hash_sha256(hash, (const unsigned char *)bare, strlen(bare));
}

bool auth_load(Auth *auth, const char *directory, Fault *fault)
{
    const char *given = g_getenv("SVMPOOL_TOKEN");
    g_autofree char *path = g_build_filename(directory, "admin.token", NULL);
    g_autofree char *token = given && *given ? g_strdup(given) : read_token_file(path, fault);
    if (!token)
        return false;
    if (!*g_strstrip(token))
        return fault_set(fault, FAULT_INVALID, "blank_token", "%s holds no token",
                         given && *given ? "SVMPOOL_TOKEN" : path);
    hash_token(token, auth->admin_hash);
    return true;
}

bool auth_check(const Auth *auth, Request *request, Fault *fault)
{
    const char *header = request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    bool given = header && g_ascii_strncasecmp(header, SCHEME, strlen(SCHEME)) == 0;
    unsigned char hash[crypto_hash_sha256_BYTES];
    hash_token(given ? header + strlen(SCHEME) : "", hash);
    if (sodium_memcmp(hash, auth->admin_hash, sizeof hash) == 0)
        return true;

    request->status = MHD_HTTP_UNAUTHORIZED;
    fault_set(fault, FAULT_INVALID, "unauthorized",
              given ? "the token is not valid" : "the request has no bearer token");
    return fault_advise(fault, "send \"Authorization: Bearer TOKEN\", with the server's "
                               "SVMPOOL_TOKEN or the admin.token in its data directory");
}
