/* Trains a network with one hidden layer to tell two spirals apart. The weights are a struct, and
 * their gradient is another of the same type. */
#include <adcc.h>
#include <math.h>
#include <stdio.h>

enum { HIDDEN = 24, POINTS = 200, EPOCHS = 3000 };

struct network {
    double input[HIDDEN][2], bias[HIDDEN], output[HIDDEN];
};

struct point {
    double x, y, label; /* the label is 1 or -1 */
};

static double score(const struct network *net, struct point p)
{
    double sum = 0;
    for (int i = 0; i < HIDDEN; i++)
        sum +=
            net->output[i] * tanh(net->input[i][0] * p.x + net->input[i][1] * p.y + net->bias[i]);
    return sum;
}

static double loss(const struct network *net, const struct point *points, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += log1p(exp(-points[i].label * score(net, points[i])));
    return sum / count;
}

static void descend(double *weight, double *velocity, double slope)
{
    *velocity = 0.95 * *velocity - 0.2 * slope;
    *weight += *velocity;
}

/* `turns` is how far along its spiral the point lies. */
static struct point spiral(double turns, double label)
{
    double angle = 2 * acos(-1) * turns, radius = label * (0.2 + turns);
    return (struct point){radius * cos(angle), radius * sin(angle), label};
}

int main(void)
{
    struct point points[POINTS];
    for (int i = 0; i < POINTS; i++)
        points[i] = spiral(1.25 * i / POINTS, i % 2 ? 1 : -1);
    struct network net = {0}, velocity = {0};
    for (int i = 0; i < HIDDEN; i++) {
        net.input[i][0] = 2 * cos(i);
        net.input[i][1] = 2 * sin(i);
        net.bias[i] = 2 * sin(2.3 * i);
    }

    for (int epoch = 0; epoch <= EPOCHS; epoch++) {
        struct network slope = {0};
        double value =
            ADCC_GRADIENT(loss, ADCC_ACTIVE(&net, &slope), ADCC_CONST(points), ADCC_CONST(POINTS));
        if (epoch % (EPOCHS / 5) == 0)
            printf("epoch %4d: loss %.3f\n", epoch, value);
        for (int i = 0; i < HIDDEN; i++) {
            descend(&net.input[i][0], &velocity.input[i][0], slope.input[i][0]);
            descend(&net.input[i][1], &velocity.input[i][1], slope.input[i][1]);
            descend(&net.bias[i], &velocity.bias[i], slope.bias[i]);
            descend(&net.output[i], &velocity.output[i], slope.output[i]);
        }
    }

    int right = 0;
    for (int i = 0; i < POINTS; i++) {
        struct point unseen = spiral(1.25 * (i + 0.5) / POINTS, i % 2 ? -1 : 1);
        right += unseen.label * score(&net, unseen) > 0;
    }
    printf("%d of %d unseen points are classified correctly\n", right, POINTS);
    return 0;
}
