// Robotics: the places of all the joints of a spatial arm, by the joints' angles.
#include <math.h>

void shape(int large, int *n, int *m)
{
    *n = large ? 60 : 7;
    *m = 3 * *n;
}

void map(const double *x, double *y, int n, int m)
{
    double frame[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, place[3] = {0, 0, 0};
    for (int joint = 0; joint < n && 3 * joint < m; joint++) {
        double c = cos(x[joint]), s = sin(x[joint]);
        for (int r = 0; r < 3; r++) {
            double first = frame[r][0] * c + frame[r][1] * s;
            double second = frame[r][1] * c - frame[r][0] * s;
            frame[r][0] = first;
            frame[r][1] = frame[r][2];
            frame[r][2] = -second;
            y[3 * joint + r] = place[r] += 0.3 * first + 0.05 * frame[r][2];
        }
    }
}
