#pragma once

#include <nlohmann/json.hpp>

#include <memory>
#include <string>
#include <vector>

#include "support/io/subprocess.h"
#include "support/json/json.h"
#include "tests/kit/scratch.h"

namespace assay {

using Arguments = std::vector<std::string>;
using Rows = std::vector<Json>;

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

// The real binary, run in a scratch folder with a cache of its own and no service settings.
class Program : public Scratch {
 public:
  Program();

  std::vector<std::string> environment;  // NAME=VALUE
  Arguments wrapper;                     // A command that is given the program to run.

  Finished run(const Arguments& arguments, const std::string& input = "") const;

  // What it prints with --json. Any other exit status throws, with the error that was shown.
  Json json(Arguments arguments, int status = 0) const;
  Json only_run(const Arguments& arguments) const { return json(arguments).at("runs").at(0); }

  // Destroying the result kills it.
  std::unique_ptr<Subprocess> start(const Arguments& arguments) const;

  // Returns `name`.
  std::string write_rows(const std::string& name, const Rows& rows) const;
  Rows read_rows(const Path& name) const;
  Rows predictions_of(const Json& run) const;

 private:
  std::vector<std::string> isolation_;  // Apart from `environment`, which a test may replace.
};

// Cases "t0", "t1", ... of two lines each, whose labels take turns: billing, delivery, refund.
Rows tickets(int count);

// Waits for something that another process does. False after a minute.
bool eventually(const std::function<bool()>& holds);

}  // namespace assay
