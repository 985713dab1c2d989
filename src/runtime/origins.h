/* An origin is the address of a byte of derivative, with one of these in its top byte; 0 means that
 * the byte has none. adcc's own code shares this file with the table in runtime/. */
#ifndef ADCC_RUNTIME_ORIGINS_H
#define ADCC_RUNTIME_ORIGINS_H

enum origin_tag {
    ORIGIN_SHADOW, /* in a shadow that the caller gave, and of unknown type */
    ORIGIN_OPAQUE, /* linear, but of no type that the table can add */
    ORIGIN_MIRROR, /* part of a shadow pointer or of a mirrored integer */
    ORIGIN_POISON, /* made by integer arithmetic from bytes that had origins */
    ORIGIN_FLOAT = 4,
    ORIGIN_DOUBLE = 8,
    ORIGIN_LONG_DOUBLE = 16,
};

enum { ORIGIN_TAG_SHIFT = 56, ORIGIN_BOX_ALIGN = 16 };

#endif
