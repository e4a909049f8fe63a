#include "server/http/connections.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/socket.h>

struct Connection {
    int socket;
    _Atomic GQuark group;
    _Atomic int64_t active_at;
};

struct ConnectionTable {
    GMutex lock;
    unsigned capacity;
    GHashTable *entries; /* a set, without those that were evicted */
};

ConnectionTable *connections_new(unsigned capacity)
{
    ConnectionTable *table = g_new0(ConnectionTable, 1);
    g_mutex_init(&table->lock);
    table->capacity = capacity;
    table->entries = g_hash_table_new(NULL, NULL);
    return table;
}

void connections_free(ConnectionTable *table)
{
    g_hash_table_destroy(table->entries);
    g_mutex_clear(&table->lock);
    g_free(table);
}

void connection_touch(Connection *entry, const char *owner)
{
    entry->group = g_quark_from_string(owner);
    entry->active_at = g_get_monotonic_time();
}

static Connection *choose_to_evict(const ConnectionTable *table)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) entries = g_hash_table_get_keys(table->entries);
    for (GList *each = entries; each; each = each->next) {
        void *group = GUINT_TO_POINTER(((Connection *)each->data)->group);
        size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, group));
        g_hash_table_insert(sizes, group, GSIZE_TO_POINTER(size + 1));
    }

    Connection *chosen = NULL;
    size_t largest = 0;
    for (GList *each = entries; each; each = each->next) {
        Connection *entry = each->data;
        size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, GUINT_TO_POINTER(entry->group)));
        if (!chosen || size > largest ||
            (size == largest && entry->active_at < chosen->active_at)) {
            chosen = entry;
            largest = size;
        }
    }
    return chosen;
}

Connection *connections_add(ConnectionTable *table, int socket)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&table->lock);
    bool full = g_hash_table_size(table->entries) >= table->capacity;
    Connection *evicted = full ? choose_to_evict(table) : NULL;
    if (evicted) {
        shutdown(evicted->socket, SHUT_RDWR);
        g_hash_table_remove(table->entries, evicted);
    }
    Connection *entry = g_new0(Connection, 1);
    entry->socket = socket;
    connection_touch(entry, NULL);
    g_hash_table_add(table->entries, entry);
    return entry;
}

void connections_remove(ConnectionTable *table, Connection *entry)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&table->lock);
    g_hash_table_remove(table->entries, entry);
    g_free(entry);
}
