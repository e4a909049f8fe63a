#include "worker/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

Channel channel_open(int socket)
{
    return (Channel){.socket = socket, .received = g_string_new(NULL)};
}

void channel_close(Channel *channel)
{
    close(channel->socket);
    g_string_free(channel->received, true);
    *channel = (Channel){.socket = -1, .closed = true};
}

void channel_send(Channel *channel, json_t *message)
{
    g_autofree char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (!text) {
        channel->closed = true;
        return;
    }
    size_t size = strlen(text) + 1;
    text[size - 1] = '\n';
    for (size_t sent = 0; sent < size && !channel->closed;) {
        ssize_t count = send(channel->socket, text + sent, size - sent, MSG_NOSIGNAL);
        if (count >= 0)
            sent += (size_t)count;
        else if (errno != EINTR)
            channel->closed = true;
    }
}

static bool read_more(Channel *channel, bool wait)
{
    char bytes[1 << 16];
    ssize_t count =
        TEMP_FAILURE_RETRY(recv(channel->socket, bytes, sizeof bytes, wait ? 0 : MSG_DONTWAIT));
    if (count > 0)
        g_string_append_len(channel->received, bytes, count);
    else if (count == 0 || errno != EAGAIN)
        channel->closed = true;
    return count > 0;
}

json_t *channel_receive(Channel *channel, bool wait)
{
    GString *received = channel->received;
    const char *end;
    for (size_t seen = 0; !(end = memchr(received->str + seen, '\n', received->len - seen));) {
        seen = received->len;
        if (channel->closed || !read_more(channel, wait))
            return NULL;
    }
    json_t *message = json_loadb(received->str, (size_t)(end - received->str), 0, NULL);
    g_string_erase(received, 0, end + 1 - received->str);
    channel->closed |= !message;
    return message;
}
