#include "parser/runs.hpp"

#include <array>

#include "parser/unicode.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace weir::parser {
namespace {

using ByteSet = std::array<bool, 256>;

template <class Predicate>
constexpr ByteSet bytesWhere(Predicate predicate) {
  ByteSet set{};
  for (char32_t c = 0; c < set.size(); ++c) set[c] = predicate(c);
  return set;
}

constexpr ByteSet kEndsIri = bytesWhere([](char32_t c) { return c >= 0x80 || isForbiddenInIri(c); });
constexpr ByteSet kEndsString =
    bytesWhere([](char32_t c) { return c >= 0x80 || c < 0x20 || c == '\\' || c == '"' || c == '\''; });

template <const ByteSet& Ends>
const char* runByTable(const char* text) {
  while (!Ends[static_cast<unsigned char>(*text)]) ++text;
  return text;
}

#if defined(__x86_64__)

/// For each low nibble, a bit for every high nibble with which it makes a byte that continues the run.
constexpr std::array<unsigned char, 16> nibbleTable(const ByteSet& ends) {
  std::array<unsigned char, 16> table{};
  for (unsigned c = 0; c < 0x80; ++c) {
    if (!ends[c]) table[c & 15U] |= static_cast<unsigned char>(1U << (c >> 4U));
  }
  return table;
}

template <const ByteSet& Ends>
__attribute__((target("avx2"))) const char* runByAvx2(const char* text) {
  static constexpr std::array<unsigned char, 16> kTable = nibbleTable(Ends);
  const __m256i byLow = _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(kTable.data())));
  const __m256i byHigh =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0));
  for (;; text += sizeof(__m256i)) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text));
    const __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(15));
    const __m256i continues = _mm256_and_si256(_mm256_shuffle_epi8(byLow, bytes), _mm256_shuffle_epi8(byHigh, high));
    const auto ends = static_cast<unsigned>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(continues, _mm256_setzero_si256())));
    if (ends != 0) return text + __builtin_ctz(ends);
  }
}

#endif

}  // namespace

RunFinder portableRunFinder() { return {runByTable<kEndsIri>, runByTable<kEndsString>}; }

RunFinder fastestRunFinder() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) return {runByAvx2<kEndsIri>, runByAvx2<kEndsString>};
#endif
  return portableRunFinder();
}

}  // namespace weir::parser
