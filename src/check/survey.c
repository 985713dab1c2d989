/* Each pointer that the primal reads from its arguments, directly or not, leaves an anchor where it
 * points. A byte belongs to the nearest anchor before it in its block, else to the first, and is
 * active if that anchor's argument is. Bytes that are only copied have no type; they are taken for
 * a number if the run handled a number with the same bits. */
#include "check/survey.h"

#include "check/blocks.h"
#include "check/isolate.h"
#include "support/map.h"

#include <string.h>

enum { SURVEY_SECONDS = 300, HANDLED_BITS = 20 };

struct anchor {
    const char *address;
    struct route route;
    bool active;
};

struct history {
    unsigned char read : 1; /* before any write */
    unsigned char written : 1;
    unsigned char input : 2, output : 2; /* the enum number that starts here */
};

struct chart {
    VEC(struct anchor) anchors; /* by address */
    struct history *bytes;
    char *before;
};

struct surveyor {
    struct arena arena;
    const struct probe *probe;
    char *frame;
    struct survey *survey;
    VEC(struct block *) blocks;
    struct map entered;
    uint64_t *handled; /* a cache of the bits of floats and doubles */
    bool strayed;      /* an active pointer leads to memory that is no block */
};

/* Set in the process that takes a survey. */
static struct surveyor *current;

static uint64_t bits_of(enum number number, const char *address)
{
    uint64_t bits = 0;
    memcpy(&bits, address, MIN(number_size(number), sizeof bits));
    return bits;
}

static uint64_t *handled_slot(struct surveyor *s, enum number number, uint64_t bits)
{
    return &s->handled[((bits * 0x9e3779b97f4a7c15U) >> (64 - HANDLED_BITS) & ~3U) | number];
}

/* The number of anchors at or before the address. */
static unsigned anchors_before(const struct chart *chart, const char *address)
{
    unsigned low = 0, high = chart->anchors.count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (chart->anchors.at[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct anchor anchor_of(const struct chart *chart, const char *address)
{
    unsigned before = anchors_before(chart, address);
    return chart->anchors.at[before ? before - 1 : 0];
}

/* Memory that is passed both as active and as constant cannot be perturbed as one of them alone. */
static void drop_anchor(struct surveyor *s, struct block *block, struct anchor anchor)
{
    if (!block->chart) {
        block->chart = NEW(&s->arena, struct chart);
        block->chart->bytes = NEW_ARRAY(&s->arena, struct history, block->size);
        block->chart->before =
            memcpy(arena_alloc(&s->arena, block->size), block->start, block->size);
        PUSH(&s->arena, s->blocks, block);
    }
    struct chart *chart = block->chart;
    unsigned position = anchors_before(chart, anchor.address);
    if (position && chart->anchors.at[position - 1].address == anchor.address) {
        chart->anchors.at[position - 1].active &= anchor.active;
        return;
    }
    PUSH(&s->arena, chart->anchors, anchor);
    memmove(&chart->anchors.at[position + 1], &chart->anchors.at[position],
            (chart->anchors.count - 1 - position) * sizeof anchor);
    chart->anchors.at[position] = anchor;
}

static void follow_pointer(struct surveyor *s, const struct chart *chart, const char *word)
{
    struct anchor anchor = anchor_of(chart, word);
    memcpy((void *)&anchor.address, word, sizeof anchor.address);
    struct block *target = blocks_find(anchor.address);
    s->strayed |= !target && anchor.active && blocks_is_address(anchor.address);
    anchor.route.pointers++;
    if (target)
        drop_anchor(s, target, anchor);
}

static void record(struct surveyor *s, const struct block *block, const char *address, size_t size,
                   enum number number, bool writes)
{
    struct history *bytes = block->chart->bytes + (address - block->start);
    for (size_t i = 0; i < size; i++) {
        enum number starts = number && i % number_size(number) == 0 ? number : NUMBER_NONE;
        if (writes) {
            bytes[i].written = true;
            bytes[i].output = starts;
        } else if (!bytes[i].written) {
            if (!number && !bytes[i].read && (uintptr_t)(address + i) % sizeof(void *) == 0 &&
                i + sizeof(void *) <= size)
                follow_pointer(s, block->chart, address + i);
            bytes[i].read = true;
            bytes[i].input = starts ? starts : bytes[i].input;
        }
    }
}

/* What a call pushes, such as its variadic arguments, is in no block. */
static bool is_in_callees_frames(const struct surveyor *s, const char *address)
{
    return (uintptr_t)address > (uintptr_t)__builtin_frame_address(0) &&
           (uintptr_t)address < (uintptr_t)s;
}

static bool overruns(const struct block *block, const char *address, size_t size)
{
    return block->kind == BLOCK_MARGIN ||
           (block->chart && size > block->size - (size_t)(address - block->start));
}

static void touch(struct surveyor *s, const char *address, size_t size, enum number number,
                  bool writes)
{
    blocks_lock();
    for (size_t i = 0; number && i < size; i += number_size(number)) {
        uint64_t bits = bits_of(number, address + i);
        *handled_slot(s, number, bits) = bits;
        s->survey->narrowest = MIN(s->survey->narrowest, number);
    }
    const struct block *block = blocks_find(address);
    if (!block && number && s->strayed && !is_in_callees_frames(s, address))
        s->survey->obstacle =
            "it uses numbers in memory of an unknown size, which a library allocated";
    else if (block && overruns(block, address, size))
        s->survey->obstacle = "it goes outside an argument's memory";
    else if (block && block->chart)
        record(s, block, address, size, number, writes);
    if (s->survey->obstacle)
        isolate_finish();
    blocks_unlock();
}

void survey_read(char *address, size_t size, size_t number)
{
    if (current)
        touch(current, address, size, (enum number)number, false);
}

void survey_read_rest(char *address, size_t number)
{
    if (!current)
        return;
    blocks_lock();
    const struct block *block = blocks_find(address);
    size_t rest = block && block->chart ? block->size - (size_t)(address - block->start) : 0;
    blocks_unlock();
    size_t size = rest - rest % number_size((enum number)number);
    if (size)
        survey_read(address, size, number);
}

void survey_write(char *address, size_t size, size_t number)
{
    if (current)
        touch(current, address, size, (enum number)number, true);
}

void survey_enter(void *callee)
{
    if (!current)
        return;
    struct survey *survey = current->survey;
    blocks_lock();
    if (map_add(&current->arena, &current->entered, callee) &&
        survey->callee_count < SURVEY_CALLEES)
        survey->callees[survey->callee_count++] = callee;
    blocks_unlock();
}

static enum number recognise(struct surveyor *s, const char *contents, size_t offset, size_t size)
{
    for (enum number number = NUMBER_DOUBLE; number >= NUMBER_FLOAT; number--) {
        size_t width = number_size(number);
        uint64_t bits =
            offset % width || offset + width > size ? 0 : bits_of(number, contents + offset);
        if (bits && *handled_slot(s, number, bits) == bits)
            return number;
    }
    return NUMBER_NONE;
}

static void list_cells(struct surveyor *s, const struct block *block, bool outputs)
{
    const struct chart *chart = block->chart;
    const char *contents = outputs ? block->start : chart->before;
    struct cell *cells = outputs ? s->survey->outputs : s->survey->inputs;
    unsigned *count = outputs ? &s->survey->output_count : &s->survey->input_count;
    for (size_t offset = 0; offset < block->size && *count < SURVEY_CELLS; offset++) {
        struct history history = chart->bytes[offset];
        if (!(outputs ? history.written : history.read))
            continue;
        enum number number = outputs ? history.output : history.input;
        number = number ? number : recognise(s, contents, offset, block->size);
        if (!number)
            continue;
        char *address = block->start + offset;
        struct anchor anchor = anchor_of(chart, address);
        anchor.route.offset = address - anchor.address;
        if (anchor.active && number_is_ordinary(number, contents + offset))
            cells[(*count)++] = (struct cell){address, number,
                                              number_load(number, contents + offset), anchor.route};
        offset += number_size(number) - 1;
    }
}

static void watch_primal(void *context)
{
    struct surveyor *s = context;
    const struct probe *probe = s->probe;
    s->handled = NEW_ARRAY(&s->arena, uint64_t, 1 << HANDLED_BITS);
    for (unsigned i = 0; i <= probe->count; i++)
        drop_anchor(s, blocks_find(s->frame),
                    (struct anchor){
                        s->frame + probe->offsets[i], {.parameter = i}, probe_is_active(probe, i)});
    current = s;
    probe->primal(s->frame);
    blocks_lock();
    EACH(i, s->blocks)
        if (!s->blocks.at[i]->gone && s->blocks.at[i]->kind == BLOCK_VARIABLE) {
            list_cells(s, s->blocks.at[i], false);
            list_cells(s, s->blocks.at[i], true);
        }
}

const struct survey *survey_take(const struct probe *probe, char *frame)
{
    struct survey *survey = isolate_share(sizeof *survey);
    survey->narrowest = NUMBER_DOUBLE;
    struct surveyor surveyor = {.probe = probe, .frame = frame, .survey = survey};
    if (!isolate(watch_primal, &surveyor, SURVEY_SECONDS))
        survey->obstacle = "it does not return at these arguments";
    else if (!survey->obstacle && !survey->input_count)
        survey->obstacle = "it is not seen to read any active number";
    else if (!survey->obstacle && !survey->output_count)
        survey->obstacle = "it is not seen to give any active, finite number";
    return survey;
}
