// LU with partial pivoting of a narrow panel, held in the registers of one cluster of blocks.
//
// Rows never move: each keeps count of its place, and goes there at the end. In each step the blocks send their
// best row to each other, which is the only exchange. An offer's first entry is the reciprocal of the pivot, if that
// is a normal number. Before compute capability 9 a cluster is a single block.

constexpr int MOST_THREADS = 512;
constexpr int MOST_BLOCKS = 16;

// Counts the bytes that arrive from the cluster.
struct Mailbox {
    Word barrier;

#if __CUDA_ARCH__ >= 900
    __device__ static unsigned address(const void* shared) { return __cvta_generic_to_shared(shared); }
    __device__ static void meet() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }
    __device__ void open() { asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(this)) : "memory"); }

    __device__ void expect(int bytes) {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address(this)), "r"(bytes) : "memory");
    }

    // Writes to what is `slot` in the block `block`, and tells its mailbox.
    __device__ void send(int block, Word* slot, Word word) {
        asm volatile("{ .reg .b32 slot, box;"
                     "mapa.shared::cluster.u32 slot, %0, %2; mapa.shared::cluster.u32 box, %1, %2;"
                     "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b64 [slot], %3, [box]; }"
                     ::"r"(address(slot)), "r"(address(this)), "r"(block), "l"(word) : "memory");
    }

    __device__ void await(int round) {
        for (unsigned is_full = 0; !is_full;) {
            asm volatile("{ .reg .pred full; mbarrier.try_wait.parity.shared::cta.b64 full, [%1], %2; selp.u32 %0, 1, 0, full; }"
                         : "=r"(is_full) : "r"(address(this)), "r"(round % 2) : "memory");
        }
    }
#else
    __device__ static void meet() {}
    __device__ void open() {}
    __device__ void expect(int) {}
    __device__ void send(int, Word*, Word) {}
    __device__ void await(int) {}
#endif
};

template <int COUNT> struct Constant {
    static constexpr int value = COUNT;
};

// A thread has ROWS rows of at most WIDTH columns. Each step stores a column and shifts the rest, so that the loop needs no
// index.
template <int ROWS, int WIDTH> __device__ void factor(int m, int n, T* a, int lda, int first_step, int* pivots) {
    // Two of each, since a fast thread may be a step ahead.
    __shared__ Offer<WIDTH> of_warps[2][MOST_THREADS / 32], of_blocks[2][MOST_BLOCKS];
    __shared__ Mailbox mailboxes[2];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, warps = blockDim.x / 32, blocks = gridDim.x, steps = min(m, n);
    const auto first_place = [&](int r) { return (int)((r * blocks + blockIdx.x) * blockDim.x + threadIdx.x); };

    T rows[ROWS][WIDTH];
    int places[ROWS];
    const auto load = [&](int r, bool is_wanted) {
#pragma unroll
        for (int c = 0; c < WIDTH; c++) rows[r][c] = is_wanted && c < n ? a[first_place(r) + c * (Index)lda] : make(0);
    };
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        places[r] = first_place(r) < m ? first_place(r) : -1;
        load(r, places[r] >= 0);
    }
    if (blocks > 1) {
        if (threadIdx.x < 2) mailboxes[threadIdx.x].open();
        Mailbox::meet();
    }

    // A quarter of the steps, with the columns that are left by then.
    const auto take_steps = [&](auto left) {
        constexpr int LEFT = decltype(left)::value, WORDS = 2 + LEFT * sizeof(T) / sizeof(Word);
#pragma unroll 1
        for (int j = WIDTH - LEFT; j < min(n, WIDTH - LEFT + max(WIDTH / 4, 2)); j++) {
            T multipliers[ROWS], finished[ROWS];
            const Offer<WIDTH>* best = of_warps[0];
#pragma unroll
            for (int r = 0; r < ROWS; r++) multipliers[r] = make(0), finished[r] = rows[r][0];
            if (j < steps) {
                Word size = 0;
                int place = NOWHERE;
                T head = make(1);
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    const Word own = size_of(rows[r][0]);
                    if (places[r] >= j && (own > size || (own == size && places[r] < place))) size = own, place = places[r], head = rows[r][0];
                }
                const T reciprocal = quotient(make(1), is_normal(size) ? head : make(1));
                if (lane == best_lane(size, place)) {
                    Offer<WIDTH>& offer = of_warps[j % 2][warp];
                    offer.size = size, offer.place = place, offer.row[0] = is_normal(size) ? reciprocal : head;
#pragma unroll
                    for (int r = 0; r < ROWS; r++) {
                        if (ROWS > 1 && places[r] != place) continue;
#pragma unroll
                        for (int c = 1; c < LEFT; c++) offer.row[c] = rows[r][c];
                    }
                }
                if (blocks > 1 && threadIdx.x == 0) mailboxes[j % 2].expect(blocks * WORDS * sizeof(Word));
                __syncthreads();

                best = best_of(of_warps[j % 2], warps);
                if (blocks > 1) {
                    for (int block = warp; block < blocks; block += warps) {
                        for (int word = lane; word < WORDS; word += 32) {
                            mailboxes[j % 2].send(block, (Word*)&of_blocks[j % 2][blockIdx.x] + word, ((const Word*)best)[word]);
                        }
                    }
                    mailboxes[j % 2].await(j / 2);
                    best = best_of(of_blocks[j % 2], blocks);
                }
                const int pivot = best->place;
                if (blockIdx.x == 0 && threadIdx.x == 0) pivots[j] = first_step + pivot + 1;
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    places[r] = places[r] == pivot ? j : places[r] == j ? pivot : places[r];
                    T ratio = rows[r][0] * best->row[0];
                    if (!is_normal(best->size)) ratio = best->size == 0 ? rows[r][0] : quotient(rows[r][0], best->row[0]);
                    if (places[r] > j) multipliers[r] = finished[r] = ratio;
                }
            }
#pragma unroll
            for (int c = 1; c < LEFT; c++) {
                const T u = best->row[c];
#pragma unroll
                for (int r = 0; r < ROWS; r++) rows[r][c - 1] = plus_product(rows[r][c], -multipliers[r], u);
            }
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                if (places[r] >= 0) a[first_place(r) + j * (Index)lda] = finished[r];
            }
        }
    };
    take_steps(Constant<WIDTH>());
    if constexpr (WIDTH >= 8) take_steps(Constant<WIDTH * 3 / 4>());
    take_steps(Constant<WIDTH / 2>());
    if constexpr (WIDTH >= 8) take_steps(Constant<WIDTH / 4>());

    const auto has_moved = [&](int r) { return places[r] >= 0 && places[r] != first_place(r); };
#pragma unroll
    for (int r = 0; r < ROWS; r++) load(r, has_moved(r));
    // Nor may a block end while another can still write to it.
    blocks > 1 ? Mailbox::meet() : __syncthreads();
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
        for (int c = 0; c < WIDTH; c++) {
            if (has_moved(r) && c < n) a[places[r] + c * (Index)lda] = rows[r][c];
        }
    }
}

#define FACTOR_PANEL(name, rows)                                                                                       \
    extern "C" __global__ __launch_bounds__(MOST_THREADS) void name(int m, int n, T* a, int lda, int first_step, int* pivots) { \
        factor<rows, LEAF / 2 / rows>(m, n, a, lda, first_step, pivots);                                               \
    }

FACTOR_PANEL(factor_panel_1, 1)
FACTOR_PANEL(factor_panel_2, 2)
FACTOR_PANEL(factor_panel_4, 4)
