// Tuning a board game's evaluation: the error of a shallow search, from the weights. Positions are
// bitboards, and the transposition table packs a float score with its depth into one word.
#include "check.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

void __enzyme_autodiff(void *, ...);

namespace
{

using Bitboard = uint16_t;

struct Position {
    Bitboard mine, theirs;
    Position after(int square) const
    {
        return {theirs, Bitboard(mine | 1 << square)};
    }
    uint32_t key() const
    {
        return uint32_t(mine) << 16 | theirs;
    }
};

struct Weights {
    std::array<float, 3> squares;
    float pair, tempo;
};

class Table
{
    struct Entry {
        uint32_t key;
        uint64_t data;
    };
    std::vector<Entry> entries = std::vector<Entry>(64);

    Entry &slot(Position p)
    {
        return entries[p.key() * 2654435761u >> 26];
    }

  public:
    void store(Position p, int depth, int move, float score)
    {
        uint32_t bits;
        memcpy(&bits, &score, sizeof bits);
        slot(p) = {p.key(), uint64_t(bits) << 32 | unsigned(move) << 8 | unsigned(depth)};
    }
    std::optional<float> probe(Position p, int depth)
    {
        const Entry &entry = slot(p);
        if (entry.key != p.key() || int(entry.data & 0xff) != depth)
            return std::nullopt;
        uint32_t bits = entry.data >> 32;
        float score;
        memcpy(&score, &bits, sizeof score);
        return score;
    }
};

class Engine
{
    const Weights &weights;
    Table table;

    float side(Bitboard board) const
    {
        float score = weights.pair * __builtin_popcount(board & board >> 1 & 0x7777);
        for (; board; board &= board - 1) {
            int square = __builtin_ctz(board), file = square & 3, rank = square >> 2;
            score += weights.squares[(file % 3 == 0) + (rank % 3 == 0)];
        }
        return score;
    }

  public:
    explicit Engine(const Weights &weights) : weights(weights)
    {
    }

    float search(Position p, int depth)
    {
        if (depth == 0)
            return std::tanh(side(p.mine) - side(p.theirs) + weights.tempo);
        if (auto known = table.probe(p, depth))
            return *known;
        struct Move {
            short square;
            float score;
        };
        std::array<Move, 16> moves;
        auto end = moves.begin();
        for (short square = 0; square < 16; square++)
            if (!((p.mine | p.theirs) >> square & 1))
                *end++ = {square, -search(p.after(square), depth - 1)};
        std::partial_sort(moves.begin(), moves.begin() + 2, end,
                          [](Move a, Move b) { return a.score > b.score; });
        float score = 0.8f * moves[0].score + 0.2f * moves[1].score;
        table.store(p, depth, moves[0].square, score);
        return score;
    }
};

struct Game {
    Position position;
    float result;
};

constexpr Game games[] = {{{0x9205, 0x48c2}, 1}, {{0x2c18, 0x5184}, 0}, {{0x9205, 0x48c2}, 0.5}};

double error(double *x)
{
    Weights weights{{float(x[0]), float(x[1]), float(x[2])}, float(x[3]), float(x[4])};
    Engine engine(weights);
    double total = 0;
    for (auto [position, result] : games)
        total += std::pow(result - 1 / (1 + std::exp(-3 * engine.search(position, 4))), 2);
    return total;
}

} // namespace

int main()
{
    double x[] = {0.53, 0.31, 0.12, 0.075, 0.05}, dx[5] = {};
    __enzyme_autodiff((void *)error, enzyme_dup, x, dx);
    check_gradient_within(error, x, dx, 5, 1e-3, 2e-3);
}
