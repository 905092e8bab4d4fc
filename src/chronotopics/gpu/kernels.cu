// The sparse work of a pass. A warp takes one document, and its lanes take the columns in turn, so that a word's row
// is one coalesced read. SLOTS is the number of columns for each lane, which lets a row stay in registers.

#ifndef LANES
#define LANES 32
#endif

#define EACH_SLOT(n_columns) \
    _Pragma("unroll") for (int slot = 0; slot < SLOTS; ++slot) \
        if (const int column = slot * LANES + lane(); column < (n_columns))

typedef long long Offset;
constexpr float TINY = 1e-12f;

__device__ inline int lane() { return threadIdx.x % LANES; }

__device__ inline Offset document() { return ((Offset)blockIdx.x * blockDim.x + threadIdx.x) / LANES; }

// Every lane gets the same total, so the lanes of a warp never part ways over it.
__device__ inline float warp_sum(float value) {
    for (int distance = LANES / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffffu, value, distance);
    return value;
}

// out = counts @ block
extern "C" __global__ void project(int n_docs, int n_columns, const int* indptr, const int* indices,
                                   const float* data, const double* block, double* out) {
    const Offset doc = document();
    if (doc >= n_docs) return;
    double row[SLOTS] = {};
    for (int entry = indptr[doc]; entry < indptr[doc + 1]; ++entry) {
        const double* from = block + (Offset)indices[entry] * n_columns;
        EACH_SLOT(n_columns) row[slot] += from[column] * data[entry];
    }
    EACH_SLOT(n_columns) out[doc * n_columns + column] = row[slot];
}

// out[label] += counts.T @ rows, over the documents with that label. A negative label leaves a document out.
extern "C" __global__ void spread(int n_docs, int n_columns, const int* indptr, const int* indices,
                                  const float* data, int n_words, const int* labels, const double* rows, double* out) {
    const Offset doc = document();
    if (doc >= n_docs || labels[doc] < 0) return;
    double row[SLOTS] = {};
    EACH_SLOT(n_columns) row[slot] = rows[doc * n_columns + column];
    for (int entry = indptr[doc]; entry < indptr[doc + 1]; ++entry) {
        double* to = out + ((Offset)labels[doc] * n_words + indices[entry]) * n_columns;
        EACH_SLOT(n_columns) atomicAdd(to + column, row[slot] * data[entry]);
    }
}

// The topics at one document's time, which lies `fraction` of the way from knot `left` to the next.
struct Topics {
    const float *first, *second;
    float earlier[SLOTS], later[SLOTS];
    int n_columns;

    __device__ Topics(const float* rates, const float* scales, int n_words, int n_columns, int left, float fraction)
        : earlier(), later(), n_columns(n_columns) {
        const int right = left + (fraction > 0);
        first = rates + (Offset)left * n_words * n_columns;
        second = rates + (Offset)right * n_words * n_columns;
        EACH_SLOT(n_columns) {
            earlier[slot] = scales[left * n_columns + column] * (1 - fraction);
            later[slot] = scales[right * n_columns + column] * fraction;
        }
    }

    // row = (the word's probabilities + floor) * theta. Returns its sum over all topics.
    __device__ float weigh(int word, float floor, const float (&theta)[SLOTS], float (&row)[SLOTS]) const {
        float sum = 0;
        EACH_SLOT(n_columns) {
            const Offset at = (Offset)word * n_columns + column;
            row[slot] = (first[at] * earlier[slot] + second[at] * later[slot] + floor) * theta[slot];
            sum += row[slot];
        }
        return warp_sum(sum);
    }
};

__device__ inline float exp_digamma(double x) {
    const double y = x + 3.5;
    return (y + (1. / 24 - 37. / 5760 / (y * y)) / y) * exp(-1 / x - 1 / (x + 1) - 1 / (x + 2) - 1 / (x + 3));
}

// Each document's tokens by topic, and the theta that goes with them. A negative discount asks for exp(digamma).
extern "C" __global__ void estep(int n_docs, int n_columns, const int* indptr, const int* indices, const float* data,
                                 int n_words, const float* rates, const float* scales, const int* left,
                                 const float* fraction, int n_topics, const float* alphas, const int* alpha_of,
                                 int iterations, float tolerance, float discount, float* tokens, float* thetas) {
    const Offset doc = document();
    if (doc >= n_docs) return;
    const Topics topics(rates, scales, n_words, n_columns, left[doc], fraction[doc]);
    float theta[SLOTS] = {}, found[SLOTS] = {}, row[SLOTS] = {};
    EACH_SLOT(n_topics) theta[slot] = 1;
    for (int iteration = 0; iteration < iterations; ++iteration) {
        float sums[SLOTS] = {}, change = 0;
        for (int entry = indptr[doc]; entry < indptr[doc + 1]; ++entry) {
            const float factor = data[entry] / topics.weigh(indices[entry], TINY, theta, row);
            EACH_SLOT(n_topics) sums[slot] += row[slot] * factor;
        }
        EACH_SLOT(n_topics) {
            const float gamma = sums[slot] + alphas[(Offset)alpha_of[doc] * n_columns + column];
            theta[slot] = discount >= 0 ? gamma * gamma / (gamma + (discount + TINY)) : exp_digamma(gamma) + TINY;
            change += fabsf(sums[slot] - found[slot]);
            found[slot] = sums[slot];
        }
        if (warp_sum(change) < tolerance * n_topics) break;
    }
    EACH_SLOT(n_columns) {
        tokens[doc * n_columns + column] = found[slot];
        thetas[doc * n_columns + column] = theta[slot];
    }
}

// Add each document's expected counts to the two knots of `out` that it lies between. `places` gives each word's
// row there, or -1 to pass it over.
extern "C" __global__ void expect(int n_docs, int n_columns, const int* indptr, const int* indices, const float* data,
                                  int n_words, const float* rates, const float* scales, const int* left,
                                  const float* fraction, const float* thetas, const float* weights, const int* to_left,
                                  const float* to_fraction, const int* places, int n_places, float* out) {
    const Offset doc = document();
    if (doc >= n_docs || weights[doc] == 0) return;
    const Topics topics(rates, scales, n_words, n_columns, left[doc], fraction[doc]);
    const float share = to_fraction[doc];
    float theta[SLOTS] = {}, row[SLOTS] = {};
    EACH_SLOT(n_columns) theta[slot] = thetas[doc * n_columns + column];
    for (int entry = indptr[doc]; entry < indptr[doc + 1]; ++entry) {
        const int place = places[indices[entry]];
        if (place < 0) continue;
        const float factor = weights[doc] * data[entry] / topics.weigh(indices[entry], TINY, theta, row);
        float* to = out + ((Offset)to_left[doc] * n_places + place) * n_columns;
        EACH_SLOT(n_columns) {
            atomicAdd(to + column, row[slot] * factor * (1 - share));
            if (share > 0) atomicAdd(to + (Offset)n_places * n_columns + column, row[slot] * factor * share);
        }
    }
}

// Each document's log likelihood under its mixture, with a small share of the uniform distribution.
extern "C" __global__ void score(int n_docs, int n_columns, const int* indptr, const int* indices, const float* data,
                                 int n_words, const float* rates, const float* scales, const int* left,
                                 const float* fraction, const float* mixtures, float uniform, double* out) {
    const Offset doc = document();
    if (doc >= n_docs) return;
    const Topics topics(rates, scales, n_words, n_columns, left[doc], fraction[doc]);
    float theta[SLOTS] = {}, row[SLOTS] = {};
    EACH_SLOT(n_columns) theta[slot] = mixtures[doc * n_columns + column];
    double sum = 0;
    for (int entry = indptr[doc]; entry < indptr[doc + 1]; ++entry)
        sum += data[entry] * logf((1 - uniform) * topics.weigh(indices[entry], 0, theta, row) + uniform / n_words);
    if (lane() == 0) out[doc] = sum;
}
