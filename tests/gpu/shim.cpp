// Runs kernels.cu on the CPU. The lanes of a warp are coroutines, which take turns between one shuffle and the next.
#include <ucontext.h>

#include <cmath>
#include <cstdlib>
#include <functional>
#include <type_traits>
#include <utility>

#define __global__
#define __device__

static struct { unsigned x; } threadIdx, blockIdx, blockDim;
static ucontext_t warp, lanes[LANES];
static char stacks[LANES][1 << 16];
static float posted[2][LANES];
static long n_shuffles[LANES];
static std::function<void()> body;

static float __shfl_xor_sync(unsigned, float value, int distance) {
    const int lane = threadIdx.x % LANES, turn = n_shuffles[lane]++ % 2;
    posted[turn][lane] = value;
    swapcontext(&lanes[lane], &warp);
    return posted[turn][lane ^ distance];
}

template <class Number> static void atomicAdd(Number* to, Number value) { *to += value; }

#include "kernels.cu"

// False if the lanes did not all reach the same shuffles, which would hang a GPU.
static bool run_warp(unsigned first_thread) {
    if (LANES == 1) return threadIdx.x = first_thread, body(), true;
    for (int lane = 0; lane < LANES; ++lane) {
        getcontext(&lanes[lane]);
        lanes[lane].uc_stack = {stacks[lane], 0, sizeof stacks[lane]};
        lanes[lane].uc_link = &warp;
        makecontext(&lanes[lane], [] { body(); }, 0);
        n_shuffles[lane] = 0;
    }
    for (long turn = 0;; ++turn) {
        for (int lane = 0; lane < LANES; ++lane) threadIdx.x = first_thread + lane, swapcontext(&warp, &lanes[lane]);
        for (int lane = 0; lane < LANES; ++lane)
            if (n_shuffles[lane] != n_shuffles[0]) return false;
        if (n_shuffles[0] == turn) return true;
    }
}

template <class... Types, size_t... n>
static bool run(void (*kernel)(Types...), int n_blocks, int n_threads, void** values, std::index_sequence<n...>) {
    body = [=] { kernel(*static_cast<Types*>(values[n])...); };
    blockDim.x = n_threads;
    for (blockIdx.x = 0; (int)blockIdx.x < n_blocks; ++blockIdx.x)
        for (int thread = 0; thread < n_threads; thread += LANES)
            if (!run_warp(thread)) return false;
    return true;
}

template <class... Types> static auto positions(void (*)(Types...)) { return std::index_sequence_for<Types...>(); }

#define EXPORT(name) \
    extern "C" bool run_##name(int n_blocks, int n_threads, void** values) { \
        return run(name, n_blocks, n_threads, values, positions(name)); \
    }
EXPORT(project) EXPORT(spread) EXPORT(estep) EXPORT(expect) EXPORT(score)
