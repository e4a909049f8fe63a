/* Writes the simulated card's xclbin: all that XRT reads of a real one, and no bitstream.
 *
 *     pack FILE */
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <xclbin.h>

#include "hls/sim/board.h"

enum {
    SECTIONS = 4,
    UNIT_REGISTER_BYTES = 0x10000,
    FIRST_UNIT_ADDRESS = 0x1800000
};

static unsigned unit_address(unsigned unit)
{
    return FIRST_UNIT_ADDRESS + unit * UNIT_REGISTER_BYTES;
}

static void write_argument(FILE *out, const KernelSignature *kernel, unsigned argument)
{
    int buffer = argument < kernel->buffers, size = buffer ? 8 : 4;
    fprintf(out,
            "<arg name='arg%u' id='%u' addressQualifier='%d' port='%s' type='%s' offset='%#x' "
            "size='%#x' hostOffset='0x0' hostSize='%#x'/>\n",
            argument, argument, buffer, buffer ? "M_AXI_GMEM0" : "S_AXI_CONTROL",
            buffer ? "void*" : "unsigned int", sim_argument_offset(kernel, argument), size, size);
}

static void write_metadata(FILE *out)
{
    fputs("<project name='svmpool'><platform><device><core target='bitstream'>\n", out);
    unsigned unit = 0;
    for (const KernelSignature *kernel = KERNELS; kernel < KERNELS + KERNEL_KINDS; kernel++) {
        fprintf(out,
                "<kernel name='%s' language='c' hwControlProtocol='ap_ctrl_hs'>\n"
                "<port name='M_AXI_GMEM0' mode='master' range='0xFFFFFFFF' dataWidth='%u' "
                "portType='addressable' base='0x0'/>\n"
                "<port name='S_AXI_CONTROL' mode='slave' range='0x1000' dataWidth='32' "
                "portType='addressable' base='0x0'/>\n",
                kernel->name, kernel->port_bits);
        for (unsigned argument = 0; argument < kernel->buffers + kernel->scalars; argument++)
            write_argument(out, kernel, argument);
        for (unsigned copy = 0; copy < kernel->units; copy++, unit++)
            fprintf(out,
                    "<instance name='unit%u'><addrRemap base='%#x' port='S_AXI_CONTROL'/>"
                    "</instance>\n",
                    unit, unit_address(unit));
        fputs("</kernel>\n", out);
    }
    fputs("</core></device></platform></project>\n", out);
}

static void write_banks(FILE *out)
{
    fwrite(&(struct mem_topology){.m_count = BANKS}, offsetof(struct mem_topology, m_mem_data), 1,
           out);
    for (unsigned b = 0; b < BANKS; b++) {
        struct mem_data bank = {.m_type = MEM_DDR4,
                                .m_used = 1,
                                .m_size = SIM_BANK_BYTES / 1024,
                                .m_base_address = b * SIM_BANK_BYTES};
        snprintf((char *)bank.m_tag, sizeof bank.m_tag, "bank%u", b);
        fwrite(&bank, sizeof bank, 1, out);
    }
}

static void write_units(FILE *out)
{
    fwrite(&(struct ip_layout){.m_count = sim_unit_count()}, offsetof(struct ip_layout, m_ip_data),
           1, out);
    for (unsigned u = 0; u < sim_unit_count(); u++) {
        struct ip_data unit = {.m_type = IP_KERNEL,
                               .properties = IP_INT_ENABLE_MASK | u << IP_INTERRUPT_ID_SHIFT,
                               .m_base_address = unit_address(u)};
        snprintf((char *)unit.m_name, sizeof unit.m_name, "%s:unit%u",
                 KERNELS[sim_unit_kind(u)].name, u);
        fwrite(&unit, sizeof unit, 1, out);
    }
}

static void write_wiring(FILE *out)
{
    struct connectivity wiring = {0};
    for (unsigned u = 0; u < sim_unit_count(); u++)
        wiring.m_count += KERNELS[sim_unit_kind(u)].buffers;
    fwrite(&wiring, offsetof(struct connectivity, m_connection), 1, out);
    for (unsigned u = 0; u < sim_unit_count(); u++)
        for (unsigned b = 0; b < KERNELS[sim_unit_kind(u)].buffers; b++)
            fwrite(&(struct connection){b, u, sim_unit_bank(u)}, sizeof(struct connection), 1, out);
}

static struct axlf_section_header write_section(FILE *out, enum axlf_section_kind kind,
                                                void (*write_contents)(FILE *))
{
    long start = (ftell(out) + 7) / 8 * 8;
    fseek(out, start, SEEK_SET);
    write_contents(out);
    return (struct axlf_section_header){
        .m_sectionKind = kind, .m_sectionOffset = start, .m_sectionSize = ftell(out) - start};
}

int main(int argc, char **argv)
{
    FILE *out = argc == 2 ? fopen(argv[1], "wb") : NULL;
    if (!out) {
        fputs("usage: pack FILE, where FILE can be written\n", stderr);
        return 2;
    }
    struct axlf_section_header sections[SECTIONS];
    fseek(out, offsetof(struct axlf, m_sections) + sizeof sections, SEEK_SET);
    sections[0] = write_section(out, EMBEDDED_METADATA, write_metadata);
    sections[1] = write_section(out, MEM_TOPOLOGY, write_banks);
    sections[2] = write_section(out, IP_LAYOUT, write_units);
    sections[3] = write_section(out, CONNECTIVITY, write_wiring);

    struct axlf head = {
        .m_magic = "xclbin2",
        .m_signature_length = -1,
        .m_header = {.m_length = ftell(out),
                     .m_versionMajor = 2,
                     .m_platformVBNV = SIM_PLATFORM,
                     .uuid = SIM_UUID,
                     .m_numSections = SECTIONS},
    };
    rewind(out);
    fwrite(&head, offsetof(struct axlf, m_sections), 1, out);
    fwrite(sections, sizeof sections, 1, out);
    return ferror(out) || fclose(out) != 0;
}
