#include "server/http/http.h"

#include <gio/gio.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

static int listen_at(const struct addrinfo *where, const char *address, Fault *fault)
{
    int listener = socket(where->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (listener >= 0 && bind(listener, where->ai_addr, where->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    fault_errno(fault, "cannot listen on %s", address);
    if (listener >= 0)
        close(listener);
    return -1;
}

/* For freeaddrinfo(). */
static struct addrinfo *resolve(const char *address, Fault *fault)
{
    g_autoptr(GRegex) form = g_regex_new("^(?|\\[(.+)\\]|([^:]+)):(\\d+)$", 0, 0, NULL);
    g_autoptr(GMatchInfo) parts = NULL;
    bool matched = g_regex_match(form, address, 0, &parts);
    g_autofree char *host = matched ? g_match_info_fetch(parts, 1) : NULL;
    g_autofree char *port = matched ? g_match_info_fetch(parts, 2) : NULL;
    if (!matched || !g_ascii_string_to_unsigned(port, 10, 0, UINT16_MAX, NULL, NULL)) {
        fault_set(fault, ERR_BAD_ADDRESS, "\"%s\" is not an address", address);
        fault_advise(fault, "write it like 127.0.0.1:8080, 0.0.0.0:8080 or [::1]:8080");
        return NULL;
    }

    struct addrinfo *found;
    int status = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        fault_set(fault, ERR_BAD_ADDRESS, "cannot listen on %s: %s", address, gai_strerror(status));
        return NULL;
    }
    return found;
}

int http_listen(const char *address, Fault *fault)
{
    struct addrinfo *found = resolve(address, fault);
    if (!found)
        return -1;
    int listener = listen_at(found, address, fault);
    freeaddrinfo(found);
    return listener;
}

bool http_is_exposed(const char *address)
{
    struct addrinfo *found = resolve(address, &(Fault){0});
    if (!found)
        return false;
    g_autoptr(GSocketAddress) where =
        g_socket_address_new_from_native(found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return !g_inet_address_get_is_loopback(
        g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(where)));
}

char *http_url(int socket, const char *scheme)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(socket, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(address.ss_family == AF_INET6 ? "%s://[%s]:%s" : "%s://%s:%s", scheme,
                           host, port);
}
