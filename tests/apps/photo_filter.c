// A camera's processing chain in single precision: the error of the developed picture, from the
// gains, the blur and the tone curve. Images are reference-counted bytes with a stride and a
// format.
#include "check.h"

void __enzyme_autodiff(void *, ...);

enum { WIDTH = 7, HEIGHT = 5, INPUTS = 6 };
enum format { GREY_U8, GREY_F32, RGB_F32 };

typedef struct {
    float r, g, b;
} rgb;

typedef struct {
    int references, width, height;
    enum format format;
    size_t stride;
    unsigned char *data;
} image;

typedef struct {
    const char *name;
    image *(*apply)(image *, const double *);
    int first_setting;
} stage;

static const size_t pixel_bytes[] = {[GREY_U8] = 1, [GREY_F32] = 4, [RGB_F32] = sizeof(rgb)};

static image *image_new(int width, int height, enum format format)
{
    image *im = malloc(sizeof *im);
    *im = (image){1, width, height, format, (width * pixel_bytes[format] + 15) & ~(size_t)15, NULL};
    im->data = aligned_alloc(16, im->stride * height);
    memset(im->data, 0, im->stride * height);
    return im;
}

static void image_release(image *im)
{
    if (--im->references == 0) {
        free(im->data);
        free(im);
    }
}

static void *pixel(const image *im, int x, int y)
{
    x = x < 0 ? 0 : x >= im->width ? im->width - 1 : x;
    y = y < 0 ? 0 : y >= im->height ? im->height - 1 : y;
    return im->data + y * im->stride + x * pixel_bytes[im->format];
}

static image *demosaic(image *raw, const double *gain)
{
    image *out = image_new(raw->width, raw->height, RGB_F32);
    for (int y = 0; y < raw->height; y++)
        for (int x = 0; x < raw->width; x++) {
            const uint8_t *red = pixel(raw, x & ~1, y & ~1), *green = pixel(raw, x | 1, y & ~1),
                          *blue = pixel(raw, x | 1, y | 1);
            *(rgb *)pixel(out, x, y) =
                (rgb){*red * gain[0] / 255, *green * gain[1] / 255, *blue * gain[2] / 255};
        }
    return out;
}

static image *luminance(image *in, const double *unused)
{
    image *out = image_new(in->width, in->height, GREY_F32);
    for (int y = 0; y < in->height; y++)
        for (int x = 0; x < in->width; x++) {
            rgb c = *(rgb *)pixel(in, x, y);
            *(float *)pixel(out, x, y) = 0.2126f * c.r + 0.7152f * c.g + 0.0722f * c.b;
        }
    return out;
}

static image *blur(image *in, const double *sigma)
{
    int radius = (int)ceil(2 * *sigma);
    float kernel[2 * radius + 1], total = 0;
    for (int i = -radius; i <= radius; i++)
        total += kernel[i + radius] = expf(-i * i / (float)(2 * *sigma * *sigma));
    image *out = image_new(in->width, in->height, GREY_F32);
    for (int y = 0; y < in->height; y++)
        for (int x = 0; x < in->width; x++)
            for (int i = -radius; i <= radius; i++)
                *(float *)pixel(out, x, y) +=
                    kernel[i + radius] / total * *(float *)pixel(in, x + i, y);
    return out;
}

static image *tone_and_flip(image *im, const double *curve)
{
    unsigned char spare[im->stride];
    for (int y = 0; y < im->height / 2; y++) {
        memcpy(spare, pixel(im, 0, y), im->stride);
        memcpy(pixel(im, 0, y), pixel(im, 0, im->height - 1 - y), im->stride);
        memcpy(pixel(im, 0, im->height - 1 - y), spare, im->stride);
    }
    for (int y = 0; y < im->height; y++)
        for (float *p = pixel(im, 0, y), *end = p + im->width; p < end; p++)
            *p = powf(*p / (*p + (float)curve[0]), 1 / (float)curve[1]);
    im->references++;
    return im;
}

static const stage chain[] = {{"demosaic", demosaic, 0},
                              {"luminance", luminance, 0},
                              {"blur", blur, 3},
                              {"tone", tone_and_flip, 4},
                              {0}};

static double develop(double *settings)
{
    image *im = image_new(WIDTH, HEIGHT, GREY_U8);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        *(uint8_t *)pixel(im, i % WIDTH, i / WIDTH) = 30 + i * 37 % 200;
    for (const stage *s = chain; s->name; s++) {
        image *next = s->apply(im, settings + s->first_setting);
        image_release(im);
        im = next;
    }
    double error = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            error += pow(*(float *)pixel(im, x, y) - 0.1 * (x + y), 2);
    image_release(im);
    return error;
}

int main(void)
{
    double x[INPUTS] = {1.4, 1, 1.6, 0.8, 0.5, 2.2}, dx[INPUTS] = {0};
    __enzyme_autodiff((void *)develop, enzyme_dup, x, dx);
    check_gradient_within(develop, x, dx, INPUTS, 1e-2, 1e-3);
    return 0;
}
