/* Only a run tells whether two streams, names or descriptors are one file. */
#include "linearize/linearizer.h"

#include "runtime/files.h"

void linearize_file_use(struct linearizer *l, struct op *call)
{
    const struct file_use *use = map_get(&l->a->file_uses, call);
    if (!use)
        return;
    if (!l->watches_files) {
        struct builder start = build_at_start(l->p, l->p->functions.at[0]->body);
        build_runtime(&start, "adcc_files_forget", NULL, 0);
        l->watches_files = true;
    }
    struct value *stream = channel_operand(use->channel, call, 'f'),
                 *name = channel_operand(use->channel, call, 'n'),
                 *string = channel_operand(use->channel, call, 'N'),
                 *number = channel_operand(use->channel, call, 'd');
    bool fresh = use->flags & FILE_FRESH;
    stream = fresh ? call->out.at[0] : stream;
    /* A file that is opened may not exist before, and one that is read may never answer. */
    struct builder b = fresh || name || string ? build_after(l->p, call) : build_before(l->p, call);
    struct value *null = build_zero(&b, l->p->ptr);
    name = string ? build_load(&b, l->p->ptr, string, 1) : name;
    number = number ? build_resize(&b, number, l->p->i64, true) : build_size(&b, use->descriptor);
    build_runtime(
        &b, "adcc_files_use",
        VALUES(stream ? stream : null, name ? name : null, number, build_size(&b, use->flags)));
}
