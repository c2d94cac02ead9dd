#include "support/text/redact.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "support/hash.h"

namespace assay {
namespace {

struct Mask {
  const char* pattern;
  const char* replacement;
};

constexpr std::array key_masks{
    // A private key on one line, as in JSON, or whole; then what an excerpt's cut leaves of one.
    Mask{
        R"((-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----)(?s:.)*?(-----END [A-Z0-9 ]*PRIVATE KEY))",
        R"(\1***\2)"},
    Mask{R"((-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----)(?:(?:\s|\\n)*[A-Za-z0-9+/=]{16,})+)",
         R"(\1***)"},
    Mask{R"((?:[A-Za-z0-9+/=]{4,}(?:\s|\\n)+)+(-----END [A-Z0-9 ]*PRIVATE KEY))", R"(***\1)"},
    Mask{R"((://[^\s/:@"']*:)[^\s/"']+@)", R"(\1***@)"},
    Mask{R"((https?://)[A-Za-z0-9_.-]{20,}@)", R"(\1***@)"},
    Mask{R"((hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]+)", R"(\1***)"},
    // A token may follow an escaped line break or a URL's escape, where no word ends.
    Mask{
        R"((\b|\\[nrt]|%[0-9A-F]{2})(?:gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{16,}|gl(?:pat|rt|dt|cbt|ptt|oas)-[\w.-]{16,}|)"
        R"(sk-(?:ant-|proj-|svcacct-|admin-|or-v1-)[\w-]{12,}|sk-[A-Za-z0-9]{20,}|[sr]k_(?:live|test)_\w{12,}|(?:xox[abeprs]|xapp)-[\w-]{10,}|)"
        R"((?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|(?:npm_|hf_|gsk_|xai-)[A-Za-z0-9]{30,}|)"
        R"(pypi-Ag[\w-]{20,}|dckr_pat_[\w-]{16,}|SG\.[\w-]{16,}\.[\w-]{16,}|)"
        R"(eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?))",
        R"(\1***)"},
};

constexpr std::array setting_masks{
    Mask{
        R"((?i)((?:authorization|cookie)\\*["']?\s*[:=] *\\*["']?(?:(?:bearer|basic|token) +)?)[\w.~+/=-]{12,})",
        R"(\1***)"},
    Mask{R"((?i)(\bbearer +)[\w.~+/=-]{16,})", R"(\1***)"},
    Mask{R"((?i)([?&](?:sig|signature|x-amz-signature|x-amz-credential|key|code)=)[^\s&"']{12,})",
         R"(\1***)"},
    // A variable, as shells and CI systems list them. Its value may hold any sign.
    Mask{
        R"(((?:TOKEN|SECRET|PASSW(?:OR)?D|_PASS|_PWD?|CREDENTIALS?|_KEY|_KEY_BASE|APIKEY)=)(?:"[^"$*\n][^"\n]+"|'[^'*\n][^'\n]+'|[^\s"'$*/\[{(][^\s"']{3,}))",
        R"(\1***)"},
    Mask{
        R"((?m)((?:TOKEN|SECRET|PASSW(?:OR)?D|_PASS|_PWD?|CREDENTIALS?|_KEY|_KEY_BASE|APIKEY): +)[^\s$*/\[{(]\S{3,}(\r?)$)",
        R"(\1***\2)"},
    // NAME=value masks any value. "name: value" needs quotes, a digit or the line's end, or
    // "Unexpected token: }" and "password: authentication failed" would lose their sense.
    Mask{
        R"((?i)((?:token|secret|passw(?:or)?d|passphrase|[_.-]pass|_auth|(?:api|access|secret|private|account)[_-]?key)=["']?)[^\s"'&,;$*][^\s"'&,;]{3,})",
        R"(\1***)"},
    // In a connection string it is a password; in an environment, the working folder.
    Mask{R"((?i)(\bpwd=["'{]?)(?:[^\s"'{;$*/][^\s"';:][^\s"';]+))", R"(\1***)"},
    Mask{
        R"((?i)((?:token|secret|passw(?:or)?d|passphrase|(?:api|access|secret|private)[_-]?key)\\*["']?(?:: +| += +|:)\\*["']?)(?:[\w+/=@#!%-]{7,}\d|[\w+/=@#!%-]*\d[\w+/=@#!%-]{7})[^\s"',;]*)",
        R"(\1***)"},
    Mask{
        R"((?i)((?:[_-]token|secret|passw(?:or)?d|passphrase|"(?:auth|token|pass|pwd)|(?:api|access|secret|private)[_-]?key)\\*["']? *(?::|=>?) *\\*["'])[^\s"'$*][^\s"']{3,})",
        R"(\1***)"},
    Mask{
        R"((?im)((?:[_-]token|secret|passw(?:or)?d|passphrase|(?:api|access|secret|private)[_-]?key)(?:: +| += +))[^\s"'$*\[{(<][^\s"']{8,}(\r?)$)",
        R"(\1***\2)"},
    Mask{
        R"((?i)(<[\w:.-]*(?:token|secret|passw(?:or)?d|passphrase|api[_-]?key)>)[^<$*\n][^<\n]*(</))",
        R"(\1***\2)"},
    Mask{
        R"(((?:--(?:[a-z]+-)*(?:password|pass|token|secret|api-key)|-(?:store|key)pass) +["']?)[^\s"'$*-][^\s"']{3,})",
        R"(\1***)"},
    Mask{R"((curl .*(?:-u|--user) +["']?[^\s:"']+:)[^\s"'$]+)", R"(\1***)"},
    Mask{
        R"(((?:(?:docker|podman|az|oc|cf|registry) login\b.* -p +|\bsshpass +-p *|\bredis-cli\b.* -a +|\b(?:mysql|mariadb)[a-z-]* (?:.* )?-p|-pass(?:in|out)? pass:)["']?)[^\s"'$]+)",
        R"(\1***)"},
    Mask{R"((?i)(\b(?:identified by|(?:with|encrypted) password) +')[^']+)", R"(\1***)"},
    Mask{R"((\blogin +\S+\s+password +)[^\s$]+)", R"(\1***)"},
};

// One pass finds the few masks that apply.
class Masks {
 public:
  explicit Masks(std::initializer_list<std::span<const Mask>> lists)
      : any_(options(), RE2::UNANCHORED) {
    for (const std::span<const Mask> list : lists)
      masks_.insert(masks_.end(), list.begin(), list.end());
    for (const Mask& mask : masks_) any_.Add(mask.pattern, nullptr);
    any_.Compile();
  }

  std::string applied_to(std::string_view text) const {
    std::string masked(text);
    std::vector<int> found;
    RE2::Set::ErrorInfo fault{};
    if (!any_.Match(masked, &found, &fault) && fault.kind == RE2::Set::kNoError) return masked;
    std::call_once(compiled_, [&] {
      for (const Mask& mask : masks_) each_.emplace_back(mask.pattern, options());
    });
    for (std::size_t at = 0; at < masks_.size(); ++at) {
      if (fault.kind != RE2::Set::kNoError || std::ranges::count(found, static_cast<int>(at)) > 0) {
        RE2::GlobalReplace(&masked, each_[at], masks_[at].replacement);
      }
    }
    return masked;
  }

 private:
  static RE2::Options options() {
    RE2::Options bytes(RE2::Latin1);
    bytes.set_max_mem(32 << 20);
    return bytes;
  }

  std::vector<Mask> masks_;
  RE2::Set any_;
  mutable std::once_flag compiled_;
  mutable std::deque<RE2> each_;
};

// Spares most of what is printed the patterns: a key is a long word, or stands by one of these.
bool may_hold_key(std::string_view text) {
  constexpr std::size_t shortest_token = 15;
  std::size_t run = 0;
  for (const char c : text) {
    const bool in_word =
        std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '.';
    run = in_word ? run + 1 : 0;
    if (run == shortest_token) return true;
  }
  return text.find("://") != text.npos || text.find("PRIVATE KEY") != text.npos;
}

}  // namespace

std::string redact_keys(std::string_view text) {
  if (!may_hold_key(text)) return std::string(text);
  static const Masks masks{key_masks};
  return masks.applied_to(text);
}

bool holds_key(std::string_view text) { return may_hold_key(text) && redact_keys(text) != text; }

std::string redact_secrets(std::string_view text) {
  static const Masks masks{key_masks, setting_masks};
  return masks.applied_to(text);
}

std::string redact_name(std::string_view name) {
  constexpr std::string_view mark = "***";
  if (name.find(mark) != name.npos) return std::string(name);
  std::string masked = redact_secrets(name);
  const std::size_t at = masked.find(mark);
  if (at == masked.npos) return masked;
  // A mask runs on over the bracket that closes a test's parameters.
  if (name.ends_with(']') && !masked.ends_with(']')) masked += ']';
  return masked.insert(at + mark.size(), sha256(name.substr(at)).substr(0, 4));
}

}  // namespace assay
