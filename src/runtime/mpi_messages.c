/* Point-to-point messages. One of floats travels with a header, and in forward mode with its
 * tangents, so it is matched just as the primal's is.
 *
 * In reverse, the receiver answers with the adjoint under a tag that the header names. It sends
 * that where its receive completed, and never blocks to; the sender waits for it where its send
 * began. So each wait of the reverse sweep mirrors an order that the forward sweep had.
 *
 * A receive from any source with any tag could catch an answer. So a rank answers only those that
 * have signalled the end of their forward sweep, and receives for the signals are posted first. */
#include "mpi.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

int MPI_Send(const void *data, int count, handle type, int to, int tag, handle communicator);
int MPI_Isend(const void *data, int count, handle type, int to, int tag, handle communicator,
              void *request);
int MPI_Recv(void *data, int count, handle type, int from, int tag, handle communicator,
             const void *status);
int MPI_Irecv(void *data, int count, handle type, int from, int tag, handle communicator,
              void *request);
int MPI_Wait(void *request, const void *status), MPI_Cancel(void *request);
int MPI_Waitall(int count, void *requests, void *statuses);
int MPI_Waitany(int count, void *requests, int *index, void *status);
int MPI_Test(void *request, int *done, const void *status);
int MPI_Test_cancelled(const void *status, int *cancelled);
int MPI_Status_set_elements(void *status, handle type, int count);
int MPI_Comm_get_attr(handle communicator, int key, void *value, int *found);

enum { MAGIC = 0x61646363, SIGNAL_TAG = 32767 };

struct header {
    int32_t magic; /* plus 1 in forward mode */
    int32_t tag;   /* of the answer; 0 if no derivative is involved */
    uint64_t floats;
};

struct message {
    struct call *call;
    struct message *next; /* among the pending, then among those that one call completed */
    handle request, type;
    struct header *staged;
    void *buffer; /* of a receive */
    bool receives;
    int peer, tag;
    uint64_t floats, per_element;
};

/* Another rank, or a request and what it works on. */
struct contact {
    struct contact *next;
    handle communicator, request;
    int rank;
    void *block;
};

struct mail {
    const struct abi *abi;
    struct message *pending;
    struct contact *addressees, *signalled, *listeners, *answers, **last_answer;
    const struct call *first, *last;
};

/* Signals that a listener caught. They may be meant for the next tape. */
static struct contact *adcc_mpi_signals;

static struct contact *push(struct contact **list, handle communicator, int rank)
{
    struct contact *contact = adcc_mpi_allocate(sizeof *contact);
    *contact = (struct contact){*list, communicator, .rank = rank};
    return *list = contact;
}

static void pop(struct contact **list)
{
    struct contact *first = *list;
    *list = first->next;
    free(first->block);
    free(first);
}

static struct contact **find(struct contact **list, handle communicator, int rank)
{
    while (*list && ((*list)->communicator != communicator || (*list)->rank != rank))
        list = &(*list)->next;
    return list;
}

static void stop_listening(struct mail *mail)
{
    for (; mail->listeners; pop(&mail->listeners)) {
        uint64_t status[STATUS_WORDS];
        int cancelled;
        MPI_Cancel(&mail->listeners->request);
        MPI_Wait(&mail->listeners->request, status);
        MPI_Test_cancelled(status, &cancelled);
        if (!cancelled)
            push(&adcc_mpi_signals, mail->listeners->communicator, mail->listeners->rank);
    }
}

static void end_forward_sweep(struct mail *mail)
{
    for (const struct message *m = mail->pending; m; m = m->next)
        if (m->receives)
            adcc_stop("an MPI_Irecv of floats is still pending when the differentiated function "
                      "returns");
    stop_listening(mail);
}

static void close_mail(void *block, uintptr_t tape, uintptr_t unused)
{
    struct mail *mail = block;
    (void)unused;
    end_forward_sweep(mail);
    while (mail->addressees)
        pop(&mail->addressees);
    ((struct tape *)tape)->mail = NULL; /* NOLINT(performance-no-int-to-ptr): it was one */
}

static struct mail *mail_of(const struct call *call)
{
    struct tape *tape = call->tape;
    if (!tape->mail) {
        tape->mail = adcc_tape_reserve(tape, sizeof *tape->mail, 8);
        *tape->mail = (struct mail){.abi = call->abi};
        adcc_tape_defer(tape, close_mail, tape->mail, (uintptr_t)tape, 0);
    }
    return tape->mail;
}

OUTLINE void adcc_mpi_enter(const struct call *call)
{
    struct mail *mail = mail_of(call);
    mail->first = mail->first ? mail->first : call;
    mail->last = call;
}

/* The tags of the upper half are taken in turn. The program's own messages cannot be taken for
 * answers: those of this sweep have all been received by then, and later ones come later. */
static int answer_tag(const struct abi *abi)
{
    static uint32_t taken;
    int *limit, found;
    MPI_Comm_get_attr(abi->world, abi->tag_limit_key, (void *)&limit, &found);
    int tag = *limit - (int)(__atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED) % (*limit / 2U));
    return tag == SIGNAL_TAG ? answer_tag(abi) : tag;
}

static void listen_for_signals(const struct call *call)
{
    struct mail *mail = mail_of(call);
    int size;
    if (*find(&mail->listeners, call->communicator, 0))
        return;
    MPI_Comm_size(call->communicator, &size);
    for (int rank = 0; rank < size; rank++)
        MPI_Irecv(NULL, 0, call->abi->byte, rank, SIGNAL_TAG, call->communicator,
                  &push(&mail->listeners, call->communicator, rank)->request);
}

static int staged_bytes(const struct call *call, uint64_t floats)
{
    uint64_t bytes = sizeof(struct header) + floats * call->width * (1 + call->tangents);
    if (bytes > INT_MAX)
        adcc_stop("an MPI message of floats exceeds 2 GiB");
    return (int)bytes;
}

static struct message *new_message(struct call *call, uint64_t floats)
{
    struct message *m = adcc_tape_reserve(call->tape, sizeof *m, 8);
    *m = (struct message){.call = call, .floats = floats};
    m->staged = adcc_mpi_allocate((uint64_t)staged_bytes(call, floats));
    return m;
}

static handle request_at(const struct abi *abi, const void *requests, int index)
{
    handle request = 0;
    memcpy(&request, (const char *)requests + (size_t)index * abi->handle_bytes, abi->handle_bytes);
    return request;
}

static void add_pending(struct message *m, const void *request)
{
    struct mail *mail = mail_of(m->call);
    m->request = request_at(m->call->abi, request, 0);
    m->next = mail->pending;
    mail->pending = m;
}

static void expect_answer(struct message *m, int to)
{
    struct call *call = m->call;
    struct mail *mail = mail_of(call);
    m->peer = to;
    m->tag = m->staged->tag = answer_tag(call->abi);
    call->outgoing = m;
    if (!*find(&mail->addressees, call->communicator, to))
        push(&mail->addressees, call->communicator, to);
}

/* With no `request` it blocks. */
OUTLINE int adcc_MPI_Isend(const void *data, int count, handle type, int to, int tag,
                           handle communicator, void *request, struct call *call)
{
    uint64_t floats = to == call->abi->nobody ? 0 : adcc_mpi_floats(call, type, call->sent);
    struct message *m = floats && count >= 0 ? new_message(call, floats * (uint64_t)count) : NULL;
    call->communicator = communicator;
    if (m) {
        uint64_t bytes = m->floats * call->width;
        *m->staged = (struct header){MAGIC + call->tangents, 0, m->floats};
        memcpy(m->staged + 1, data, bytes);
        if (call->tangents)
            adcc_mpi_read(call, (char *)(m->staged + 1) + bytes, 0, m->floats);
        else if (call->sent.start)
            expect_answer(m, to);
        data = m->staged, count = staged_bytes(call, m->floats), type = call->abi->byte;
    }
    int error = request ? MPI_Isend(data, count, type, to, tag, communicator, request)
                        : MPI_Send(data, count, type, to, tag, communicator);
    if (m && request)
        add_pending(m, request);
    else if (m)
        free(m->staged);
    return error;
}

OUTLINE int adcc_MPI_Irecv(void *data, int count, handle type, int from, int tag,
                           handle communicator, void *request, struct call *call)
{
    uint64_t floats = from == call->abi->nobody ? 0 : adcc_mpi_floats(call, type, call->received);
    call->communicator = communicator;
    if (from == call->abi->any_source && tag == ANY_TAG && !call->tangents)
        listen_for_signals(call);
    if (!floats && call->received.width && from != call->abi->nobody && type != call->abi->byte)
        adcc_stop("MPI receives floats with a derived datatype");
    if (!floats || count < 0)
        return MPI_Irecv(data, count, type, from, tag, communicator, request);
    struct message *m = new_message(call, floats * (uint64_t)count);
    m->receives = true;
    m->buffer = data;
    m->type = type;
    m->per_element = floats;
    m->staged->magic = 0;
    int error = MPI_Irecv(m->staged, staged_bytes(call, m->floats), call->abi->byte, from, tag,
                          communicator, request);
    add_pending(m, request);
    return error;
}

static void deliver(struct call *waiter, struct message *m, int *status)
{
    const struct call *call = m->call;
    if (m->staged->magic != MAGIC + call->tangents)
        adcc_stop("MPI receives floats from a rank that is not computing the same kind of "
                  "derivative");
    m->floats = m->staged->floats;
    m->tag = m->staged->tag;
    m->peer = status[call->abi->source_field];
    MPI_Status_set_elements(status, m->type, (int)(m->floats / m->per_element));
    uint64_t bytes = m->floats * call->width;
    memcpy(m->buffer, m->staged + 1, bytes);
    if (call->tangents) {
        adcc_mpi_write(call, (char *)(m->staged + 1) + bytes, 0, m->floats);
        return;
    }
    m->next = waiter->completed;
    waiter->completed = m;
}

static void complete(struct call *waiter, handle request, void *status)
{
    struct message **link = &mail_of(waiter)->pending;
    while (*link && (*link)->request != request)
        link = &(*link)->next;
    struct message *m = *link;
    if (!m)
        return;
    *link = m->next;
    if (m->receives)
        deliver(waiter, m, status);
    free(m->staged);
}

OUTLINE int adcc_MPI_Wait(void *request, void *status, struct call *call)
{
    uint64_t own[STATUS_WORDS];
    handle before = request_at(call->abi, request, 0);
    status = status == call->abi->no_status ? own : status;
    int error = MPI_Wait(request, status);
    complete(call, before, status);
    return error;
}

/* A wait clears the requests that it completes. */
static void *copy_requests(const struct abi *abi, const void *requests, int count)
{
    size_t bytes = count > 0 ? (size_t)count * abi->handle_bytes : 0;
    return memcpy(adcc_mpi_allocate(bytes), requests, bytes);
}

OUTLINE int adcc_MPI_Waitall(int count, void *requests, char *statuses, struct call *call)
{
    const struct abi *abi = call->abi;
    void *before = copy_requests(abi, requests, count);
    char *own = adcc_mpi_allocate(count > 0 ? (size_t)count * abi->status_bytes : 0);
    statuses = statuses == abi->no_status ? own : statuses;
    int error = MPI_Waitall(count, requests, statuses);
    for (int i = 0; i < count; i++)
        complete(call, request_at(abi, before, i), statuses + (size_t)i * abi->status_bytes);
    free(own);
    free(before);
    return error;
}

OUTLINE int adcc_MPI_Waitany(int count, void *requests, int *index, void *status, struct call *call)
{
    uint64_t own[STATUS_WORDS];
    void *before = copy_requests(call->abi, requests, count);
    status = status == call->abi->no_status ? own : status;
    int error = MPI_Waitany(count, requests, index, status);
    if (*index >= 0 && *index < count)
        complete(call, request_at(call->abi, before, *index), status);
    free(before);
    return error;
}

OUTLINE int adcc_MPI_Send(const void *data, int count, handle type, int to, int tag,
                          handle communicator, struct call *call)
{
    return adcc_MPI_Isend(data, count, type, to, tag, communicator, NULL, call);
}

OUTLINE int adcc_MPI_Recv(void *data, int count, handle type, int from, int tag,
                          handle communicator, void *status, struct call *call)
{
    handle request = 0;
    int error = adcc_MPI_Irecv(data, count, type, from, tag, communicator, &request, call);
    return error ? error : adcc_MPI_Wait(&request, status, call);
}

/* The two halves may differ in their floats, so the receive has a record of its own. */
OUTLINE int adcc_MPI_Sendrecv(const void *data, int count, handle type, int to, int tag, void *room,
                              int room_count, handle room_type, int from, int room_tag,
                              handle communicator, void *status, struct call *call)
{
    handle request = 0;
    struct call *half = adcc_tape_reserve(call->tape, sizeof *half, 8);
    *half = *call;
    int error =
        adcc_MPI_Irecv(room, room_count, room_type, from, room_tag, communicator, &request, half);
    error = error ? error : adcc_MPI_Send(data, count, type, to, tag, communicator, call);
    return error ? error : adcc_MPI_Wait(&request, status, call);
}

static void post(struct mail *mail, void *block, int count, handle type, int to, int tag,
                 handle communicator)
{
    struct contact *answer = push(mail->last_answer, communicator, to);
    mail->last_answer = &answer->next;
    answer->block = block;
    MPI_Isend(block, count, type, to, tag, communicator, &answer->request);
}

/* Nothing may block before this, since the rank that it waits for may be waiting for a signal. */
static void begin_reverse_sweep(struct mail *mail)
{
    end_forward_sweep(mail);
    mail->last_answer = &mail->answers;
    for (const struct contact *c = mail->addressees; c; c = c->next)
        post(mail, NULL, 0, mail->abi->byte, c->rank, SIGNAL_TAG, c->communicator);
}

/* Frees the answers that have left. Only the end of the sweep may wait for them. */
static void retire_answers(struct mail *mail, bool all)
{
    for (int done = 1; mail->answers; pop(&mail->answers)) {
        if (all)
            MPI_Wait(&mail->answers->request, mail->abi->no_status);
        else
            MPI_Test(&mail->answers->request, &done, mail->abi->no_status);
        if (!done)
            return;
    }
    mail->last_answer = &mail->answers;
}

static void await_signal(struct mail *mail, handle communicator, int rank)
{
    if (*find(&mail->signalled, communicator, rank))
        return;
    struct contact **caught = find(&adcc_mpi_signals, communicator, rank);
    if (*caught)
        pop(caught);
    else
        MPI_Recv(NULL, 0, mail->abi->byte, rank, SIGNAL_TAG, communicator, mail->abi->no_status);
    push(&mail->signalled, communicator, rank);
}

static void answer(struct mail *mail, const struct message *m)
{
    void *adjoints = adcc_mpi_allocate(m->floats * m->call->width);
    adcc_mpi_read(m->call, adjoints, 0, m->floats);
    if (!m->tag) {
        free(adjoints);
        return;
    }
    await_signal(mail, m->call->communicator, m->peer);
    post(mail, adjoints, (int)m->floats, adcc_mpi_float_type(m->call), m->peer, m->tag,
         m->call->communicator);
}

static void take_answer(const struct message *m)
{
    const struct call *call = m->call;
    void *adjoints = adcc_mpi_allocate(m->floats * call->width);
    MPI_Recv(adjoints, (int)m->floats, adcc_mpi_float_type(call), m->peer, m->tag,
             call->communicator, call->abi->no_status);
    adcc_mpi_write(call, adjoints, 0, m->floats);
    free(adjoints);
}

OUTLINE void adcc_mpi_undo(const struct tape *tape, const struct call *call)
{
    struct mail *mail = tape->mail;
    if (call == mail->last)
        begin_reverse_sweep(mail);
    for (const struct message *m = call->completed; m; m = m->next)
        answer(mail, m);
    if (call->outgoing)
        take_answer(call->outgoing);
    if (call->collective)
        adcc_mpi_undo_collective(call);
    retire_answers(mail, call == mail->first);
    while (call == mail->first && mail->signalled)
        pop(&mail->signalled);
}
