#include "corpus/formats/xml_events.h"

#include <expat.h>
#include <fmt/core.h>

#include <exception>
#include <memory>
#include <vector>

namespace assay {
namespace {

// Far more than a spreadsheet's longest cell.
constexpr std::size_t longest_element = 4 * mebibyte;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

class XmlStream {
 public:
  XmlStream(const std::string& origin, const Limits& limits, const XmlHandlers& handlers)
      : origin_(origin), most_depth_(limits.nesting), handlers_(handlers) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), on_open, on_close);
    XML_SetCharacterDataHandler(parser_.get(), on_text);
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), [](void* self, const char*, const char*, const char*, int) {
          guarded(self, [](XmlStream& stream) { stream.refuse("it has a DOCTYPE"); });
        });
  }

  void read(ByteSource& xml) {
    std::vector<char> block(mebibyte / 4);
    for (bool ended = false; !ended;) {
      const std::size_t size = xml.read(block);
      ended = size == 0;
      bytes_since_a_tag_ += size;
      if (bytes_since_a_tag_ > longest_element) refuse("an element has no end");
      if (XML_Parse(parser_.get(), block.data(), static_cast<int>(size), ended ? 1 : 0) ==
          XML_STATUS_OK)
        continue;
      if (fault_) std::rethrow_exception(fault_);
      refuse(XML_ErrorString(XML_GetErrorCode(parser_.get())));
    }
  }

 private:
  // An exception must not pass through Expat, which is C.
  static void guarded(void* self, const auto& act) {
    auto& stream = *static_cast<XmlStream*>(self);
    try {
      if (!stream.fault_) act(stream);
    } catch (...) {
      stream.fault_ = std::current_exception();
      XML_StopParser(stream.parser_.get(), XML_FALSE);
    }
  }

  static void on_open(void* self, const char* name, const char** attributes) {
    guarded(self, [&](XmlStream& stream) {
      if (++stream.depth_ > stream.most_depth_) stream.refuse("its elements nest too deeply");
      stream.text_.clear();
      stream.bytes_since_a_tag_ = 0;
      if (stream.handlers_.open) stream.handlers_.open({without_prefix(name), attributes});
    });
  }

  static void on_close(void* self, const char* name) {
    guarded(self, [&](XmlStream& stream) {
      --stream.depth_;
      if (stream.handlers_.close) stream.handlers_.close(without_prefix(name), stream.text_);
      stream.text_.clear();
    });
  }

  static void on_text(void* self, const char* text, int size) {
    guarded(self, [&](XmlStream& stream) { stream.text_.append(text, size); });
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(Place{origin_}, fmt::format("the workbook is damaged: {}", cause),
                {"open it in a spreadsheet and save it again"});
  }

  const std::string& origin_;
  std::size_t most_depth_;
  const XmlHandlers& handlers_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                       XML_ParserFree};
  std::string text_;
  std::size_t depth_ = 0;
  std::size_t bytes_since_a_tag_ = 0;
  std::exception_ptr fault_;
};

}  // namespace

std::string_view XmlTag::operator[](std::string_view attribute) const {
  for (const char* const* pair = attributes; *pair != nullptr; pair += 2) {
    if (without_prefix(pair[0]) == attribute) return pair[1];
  }
  return {};
}

void read_xml(ByteSource& xml, const std::string& origin, const Limits& limits,
              const XmlHandlers& handlers) {
  XmlStream(origin, limits, handlers).read(xml);
}

}  // namespace assay
