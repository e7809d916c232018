// The textbook bit-mask backtrackers, single-threaded and without symmetry tricks: what a programmer
// would write by hand instead of using a solver. Usage: handwritten queens|two-queens|langford N
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t queens(uint32_t all, uint32_t columns, uint32_t rising, uint32_t falling) {
    if (columns == all) return 1;
    uint64_t total = 0;
    for (uint32_t open = all & ~(columns | rising | falling); open; open &= open - 1) {
        uint32_t bit = open & -open;
        total += queens(all, columns | bit, (rising | bit) << 1, (falling | bit) >> 1);
    }
    return total;
}

// Places the pairs k, k - 1, ..., 1 on the set bits of `empty`.
static uint64_t langford(int k, uint64_t empty) {
    if (k == 0) return 1;
    uint64_t total = 0;
    for (uint64_t open = empty & (empty >> (k + 1)); open; open &= open - 1) {
        uint64_t bit = open & -open;
        total += langford(k - 1, empty ^ bit ^ (bit << (k + 1)));
    }
    return total;
}

// Two queens a row. Each direction keeps the lines that hold one queen, and those that hold two.
static uint64_t two_queens(int n, int row, unsigned c1, unsigned c2, unsigned l1, unsigned l2, unsigned r1,
                           unsigned r2) {
    if (row == n) return 1;
    uint64_t total = 0;
    for (unsigned open = ((1u << n) - 1) & ~(c2 | l2 | r2); open;) {
        unsigned first = open & -open;
        open ^= first;
        for (unsigned rest = open; rest; rest &= rest - 1) {
            unsigned m = first | (rest & -rest);
            total += two_queens(n, row + 1, c1 | m, c2 | (c1 & m), (l1 | m) << 1, (l2 | (l1 & m)) << 1,
                                (r1 | m) >> 1, (r2 | (r1 & m)) >> 1);
        }
    }
    return total;
}

int main(int argc, char **argv) {
    int n = argc == 3 ? atoi(argv[2]) : 0;
    if (n < 1 || n > 31) return fputs("usage: handwritten queens|two-queens|langford N (1..31)\n", stderr), 2;
    uint64_t count = strcmp(argv[1], "queens") == 0       ? queens((1u << n) - 1, 0, 0, 0)
                     : strcmp(argv[1], "two-queens") == 0 ? two_queens(n, 0, 0, 0, 0, 0, 0, 0)
                                                          : langford(n, (1ull << 2 * n) - 1);
    printf("%llu\n", (unsigned long long)count);
    return 0;
}
