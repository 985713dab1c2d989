/* The state of a checkpointed loop whose extent only the run can tell. The loop notes each range
 * before it writes there, and the journal keeps what those bytes held at first. No other byte is
 * ever read or written. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

enum { LINE = 64, LINES = 8, PAGE = LINE * LINES, FIRST_PAGES = 16 };

struct page {
    char *base;
    uint64_t noted[LINES]; /* a bit for each byte */
    char bytes[PAGE];
};

struct journal {
    struct page *pages;
    uint64_t count, room;
    uint64_t *slots; /* a hash table twice as long as the room: a page's position plus 1, or 0 */
};

struct moment {
    uint64_t count;
    struct page pages[];
};

static void *checked(void *block)
{
    if (!block)
        adcc_stop("out of memory for the tape");
    return block;
}

static uint64_t *slot_of(const struct journal *journal, const char *base)
{
    uint64_t last = 2 * journal->room - 1;
    uint64_t i = (uint64_t)(uintptr_t)base / PAGE * 0x9e3779b97f4a7c15U >> 24 & last;
    while (journal->slots[i] && journal->pages[journal->slots[i] - 1].base != base)
        i = (i + 1) & last;
    return &journal->slots[i];
}

static void make_room(struct journal *journal, uint64_t room)
{
    free(journal->slots);
    journal->room = room;
    journal->pages = checked(realloc(journal->pages, room * sizeof *journal->pages));
    journal->slots = checked(calloc(2 * room, sizeof *journal->slots));
    for (uint64_t i = 0; i < journal->count; i++)
        *slot_of(journal, journal->pages[i].base) = i + 1;
}

static struct page *page_of(struct journal *journal, char *base)
{
    if (journal->count == journal->room)
        make_room(journal, 2 * journal->room);
    uint64_t *slot = slot_of(journal, base);
    if (!*slot) {
        journal->pages[journal->count] = (struct page){.base = base};
        *slot = ++journal->count;
    }
    return &journal->pages[*slot - 1];
}

static void copy_line(char *to, const char *from, uint64_t bits)
{
    if (bits == UINT64_MAX)
        memcpy(to, from, LINE);
    else
        for (; bits; bits &= bits - 1)
            to[__builtin_ctzll(bits)] = from[__builtin_ctzll(bits)];
}

static void note_range(struct journal *journal, char *start, uint64_t bytes)
{
    for (struct page *page = NULL; bytes;) {
        uint64_t offset = (uintptr_t)start % PAGE, skipped = offset % LINE;
        uint64_t length = bytes < LINE - skipped ? bytes : LINE - skipped;
        page = page && offset ? page : page_of(journal, start - offset);
        uint64_t fresh = UINT64_MAX >> (LINE - length) << skipped & ~page->noted[offset / LINE];
        copy_line(page->bytes + offset - skipped, start - skipped, fresh);
        page->noted[offset / LINE] |= fresh;
        start += length;
        bytes -= length;
    }
}

/* Notes `count` ranges that are `step` apart, if a journal is open. */
OUTLINE void adcc_journal_note(struct tape *tape, char *start, uint64_t bytes, int64_t step,
                               uint64_t count)
{
    if (tape->journal && (uint64_t)step == bytes)
        note_range(tape->journal, start, bytes * count);
    else
        for (uint64_t i = 0; tape->journal && i < count; i++)
            note_range(tape->journal, start + step * (int64_t)i, bytes);
}

static void discard(void *block, uintptr_t second, uintptr_t third)
{
    (void)second;
    (void)third;
    free(((struct journal *)block)->pages);
    free(((struct journal *)block)->slots);
}

struct journal *adcc_journal_open(struct tape *tape)
{
    struct journal *journal = adcc_tape_reserve(tape, sizeof *journal, 8);
    *journal = (struct journal){0};
    make_room(journal, FIRST_PAGES);
    adcc_tape_defer(tape, discard, journal, 0, 0);
    return tape->journal = journal;
}

/* It takes no more notes, and lasts as long as what is on the tape so far. */
void adcc_journal_close(struct tape *tape)
{
    tape->journal = NULL;
}

uint64_t adcc_journal_bytes(const struct journal *journal)
{
    return journal->count * sizeof(struct page);
}

OUTLINE struct moment *adcc_journal_save(struct tape *tape, const struct journal *journal)
{
    struct moment *moment =
        adcc_tape_reserve(tape, sizeof *moment + adcc_journal_bytes(journal), 8);
    moment->count = journal->count;
    for (uint64_t i = 0; i < journal->count; i++) {
        struct page *page = &moment->pages[i];
        page->base = journal->pages[i].base;
        for (size_t line = 0; line < LINES; line++)
            copy_line(page->bytes + line * LINE, page->base + line * LINE,
                      page->noted[line] = journal->pages[i].noted[line]);
    }
    return moment;
}

/* What was noted only after that moment still had its first contents then. */
OUTLINE void adcc_journal_restore(const struct journal *journal, const struct moment *moment)
{
    for (uint64_t i = 0; i < journal->count; i++)
        for (size_t line = 0, at = 0; line < LINES; line++, at += LINE) {
            const struct page *first = &journal->pages[i];
            uint64_t saved = i < moment->count ? moment->pages[i].noted[line] : 0;
            copy_line(first->base + at, first->bytes + at, first->noted[line] & ~saved);
            if (saved)
                copy_line(first->base + at, moment->pages[i].bytes + at, saved);
        }
}
