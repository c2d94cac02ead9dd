#pragma once

#include <string>
#include <vector>

namespace assay::flaky {

// The sentence that states an error, out of a head that may go on to a query, a diff or a hint. Of
// a chain of causes it is the last.
std::string statement_in(const std::vector<std::string>& head);

// Without what is quoted or bracketed, nor paths, hosts and identifiers: the text that the raising
// code holds, as far as that can be told.
std::string without_values(std::string statement);

// Whether unrelated faults say it alike: an assertion, a test's timeout or a null pointer.
bool is_said_of_any_fault(const std::string& statement);

bool is_assertion_or_timeout(const std::string& statement);
bool is_failed_import(const std::string& statement);

}  // namespace assay::flaky
