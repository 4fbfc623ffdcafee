#include "engine.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include <cblas.h>
#include <sys/mman.h>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): LAPACK's and the linker's names
extern "C" {
int dpotrf_(const char* triangle, const blasint* size, double* matrix, const blasint* stride, blasint* info);
int dlauum_(const char* triangle, const blasint* size, double* matrix, const blasint* stride, blasint* info);
int dtrtri_(const char* triangle, const char* diagonal, const blasint* size, double* matrix,
            const blasint* stride, blasint* info);

const char* __real_getenv(const char* name);

/// OpenBLAS reads its settings as it loads. It gets one thread, so that it starts none, and the routines for
/// the processor's instruction set: by itself it falls back on slower ones for a model newer than it is.
const char* __wrap_getenv(const char* name) {
    if (std::strcmp(name, "OPENBLAS_NUM_THREADS") == 0) {
        return "1";
    }
    const char* given = __real_getenv(name);
#ifdef __x86_64__
    if (given == nullptr && std::strcmp(name, "OPENBLAS_CORETYPE") == 0) {
        __builtin_cpu_init();
        return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512bw")
                   ? "SkylakeX"
               : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? "Haswell"
                                                                                 : nullptr;
    }
#endif
    return given;
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace credence::algebra {
namespace {

/// Held during each call. OpenBLAS maps a buffer for each thread that calls it at one time, and tries without
/// end if a limit on memory refuses that.
struct BlasCall : FlushToZero {
    [[gnu::noinline]] BlasCall() {
        constexpr std::size_t buffer_bytes = std::size_t{129} << 20U;
        thread_local bool has_room = false;
        if (!has_room) {
            void* trial =
                mmap(nullptr, buffer_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (trial == MAP_FAILED) {
                throw std::bad_alloc();
            }
            munmap(trial, buffer_bytes);
            has_room = true;
        }
    }
};

blasint rows_of(Matrix matrix) {
    return static_cast<blasint>(matrix.rows);
}
blasint columns_of(Matrix matrix) {
    return static_cast<blasint>(matrix.columns);
}
blasint stride_of(Matrix matrix) {
    return std::max(rows_of(matrix), blasint{1});
}
CBLAS_TRANSPOSE turn(Side side) {
    return side == Side::plain ? CblasNoTrans : CblasTrans;
}

bool run(decltype(dpotrf_)* routine, Matrix matrix) {
    [[maybe_unused]] const BlasCall call;
    const blasint size = rows_of(matrix);
    const blasint stride = stride_of(matrix);
    blasint info = 0;
    routine("L", &size, matrix.data, &stride, &info);
    return info == 0;
}

void apply(decltype(cblas_dtrsv)* to_vector, decltype(cblas_dtrsm)* to_matrix, Matrix factor, Side side,
           Matrix matrix) {
    [[maybe_unused]] const BlasCall call;
    if (matrix.columns == 1) {
        to_vector(CblasColMajor, CblasLower, turn(side), CblasNonUnit, rows_of(factor), factor.data,
                  stride_of(factor), matrix.data, 1);
    } else {
        to_matrix(CblasColMajor, CblasLeft, CblasLower, turn(side), CblasNonUnit, rows_of(matrix),
                  columns_of(matrix), 1, factor.data, stride_of(factor), matrix.data, stride_of(matrix));
    }
}

/// The inverse of [A 0; B C] has -inverse(C) B inverse(A) for B. Halving leaves nearly all the work to matrix
/// products, where dtrtri goes column by column through blocks of a hundred rows. On AVX2, 100 rows take 23
/// microseconds, and 60 by dtrtri.
void invert_block(double* block, blasint size, blasint stride) {
    if (size <= 8) {
        blasint info = 0;
        dtrtri_("L", "N", &size, block, &stride, &info);
        return;
    }
    const blasint first = (size + 15) / 16 * 8;
    const blasint second = size - first;
    double* below = block + first;
    double* corner = below + static_cast<std::ptrdiff_t>(first) * stride;
    invert_block(block, first, stride);
    invert_block(corner, second, stride);
    cblas_dtrmm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, second, first, -1, block,
                stride, below, stride);
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, second, first, 1, corner,
                stride, below, stride);
}

} // namespace

bool engine::cholesky(Matrix matrix) {
    return run(dpotrf_, matrix);
}

void invert_factor(Matrix factor) {
    [[maybe_unused]] const BlasCall call;
    invert_block(factor.data, rows_of(factor), stride_of(factor));
}

/// The two halves of dpotri, which as Fortran would need its run-time library.
void engine::invert_product(Matrix factor) {
    invert_factor(factor);
    run(dlauum_, factor);
}

void solve(Matrix factor, Side side, Matrix matrix) {
    apply(cblas_dtrsv, cblas_dtrsm, factor, side, matrix);
}

void engine::multiply_by_factor(Matrix factor, Side side, Matrix matrix) {
    apply(cblas_dtrmv, cblas_dtrmm, factor, side, matrix);
}

void add_product(double amount, Matrix left, Side side, Matrix right, Matrix out) {
    [[maybe_unused]] const BlasCall call;
    if (right.columns == 1) {
        cblas_dgemv(CblasColMajor, turn(side), rows_of(left), columns_of(left), amount, left.data,
                    stride_of(left), right.data, 1, 1, out.data, 1);
    } else {
        cblas_dgemm(CblasColMajor, turn(side), CblasNoTrans, rows_of(out), columns_of(out), rows_of(right),
                    amount, left.data, stride_of(left), right.data, stride_of(right), 1, out.data,
                    stride_of(out));
    }
}

void add_square(double amount, Matrix matrix, Side side, Matrix out) {
    [[maybe_unused]] const BlasCall call;
    cblas_dsyrk(CblasColMajor, CblasLower, turn(side), rows_of(out),
                side == Side::plain ? columns_of(matrix) : rows_of(matrix), amount, matrix.data,
                stride_of(matrix), 1, out.data, stride_of(out));
}

} // namespace credence::algebra
