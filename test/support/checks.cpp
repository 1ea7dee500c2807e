// Has the checker follow every pass, in a test's process and in those that it starts.

#include <cstdlib>

namespace {

char setting[] = "SPVFOLD_CHECK_PASSES=1";
[[maybe_unused]] const int kStatus = putenv(setting);

}  // namespace
