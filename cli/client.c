#include "cli/client.h"

#include <curl/curl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/output.h"
#include "cli/progress.h"

#define CONNECT_TIMEOUT_S 10L
#define DEFAULT_TIMEOUT_S 60
#define MAX_TIMEOUT_S 86400
#define STOPPING_TIMEOUT (2 * G_TIME_SPAN_SECOND)
#define UPLOAD_BUFFER_BYTES (512L << 10)

struct Client {
    CURL *curl;
    char *url;
    char *token;
    bool loopback;
    int64_t timeout;

    /* Of the request at hand. */
    bool wants_csv;
    const char *sending; /* the name of its file, or NULL */
    curl_off_t moved;    /* bytes, in either direction */
    int64_t heard_at;
    GString *headers; /* of its answer */
    char error[CURL_ERROR_SIZE];
};

static volatile sig_atomic_t stopping;

static bool read_url(Client *client, Fault *fault)
{
    const char *given = g_getenv("SVMPOOL_URL");
    given = given && *given ? given : DEFAULT_URL;
    client->url = g_strconcat(strstr(given, "://") ? "" : "http://", given, NULL);
    for (char *end = strchr(g_strchomp(client->url), '\0'); end[-1] == '/';)
        *--end = '\0';

    g_autofree char *scheme = NULL, *host = NULL;
    if (!g_uri_split_network(client->url, G_URI_FLAGS_NONE, &scheme, &host, NULL, NULL) ||
        !(g_str_equal(scheme, "http") || g_str_equal(scheme, "https")))
        return fault_set(fault, ERR_BAD_SERVER_URL,
                         "SVMPOOL_URL is not an address such as " DEFAULT_URL);
    client->loopback = g_str_equal(host, "localhost") || g_str_equal(host, "::1") ||
                       (g_hostname_is_ip_address(host) && g_str_has_prefix(host, "127."));
    return true;
}

static bool read_token(Client *client, Fault *fault)
{
    const char *given = g_getenv("SVMPOOL_TOKEN");
    client->token = g_strstrip(g_strdup(given ? given : ""));
    if (*client->token && !strpbrk(client->token, "\r\n"))
        return true;
    fault_set(fault, ERR_UNAUTHORIZED, "SVMPOOL_TOKEN does not hold a token");
    return fault_advise(fault, "A server's first token is in admin.token, in its data directory.");
}

static bool read_timeout(Client *client, Fault *fault)
{
    const char *given = g_getenv("SVMPOOL_TIMEOUT");
    guint64 seconds = DEFAULT_TIMEOUT_S;
    if (given && *given && !g_ascii_string_to_unsigned(given, 10, 1, MAX_TIMEOUT_S, &seconds, NULL))
        return fault_set(fault, ERR_BAD_TIMEOUT,
                         "SVMPOOL_TIMEOUT is not a whole number of seconds from 1 to %d",
                         MAX_TIMEOUT_S);
    client->timeout = (int64_t)seconds * G_TIME_SPAN_SECOND;
    return true;
}

Client *client_new(Fault *fault)
{
    g_autoptr(Client) client = g_new0(Client, 1);
    if (!read_url(client, fault) || !read_token(client, fault) || !read_timeout(client, fault))
        return NULL;
    client->headers = g_string_new(NULL);
    client->curl = curl_easy_init();
    if (!client->curl) {
        fault_no_memory(fault);
        return NULL;
    }
    return g_steal_pointer(&client);
}

void client_free(Client *client)
{
    curl_easy_cleanup(client->curl);
    g_free(client->url);
    g_free(client->token);
    if (client->headers)
        g_string_free(client->headers, true);
    g_free(client);
}

int64_t client_timeout(const Client *client)
{
    return stopping ? MIN(client->timeout, STOPPING_TIMEOUT) : client->timeout;
}

void client_shorten_timeout(void)
{
    stopping = true;
}

char *path_with(const char *template, const char *text)
{
    g_autofree char *escaped = g_uri_escape_string(text ? text : "", NULL, false);
    return g_strdup_printf(template, escaped);
}

bool fault_from_problem(Fault *fault, FaultKind kind, const json_t *problem)
{
    const char *advice = json_text(problem, "advice");
    fault_relay(fault, kind, json_text(problem, "code"), json_text(problem, "detail"));
    fault->line = json_integer_value(json_object_get(problem, "line"));
    return fault_advise(fault, "%s", advice ? advice : "");
}

static FaultKind kind_of_status(long status)
{
    switch (status) {
    case 404:
        return FAULT_NOT_FOUND;
    case 409:
        return FAULT_CONFLICT;
    case 413:
        return FAULT_LIMIT;
    default:
        return status < 500 ? FAULT_INVALID : FAULT_INTERNAL;
    }
}

static bool check_status(const Client *client, const GString *answer, Fault *fault)
{
    long status;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2)
        return true;
    if (status == 401)
        return fault_set(fault, ERR_UNAUTHORIZED, "%s refuses SVMPOOL_TOKEN", client->url);
    json_auto_t *problem = json_loadb(answer->str, answer->len, 0, NULL);
    if (json_text(problem, "code") && json_text(problem, "detail"))
        return fault_from_problem(fault, kind_of_status(status), problem);
    if (status == 413)
        return fault_set(fault, ERR_BODY_TOO_LARGE,
                         "a proxy in front of the server refuses a body this large");
    return fault_set(fault, ERR_UNREACHABLE, "%s answers with status %ld, and not as svmpool does",
                     client->url, status);
}

static size_t append_answer(char *bytes, size_t one, size_t count, void *answer)
{
    g_string_append_len(answer, bytes, one * count);
    return count;
}

/* libcurl's own reader would take an error for the file's end, and send a part as the whole. */
static size_t read_upload(char *bytes, size_t one, size_t count, void *file)
{
    size_t read = fread(bytes, one, count, file);
    return ferror(file) ? CURL_READFUNC_ABORT : read;
}

static void set_common_options(const Client *client, CURL *curl, const char *path)
{
    g_autofree char *url = g_strconcat(client->url, path, NULL);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "svmpool/" SVMPOOL_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_answer);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (client->loopback) /* a proxy could not reach it, and would see the token */
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (g_getenv("CURL_CA_BUNDLE"))
        curl_easy_setopt(curl, CURLOPT_CAINFO, g_getenv("CURL_CA_BUNDLE"));
}

static int64_t silence(const Client *client)
{
    return g_get_monotonic_time() - client->heard_at;
}

/* libcurl calls this, or watch(), at least once a second, and gives up unless it returns 0. */
static int is_overdue(void *client, curl_off_t to_receive G_GNUC_UNUSED,
                      curl_off_t received G_GNUC_UNUSED, curl_off_t size G_GNUC_UNUSED,
                      curl_off_t sent G_GNUC_UNUSED)
{
    return silence(client) >= client_timeout(client);
}

static bool is_alive(const Client *client)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    CURL *curl = curl_easy_init();
    set_common_options(client, curl, "/healthz");
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_overdue);
    bool alive = curl_easy_perform(curl) == CURLE_OK;
    curl_easy_cleanup(curl);
    return alive;
}

/* A server may need many minutes to parse an upload. A second connection tells that from one that
 * has frozen. */
static int watch(void *pointer, curl_off_t to_receive, curl_off_t received, curl_off_t size,
                 curl_off_t sent)
{
    Client *client = pointer;
    if (client->sending)
        progress_show(size ? (double)sent / (double)size : 0, "sending %s: %.1f MB",
                      client->sending, (double)sent / 1e6);
    bool should_probe = !stopping && silence(client) > client->timeout / 4;
    if (sent + received != client->moved || (should_probe && is_alive(client)))
        client->heard_at = g_get_monotonic_time();
    client->moved = sent + received;
    return is_overdue(client, to_receive, received, size, sent);
}

static void prepare(Client *client, Request request, GString *answer)
{
    CURL *curl = client->curl;
    client->wants_csv = request.csv;
    client->sending = NULL;
    client->moved = 0;
    curl_easy_reset(curl);
    set_common_options(client, curl, request.path);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, client->token);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->error);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, append_answer);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, g_string_truncate(client->headers, 0));
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch);
}

static bool perform(Client *client, const char *content_type, Fault *fault)
{
    struct curl_slist *headers = content_type ? curl_slist_append(NULL, content_type) : NULL;
    if (client->wants_csv)
        headers = curl_slist_append(headers, "Accept: text/csv");
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
    client->heard_at = g_get_monotonic_time();
    CURLcode code = curl_easy_perform(client->curl);
    curl_slist_free_all(headers);
    if (code == CURLE_OK)
        return true;
    if (code == CURLE_ABORTED_BY_CALLBACK)
        g_snprintf(client->error, sizeof client->error, "it has been silent for %d s",
                   (int)(silence(client) / G_TIME_SPAN_SECOND));
    fault_set(fault, ERR_UNREACHABLE, "no answer from %s: %s", client->url,
              *client->error ? client->error : curl_easy_strerror(code));
    return fault_advise(fault, "Check that the server is running, and SVMPOOL_URL.");
}

static bool send_json(Client *client, const json_t *json, Fault *fault)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, text);
    return perform(client, "Content-Type: application/json", fault);
}

static bool send_stream(Client *client, FILE *file, const char *name, Fault *fault)
{
    int first = getc(file); /* a folder opens, and fails only here */
    if (ferror(file))
        return fault_errno(fault, "cannot read %s", name);
    ungetc(first, file);

    struct stat about;
    bool sized = file != stdin && fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode);
    CURL *curl = client->curl;
    curl_easy_setopt(curl, CURLOPT_POST, 1L);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)(sized ? about.st_size : -1));
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, read_upload);
    curl_easy_setopt(curl, CURLOPT_READDATA, file);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, UPLOAD_BUFFER_BYTES);
    client->sending = name;
    bool sent = perform(client, "Content-Type: application/octet-stream", fault);
    progress_clear();
    if (ferror(file))
        return fault_set(fault, ERR_SYSTEM_ERROR, "cannot read all of %s", name);
    return sent;
}

static bool send_file(Client *client, const char *path, Fault *fault)
{
    if (g_str_equal(path, "-"))
        return send_stream(client, stdin, "standard input", fault);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fault_errno(fault, "cannot open %s", path);
    bool sent = send_stream(client, file, path, fault);
    fclose(file);
    return sent;
}

static bool send_request(Client *client, Request request, Fault *fault)
{
    if (request.json)
        return send_json(client, request.json, fault);
    return request.file ? send_file(client, request.file, fault) : perform(client, NULL, fault);
}

GBytes *client_fetch(Client *client, Request request, Fault *fault)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    prepare(client, request, answer);
    if (!send_request(client, request, fault) || !check_status(client, answer, fault))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&answer));
}

json_t *client_call(Client *client, Request request, Fault *fault)
{
    g_autoptr(GBytes) answer = client_fetch(client, request, fault);
    if (!answer)
        return NULL;
    size_t size;
    const char *text = g_bytes_get_data(answer, &size);
    json_t *json = size ? json_loadb(text, size, 0, NULL) : json_object();
    if (!json)
        fault_set(fault, ERR_UNREACHABLE, "%s does not answer in JSON", client->url);
    return json;
}

json_t *client_header_json(Client *client, const char *name)
{
    g_autofree char *start = g_strdup_printf("\n%s:", name);
    const char *line = strcasestr(client->headers->str, start);
    return line ? json_loads(line + strlen(start), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
}
