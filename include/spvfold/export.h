// Marks what the library exports. All else is built with hidden visibility.
#pragma once

#if defined(__GNUC__)
#define SPVFOLD_API __attribute__((visibility("default")))
#else
#define SPVFOLD_API
#endif
