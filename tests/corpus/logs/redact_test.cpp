#include "support/text/redact.h"

#include <gmock/gmock.h>

#include "corpus/logs/excerpt.h"

namespace assay {
namespace {

using testing::HasSubstr;
using testing::Not;

// Put together here, so that no scanner takes this file for a leak.
const std::string secret = std::string("Zq7") + "XvB4nW9kLm2PdR8sT1uY6aC3eF5gH0jKw";
const std::string key_edge = std::string(" RSA PRIVATE") + " KEY-----";

TEST(Redaction, MasksEachKindOfSecretAndKeepsItsSurroundings) {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"cloning https://ci:", "@git.example.com/app failed"},
           {"postgres://app:", "@db:5432/app"},
           {"https://", "@git.example.com"},
           {"curl -H 'Authorization: Bearer ", "' example.com"},
           {"export NPM_TOKEN=", ""},
           {"AWS_SECRET_ACCESS_KEY: ", ""},
           {R"({"password": ")", "\"}"},
           {"GET /blob?sv=1&sig=", "&se=2"},
           {"docker login -u ci -p ", " example.com"},
           {"-----BEGIN" + key_edge, "-----END" + key_edge}}) {
    EXPECT_EQ(redact_secrets(before + secret + after), before + "***" + after);
    EXPECT_EQ(redact_secrets(before + "***" + after), before + "***" + after);
  }
  for (const char* prefix : {"ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "xoxb-", "hf_"}) {
    EXPECT_EQ(redact_secrets("with " + (prefix + secret) + "."),
              prefix[1] == 'l' ? "with ***" : "with ***.");
  }
}

TEST(Redaction, FindsASecretInJsonThatIsItselfQuoted) {
  EXPECT_THAT(redact_secrets(R"(sent "{\"api_key\": \"onlyletters\"}")"),
              Not(HasSubstr("onlyletters")));
}

TEST(Redaction, MasksEitherHalfOfAPrivateKey) {
  const std::string body = "\n" + secret + "\n" + secret + "\n";
  EXPECT_THAT(redact_secrets("-----BEGIN" + key_edge + body + "[... cut"), Not(HasSubstr(secret)));
  EXPECT_THAT(redact_secrets("cut ...]" + body + "-----END" + key_edge), Not(HasSubstr(secret)));
}

TEST(Redaction, LeavesErrorsAboutSecretsAlone) {
  for (const char* line :
       {"SyntaxError: Unexpected token: punctuation", "FATAL: password authentication failed",
        "dial tcp https://example.com:443/a@b: timeout", "TOKEN=$CI_TOKEN", "max_tokens=4096",
        "task-12345678901234567890123 failed", "git@example.com:org/app.git"}) {
    EXPECT_EQ(redact_secrets(line), line);
  }
}

TEST(Redaction, IsPartOfEveryExcerpt) {
  EXPECT_EQ(
      excerpt_log("fatal: cannot reach https://ci:" + secret + "@example.com", {}).find(secret),
      std::string::npos);
}

}  // namespace
}  // namespace assay
