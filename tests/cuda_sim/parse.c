/* Reads the PTX that nvcc writes for the plug-in's kernels, and traps on anything else. */
#include "tests/cuda_sim/ptx.h"
#include "tests/cuda_sim/trap.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORD_BYTES = 96,
    NAME_SLOTS = 1 << 16,
};

/* A register, a number, a symbol or a label, of the kernel in hand. */
typedef struct {
    const char *text;
    uint32_t length;
    uint32_t index; /* of its register; a label's holds the place of its instruction */
} Name;

typedef struct {
    const char *start; /* of the present token */
    const char *rest;
    char token[WORD_BYTES];
    Kernel *kernel;
    Name names[NAME_SLOTS];
} Parser;

static const uint64_t UNDEFINED = UINT64_MAX;

static bool is_in_word(char c)
{
    return c && (isalnum((unsigned char)c) || strchr("_.%$-", c));
}

/* A token is a word or one other character. After the last it is "". */
static void advance(Parser *parser)
{
    const char *at = parser->rest + strspn(parser->rest, " \t\r\n");
    while (at[0] == '/' && at[1] == '/') {
        at += strcspn(at, "\n");
        at += strspn(at, " \t\r\n");
    }
    size_t length = *at != 0;
    while (is_in_word(at[0]) && is_in_word(at[length]))
        length++;
    snprintf(parser->token, sizeof parser->token, "%.*s", (int)length, at);
    parser->start = at;
    parser->rest = at + length;
}

static bool accept(Parser *parser, const char *token)
{
    if (strcmp(parser->token, token) != 0)
        return false;
    advance(parser);
    return true;
}

static void expect(Parser *parser, const char *token)
{
    if (!accept(parser, token))
        trap("expected \"%s\" and found \"%s\"", token, parser->token);
}

static void skip_past(Parser *parser, const char *token)
{
    while (*parser->token && strcmp(parser->token, token) != 0)
        advance(parser);
    expect(parser, token);
}

/* 0f and 0d begin the bits of a float and a double. */
static uint64_t value_of(const char *text)
{
    bool bits = text[0] == '0' && (text[1] == 'f' || text[1] == 'd');
    return bits ? strtoull(text + 2, NULL, 16) : strtoull(text, NULL, 0);
}

static uint64_t number(Parser *parser)
{
    uint64_t value = value_of(parser->token);
    advance(parser);
    return value;
}

static Name *slot_for(Parser *parser, const char *text, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = (hash + text[i]) * 2654435761U;
    for (hash >>= 16;; hash++) {
        Name *name = &parser->names[hash % NAME_SLOTS];
        if (!name->text || (name->length == length && memcmp(name->text, text, length) == 0))
            return name;
    }
}

static uint32_t add_register(Parser *parser, const char *text, size_t length, uint64_t value)
{
    Kernel *kernel = parser->kernel;
    if (kernel->register_count == NAME_SLOTS / 2)
        trap("%s has too many registers", kernel->name);
    *slot_for(parser, text, length) = (Name){text, length, kernel->register_count};
    kernel->first_values[kernel->register_count] = value;
    return kernel->register_count++;
}

/* Registers are known by their use. Special ones have a dot, and must be among the first. */
static uint32_t operand(Parser *parser)
{
    const char *token = parser->token;
    size_t length = parser->rest - parser->start;
    const Name *name = slot_for(parser, parser->start, length);
    uint32_t index = name->index;
    if (!name->text) {
        bool is_number = isdigit((unsigned char)*token) || *token == '-';
        if (!is_number && (!strchr("%$", *token) || !*token || strchr(token, '.')))
            trap("unknown operand %s", token);
        index =
            add_register(parser, parser->start, length, is_number ? value_of(token) : UNDEFINED);
    }
    advance(parser);
    return index;
}

static uint32_t bytes_of_type(const char *type)
{
    bool known = type[0] == '.' && type[1] && strchr("busf", type[1]);
    unsigned long bits = known ? strtoul(type + 2, NULL, 10) : 0;
    return bits == 8 || bits == 16 || bits == 32 || bits == 64 ? bits / 8 : 0;
}

/* "[.align N] .TYPE NAME [N]", which it places after the `*used` bytes of a space. */
static Parameter declare(Parser *parser, uint32_t *used, uint32_t capacity)
{
    uint32_t alignment = accept(parser, ".align") ? number(parser) : 0;
    uint32_t bytes = bytes_of_type(parser->token);
    if (!bytes)
        trap("unknown type %s", parser->token);
    advance(parser);
    alignment = alignment ? alignment : bytes;
    uint32_t offset = (*used + alignment - 1) / alignment * alignment;
    add_register(parser, parser->start, parser->rest - parser->start, offset);
    advance(parser);
    if (accept(parser, "[")) {
        bytes *= number(parser);
        expect(parser, "]");
    }
    *used = offset + bytes;
    if (*used > capacity)
        trap("%s declares more than %u bytes", parser->kernel->name, capacity);
    return (Parameter){offset, bytes};
}

/* Returns the place of the first operand that is in braces, or -1. */
static int parse_operands(Parser *parser, Instruction *instruction)
{
    int braces = -1;
    for (; !accept(parser, ";"); accept(parser, ",")) {
        if (accept(parser, "[")) {
            instruction->base = operand(parser);
            instruction->offset = accept(parser, "+") ? (int64_t)number(parser) : 0;
            expect(parser, "]");
            continue;
        }
        if (accept(parser, "{"))
            braces = (int)instruction->operands;
        if (instruction->operands == MOST_OPERANDS)
            trap("too many operands before %s", parser->token);
        instruction->operand[instruction->operands++] = operand(parser);
        accept(parser, "}");
    }
    return braces;
}

static bool skip_prefix(const char **text, const char *prefix)
{
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* Narrow signed loads and narrow stores are not known. */
static bool decode_access(const char *mnemonic, Instruction *instruction)
{
    static const struct {
        const char *prefix;
        Kind kind;
        Space space;
    } ACCESSES[] = {
        {"ld.param", LOAD, SPACE_PARAMETERS},    {"ld.shared", LOAD, SPACE_SHARED},
        {"ld.global.nc", LOAD, SPACE_READ_ONLY}, {"ld.global", LOAD, SPACE_GLOBAL},
        {"st.shared", STORE, SPACE_SHARED},      {"st.global", STORE, SPACE_GLOBAL},
    };
    for (size_t a = 0; a < sizeof ACCESSES / sizeof *ACCESSES; a++) {
        if (!skip_prefix(&mnemonic, ACCESSES[a].prefix))
            continue;
        instruction->kind = ACCESSES[a].kind;
        instruction->space = ACCESSES[a].space;
        instruction->count = skip_prefix(&mnemonic, ".v4") ? 4 : 1 + skip_prefix(&mnemonic, ".v2");
        instruction->bytes = bytes_of_type(mnemonic);
        return instruction->bytes >= (instruction->kind == STORE ? 4 : 1) &&
               (mnemonic[1] != 's' || instruction->bytes == 8) &&
               instruction->operands == instruction->count;
    }
    return false;
}

static bool decode(const Parser *parser, const char *mnemonic, int braces, Instruction *instruction)
{
    if (strcmp(mnemonic, "bra") == 0 || strcmp(mnemonic, "bra.uni") == 0) {
        instruction->kind = BRANCH;
    } else if (strcmp(mnemonic, "ret") == 0) {
        instruction->kind = RETURN;
    } else if (strcmp(mnemonic, "bar.sync") == 0) {
        instruction->kind = BARRIER;
        return instruction->operands == 1 && !parser->kernel->first_values[instruction->operand[0]];
    } else if (strcmp(mnemonic, "atom.shared.max.u32") == 0) {
        instruction->kind = ATOMIC_MAX;
    } else if (strcmp(mnemonic, "mov.b64") == 0 && braces >= 0) {
        instruction->kind = braces == 0 ? UNPACK : COMPUTE;
        instruction->operation = operation_named("pack.b64");
        return instruction->operands == 3;
    } else if (!decode_access(mnemonic, instruction)) {
        instruction->operation = operation_named(mnemonic);
        return instruction->operation && braces < 0;
    }
    return true;
}

static void parse_instruction(Parser *parser)
{
    Instruction instruction = {0};
    if (accept(parser, "@")) {
        instruction.unless = accept(parser, "!");
        instruction.guard = operand(parser);
    }
    char mnemonic[WORD_BYTES];
    memcpy(mnemonic, parser->token, sizeof mnemonic);
    advance(parser);
    if (!decode(parser, mnemonic, parse_operands(parser, &instruction), &instruction))
        trap("unknown instruction %s in %s", mnemonic, parser->kernel->name);
    Kernel *kernel = parser->kernel;
    if (!(kernel->length & (kernel->length + 1)))
        kernel->code = resized(kernel->code, 2 * kernel->length + 1, sizeof instruction);
    kernel->code[kernel->length++] = instruction;
}

/* Inner braces only give scope to temporary registers, which are written before they are read. */
static void parse_body(Parser *parser)
{
    Kernel *kernel = parser->kernel;
    for (int depth = 1; depth;) {
        if (accept(parser, "{")) {
            depth++;
        } else if (accept(parser, "}")) {
            depth--;
        } else if (accept(parser, ".reg") || accept(parser, ".pragma")) {
            skip_past(parser, ";");
        } else if (accept(parser, ".shared")) {
            declare(parser, &kernel->shared_bytes, SHARED_BYTES);
            expect(parser, ";");
        } else if (*parser->token == '$') {
            uint32_t label = operand(parser);
            kernel->first_values[label] = kernel->length;
            expect(parser, ":");
        } else {
            parse_instruction(parser);
        }
    }
    for (Instruction *at = kernel->code; at < kernel->code + kernel->length; at++) {
        if (at->kind == BRANCH && kernel->first_values[at->operand[0]] >= kernel->length)
            trap("a branch in %s leads nowhere", kernel->name);
        at->target = at->kind == BRANCH ? kernel->first_values[at->operand[0]] : 0;
    }
}

static void parse_kernel(Parser *parser, Kernel **kernels)
{
    static const char *const SPECIAL[SPECIAL_REGISTERS] = {"_", "%tid.x", "%ctaid.x", "%ctaid.y"};
    Kernel *kernel = parser->kernel = resized(NULL, 1, sizeof *kernel);
    *kernel = (Kernel){.next = *kernels};
    *kernels = kernel;
    kernel->first_values = resized(NULL, NAME_SLOTS / 2, sizeof *kernel->first_values);
    memset(parser->names, 0, sizeof parser->names);
    for (size_t s = 0; s < SPECIAL_REGISTERS; s++)
        add_register(parser, SPECIAL[s], strlen(SPECIAL[s]), 0);

    snprintf(kernel->name, sizeof kernel->name, "%.*s", (int)sizeof kernel->name - 1,
             parser->token);
    advance(parser);
    expect(parser, "(");
    for (; kernel->parameter_count < MOST_PARAMETERS && accept(parser, ".param");
         accept(parser, ","))
        kernel->parameters[kernel->parameter_count++] =
            declare(parser, &kernel->parameter_bytes, PARAMETER_BYTES);
    expect(parser, ")");
    skip_past(parser, "{");
    parse_body(parser);
}

void ptx_parse(const char *text, Kernel **kernels)
{
    static Parser parser;
    parser.rest = text;
    advance(&parser);
    while (*parser.token) {
        if (accept(&parser, ".version") || accept(&parser, ".target") ||
            accept(&parser, ".address_size")) {
            advance(&parser);
            continue;
        }
        expect(&parser, ".visible");
        expect(&parser, ".entry");
        parse_kernel(&parser, kernels);
    }
}

void kernels_free(Kernel *kernels)
{
    for (Kernel *next; kernels; kernels = next) {
        next = kernels->next;
        free(kernels->code);
        free(kernels->first_values);
        free(kernels->registers);
        free(kernels);
    }
}
