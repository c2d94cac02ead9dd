#pragma once

#include <memory>
#include <string>

#include "support/io/byte_source.h"

namespace assay {

// `bytes` unpacked if they are gzipped, else as they are. Errors name `file`.
std::unique_ptr<ByteSource> unpack_gzip(std::unique_ptr<ByteSource> bytes, const std::string& file,
                                        const Limits& limits);

}  // namespace assay
