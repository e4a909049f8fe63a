#include "server/http/crowd.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/socket.h>

struct Guest {
    int socket;
    _Atomic GQuark party;
    _Atomic int64_t active_at;
};

struct Crowd {
    GMutex lock;
    unsigned capacity;
    GHashTable *guests; /* a set, without those that were shown out */
};

Crowd *crowd_new(unsigned capacity)
{
    Crowd *crowd = g_new0(Crowd, 1);
    g_mutex_init(&crowd->lock);
    crowd->capacity = capacity;
    crowd->guests = g_hash_table_new(NULL, NULL);
    return crowd;
}

void crowd_free(Crowd *crowd)
{
    g_hash_table_destroy(crowd->guests);
    g_mutex_clear(&crowd->lock);
    g_free(crowd);
}

void guest_note(Guest *guest, const char *owner)
{
    guest->party = g_quark_from_string(owner);
    guest->active_at = g_get_monotonic_time();
}

static Guest *least_missed(const Crowd *crowd)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) guests = g_hash_table_get_keys(crowd->guests);
    for (GList *each = guests; each; each = each->next) {
        void *party = GUINT_TO_POINTER(((Guest *)each->data)->party);
        size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, party));
        g_hash_table_insert(sizes, party, GSIZE_TO_POINTER(size + 1));
    }

    Guest *chosen = NULL;
    size_t largest = 0;
    for (GList *each = guests; each; each = each->next) {
        Guest *guest = each->data;
        size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, GUINT_TO_POINTER(guest->party)));
        if (!chosen || size > largest ||
            (size == largest && guest->active_at < chosen->active_at)) {
            chosen = guest;
            largest = size;
        }
    }
    return chosen;
}

Guest *crowd_enter(Crowd *crowd, int socket)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&crowd->lock);
    bool full = g_hash_table_size(crowd->guests) >= crowd->capacity;
    Guest *unlucky = full ? least_missed(crowd) : NULL;
    if (unlucky) {
        shutdown(unlucky->socket, SHUT_RDWR);
        g_hash_table_remove(crowd->guests, unlucky);
    }
    Guest *guest = g_new0(Guest, 1);
    guest->socket = socket;
    guest_note(guest, NULL);
    g_hash_table_add(crowd->guests, guest);
    return guest;
}

void crowd_leave(Crowd *crowd, Guest *guest)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&crowd->lock);
    g_hash_table_remove(crowd->guests, guest);
    g_free(guest);
}
