#pragma once

#include <algorithm>
#include <cstddef>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "support/io/byte_source.h"
#include "support/io/files.h"

// A target takes any bytes. It may throw `Error`; anything else that ends it is a find.
namespace assay::fuzz {

void corpus(std::string_view input);
void encoder(std::string_view input);
void excerpt(std::string_view input);
void junit(std::string_view input);
void model_file(std::string_view input);
void predictions(std::string_view input);
void replies(std::string_view input);
void safetensors(std::string_view input);
void spec(std::string_view input);
void tokeniser(std::string_view input);
void workbook(std::string_view input);

// Whether the target of this name took the input, and did not refuse it with an Error.
bool run_target(std::string_view name, std::string_view input);

// Aborts, naming the line, unless a property holds.
void require(bool holds, std::source_location where = std::source_location::current());

bool is_utf8(std::string_view text);

// Rounding aside.
constexpr bool is_chance(double value) { return value >= 0 && value <= 1 + 1e-9; }

// Low enough that a small input can reach them, and that none unpacks into a slow run.
inline const Limits small_limits{
    .case_bytes = mebibyte, .archive_bytes = 2 * mebibyte, .labels = 50};

struct InputFile {
  Path path;
  std::string content;
};

// Writes a file into a scratch folder, which then holds nothing else.
InputFile write_file(std::string content, const std::string& name);

// The same for an input that may hold several. Its start is the file
// `first_name`, and each line "-- NAME" begins another. A file named "long..." is repeated until it
// outgrows the readers' buffers. Gives at least one file.
std::vector<InputFile> write_files(std::string_view input, const std::string& first_name);

// Gives its bytes a few at a time, as a pipe may.
class Trickle : public ByteSource {
 public:
  explicit Trickle(std::string_view bytes) : rest_(bytes), most_(7 + bytes.size() / 64) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t size =
        rest_.copy(buffer.data(), std::min(buffer.size(), 1 + turn_++ % most_));
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
  std::size_t most_;
  std::size_t turn_ = 0;
};

}  // namespace assay::fuzz
