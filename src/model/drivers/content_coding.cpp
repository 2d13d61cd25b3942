#include "drivers/content_coding.hpp"

#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

#include <ranges>

#include "core/bytes.hpp"
#include "drivers/driver.hpp"

namespace ordeal {
namespace {

using End = Decoded::End;
constexpr size_t most_codings = 4;

// `step` fills the block as far as it can. It gives how far, and how the input has ended, if it has.
template <typename Step>
Decoded decode_in_blocks(const Step& step) {
  Decoded decoded;
  std::array<uint8_t, 16384> block{};
  while (true) {
    const auto [size, end] = step(std::span(block));
    decoded.bytes.append(reinterpret_cast<const char*>(block.data()), size);
    if (decoded.bytes.size() > max_reply_bytes) return {{}, End::broken};
    if (!end) continue;
    decoded.end = *end;
    return decoded;
  }
}

using DecodingStep = std::pair<size_t, std::optional<End>>;

Decoded undo_zlib(std::string_view bytes, int window_bits) {
  z_stream stream{};
  if (inflateInit2(&stream, window_bits) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  return decode_in_blocks([&](std::span<uint8_t> block) -> DecodingStep {
    stream.next_out = block.data();
    stream.avail_out = static_cast<uInt>(block.size());
    int status = inflate(&stream, Z_NO_FLUSH);
    const size_t size = block.size() - stream.avail_out;
    if (status == Z_STREAM_END && stream.avail_in > 0) status = inflateReset(&stream);  // another gzip member
    if (status == Z_OK) return {size, std::nullopt};
    return {size, status == Z_STREAM_END ? End::whole : status == Z_BUF_ERROR ? End::cut_short : End::broken};
  });
}

Decoded undo_gzip(std::string_view bytes) {
  constexpr int gzip_or_zlib = 32;
  return undo_zlib(bytes, MAX_WBITS + gzip_or_zlib);
}

// Servers disagree on whether it has zlib's wrapping, and clients take both.
Decoded undo_deflate(std::string_view bytes) {
  Decoded wrapped = undo_gzip(bytes);
  return wrapped.end != End::broken ? wrapped : undo_zlib(bytes, -MAX_WBITS);
}

Decoded undo_brotli(std::string_view bytes) {
  const std::unique_ptr<BrotliDecoderState, void (*)(BrotliDecoderState*)> state(
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
  if (!state) throw std::bad_alloc();
  const auto* next = reinterpret_cast<const uint8_t*>(bytes.data());
  size_t left = bytes.size();
  return decode_in_blocks([&](std::span<uint8_t> block) -> DecodingStep {
    uint8_t* out = block.data();
    size_t room = block.size();
    const BrotliDecoderResult result = BrotliDecoderDecompressStream(state.get(), &left, &next, &room, &out, nullptr);
    const size_t size = block.size() - room;
    if (result == BROTLI_DECODER_RESULT_ERROR) return {size, End::broken};
    if (room == 0 && result != BROTLI_DECODER_RESULT_SUCCESS) return {size, std::nullopt};
    return {size, result != BROTLI_DECODER_RESULT_SUCCESS ? End::cut_short : left == 0 ? End::whole : End::broken};
  });
}

Decoded undo_zstd(std::string_view bytes) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!state) throw std::bad_alloc();
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  return decode_in_blocks([&](std::span<uint8_t> block) -> DecodingStep {
    ZSTD_outBuffer out{block.data(), block.size(), 0};
    const size_t wanted = ZSTD_decompressStream(state.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0) return {out.pos, End::broken};
    if (in.pos < in.size || (wanted > 0 && out.pos == out.size)) return {out.pos, std::nullopt};
    return {out.pos, wanted == 0 ? End::whole : End::cut_short};
  });
}

}  // namespace

Decoded undo_codings(std::string bytes, std::string_view codings) {
  using Undo = Decoded (*)(std::string_view);
  static const std::map<std::string, Undo> known{
      {"gzip", undo_gzip}, {"x-gzip", undo_gzip}, {"deflate", undo_deflate}, {"br", undo_brotli}, {"zstd", undo_zstd}};
  std::vector<Undo> steps;
  for (const auto part : std::views::split(codings, ',')) {
    const std::string name = to_lower(trim_blanks({part.begin(), part.end()}));
    if (name.empty() || name == "identity") continue;
    const auto found = known.find(name);
    if (found == known.end() || steps.size() == most_codings) return {std::move(bytes)};
    steps.push_back(found->second);
  }
  Decoded decoded{std::move(bytes)};
  for (const Undo undo : std::views::reverse(steps)) {
    if (decoded.bytes.empty() || decoded.end == End::broken) break;
    Decoded inner = undo(decoded.bytes);
    decoded = {std::move(inner.bytes), std::max(decoded.end, inner.end)};
  }
  return decoded;
}

}  // namespace ordeal
