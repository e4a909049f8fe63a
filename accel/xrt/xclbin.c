#include "accel/xrt/xclbin.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "hls/design.h"

/* A section that is a count, and then so many entries. */
typedef struct {
    size_t count;
    const void *entries;
    bool damaged;
} Table;

static const struct axlf_section_header *section_list(const struct axlf *xclbin)
{
    return (const void *)((const char *)xclbin + offsetof(struct axlf, m_sections));
}

static const struct axlf_section_header *find_section(const struct axlf *xclbin, uint32_t kind)
{
    for (uint32_t s = 0; s < xclbin->m_header.m_numSections; s++)
        if (section_list(xclbin)[s].m_sectionKind == kind)
            return &section_list(xclbin)[s];
    return NULL;
}

static Table find_table(const struct axlf *xclbin, uint32_t kind, size_t head, size_t entry)
{
    const struct axlf_section_header *section = find_section(xclbin, kind);
    if (!section)
        return (Table){0};
    if (section->m_sectionSize < head || section->m_sectionOffset % 8 != 0)
        return (Table){.damaged = true};
    const char *start = (const char *)xclbin + section->m_sectionOffset;
    uint32_t count;
    memcpy(&count, start, sizeof count);
    if (count > (section->m_sectionSize - head) / entry)
        return (Table){.damaged = true};
    return (Table){count, start + head, false};
}

static Table unit_table(const struct axlf *xclbin)
{
    return find_table(xclbin, IP_LAYOUT, offsetof(struct ip_layout, m_ip_data),
                      sizeof(struct ip_data));
}

static Table bank_table(const struct axlf *xclbin, uint32_t kind)
{
    return find_table(xclbin, kind, offsetof(struct mem_topology, m_mem_data),
                      sizeof(struct mem_data));
}

static bool sections_fit(const struct axlf *xclbin)
{
    uint64_t length = xclbin->m_header.m_length;
    uint64_t list_end = offsetof(struct axlf, m_sections) +
                        xclbin->m_header.m_numSections * sizeof(struct axlf_section_header);
    if (list_end > length)
        return false;
    for (uint32_t s = 0; s < xclbin->m_header.m_numSections; s++) {
        const struct axlf_section_header *section = &section_list(xclbin)[s];
        if (section->m_sectionOffset > length ||
            section->m_sectionSize > length - section->m_sectionOffset)
            return false;
    }
    return true;
}

/* XRT trusts an argument's number. Other people's kernels are never opened, so may have any. */
static bool has_buffer(const char *unit, unsigned argument)
{
    for (const KernelSignature *kernel = KERNELS; kernel < KERNELS + KERNEL_KINDS; kernel++)
        if (strncmp(unit, kernel->name, strlen(kernel->name)) == 0)
            return argument < kernel->buffers;
    return true;
}

static bool wiring_is_sound(const struct axlf *xclbin, uint32_t wiring_kind, uint32_t bank_kind)
{
    Table units = unit_table(xclbin), banks = bank_table(xclbin, bank_kind);
    Table wires = find_table(xclbin, wiring_kind, offsetof(struct connectivity, m_connection),
                             sizeof(struct connection));
    const struct connection *wire = wires.entries;
    for (size_t w = 0; w < wires.count; w++)
        if ((size_t)wire[w].m_ip_layout_index >= units.count ||
            (size_t)wire[w].mem_data_index >= banks.count ||
            !has_buffer(xclbin_unit(xclbin, wire[w].m_ip_layout_index), wire[w].arg_index))
            return false;
    return !units.damaged && !banks.damaged && !wires.damaged;
}

static bool names_end(const struct axlf *xclbin)
{
    Table units = unit_table(xclbin);
    const struct ip_data *unit = units.entries;
    for (size_t u = 0; u < units.count; u++)
        if (!memchr(unit[u].m_name, 0, sizeof unit[u].m_name))
            return false;
    return memchr(xclbin->m_header.m_platformVBNV, 0, sizeof xclbin->m_header.m_platformVBNV);
}

/* What is wrong with the file, or NULL. */
static const char *complaint(const struct axlf *xclbin, size_t size)
{
    if (size < sizeof *xclbin || memcmp(xclbin->m_magic, "xclbin2", sizeof xclbin->m_magic) != 0)
        return "is not an xclbin file";
    if (xclbin->m_header.m_length > size)
        return "is cut short";
    if (!sections_fit(xclbin) || !names_end(xclbin) ||
        !wiring_is_sound(xclbin, CONNECTIVITY, MEM_TOPOLOGY) ||
        !wiring_is_sound(xclbin, ASK_GROUP_CONNECTIVITY, ASK_GROUP_TOPOLOGY))
        return "is damaged";
    if (!find_section(xclbin, EMBEDDED_METADATA) || !find_section(xclbin, CONNECTIVITY))
        return "describes no kernels";
    return NULL;
}

struct axlf *xclbin_read(const char *path, AccelError *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        accel_fail(error, ACCEL_UNAVAILABLE, "cannot read the xclbin %s: %s", path,
                   strerror(errno));
        return NULL;
    }
    struct stat status;
    size_t size = fstat(fileno(file), &status) == 0 ? status.st_size : 0;
    struct axlf *xclbin = calloc(1, size + 1);
    const char *wrong = xclbin ? complaint(xclbin, fread(xclbin, 1, size, file)) : "is too large";
    fclose(file);
    if (wrong) {
        accel_fail(error, ACCEL_UNAVAILABLE, "%s %s", path, wrong);
        free(xclbin);
        return NULL;
    }
    return xclbin;
}

const char *xclbin_unit(const struct axlf *xclbin, size_t index)
{
    Table units = unit_table(xclbin);
    if (!units.entries || index >= units.count)
        return NULL;
    const struct ip_data *unit = (const struct ip_data *)units.entries + index;
    return unit->m_type == IP_KERNEL ? (const char *)unit->m_name : "";
}

/* Where HBM channels are grouped, a second table lists the banks and then the groups. */
uint64_t xclbin_bank_bytes(const struct axlf *xclbin, int bank)
{
    Table banks = bank_table(xclbin, ASK_GROUP_TOPOLOGY);
    if (banks.count == 0)
        banks = bank_table(xclbin, MEM_TOPOLOGY);
    const struct mem_data *entries = banks.entries;
    return entries && (size_t)bank < banks.count ? entries[bank].m_size * 1024 : 0;
}

const char *xclbin_platform(const struct axlf *xclbin)
{
    return (const char *)xclbin->m_header.m_platformVBNV;
}

bool xclbin_is_for_emulation(const struct axlf *xclbin)
{
    return xclbin->m_header.m_mode == XCLBIN_HW_EMU || xclbin->m_header.m_mode == XCLBIN_HW_EMU_PR;
}
